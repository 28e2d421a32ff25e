"""The flow `evaluate`."""

from kpipe.flows import summaries
from kpipe.flows.parameters import Heads, LanguageOption, Natural, Text, Texts
from kpipe.flows.recording import recorded_flow
from kpipe.labelling.spec import DEFAULT_ENCODERS
from kpipe.tasks.contenders import find_contenders
from kpipe.tasks.evaluation import embed_texts, find_cosine_judge, find_datasets, score_model


@recorded_flow
def evaluate(
    datasets: Texts,
    models: Texts = ["salience", "rake", "textrank", "sgrank"],
    text_column: Text | None = None,
    encoder: Text | None = None,
    heads: Heads | None = None,
    cosine_texts: Natural = 0,
    cosine_encoder: Text | None = None,
    language: LanguageOption = "auto",
) -> summaries.Summary:
    """Score models against gold keyphrases, beside the no-model baseline.

    Args:
        datasets: Files with `text` and `keyphrases`, with commas between.
        models: Built-in models, trained models' names or folders, with commas between.
        text_column: The column with the text, if it has no usual name.
        encoder: The encoder of `salience` and `cosine`. By default, each one's own.
        heads: The attention heads of `salience`.
        cosine_texts: How many texts of each dataset the paper's cosine measure reads; 0 leaves it out.
        cosine_encoder: The encoder of that measure. By default, bert-base-uncased.
        language: `auto` tells each text's, or give the code of the one that all are in, such as `fr`.
    """
    found = find_datasets(datasets, text_column)
    contenders = find_contenders(models, encoder, heads, language)
    judge = find_cosine_judge(cosine_encoder or DEFAULT_ENCODERS["cosine"]) if cosine_texts else None
    scored = []
    for name, dataset in found.items():
        reference = embed_texts(dataset, name, text_column, judge, cosine_texts) if judge else None
        scored += [
            score_model(dataset, name, text_column, model, model.stored, reference) for model in contenders
        ]
        if reference:
            scored.append(reference)
    query = "SELECT model, dataset, metric, value, low, high FROM metrics WHERE is_current"
    return summaries.of_scores(
        scored, "Scores in percent, with the 95% interval of F1@10.", f'kpipe sql "{query}"'
    )
