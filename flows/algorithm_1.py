"""Liu et al.'s Algorithm 1. The comments give its line numbers.

The generator (G) proposes spans, and rules (R) add more. In unlabelled text the identifier (Q) accepts the
surest proposals. The generator learns from those, and so does the ranker (C), which picks the mentions.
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
from kpipe.tasks.workers import Workers


def train_system(pool: Workers, recipe: Recipe, data: Artifact, unlabelled: Artifact) -> Artifact:
    """The whole algorithm, on what `read_inputs` gives. Returns the model."""
    trained = train_generator(pool, recipe, data, unlabelled)

    # 10-11. The ranker learns from the candidates in annotated text, and from the accepted phrases.
    salience = pool.run(find_salience, data, recipe.ranker)
    return pool.run(fit_system, data, trained, recipe.ranker, salience, recipe.seed)


def train_generator(pool: Workers, recipe: Recipe, data: Artifact, unlabelled: Artifact) -> TrainedGenerator:
    """All but the ranker, of which the flow `scienceie-tables` fits several."""
    network = pool.run(find_network, recipe.generator_encoder)
    salience = pool.run(find_salience, data, recipe.ranker)
    n_rounds = min(recipe.rounds, unlabelled.manifest.counts["passages"])
    n_folds, settings, seed = recipe.n_folds, recipe.ranker, recipe.seed

    # 1-2. The generator learns from annotated text, once without each fold.
    each_fold = [(data, network, recipe.pretraining, fold, n_folds) for fold in range(n_folds)]
    folds = list(pool.map(pretrain_generator, each_fold))
    generator = pool.run(average_generators, data, network, folds) if recipe.averages_folds else folds[0]

    # 3-4. The identifier learns from the candidates in the folds.
    rounds = []
    if n_rounds:
        identifier = pool.run(fit_identifier, data, network, folds, settings, salience, seed)
        rounds.append(identifier)

    for number in range(1, n_rounds + 1):
        # 5-7. It accepts some proposals in a part of the unlabelled text, and grows stricter.
        part = (unlabelled, number, n_rounds)
        identifier = pool.run(
            accept_phrases, data, network, generator, identifier, *part, settings, salience, seed
        )
        # 8-9. The generator learns from the accepted phrases.
        generator = pool.run(
            augment_generator, data, network, generator, identifier, settings, salience, recipe.augmenting
        )
        rounds += [identifier, generator]

    # Section 4.2. The generator ends on annotated text alone.
    if recipe.finishes_after(n_rounds):
        generator = pool.run(finish_generator, data, network, generator, recipe.finishing)
    return TrainedGenerator(generator, folds, rounds)
