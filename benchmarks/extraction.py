"""Rate, memory and accuracy of kpipe and its peers, from text in to phrases out, models loaded."""

import os
import random
import statistics
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import kpipe
from benchmarks.contenders import CONTENDERS, on_cores
from benchmarks.measuring import Table, in_own_process, limited_to_cores, peak_megabytes, sample_pages, timed
from kpipe.metrics.at_k import scores_at_k
from kpipe.metrics.datasets import Dataset
from kpipe.system.parallel import n_cores
from kpipe.text.words import Words

Rates = dict[str, float]  # texts a second for each kind of text, and peak memory

_FAST = ("tagger", "yake-rust", "rapid-textrank")
_SLOW = ("YAKE", "salience", "KeyBERT")
_VARIANTS = ("salience, float32", "KeyBERT, noun phrases", "noun-phrases", "cosine", "plain BERT-base")
_AGAIN = "tagger, same texts again"
_RATIOS = [
    ("tagger", "yake-rust"),
    (_AGAIN, "yake-rust"),
    ("tagger", "rapid-textrank"),
    ("tagger", "YAKE"),
    ("salience", "KeyBERT"),
    ("salience, float32", "KeyBERT"),
    ("salience", "KeyBERT, noun phrases"),
    ("cosine", "plain BERT-base"),
]
_FAST_RUNS = 3  # of which the median counts
_SLOW_STEP = 10  # all but the fast models read every tenth text
_ARTICLE_CHARACTERS = 20_000


class Texts(NamedTuple):
    """Texts of one kind. None is in both lists, since the tagger is quicker on words that it has met."""

    warm_up: list[str]
    timed: list[str]


def tables(data: Path | None) -> Iterator[Table]:
    """The main models and their peers, on one core each and on two."""
    kinds, rates = _kinds_of_text(data), {}
    for cores in range(1, min(n_cores(), 2) + 1):
        rates[cores] = _rates(_FAST, kinds, cores, _FAST_RUNS) | _rates(_SLOW, _fewer(kinds), cores)
        yield from _rate_tables(rates[cores], kinds, cores)
    if 2 in rates:
        yield [
            {"two cores : one": name, **_ratios(rates[2][name], rates[1][name], kinds)} for name in rates[1]
        ]


def variants(data: Path | None) -> Iterator[Table]:
    """The other models and settings, on all cores, and how near the encoders come to the CPU's limit."""
    kinds, cores = _fewer(_kinds_of_text(data)), n_cores()
    del kinds["articles"]  # of which the plain encoder would read only the start
    rates = _rates(("salience", "KeyBERT", *_VARIANTS), kinds, cores)
    yield from _rate_tables(rates, kinds, cores)
    yield [in_own_process(_share_of_limit, name, kinds, rates[name]) for name in ("salience", "cosine")]


def accuracy(data: Path | None) -> Iterator[Table]:
    """F1@10 on two whole test sets."""
    if data:
        sets = {"Inspec": data / "inspec/test.jsonl", "DUC": data / "duc2001/test.jsonl"}
        names = (*_FAST, *_SLOW, "KeyBERT, noun phrases")
        yield [{"model": name, **in_own_process(_f1, name, sets)} for name in names]


def _kinds_of_text(data: Path | None) -> dict[str, Texts]:
    """Half of the Wikipedia sample's pages give the sentences, and the long ones of the rest the articles."""
    pages = sample_pages()
    sentences = random.Random(0).sample([sentence for page in pages[::2] for sentence in page], 8000)
    articles = [text for text in map(" ".join, pages[1::2]) if len(text) > _ARTICLE_CHARACTERS]
    kinds = {"sentences": Texts(sentences[:3000], sentences[3000:])}
    if data:
        train, dev, test = (
            Dataset.read(data / f"inspec/{split}.jsonl").texts for split in ("train", "dev", "test")
        )
        kinds["abstracts"] = Texts(train[:500], test + dev)
    return kinds | {"articles": Texts([], articles)}


