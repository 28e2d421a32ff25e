"""The flow `build-all`."""

from kpipe.flows import summaries
from kpipe.flows.evaluate import evaluate
from kpipe.flows.label_wikipedia import label_wikipedia
from kpipe.flows.parameters import Count, Name, Natural, Text, Texts
from kpipe.flows.recording import recorded_flow
from kpipe.flows.train_scienceie import train_scienceie
from kpipe.flows.train_tagger import train_tagger
from kpipe.scienceie.recipes import RecipeName
from kpipe.tasks.evaluation import find_datasets
from kpipe.tasks.naming import default_name
from kpipe.tasks.scienceie.inputs import fetch_brat, read_annotated
from kpipe.tasks.sources import Source


@recorded_flow
def build_all(
    source: Text = "sample",
    corpus: Name | None = None,
    max_sentences: Count | None = None,
    data: Text | None = None,
    recipe: RecipeName = "best",
    datasets: Texts | None = None,
    encoder: Text | None = None,
    epochs: Count | None = None,
    seed: Natural = 0,
    cluster: Text | None = None,
    scienceie_name: Name | None = None,
) -> summaries.Summary:
    """Label Wikipedia, train the tagger and the ScienceIE system, and evaluate them.

    Args:
        source: The Wikipedia source, as for `label-wikipedia`.
        corpus: The name of the corpus and of its tagger. By default, the source's.
        max_sentences: Label a random sample of this size.
        data: The brat corpus, as for `train-scienceie`.
        recipe: The ScienceIE recipe: `best`, `fast` or `paper`.
        datasets: Files with `text` and `keyphrases`. By default, the brat corpus's test split.
        encoder: One encoder for every step. By default, each step's own.
        epochs: The most epochs of every network. By default, each one's own.
        seed: The seed of every step.
        cluster: A Dask scheduler's address, or a number of local workers. By default, one a GPU.
        scienceie_name: The name of the ScienceIE model. By default, `scienceie`.
    """
    # Bad input, and default names that are taken, are refused before hours of work.
    name = corpus or default_name("corpus", Source.of_wiki(source))
    tagger = corpus or default_name("model", Source.of_corpora([name]), parameter="corpus")
    system = scienceie_name or default_name("model", Source.of_brat(data), parameter="scienceie_name")
    annotated = read_annotated(*fetch_brat(data))
    gold = datasets or [str(annotated.folder / "keyphrases" / "held-out.jsonl")]
    find_datasets(gold, None)
    steps = [
        label_wikipedia(source, corpus, max_sentences, encoder=encoder, seed=seed, cluster=cluster),
        train_tagger([name], tagger, epochs=epochs, seed=seed, cluster=cluster, datasets=gold),
        train_scienceie(
            data,
            recipe,
            system,
            encoder=encoder,
            learner=encoder if recipe == "fast" else None,
            wikipedia=source,
            epochs=epochs,
            seed=seed,
            cluster=cluster,
        ),
        evaluate(
            gold,
            ["salience", tagger, system, "rake", "textrank", "sgrank"],
            encoder=encoder,
            cosine_encoder=encoder,
        ),
    ]
    return summaries.joined(steps)
