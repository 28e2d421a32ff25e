"""The flow `train-tagger`."""

from kpipe.flows import summaries
from kpipe.flows.parameters import Count, LanguageOption, Name, Natural, Text, Texts
from kpipe.flows.recording import recorded_flow
from kpipe.tasks.evaluation import find_datasets
from kpipe.tasks.naming import claim_name, find_builds
from kpipe.tasks.pretrained import find_encoder
from kpipe.tasks.sources import Source
from kpipe.tasks.tagger import EPOCHS, teach_tagger, teacher_of
from kpipe.tasks.workers import workers


@recorded_flow
def train_tagger(
    corpus: Texts = ["sample"],
    name: Name | None = None,
    epochs: Count | None = None,
    encoder: Text | None = None,
    seed: Natural = 0,
    cluster: Text | None = None,
    datasets: Texts | None = None,
    language: LanguageOption = "auto",
) -> summaries.Summary:
    """Train the BiLSTM tagger on labelled corpora.

    Args:
        corpus: A corpus's name, or several with commas between.
        name: The model's name. By default, the corpus's.
        epochs: The most passes over the corpus, by default 10. Training stops once validation stalls.
        encoder: Where the word-piece vectors come from. By default, the encoder that labelled the corpus.
        seed: Decides the first weights and the batches.
        cluster: A Dask scheduler's address, or a number of local workers. By default, one a GPU.
        datasets: Gold, on which a deployed run must not do clearly worse than the current model.
        language: Of a corpus with several, the one to learn. By default, its commonest.
    """
    builds, gold = find_builds(corpus), find_datasets(datasets, None) if datasets else None
    teacher = teacher_of(builds, language)  # which also refuses corpora with different labellers
    with claim_name("model", name, Source.of_corpora(corpus)) as claim, workers(cluster) as pool:
        vectors = find_encoder(encoder or teacher.encoder)
        tagger = pool.run(teach_tagger, builds, vectors, teacher.language, epochs or EPOCHS, seed)
        claim.publish(tagger, gold)
    return summaries.of_model(claim.name, tagger)
