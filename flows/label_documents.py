"""The flow `label-documents`."""

from kpipe.documents.reading import Columns
from kpipe.flows import summaries
from kpipe.flows.parameters import Heads, LanguageOption, Name, Text
from kpipe.flows.recording import recorded_flow
from kpipe.tasks.documents import find_documents, read_corpus
from kpipe.tasks.labellers import choose_labellers, find_labeller
from kpipe.tasks.labelling import assemble_build, label_texts
from kpipe.tasks.naming import claim_name
from kpipe.tasks.sources import Source
from kpipe.tasks.workers import workers


@recorded_flow
def label_documents(
    source: Text,
    corpus: Name | None = None,
    text_column: Text | None = None,
    id_column: Text | None = None,
    labeller: Text = "salience",
    encoder: Text | None = None,
    heads: Heads | None = None,
    cluster: Text | None = None,
    language: LanguageOption = "auto",
) -> summaries.Summary:
    """Label the keyphrases of your own documents, each read whole.

    Args:
        source: A document or a table of them, or a folder, glob or URL of such files.
        corpus: The corpus's name. By default, the source's.
        text_column: The column with the text, if it has no usual name such as `text` or `abstract`.
        id_column: The column with the ids. By default `id`, or else the row's number.
        labeller: `salience`, the paper's `cosine`, or a model from `train-labeller`.
        encoder: A model on Hugging Face, or a folder. By default, the labeller's own.
        heads: The attention heads for `salience`, from `calibrate-heads`.
        cluster: A Dask scheduler's address, or a number of local workers. By default, one a GPU.
        language: `auto` tells each document's, or give the code of the one that all are in, such as `fr`.
    """
    choice = find_labeller(labeller)
    with claim_name("corpus", corpus, Source.of_files(source)) as claim, workers(cluster) as pool:
        files, origin = find_documents(source)
        documents = read_corpus(origin, files, Columns(text_column, id_column))
        labellers = choose_labellers(pool, choice, encoder, heads, documents, language)
        shards = label_texts(pool, documents, [origin, *choice.stored], labellers)
        build = assemble_build(documents, shards, labellers)
        claim.publish(build)
    return summaries.of_build(claim.name, build, shards)
