# The deployments. `kpipe up` registers them; so does `prefect deploy --all`, on a server of your own.
name: kpipe
prefect-version: 3.10.0
pull: [] # the flows are imported from the installed package

deployments:
  - name: default
    entrypoint: kpipe.flows.label_wikipedia.label_wikipedia
    work_pool: &pool {name: kpipe}

  - name: default
    entrypoint: kpipe.flows.label_documents.label_documents
    work_pool: *pool

  - name: default
    entrypoint: kpipe.flows.train_tagger.train_tagger
    work_pool: *pool

  - name: default
    entrypoint: kpipe.flows.evaluate.evaluate
    work_pool: *pool

  - name: default
    entrypoint: kpipe.flows.calibrate_heads.calibrate_heads
    work_pool: *pool
