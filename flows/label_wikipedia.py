"""The flow `label-wikipedia`."""

from dataclasses import replace

from kpipe import settings
from kpipe.flows import summaries
from kpipe.flows.parameters import Count, Heads, LanguageOption, Name, Natural, Text
from kpipe.flows.recording import recorded_flow
from kpipe.languages import AUTO
from kpipe.tasks.labellers import Labellers, choose_labeller, find_labeller
from kpipe.tasks.labelling import assemble_build, label_texts
from kpipe.tasks.naming import claim_name
from kpipe.tasks.sources import Source
from kpipe.tasks.wikipedia import fetched_dump, gather_sentences, language_to_label, note_on_source
from kpipe.tasks.workers import workers


@recorded_flow
def label_wikipedia(
    source: Text = "sample",
    corpus: Name | None = None,
    max_sentences: Count | None = None,
    labeller: Text = "salience",
    encoder: Text | None = None,
    heads: Heads | None = None,
    seed: Natural = 0,
    cluster: Text | None = None,
    language: LanguageOption = "auto",
) -> summaries.Summary:
    """Clean Wikipedia into sentences, and label their keyphrases.

    Args:
        source: `sample`, `random`, a wiki's name such as `enwiki`, or a dump's file, folder, glob or URL.
        corpus: The corpus's name. By default, the source's.
        max_sentences: Label a random sample of this size, drawn from the whole source.
        labeller: `salience`, the paper's `cosine`, or a model from `train-labeller`.
        encoder: A model on Hugging Face, or a folder. By default, the labeller's own.
        heads: The attention heads for `salience`, from `calibrate-heads`.
        seed: Decides the sample.
        cluster: A Dask scheduler's address, or a number of local workers. By default, one a GPU.
        language: The dump says its own. For one that does not, give its code, such as `fr`.
    """
    choice, pipeline = find_labeller(labeller), settings.spacy_pipeline()
    any_language = bool(encoder and pipeline)
    with (
        claim_name("corpus", corpus, Source.of_wiki(source)) as claim,
        fetched_dump(source, max_sentences, seed, any_language=any_language) as dumps,
        workers(cluster) as pool,
    ):
        code = language_to_label(dumps) if language == AUTO and not choice.folder else language
        spec = pool.run(choose_labeller, choice, encoder, heads, pipeline, code)
        sentences = gather_sentences(
            pool, dumps, max_sentences, seed, language=None if any_language else spec.language
        )
        shards = label_texts(pool, sentences, [*dumps, *choice.stored], Labellers(spec))
        build = assemble_build(sentences, shards, Labellers(spec))
        claim.publish(build)
    summary = summaries.of_build(claim.name, build, shards)
    return replace(summary, headline=summary.headline + note_on_source(dumps))
