"""The flow `build-documents`."""

from contextlib import nullcontext

from kpipe import settings
from kpipe.documents.reading import Columns
from kpipe.flows import summaries
from kpipe.flows.parameters import Count, Heads, LanguageOption, Name, Natural, Text
from kpipe.flows.recording import recorded_flow
from kpipe.tasks.documents import find_documents, read_corpus
from kpipe.tasks.fitting import fit_labeller
from kpipe.tasks.gold import score_beside_baselines, split_gold
from kpipe.tasks.labellers import Choice, choose_labeller, choose_labellers, find_labeller, language_of_gold
from kpipe.tasks.labelling import assemble_build, label_texts
from kpipe.tasks.naming import claim_model_of, claim_name, publishing
from kpipe.tasks.pretrained import find_encoder
from kpipe.tasks.sources import Source
from kpipe.tasks.tagger import EPOCHS, teach_tagger, teacher_of
from kpipe.tasks.workers import workers


@recorded_flow
def build_documents(
    source: Text,
    corpus: Name | None = None,
    dataset: Text | None = None,
    text_column: Text | None = None,
    id_column: Text | None = None,
    encoder: Text | None = None,
    heads: Heads | None = None,
    epochs: Count | None = None,
    seed: Natural = 0,
    cluster: Text | None = None,
    language: LanguageOption = "auto",
) -> summaries.Summary:
    """Label your documents and train their tagger; with gold, fit the labeller first, and evaluate both.

    Args:
        source: Your documents, as for `label-documents`.
        corpus: The name of the corpus and of its tagger. By default, the source's.
        dataset: Your gold: a table with the columns `text` and `keyphrases`.
        text_column: The column with the text, if it has no usual name such as `text` or `abstract`.
        id_column: The column with the ids. By default `id`, or else the row's number.
        encoder: A model on Hugging Face, or a folder. By default, that of `salience`.
        heads: The attention heads, from `calibrate-heads`.
        epochs: The tagger's most passes over the corpus, by default 10.
        seed: Decides the first weights and the batches.
        cluster: A Dask scheduler's address, or a number of local workers. By default, one a GPU.
        language: `auto` tells each document's, or give the code of the one that all are in, such as `fr`.
    """
    gold = split_gold(dataset, text_column) if dataset else None
    held_out, models = gold.held_out if gold else {}, {}
    with (
        claim_name("corpus", corpus, Source.of_files(source)) as claim,
        claim_model_of(claim, Source.of_corpora([claim.name])) as tagger_claim,
        claim_model_of(claim, Source.of_gold_for(claim.name)) if gold else nullcontext() as labeller_claim,
        workers(cluster) as pool,
        publishing(is_guarded=True) as results,
    ):
        files, origin = find_documents(source)
        documents = read_corpus(origin, files, Columns(text_column, id_column))
        choice = find_labeller("salience")
        if gold and labeller_claim:
            code = language_of_gold(gold.for_fitting, None, language)
            spec = pool.run(choose_labeller, choice, encoder, heads, settings.spacy_pipeline(), code)
            fitted = pool.run(fit_labeller, gold.for_fitting, None, [], spec, seed, language)
            choice, models[labeller_claim.name] = Choice(labeller_claim.name, fitted.folder, [fitted]), fitted
            results.add(labeller_claim, fitted, held_out)
        own_encoder, own_heads = (None, None) if gold else (encoder, heads)  # a fitted labeller has its own
        labellers = choose_labellers(pool, choice, own_encoder, own_heads, documents, language)
        shards = label_texts(pool, documents, [origin, *choice.stored], labellers)
        build = assemble_build(documents, shards, labellers)
        results.add(claim, build)
        teacher = teacher_of([build])
        vectors = find_encoder(teacher.encoder)
        models[claim.name] = pool.run(
            teach_tagger, [build], vectors, teacher.language, epochs or EPOCHS, seed
        )
        results.add(tagger_claim, models[claim.name], held_out)
        scored = score_beside_baselines(models, held_out, encoder, heads, language)
    return summaries.of_documents(
        claim.name, build, shards, models, scored, gold.n_held_out if gold else None
    )
