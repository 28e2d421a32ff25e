"""From the parameters of the two ScienceIE flows to the inputs of Algorithm 1."""

from kpipe.scienceie.recipes import Recipe
from kpipe.storage.artifacts import Artifact
from kpipe.tasks.pretrained import find_encoder, find_pipeline
from kpipe.tasks.scienceie import inputs
from kpipe.tasks.wikipedia import clean_whole_pages, fetched_dump
from kpipe.tasks.workers import Workers


def read_inputs(
    pool: Workers, recipe: Recipe, data: str | None, glove: str | None, lexicon: str | None, wikipedia: str
) -> tuple[Artifact, Artifact]:
    """The training data and the unlabelled text. The last four arguments are those of `train-scienceie`."""
    vectors, terms = inputs.find_file(glove), inputs.find_file(lexicon)
    origin, files = inputs.fetch_brat(data)
    corpus = inputs.read_annotated(origin, files)
    max_words = recipe.unlabelled_words if recipe.rounds else 0
    unlabelled = inputs.read_unlabelled(origin, corpus, files, max_words)
    encoder = None if vectors else find_encoder(recipe.encoder)
    with fetched_dump(wikipedia) as dumps:
        counts = inputs.count_wikipedia_words(clean_whole_pages(pool, dumps))
    training_data = inputs.assemble_training_data(
        corpus, counts, vectors, terms, encoder, find_pipeline(), inputs.fingerprint_analysis()
    )
    return training_data, unlabelled