def _fewer(kinds: dict[str, Texts]) -> dict[str, Texts]:
    return {kind: Texts(texts.warm_up[:10], texts.timed[::_SLOW_STEP]) for kind, texts in kinds.items()}


def _rates(names: tuple[str, ...], kinds: dict[str, Texts], cores: int, n_runs: int = 1) -> dict[str, Rates]:
    """Each run is in a new process, and the models take turns."""
    runs: dict[str, list[Rates]] = {}
    with limited_to_cores(cores):
        for name in names * n_runs:
            for row, rates in in_own_process(_measure, name, kinds, cores).items():
                runs.setdefault(row, []).append(rates)
    return {
        row: {column: statistics.median(run[column] for run in own) for column in own[0]}
        for row, own in runs.items()
    }


def _measure(name: str, kinds: dict[str, Texts], cores: int) -> dict[str, Rates]:
    _silence_libraries()
    rows: dict[str, Rates] = {row: {} for row in ([name, _AGAIN] if name == "tagger" else [name])}
    with on_cores(name, cores) as extract:
        for kind, texts in kinds.items():
            if texts.warm_up:
                extract(texts.warm_up)
            for rates in rows.values():
                rates[f"{kind}/s"] = len(texts.timed) / timed(partial(extract, texts.timed))[0]
    if cores == 1:  # with more, other processes hold memory too
        rows[name]["peak MB"] = peak_megabytes()
    return rows


def _rate_tables(rates: dict[str, Rates], kinds: dict[str, Texts], cores: int) -> Iterator[Table]:
    yield [{"model": name, "cores": cores, **own} for name, own in rates.items()]
    yield [
        {"ratio": f"{ours} : {peer}", "cores": cores, **_ratios(rates[ours], rates[peer], kinds)}
        for ours, peer in _RATIOS
        if ours in rates and peer in rates
    ]


def _ratios(rates: Rates, others: Rates, kinds: dict[str, Texts]) -> dict[str, float]:
    return {kind: rates[f"{kind}/s"] / others[f"{kind}/s"] for kind in kinds}


def _f1(name: str, sets: dict[str, Path]) -> dict[str, float]:
    _silence_libraries()
    extract, row = CONTENDERS[name](), {}
    for title, path in sets.items():
        dataset = Dataset.read(path)
        scores = scores_at_k(title, extract(dataset.texts), dataset.keyphrases)
        row[f"{title} F1@10"] = 100 * next(score.value for score in scores if score.metric == "f1@10")
    return row


def _silence_libraries() -> None:
    os.environ["HF_HUB_DISABLE_PROGRESS_BARS"], os.environ["TRANSFORMERS_VERBOSITY"] = "1", "error"


def _share_of_limit(name: str, kinds: dict[str, Texts], rates: Rates) -> dict[str, object]:
    """The linear layers' arithmetic that was done each second, against one large matrix product."""
    import torch

    from kpipe.encoding.int8 import Int8Linear

    model = kpipe.load(name)
    encoder = model.encoder
    matrix = torch.randn(2048, 2048).to(encoder.hardware.device, encoder.hardware.dtype)
    multiply = (
        Int8Linear(matrix, matrix[0], matrix) if encoder.hardware.precision == "int8" else matrix.matmul
    )
    limit = 2 * 2048**3 / timed(lambda: multiply(matrix)[0, 0].item(), at_least=2)[0]
    n_layers = model.heads[-1][0] if name == "salience" else encoder.network.n_layers
    of_a_piece = 24 * encoder.width**2 * n_layers
    row: dict[str, object] = {
        "model": name,
        "precision": encoder.hardware.precision,
        "limit, GFLOP/s": limit / 1e9,
    }
    for kind, texts in kinds.items():
        n_pieces = len(encoder.read(Words.split(texts.timed)).ids) / len(texts.timed)
        row[f"share on {kind}"] = f"{rates[f'{kind}/s'] * n_pieces * of_a_piece / limit:.0%}"
    return row
