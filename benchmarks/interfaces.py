"""Every command and public function, on a small input and a large one."""

import json
import os
import shutil
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from unittest.mock import patch

import kpipe
from benchmarks import gold_sets
from benchmarks.measuring import Table, command, sample_sentences, timed
from benchmarks.scale import add_copies
from kpipe.corpus.drops import Drops
from kpipe.storage.store import Store
from kpipe.system.downloads import WIKIPEDIA_SAMPLE
from kpipe.wikipedia.dump import Dump

Calls = dict[str, Callable[[], object]]

_COPIES = 10
_FIT_SIZES = (20, 1000)
_SLOW_ON_A_CORPUS = (
    "kpipe sql, all phrases as csv",
    "kpipe sql, all phrases as json",
    "kpipe export, parquet",
    "kpipe export, docbin",
)


def tables(_: Path | None) -> Iterator[Table]:
    sentences = sample_sentences(15_000)
    abstracts = [" ".join(sentences[i : i + 5]) for i in range(0, len(sentences), 5)]
    with TemporaryDirectory() as scratch:
        root = shutil.copytree(Store.open().root, Path(scratch, "store"))
        with patch.dict(os.environ, KPIPE_STORE=str(root)):
            sizes = {"one sentence": sentences[:1], f"{len(abstracts):,} abstracts": abstracts}
            yield _side_by_side({size: _on_texts(texts, scratch) for size, texts in sizes.items()})
            add_copies("large", _COPIES)
            yield _side_by_side(
                {f"the {name} corpus": _on_corpus(name, scratch) for name in ("sample", "large")}
            )
    pages = [page.wikitext for page in Dump(WIKIPEDIA_SAMPLE.fetch(), Drops())]
    sizes = {"one page": pages[:1], f"{len(pages)} pages": pages}
    yield _side_by_side(
        {size: {"clean_wikitext": partial(_each, kpipe.clean_wikitext, some)} for size, some in sizes.items()}
    )


def waiting(_: Path | None) -> Iterator[Table]:
    """One table: the commands that users most often wait for, each in a new process."""
    with TemporaryDirectory() as scratch:
        root = shutil.copytree(Store.open().root, Path(scratch, "store"))
        with patch.dict(os.environ, KPIPE_STORE=str(root)):
            add_copies("large", _COPIES)
            label = partial(command, "kpipe", "run", "label-wikipedia")
            label()  # so that the timed runs have nothing to do
            on_large = _on_corpus("large", scratch)
            calls: Calls = {
                "kpipe run label-wikipedia, nothing to do": label,
                "kpipe extract, one sentence": partial(command, "kpipe", "extract", stdin="Wind is cheap."),
                **{f"{name}, the sample {_COPIES} times over": on_large[name] for name in _SLOW_ON_A_CORPUS},
            }
            yield [{"command": name, "s": timed(call, at_least=6)[0]} for name, call in calls.items()]


def fitting(data: Path | None) -> Iterator[Table]:
    """One table: `kpipe.fit` on ACM's abstracts, with its encoder loaded."""
    if data:
        texts, gold = zip(*gold_sets.table(data, "ACM", "train", max(_FIT_SIZES)), strict=True)
        kpipe.load("salience").extract(texts[:1])
        yield [
            {"documents": n, "kpipe.fit, s": timed(partial(kpipe.fit, texts[:n], gold[:n]))[0]}
            for n in _FIT_SIZES
        ]


def _side_by_side(calls: dict[str, Calls]) -> Table:
    return [
        {
            "seconds for": name,
            **{size: timed(of_size[name], at_least=0.5)[0] for size, of_size in calls.items()},
        }
        for name in next(iter(calls.values()))
    ]


def _each(function: Callable[[str], object], texts: list[str]) -> list[object]:
    return list(map(function, texts))


def _on_texts(texts: list[str], scratch: str) -> Calls:
    import spacy

    source = Path(mkdtemp(dir=scratch), "texts.jsonl")
    source.write_text("".join(f"{json.dumps({'text': text})}\n" for text in texts))
    tagger, nlp = kpipe.load("sample"), spacy.blank("en")
    nlp.add_pipe("kpipe", config={"model": "sample"})

    def extract(*options: str) -> None:
        command("kpipe", "extract", source, *options, "-o", Path(mkdtemp(dir=scratch), "out"))

    forms = ("table", "jsonl", "csv", "parquet", "brat", "html")
    return {
        "kpipe --help": partial(command, "kpipe", "--help"),
        "load, tagger": partial(kpipe.load, "sample"),
        "extract, tagger": partial(tagger.extract, texts),
        "extract, tagger, with diversity": partial(tagger.extract, texts, diversity=0.5),
        "spaCy component, tagger": lambda: list(nlp.pipe(texts)),
        **{f"kpipe extract, tagger, {form}": partial(extract, "-m", "sample", "-f", form) for form in forms},
        **{
            f"kpipe extract, {model}": partial(extract, "-m", model)
            for model in ("rake", "sgrank", "salience")
        },
    }


def _on_corpus(name: str, scratch: str) -> Calls:
    where = f"WHERE corpus = '{name}'"
    commonest = f"SELECT phrase, count(*) FROM keyphrases {where} GROUP BY 1 ORDER BY 2 DESC LIMIT 10"

    def export(form: str) -> None:
        command("kpipe", "export", name, mkdtemp(dir=scratch), "-f", form)

    commands = {
        "sql, the commonest phrases": ["sql", commonest],
        "sql, the best terms": ["sql", f"FROM terms {where} ORDER BY score DESC LIMIT 20"],
        **{
            f"sql, all phrases as {form}": ["sql", f"FROM keyphrases {where}", "--format", form]
            for form in ("csv", "json")
        },
        "report": ["report", name, "-o", Path(scratch, "report.html")],
        "lineage": ["lineage", name],
        "use": ["use", name],
    }
    return {
        "connect, and the commonest phrases": lambda: kpipe.connect().sql(commonest).fetchall(),
        **{f"kpipe {what}": partial(command, "kpipe", *words) for what, words in commands.items()},
        **{
            f"kpipe export, {form}": partial(export, form) for form in ("parquet", "conll", "docbin", "paper")
        },
    }
