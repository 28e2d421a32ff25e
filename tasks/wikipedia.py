"""From a Wikipedia source to the sentences that are to be labelled."""

from kpipe.corpus.drops import Drops, describe_drops, drops_as_rows, drops_from_rows
from kpipe.corpus.texts import choose_sentences, write_parts
from kpipe.errors import InputError
from kpipe.progress import progress
from kpipe.storage.artifacts import Artifact, Draft
from kpipe.tasks.stages import InputFile, stage, step
from kpipe.tasks.workers import Workers, map_within_task
from kpipe.wikipedia.dump import Dump
from kpipe.wikipedia.sentences import page_share, read_sentences
from kpipe.wikipedia.sources import dump_parts


@step
def fetch_dump(source: str) -> list[InputFile]:
    return [InputFile.of(path) for path in dump_parts(source)]


@stage("cleaned", version=1)
def clean_part(draft: Draft, dump: InputFile, share: float, seed: int, any_language: bool) -> None:
    drops = Drops()
    with progress(f"Cleaning {dump.path.name[:30]}", dump.path.stat().st_size, "B") as bar:
        pages = Dump(dump.path, drops, bar.update)
        tables = read_sentences(
            pages, drops, share=share, seed=seed, any_language=any_language, map_batches=map_within_task
        )
        draft.counts["texts"] = write_parts(tables, draft.folder)
    draft.drops = drops_as_rows(drops)


@stage("sentences", version=1)
def sample_sentences(draft: Draft, parts: list[Artifact], max_sentences: int | None, seed: int) -> None:
    drops = drops_from_rows(row for part in parts for row in part.manifest["drops"])
    if files := [file for part in parts for file in part.files()]:
        tables = choose_sentences(files, drops, max_sentences=max_sentences, seed=seed, scratch=draft.scratch)
        draft.counts["texts"] = write_parts(tables, draft.folder)
    draft.drops = drops_as_rows(drops)


def _clean(
    pool: Workers, dumps: list[InputFile], share: float, seed: int, any_language: bool
) -> list[Artifact]:
    return list(
        pool.map(clean_part, [(dump, share, seed if share < 1 else 0, any_language) for dump in dumps])
    )


def clean_whole_pages(pool: Workers, dumps: list[InputFile]) -> list[Artifact]:
    """Every page of a small source; of a large one, a random share that holds a few million sentences."""
    return _clean(pool, dumps, page_share([dump.path for dump in dumps], 100_000), 0, False)


def gather_sentences(
    pool: Workers, dumps: list[InputFile], max_sentences: int | None, seed: int, *, any_language: bool = False
) -> Artifact:
    """Clean a share of the pages, and more of them if those hold too few sentences."""
    share = page_share([dump.path for dump in dumps], max_sentences)
    while True:
        parts = _clean(pool, dumps, share, seed, any_language)
        sentences = sample_sentences(parts, max_sentences, seed if max_sentences else 0)
        n_found = sentences.manifest["counts"].get("texts", 0)
        if share == 1 or n_found == max_sentences:
            break
        share = min(1.0, 8 * share)
    if not n_found:
        dropped = describe_drops(drops_from_rows(sentences.manifest["drops"]))
        raise InputError(
            f"{', '.join(str(dump.path) for dump in dumps)} yields no sentence. Dropped: {dropped}."
        )
    return sentences
