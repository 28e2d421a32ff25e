"""The flow `calibrate-heads`."""

from kpipe import settings
from kpipe.flows import summaries
from kpipe.flows.parameters import Count, Text
from kpipe.flows.recording import recorded_flow
from kpipe.languages import AUTO
from kpipe.tasks.evaluation import choose_best_heads, find_dataset
from kpipe.tasks.labellers import choose_labeller, find_labeller, language_of_gold


@recorded_flow
def calibrate_heads(encoder: Text, dataset: Text, layers: Count | None = None) -> summaries.Summary:
    """Find the attention heads with which `salience` ranks best, for another encoder or field.

    Args:
        encoder: A model on Hugging Face, or a folder.
        dataset: A file with `text` and `keyphrases`: a few hundred documents, none of them for testing.
        layers: Search only so many first layers. Labelling runs no layer above the last head.
    """
    name, gold = find_dataset(dataset)
    language = language_of_gold(gold, None, AUTO)
    labeller = choose_labeller(find_labeller("salience"), encoder, None, settings.spacy_pipeline(), language)
    calibration = choose_best_heads(gold, name, labeller, layers)
    heads = calibration.files()[0].read_text()
    headline = f"The best heads are {heads}. These scores are on the texts that chose them."
    return summaries.of_scores(
        [calibration], headline, f"kpipe run label-wikipedia -p encoder={encoder} -p heads={heads}"
    )
