"""Liu et al.'s Algorithm 1. The comments give its line numbers.

The generator (G) proposes spans, and rules (R) add more. In unlabelled text the identifier (Q) accepts the
surest proposals. The generator learns from those, and so does the ranker (C), which picks the mentions.
In the paper the identifier is a set of forests. In `best` and `fast` it is a whole system, the teacher.
Each call is a task whose result is stored, so a run that is repeated goes on from where it stopped.
"""

from kpipe.scienceie.recipes import Recipe
from kpipe.storage.artifacts import Artifact
from kpipe.tasks.scienceie.generator import (
    average_generators,
    find_network,
    finish_generator,
    pretrain_generator,
)
from kpipe.tasks.scienceie.rounds import accept_phrases, augment_generator, fit_identifier
from kpipe.tasks.scienceie.system import TrainedGenerator, find_salience, fit_system
from kpipe.tasks.scienceie.teaching import label_with_teacher, teach_generator
from kpipe.tasks.workers import Workers


def train_system(pool: Workers, recipe: Recipe, data: Artifact, unlabelled: Artifact) -> Artifact:
    """The whole algorithm, on what `read_inputs` gives. Returns the model."""
    trained = train_generator(pool, recipe, data, unlabelled)

    # 10-11. The ranker learns from the candidates in annotated text, and from the accepted phrases.
    salience = pool.run(find_salience, data, recipe.ranker)
    return pool.run(fit_system, data, trained, recipe.ranker, salience, recipe.seed)


def train_generator(pool: Workers, recipe: Recipe, data: Artifact, unlabelled: Artifact) -> TrainedGenerator:
    """All but the ranker, of which the flow `scienceie-tables` fits several."""
    trained = _pretrain(pool, recipe, data)
    n_rounds = min(recipe.rounds, unlabelled.manifest.counts["passages"])
    if n_rounds and recipe.teacher:
        teacher = train_system(pool, recipe.teacher, data, unlabelled)
        trained = _rounds_with_teacher(pool, recipe, data, trained, teacher, unlabelled, n_rounds)
    elif n_rounds:
        trained = _rounds_with_forests(pool, recipe, data, trained, unlabelled, n_rounds)

    # Section 4.2. The generator ends on annotated text alone.
    if recipe.finishing:
        finished = pool.run(finish_generator, data, trained.network, trained.generator, recipe.finishing)
        return trained._replace(generator=finished)
    return trained


def _pretrain(pool: Workers, recipe: Recipe, data: Artifact) -> TrainedGenerator:
    # 1-2. The generator learns from annotated text, once without each fold.
    network, n_folds = pool.run(find_network, recipe.generator_encoder), recipe.n_folds
    each_fold = [(data, network, recipe.pretraining, fold, n_folds) for fold in range(max(n_folds, 1))]
    generators = list(pool.map(pretrain_generator, each_fold))
    generator = pool.run(average_generators, generators) if recipe.averages_folds else generators[0]
    return TrainedGenerator(network, generator, folds=generators[:n_folds], rounds=[])


def _rounds_with_forests(
    pool: Workers,
    recipe: Recipe,
    data: Artifact,
    trained: TrainedGenerator,
    unlabelled: Artifact,
    n_rounds: int,
) -> TrainedGenerator:
    network, generator, folds, _ = trained
    settings, seed = recipe.ranker, recipe.seed

    # 3-4. The identifier learns from the candidates in the folds.
    identifier = pool.run(fit_identifier, data, network, folds, settings, seed)
    rounds = [identifier]
    for number in range(1, n_rounds + 1):
        # 5-7. It accepts some proposals in a part of the unlabelled text, and grows stricter.
        part = (unlabelled, number, n_rounds)
        identifier = pool.run(accept_phrases, data, network, generator, identifier, *part, settings, seed)
        # 8-9. The generator learns from the accepted phrases.
        generator = pool.run(
            augment_generator, data, network, generator, identifier, settings, recipe.augmenting
        )
        rounds += [identifier, generator]
    return TrainedGenerator(network, generator, folds, rounds)


def _rounds_with_teacher(
    pool: Workers,
    recipe: Recipe,
    data: Artifact,
    trained: TrainedGenerator,
    teacher: Artifact,
    unlabelled: Artifact,
    n_rounds: int,
) -> TrainedGenerator:
    network, generator, folds, _ = trained
    rounds = []
    for number in range(1, n_rounds + 1):
        # 5-9. The teacher labels a part of the unlabelled text, and the generator learns from that.
        labels = pool.run(label_with_teacher, teacher, unlabelled, number, n_rounds)
        generator = pool.run(teach_generator, data, network, generator, labels, recipe.augmenting)
        rounds += [labels, generator]
    return TrainedGenerator(network, generator, folds, rounds)
