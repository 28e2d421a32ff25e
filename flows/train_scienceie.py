from kpipe.flows import summaries
from kpipe.flows.parameters import Count, Name, Natural, Text
from kpipe.flows.recording import recorded_flow
from kpipe.scienceie.recipes import RECIPES, Recipe, RecipeName
from kpipe.storage.artifacts import Artifact
from kpipe.tasks import scienceie as stages
from kpipe.tasks import scienceie_inputs as inputs
from kpipe.tasks.naming import holding, publish
from kpipe.tasks.pretrained import find_encoder, find_pipeline
from kpipe.tasks.wikipedia import clean_whole_pages, fetched_dump
from kpipe.tasks.workers import Workers, workers


@recorded_flow
def train_scienceie(
    data: Text | None = None,
    recipe: RecipeName = "best",
    name: Name = "scienceie",
    encoder: Text | None = None,
    glove: Text | None = None,
    lexicon: Text | None = None,
    wikipedia: Text = "sample",
    rounds: Natural | None = None,
    unlabelled_words: Natural | None = None,
    epochs: Count | None = None,
    seed: Natural = 0,
    cluster: Text | None = None,
) -> summaries.Summary:
    """Train a model that finds typed keyphrase mentions, on ScienceIE or your own brat corpus.

    Args:
        data: A folder of brat files, or of train, dev and test folders or zips. By default, ScienceIE.
        recipe: `best`, with a fine-tuned transformer, or the `paper`'s BiLSTM-CNN-CRF.
        name: The model's name.
        encoder: The transformer of `best`, and the source of word vectors if there is no `glove`.
        glove: A GloVe text file.
        lexicon: A file of terms, one a line, such as the IEEE thesaurus.
        wikipedia: The source for IDF and word frequencies, as for `label-wikipedia`.
        rounds: The number of augmentation rounds. By default, the recipe's.
        unlabelled_words: The most unlabelled words that the rounds read. By default, the recipe's.
        epochs: The most epochs of G before the rounds, and after them. By default, the recipe's.
        seed: Decides the first weights, the batches and the forests.
        cluster: A Dask scheduler's address, or a number of local workers. By default, one a GPU.
    """
    plan = RECIPES[recipe].adjusted(
        encoder=encoder, rounds=rounds, unlabelled_words=unlabelled_words, epochs=epochs, seed=seed
    )
    with holding("model", name), workers(cluster) as pool:
        materials, folds, history = algorithm_1(pool, plan, data, glove, lexicon, wikipedia)
        g = pool.run(
            stages.finish_generator, *materials, history[-1] if history else folds[0], plan.finishing
        )
        system = pool.run(stages.fit_system, *materials, folds, history, g, plan.ranker, seed)
        publish("model", name, system)
    return summaries.of_system(name, system, corpus=materials[0])


def algorithm_1(
    pool: Workers, plan: Recipe, data: str | None, glove: str | None, lexicon: str | None, wikipedia: str
) -> tuple[tuple[Artifact, Artifact], list[Artifact], list[Artifact]]:
    """Up to the last round: the corpus and the knowledge, G for each fold, and Q with each round after it."""
    vectors, terms = inputs.find_file(glove), inputs.find_file(lexicon)
    origin, files = inputs.fetch_brat(data)
    corpus = inputs.read_annotated(origin, files)
    unlabelled = inputs.read_unlabelled(origin, files, plan.unlabelled_words if plan.rounds else 0)
    encoder = find_encoder(plan.encoder) if plan.fine_tunes or not vectors else None
    with fetched_dump(wikipedia) as dumps:
        counts = inputs.count_wikipedia_words(clean_whole_pages(pool, dumps))
    knowledge = inputs.gather_knowledge(counts, vectors, terms, None if vectors else encoder, find_pipeline())
    materials = corpus, knowledge

    lessons = *materials, encoder if plan.fine_tunes else None, plan.pretraining
    folds = list(
        pool.map(stages.pretrain_generator, [(*lessons, i, plan.n_folds) for i in range(plan.n_held_out)])
    )
    if not (n_rounds := min(plan.rounds, unlabelled.manifest["counts"]["passages"])):
        return materials, folds, []

    g, q = folds[0], pool.run(stages.fit_identifier, *materials, folds, plan.ranker, plan.pretraining.seed)
    history, settings = [q], (plan.ranker, plan.augmenting)
    for number in range(1, n_rounds + 1):
        g = q = pool.run(stages.augment, *materials, unlabelled, g, q, *settings, number, n_rounds)
        history.append(g)
    return materials, folds, history
