"""A corpus of brat folders or zips, in splits, with unlabelled text from the articles beside it."""

import json
import random
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict
from functools import partial
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree

from kpipe import paths
from kpipe.documents.reading import decode
from kpipe.errors import InputError
from kpipe.scienceie.brat import Passage, Span, parse_spans

Entries = dict[PurePosixPath, Callable[[], bytes]]

MAX_ENTRY_BYTES = 100_000_000
_SUFFIXES = (".ann", ".txt", ".xml")
_SPLIT_NAMES = {"train": "train(ing)?", "dev": "dev(el|elopment)?|val(id|idation)?", "test": "test(ing)?"}
_SHINGLE_WORDS = 10
_MIN_PARAGRAPH_WORDS = 30


def find_files(source: str) -> dict[str, Path]:
    """By their paths below the source. Zips beside the splits' own, such as a scorer's, are not data."""
    files = paths.expand(
        source, lambda path: path.suffix.lower() in (*_SUFFIXES, ".zip"), "brat files or zips"
    )
    base = folder if (folder := Path(source).expanduser()).is_dir() else folder.parent
    named = {
        (path.relative_to(base) if path.is_relative_to(base) else path).as_posix(): path for path in files
    }
    has_splits = any(_split_of(PurePosixPath(name)) for name in named)
    return {
        n: p
        for n, p in named.items()
        if not (has_splits and p.suffix == ".zip" and not _split_of(PurePosixPath(n)))
    }


def read_splits(files: dict[str, Path], unlabelled_words: int) -> dict[str, list[Passage]]:
    """`train`, `dev`, `test` and `unlabelled`.

    A folder or zip with a split's name in its own is that split, and anything else is for training.
    Without a dev split, a seventh of the training passages become one.
    """
    entries = _entries(files)
    splits: dict[str, list[Passage]] = {"train": [], "dev": [], "test": []}
    for name in (name for name in entries if name.suffix == ".ann"):
        if (text_name := name.with_suffix(".txt")) not in entries:
            raise InputError(f"{name} has no text: {text_name} is missing.")
        text = decode(entries[text_name](), str(text_name))
        spans = parse_spans(decode(entries[name](), str(name)), text, str(name))
        splits[_split_of(name) or "train"].append(Passage(name.stem, text, spans))
    splits = {split: sorted(passages, key=lambda passage: passage.id) for split, passages in splits.items()}
    if not splits["dev"]:
        splits["dev"] = splits["train"][3::7]
        del splits["train"][3::7]
    n_annotated = sum(bool(passage.spans) for passage in splits["train"])
    if n_annotated < 5 or not any(passage.spans for passage in splits["dev"]):
        raise InputError(f"Too few annotated texts: training has {n_annotated} and needs 5, and dev needs 1.")
    labelled = {
        shingle for passages in splits.values() for passage in passages for shingle in _shingles(passage.text)
    }
    fresh = (text for text in _paragraphs(entries) if labelled.isdisjoint(_shingles(text)))
    return splits | {"unlabelled": list(_up_to(unlabelled_words, fresh)) if unlabelled_words else []}


def seen_in_training(splits: dict[str, list[Passage]], split: str) -> set[str]:
    """The ids of the split's passages that are also training passages, in the main."""
    training = {shingle for passage in splits["train"] for shingle in _shingles(passage.text)}
    shingled = {passage.id: _shingles(passage.text) for passage in splits[split]}
    return {name for name, own in shingled.items() if len(own & training) > len(own) / 2}


def write_passages(path: Path, passages: Iterable[Passage]) -> None:
    path.write_text("".join(f"{json.dumps(asdict(passage))}\n" for passage in passages))


def write_as_dataset(path: Path, passages: Iterable[Passage]) -> None:
    """In the form that `evaluate` reads."""
    rows = (
        {"id": p.id, "text": p.text, "keyphrases": [p.text[s.start : s.end] for s in p.spans]}
        for p in passages
    )
    path.parent.mkdir()
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))


def read_passages(path: Path) -> list[Passage]:
    rows = map(json.loads, path.read_text().splitlines())
    return [Passage(**row | {"spans": tuple(map(Span._make, row["spans"]))}) for row in rows]


def _entries(files: dict[str, Path]) -> Entries:
    entries: Entries = {}
    for name, path in files.items():
        if path.suffix.lower() != ".zip":
            entries[PurePosixPath(name)] = path.read_bytes
            continue
        try:
            archive = zipfile.ZipFile(path)
        except zipfile.BadZipFile as error:
            raise InputError(f"{path} is not a zip file, or is cut short.") from error
        # A zip that was unpacked where it lies must not count twice.
        unpacked = {PurePosixPath(other).parts[-2:] for other in files}
        for info in archive.infolist():
            if PurePosixPath(info.filename).parts[-2:] not in unpacked:
                entries[PurePosixPath(name, info.filename.lstrip("/"))] = partial(_unzip, archive, info)
    return {
        name.with_suffix(name.suffix.lower()): read
        for name, read in sorted(entries.items())
        if name.suffix.lower() in _SUFFIXES and "__MACOSX" not in name.parts and not name.name.startswith(".")
    }


def _unzip(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    if info.file_size > MAX_ENTRY_BYTES:
        raise InputError(
            f"{info.filename} in {archive.filename} is over the limit of {MAX_ENTRY_BYTES:,} bytes."
        )
    try:
        return archive.read(info)
    except (zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise InputError(f"{archive.filename} is damaged: {error}") from error


def _split_of(name: PurePosixPath) -> str | None:
    containers = name.parts if name.suffix == ".zip" else name.parts[:-1]
    for part in reversed(containers):
        for split, pattern in _SPLIT_NAMES.items():
            if re.search(rf"(?<![a-z])({pattern})(?![a-z])", part.lower()):
                return split
    return None


def _paragraphs(entries: Entries) -> Iterator[str]:
    """Of the training articles' XML and of texts with no .ann, in a fixed random order."""
    paragraphs: list[str] = []
    for name, read in entries.items():
        if _split_of(name) in ("dev", "test"):
            continue
        if name.suffix == ".xml":
            try:
                found = ElementTree.fromstring(read()).iter()
            except ElementTree.ParseError as error:
                raise InputError(f"{name} is not well-formed XML: {error}.") from error
            paragraphs += ("".join(e.itertext()) for e in found if e.tag.rpartition("}")[2] in ("para", "p"))
        elif name.suffix == ".txt" and name.with_suffix(".ann") not in entries:
            paragraphs += re.split(r"\n\s*\n", decode(read(), str(name)))
    distinct = sorted(
        {" ".join(words) for text in paragraphs if len(words := text.split()) >= _MIN_PARAGRAPH_WORDS}
    )
    random.Random(0).shuffle(distinct)
    yield from distinct


def _up_to(n_words: int, texts: Iterable[str]) -> Iterator[Passage]:
    for number, text in enumerate(texts):
        yield Passage(f"unlabelled-{number}", text, partial=True)
        if (n_words := n_words - text.count(" ") - 1) <= 0:
            return


def _shingles(text: str) -> set[int]:
    words = re.findall(r"[^\W\d]+", text.lower())
    return {
        hash(tuple(words[i : i + _SHINGLE_WORDS])) for i in range(max(1, len(words) - _SHINGLE_WORDS + 1))
    }
