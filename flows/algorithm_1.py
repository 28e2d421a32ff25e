"""Liu et al.'s Algorithm 1 up to its last round, which two flows share."""

from kpipe.scienceie.recipes import Recipe
from kpipe.storage.artifacts import Artifact
from kpipe.tasks.pretrained import find_encoder, find_pipeline
from kpipe.tasks.scienceie import inputs
from kpipe.tasks.scienceie.generator import average_generators, pretrain_generator
from kpipe.tasks.scienceie.materials import Materials
from kpipe.tasks.scienceie.rounds import Round, augment, fit_identifier
from kpipe.tasks.wikipedia import clean_whole_pages, fetched_dump
from kpipe.tasks.workers import Workers


def gather(
    pool: Workers, plan: Recipe, data: str | None, glove: str | None, lexicon: str | None, wikipedia: str
) -> tuple[Materials, Artifact]:
    """The corpus with its knowledge, and the unlabelled text."""
    vectors, terms = inputs.find_file(glove), inputs.find_file(lexicon)
    origin, files = inputs.fetch_brat(data)
    corpus = inputs.read_annotated(origin, files)
    unlabelled = inputs.read_unlabelled(corpus, files, plan.unlabelled_words if plan.rounds else 0)
    encoder = None if vectors else find_encoder(plan.encoder)
    with fetched_dump(wikipedia) as dumps:
        counts = inputs.count_wikipedia_words(clean_whole_pages(pool, dumps))
    knowledge = inputs.gather_knowledge(counts, vectors, terms, encoder, find_pipeline())
    return Materials(corpus, knowledge), unlabelled


def pretrain(pool: Workers, plan: Recipe, materials: Materials) -> tuple[list[Artifact], Artifact]:
    """G for each fold, and the G that goes on: their average, if they were fine-tuned from one start."""
    encoder = find_encoder(plan.encoder) if plan.fine_tunes else None
    lessons = [(materials, encoder, plan.pretraining, fold, plan.n_folds) for fold in range(plan.n_folds)]
    folds = list(pool.map(pretrain_generator, lessons))
    return folds, pool.run(average_generators, materials, folds) if plan.fine_tunes else folds[0]


def run_rounds(
    pool: Workers,
    plan: Recipe,
    materials: Materials,
    unlabelled: Artifact,
    folds: list[Artifact],
    g: Artifact,
) -> list[Artifact]:
    """Q, then each round; nothing if there is no round to run."""
    if not (n_rounds := min(plan.rounds, unlabelled.manifest.counts["passages"])):
        return []
    q = pool.run(fit_identifier, materials, folds, plan.ranker, plan.pretraining.seed)
    history = [q]
    for number in range(1, n_rounds + 1):
        this = Round(unlabelled, number, n_rounds, g, q)
        g = q = pool.run(augment, materials, this, plan.ranker, plan.augmenting)
        history.append(g)
    return history
