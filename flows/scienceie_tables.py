from kpipe.flows import summaries
from kpipe.flows.algorithm_1 import gather, pretrain, run_rounds
from kpipe.flows.parameters import Count, Natural, Text
from kpipe.flows.recording import recorded_flow
from kpipe.scienceie.recipes import RECIPES, VARIANTS
from kpipe.tasks.scienceie.generator import finish_generator
from kpipe.tasks.scienceie.system import Trained, score_variant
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
        epochs: The most epochs of G before the rounds, and after them.
        seed: Decides the first weights, the batches and the forests.
        cluster: A Dask scheduler's address, or a number of local workers. By default, one a GPU.
    """
    plan = RECIPES["paper"].adjusted(encoder=encoder, epochs=epochs, seed=seed)
    with workers(cluster) as pool:
        materials, unlabelled = gather(pool, plan, data, glove, lexicon, wikipedia)
        folds, g = pretrain(pool, plan, materials)
        plain = Trained(folds, [], pool.run(finish_generator, materials, g, plan.finishing))
        rows = [(materials, plain, settings, seed, name) for name, settings in VARIANTS.items()]
        if history := run_rounds(pool, plan, materials, unlabelled, folds, g):
            g = pool.run(finish_generator, materials, history[-1], plan.finishing)
            rows.append((materials, Trained(folds, history, g), plan.ranker, seed, "with augmentation"))
        scored = list(pool.map(score_variant, rows))
    return summaries.of_variants(scored)
