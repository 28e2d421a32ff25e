"""The flow `train-scienceie`. Its steps are in algorithm_1.py."""

from kpipe.flows import summaries
from kpipe.flows.algorithm_1 import train_system
from kpipe.flows.parameters import Count, Name, Natural, Text
from kpipe.flows.recording import recorded_flow
from kpipe.flows.scienceie_inputs import read_inputs
from kpipe.scienceie.recipes import RECIPES, RecipeName
from kpipe.tasks.naming import claim_name
from kpipe.tasks.sources import Source
from kpipe.tasks.workers import workers


@recorded_flow
def train_scienceie(
    data: Text | None = None,
    recipe: RecipeName = "best",
    name: Name | None = None,
    encoder: Text | None = None,
    glove: Text | None = None,
    lexicon: Text | None = None,
    wikipedia: Text = "sample",
    rounds: Natural | None = None,
    unlabelled_words: Natural | None = None,
    epochs: Count | None = None,
    seed: Natural = 0,
    cluster: Text | None = None,
    learner: Text | None = None,
) -> summaries.Summary:
    """Train a model that finds typed keyphrase mentions, on ScienceIE or your own brat corpus.

    Args:
        data: A folder of brat files, or of train, dev and test folders or zips. By default, ScienceIE.
        recipe: `best`, with a fine-tuned transformer; `fast`, a small one that it teaches; or the `paper`'s.
        name: The model's name. By default, `scienceie`.
        encoder: The transformer of `best`, and the source of word vectors if there is no `glove`.
        glove: A GloVe text file.
        lexicon: A file of terms, one a line, such as the IEEE thesaurus.
        wikipedia: The source for IDF and word frequencies, as for `label-wikipedia`.
        rounds: The number of augmentation rounds. By default, the recipe's.
        unlabelled_words: The most unlabelled words that the rounds read. By default, the recipe's.
        epochs: The most epochs of the generator before and after the rounds. By default, the recipe's.
        seed: Decides the first weights, the batches and the forests.
        cluster: A Dask scheduler's address, or a number of local workers. By default, one a GPU.
        learner: The small transformer of `fast`. By default, all-MiniLM-L6-v2.
    """
    plan = RECIPES[recipe].adjusted(
        encoder=encoder,
        learner=learner,
        rounds=rounds,
        unlabelled_words=unlabelled_words,
        epochs=epochs,
        seed=seed,
    )
    with claim_name("model", name, Source.of_brat(data)) as claim, workers(cluster) as pool:
        training_data, unlabelled = read_inputs(pool, plan, data, glove, lexicon, wikipedia)
        system = train_system(pool, plan, training_data, unlabelled)
        claim.publish(system)
    return summaries.of_system(claim.name, system, training_data, wants_rounds=plan.rounds > 0)
