"""Accuracy, rate and memory of kpipe and its peers, from text in to phrases out, models loaded."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import kpipe
from benchmarks.contenders import CONTENDERS
from benchmarks.measuring import Table, in_own_process, peak_megabytes, sample_sentences, timed
from kpipe.metrics.at_k import scores_at_k
from kpipe.metrics.datasets import Dataset
from kpipe.text.words import Words

_RATIOS = [
    ("salience", "KeyBERT"),
    ("salience, float32", "KeyBERT"),
    ("salience", "KeyBERT, noun phrases"),
    ("tagger", "YAKE"),
    ("cosine", "plain BERT-base"),
]
_TOO_SLOW_FOR_NEWS = ("cosine", "plain BERT-base")


def tables(data: Path | None) -> Iterator[Table]:
    sets = {"sentences": Dataset(sample_sentences(2000), [])}
    if data:
        sets |= {
            "Inspec": Dataset.read(data / "inspec/test.jsonl"),
            "DUC": Dataset.read(data / "duc2001/test.jsonl"),
        }
    rows = {name: in_own_process(_measure, name, sets) for name in CONTENDERS}
    yield [{"model": name, **row} for name, row in rows.items()]
    rates = [f"{name}/s" for name in sets if name != "DUC"]
    yield [
        {"ratio": f"{ours} : {peer}", **{rate: rows[ours][rate] / rows[peer][rate] for rate in rates}}
        for ours, peer in _RATIOS
    ]
    yield [in_own_process(_share_of_limit, name, sets, rows[name]) for name in ("salience", "cosine")]


def _measure(name: str, sets: dict[str, Dataset]) -> dict[str, float]:
    os.environ["HF_HUB_DISABLE_PROGRESS_BARS"], os.environ["TRANSFORMERS_VERBOSITY"] = "1", "error"
    extract, row = CONTENDERS[name](), {}
    extract(sets["sentences"].texts[:100])
    for title, dataset in sets.items():
        if title != "DUC" or name not in _TOO_SLOW_FOR_NEWS:
            seconds, phrases = timed(partial(extract, dataset.texts), at_least=3)
            row[f"{title}/s"] = len(dataset.texts) / seconds
            if phrases and dataset.keyphrases:
                scores = scores_at_k(title, phrases, dataset.keyphrases)
                row[f"{title} F1@10"] = 100 * next(score.value for score in scores if score.metric == "f1@10")
    return row | {"peak MB": peak_megabytes()}


def _share_of_limit(name: str, sets: dict[str, Dataset], rates: dict[str, float]) -> dict[str, object]:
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
    for title, dataset in sets.items():
        if f"{title}/s" in rates:
            n_pieces = len(encoder.read(Words.split(dataset.texts)).ids) / len(dataset.texts)
            row[f"share on {title}"] = f"{rates[f'{title}/s'] * n_pieces * of_a_piece / limit:.0%}"
    return row
