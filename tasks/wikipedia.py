"""From a Wikipedia source to the sentences that are to be labelled."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager

from prefect import runtime

from kpipe.corpus.drops import Drops, describe_drops, drops_as_rows, drops_from_rows
from kpipe.corpus.texts import choose_sentences, write_parts
from kpipe.errors import InputError
from kpipe.languages import LANGUAGES
from kpipe.storage.artifacts import Artifact, Draft
from kpipe.storage.store import Store
from kpipe.system.hashing import hash_json
from kpipe.system.paths import as_text
from kpipe.system.progress import progress
from kpipe.tasks.reuse import is_deployed
from kpipe.tasks.stages import InputFile, stage, step
from kpipe.tasks.workers import Workers, map_within_task
from kpipe.wikipedia.dump import Dump
from kpipe.wikipedia.exports import export_of, language_in_name
from kpipe.wikipedia.fingerprint import cleaner_fingerprint
from kpipe.wikipedia.sentences import page_share, read_sentences, require_language
from kpipe.wikipedia.sources import Fetch, SourceRequest, dump_parts
from kpipe.wikipedia.wiki import DEFAULT_LANGUAGE, primary_code

_PARALLEL_ABOVE_BYTES = 8_000_000  # a smaller dump is clean before workers have started
_RESUMABLE_SECONDS = 14 * 24 * 3600


@contextmanager
def fetched_dump(
    source: str, max_sentences: int | None = None, seed: int = 0, *, any_language: bool = False
) -> Iterator[list[InputFile]]:
    """Fetch the parts of a Wikipedia source, for a block that builds from them.

    If the block fails, the random pages or the month's export are kept for when the run is resumed.
    A deployed run is resumed only by its own retries, so that next month's run looks afresh. Any other
    is resumed by the same command, within two weeks.

    Raises:
        InputError: Before any download, if the source names a wiki in a language that no labeller reads,
            unless `any_language` is set.
    """
    named = language_in_name(source)
    if named and named not in LANGUAGES and not any_language:
        require_language(source, named, DEFAULT_LANGUAGE)
    run = runtime.flow_run
    command = [run.flow_name, repr(sorted(run.parameters.items()))]
    key = hash_json([run.id] if is_deployed() else command)[:20]
    store = Store.open()
    store.pin(run.id, [key])
    folder = store.work_folder(key)
    if folder.exists() and time.time() - folder.stat().st_mtime > _RESUMABLE_SECONDS:
        shutil.rmtree(folder)
    folder.mkdir(parents=True, exist_ok=True)
    folder.touch()
    request = SourceRequest(source, max_sentences, folder, seed)
    try:
        yield [fetch_part(fetch) for fetch in resolve_source(request)]
    except InputError:
        request.forget_notes()  # the fault may lie in the very export or download that they name
        raise
    shutil.rmtree(folder, ignore_errors=True)


def language_to_label(dumps: list[InputFile]) -> str:
    """The code of the dumps' language if it is one of `LANGUAGES`, and else the default."""
    dump = Dump(dumps[0].path, Drops())
    next(iter(dump), None)
    declared = primary_code(dump.language or DEFAULT_LANGUAGE)
    return declared if declared in LANGUAGES else DEFAULT_LANGUAGE


def note_on_source(dumps: list[InputFile]) -> str:
    """A line for a run's summary that says which month's export it took. Empty for another source."""
    export = export_of(dumps[0].path)
    return f"\nIt is from {export}." if export else ""


@step
def resolve_source(request: SourceRequest) -> list[Fetch]:
    """For each part of the source, what fetches it."""
    return dump_parts(request)


@step
def fetch_part(fetch: Fetch) -> InputFile:
    """Fetch one part of a dump, and record its hash."""
    return InputFile.of(fetch())


@stage("cleaned", version=3)
def clean_part(
    draft: Draft, dump: InputFile, share: float, seed: int, language: str | None, cleaner: str
) -> None:
    """Clean one part of a dump into sentences.

    `share`, `seed` and `language` are as for `read_sentences`. `cleaner` is the `cleaner_fingerprint`:
    as an argument it goes into the key, so that a changed cleaner never reuses an older one's sentences.
    """
    drops, size = Drops(), dump.path.stat().st_size
    with progress(f"Cleaning {as_text(dump.path.name)[:30]}", size, "B") as bar:
        pages = Dump(dump.path, drops, bar.update)
        tables = read_sentences(
            pages,
            drops,
            share=share,
            seed=seed,
            language=language,
            map_batches=map_within_task if size > _PARALLEL_ABOVE_BYTES else map,
        )
        draft.counts["texts"] = write_parts(tables, draft.folder)
    draft.drops = drops_as_rows(drops)


@stage("sentences", version=1)
def sample_sentences(draft: Draft, parts: list[Artifact], max_sentences: int | None, seed: int) -> None:
    """Join the cleaned parts, drop repeated sentences, and keep a seeded sample of `max_sentences`."""
    drops = drops_from_rows(row for part in parts for row in part.manifest.drops)
    files = [file for part in parts for file in part.files()]
    if files:
        tables = choose_sentences(files, drops, max_sentences=max_sentences, seed=seed, scratch=draft.scratch)
        draft.counts["texts"] = write_parts(tables, draft.folder)
    draft.drops = drops_as_rows(drops)


def _clean(
    pool: Workers, dumps: list[InputFile], share: float, seed: int, language: str | None
) -> list[Artifact]:
    if share == 1:
        seed = 0  # it decides nothing, so builds with different seeds share the work
    cleaner = cleaner_fingerprint()
    return list(pool.map(clean_part, [(dump, share, seed, language, cleaner) for dump in dumps]))


def clean_whole_pages(pool: Workers, dumps: list[InputFile]) -> list[Artifact]:
    """Every page of a small source; of a large one, a random share that holds a few million sentences."""
    share = page_share([dump.path for dump in dumps], max_sentences=100_000)
    return _clean(pool, dumps, share, seed=0, language=DEFAULT_LANGUAGE)


def gather_sentences(
    pool: Workers, dumps: list[InputFile], max_sentences: int | None, seed: int, *, language: str | None
) -> Artifact:
    """The distinct sentences of the dumps, or a seeded sample of `max_sentences` of them.

    For a sample only a share of the pages is cleaned, and more of them if those hold too few sentences.
    `language` is the code of the one that the dumps must be in, or None for any.

    Raises:
        InputError: A dump is damaged or in another language, or they yield no sentence.
    """
    share = page_share([dump.path for dump in dumps], max_sentences)
    while True:
        parts = _clean(pool, dumps, share, seed, language)
        sentences = sample_sentences(parts, max_sentences, seed if max_sentences else 0)
        n_found = sentences.manifest.n_texts
        if share == 1 or n_found == max_sentences:
            break
        share = min(1.0, 8 * share)
    if not n_found:
        dropped = describe_drops(drops_from_rows(sentences.manifest.drops))
        raise InputError(
            f"{', '.join(str(dump.path) for dump in dumps)} yields no sentence. Dropped: {dropped}."
        )
    return sentences
