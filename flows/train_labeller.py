"""The flow `train-labeller`."""

from kpipe import settings
from kpipe.flows import summaries
from kpipe.flows.parameters import Heads, LanguageOption, Name, Natural, Text
from kpipe.flows.recording import recorded_flow
from kpipe.tasks.evaluation import find_dataset
from kpipe.tasks.fitting import find_unlabelled, fit_labeller
from kpipe.tasks.labellers import choose_labeller, find_labeller, language_of_gold
from kpipe.tasks.naming import claim_name
from kpipe.tasks.sources import Source
from kpipe.tasks.workers import workers


@recorded_flow
def train_labeller(
    dataset: Text,
    name: Name | None = None,
    corpus: Text | None = None,
    text_column: Text | None = None,
    encoder: Text | None = None,
    heads: Heads | None = None,
    seed: Natural = 0,
    cluster: Text | None = None,
    language: LanguageOption = "auto",
) -> summaries.Summary:
    """Fit a labeller to your own keyphrases.

    Args:
        dataset: A table with `text` and `keyphrases`, as `evaluate` reads it.
        name: The model's name. By default, the dataset's with `-labeller` after it.
        corpus: Unlabelled text of the same kind: a corpus's name, or files as for `label-documents`.
        text_column: The dataset's column with the text, if it has no usual name.
        encoder: A model on Hugging Face, or a folder. By default, that of `salience`.
        heads: The attention heads, from `calibrate-heads`.
        seed: Decides the folds and the batches.
        cluster: A Dask scheduler's address, or a number of local workers. By default, one a GPU.
        language: `auto` fits the dataset's commonest, or give the code of the one that all texts are in.
    """
    _, gold = find_dataset(dataset, text_column)
    with claim_name("model", name, Source.of_gold(dataset)) as claim, workers(cluster) as pool:
        unlabelled = [find_unlabelled(corpus)] if corpus else []
        base, code = find_labeller("salience"), language_of_gold(gold, text_column, language)
        spec = pool.run(choose_labeller, base, encoder, heads, settings.spacy_pipeline(), code)
        labeller = pool.run(fit_labeller, gold, text_column, unlabelled, spec, seed, language)
        claim.publish(labeller)
    return summaries.of_labeller(claim.name, labeller)
