"""The flow `scienceie-tables`."""

from dataclasses import replace

from kpipe.flows import summaries
from kpipe.flows.algorithm_1 import train_generator
from kpipe.flows.parameters import Count, Natural, Text
from kpipe.flows.recording import recorded_flow
from kpipe.flows.scienceie_inputs import read_inputs
from kpipe.scienceie.recipes import RECIPES, VARIANTS
from kpipe.tasks.scienceie.system import score_variant
from kpipe.tasks.workers import workers


@recorded_flow
def scienceie_tables(
    data: Text | None = None,
    encoder: Text | None = None,
    glove: Text | None = None,
    lexicon: Text | None = None,
    wikipedia: Text = "sample",
    epochs: Count | None = None,
    seed: Natural = 0,
    cluster: Text | None = None,
) -> summaries.Summary:
    """Measure the rows of Liu et al.'s Tables 2 and 3, reusing the stages of `recipe=paper`.

    Args:
        data: As for `train-scienceie`.
        encoder: The source of word vectors if there is no `glove`.
        glove: A GloVe text file.
        lexicon: A file of terms, one a line, such as the IEEE thesaurus.
        wikipedia: The source for IDF and word frequencies.
        epochs: The most epochs of the generator before the rounds, and after them.
        seed: Decides the first weights, the batches and the forests.
        cluster: A Dask scheduler's address, or a number of local workers. By default, one a GPU.
    """
    plan = RECIPES["paper"].adjusted(encoder=encoder, epochs=epochs, seed=seed)
    with workers(cluster) as pool:
        training_data, unlabelled = read_inputs(pool, plan, data, glove, lexicon, wikipedia)
        plain = train_generator(pool, replace(plan, rounds=0), training_data, unlabelled)
        augmented = train_generator(pool, plan, training_data, unlabelled)
        rows = [(training_data, plain, settings, seed, name) for name, settings in VARIANTS.items()]
        if augmented.rounds:
            rows.append((training_data, augmented, plan.ranker, seed, "with augmentation"))
        scored = list(pool.map(score_variant, rows))
    return summaries.of_variants(scored)
