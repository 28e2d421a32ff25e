# The deployments. `kpipe up` registers them; so does `prefect deploy --all`, on a server of your own.
name: kpipe
prefect-version: 3.10.0
pull: [] # the flows are imported from the installed package

definitions:
  shared: &shared
    work_pool: {name: kpipe}
    # The flows check their own parameters, and take `a,b` for a list as `kpipe run` does.
    enforce_parameter_schema: false

deployments:
  - <<: *shared
    name: default
    entrypoint: kpipe.flows.label_wikipedia.label_wikipedia

  - <<: *shared
    name: monthly
    entrypoint: kpipe.flows.label_wikipedia.label_wikipedia
    description: Labels a sample of the newest complete export. Only new and changed sentences are encoded.
    parameters: {source: simplewiki, max_sentences: 1000000}
    schedules:
      - {slug: monthly, cron: "0 3 15 * *", timezone: UTC, active: false}

  - <<: *shared
    name: default
    entrypoint: kpipe.flows.label_documents.label_documents

  - <<: *shared
    name: default
    entrypoint: kpipe.flows.train_labeller.train_labeller

  - <<: *shared
    name: default
    entrypoint: kpipe.flows.train_tagger.train_tagger

  - <<: *shared
    name: default
    entrypoint: kpipe.flows.train_scienceie.train_scienceie

  - <<: *shared
    name: default
    entrypoint: kpipe.flows.scienceie_tables.scienceie_tables

  - <<: *shared
    name: default
    entrypoint: kpipe.flows.evaluate.evaluate

  - <<: *shared
    name: default
    entrypoint: kpipe.flows.calibrate_heads.calibrate_heads

  - <<: *shared
    name: default
    entrypoint: kpipe.flows.build_documents.build_documents

  - <<: *shared
    name: default
    entrypoint: kpipe.flows.build_all.build_all
