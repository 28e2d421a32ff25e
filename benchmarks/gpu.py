"""Measure labelling on a CUDA GPU: agreement with the CPU, speed, and recovery when memory runs out.

python -m benchmarks.gpu DATA [PARTS]
"""

import os
import pickle
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click
import pyarrow as pa
import sentencex
import torch
from threadpoolctl import threadpool_limits

import kpipe
from benchmarks import gold_sets
from benchmarks.measuring import Table, timed
from kpipe.display.tables import print_records
from kpipe.extraction.selection import Selection, select_keyphrases
from kpipe.labelling.labeller import Labeller
from kpipe.labelling.spec import load_labeller
from kpipe.labelling.table import to_table
from kpipe.system.parallel import n_cores
from kpipe.text.tags import analyse

_MEMORY_LIMITS = (None, 400, 200)  # MB


def load(device: str, precision: str = "") -> Labeller:
    """`salience`, by default in the device's own precision."""
    os.environ.update(KPIPE_DEVICE=device, KPIPE_PRECISION=precision)
    load_labeller.cache_clear()
    return kpipe.load("salience")


def texts_of(data: Path, name: str, split: str, size: int | None = None) -> list[str]:
    return [text for text, _ in gold_sets.table(data, name, split, size)]


def sentences_of(texts: list[str]) -> list[str]:
    return [sentence for text in texts for sentence in sentencex.segment("en", text)]


def phrases(model: Labeller, texts: list[str], top: int | None) -> set[tuple[int, str]]:
    return {(i, phrase.text) for i, found in enumerate(model.extract(texts, top)) for phrase in found}


def label(model: Labeller, texts: list[str]) -> pa.Table:
    """What a labelling flow does with a shard."""
    return pa.concat_tables(to_table(labels, split=False) for labels in model.rankings(texts))


def agreement(data: Path) -> Iterator[Table]:
    """The percentage of the phrases from the CPU in float32 that the GPU gives too."""
    samples = {
        "sentences": sentences_of(texts_of(data, "ACM", "dev", 300)),
        "abstracts": texts_of(data, "Inspec", "dev", 300),
        "news": texts_of(data, "DUC", "dev"),
    }

    def results(model: Labeller) -> dict[str, set[tuple[int, str]]]:
        return {
            f"{kind}, {name}": phrases(model, texts, top)
            for kind, texts in samples.items()
            for name, top in (("top 10", 10), ("labels", None))
        }

    on_cpu = load("cpu", "float32")
    on_cpu.tags_on_device = False  # so that the reference is spaCy itself
    reference = results(on_cpu)
    on_gpu = {precision: results(load("cuda", precision)) for precision in ("float16", "bfloat16", "float32")}
    yield [
        {"phrases": name, "on the CPU": len(exact)}
        | {precision: 100 * len(found[name] & exact) / len(exact) for precision, found in on_gpu.items()}
        for name, exact in reference.items()
    ]


def speed(data: Path) -> Iterator[Table]:
    """Texts a second. The model has read none of the timed texts before, and none is repeated."""
    abstracts = texts_of(data, "ACM", "train")
    warm_up, quarter = abstracts[:3000], (len(abstracts) - 3000) // 4
    rest = abstracts[len(warm_up) :]
    jobs = {
        "sentences to labels": (label, sentences_of(rest[: 2 * quarter])),
        "sentences to `extract`": (Labeller.extract, sentences_of(rest[2 * quarter : 3 * quarter])),
        "abstracts to `extract`": (Labeller.extract, rest[3 * quarter :]),
    }
    rows: Table = []
    for device, step in (("cuda", 1), ("cpu", 15)):
        model = load(device)
        first_call, _ = timed(lambda: model.extract(warm_up[::step]))  # noqa: B023 (called at once)
        rates = {}
        for name, (job, texts) in jobs.items():
            seconds, _ = timed(lambda: job(model, texts[::step]))  # noqa: B023
            rates[name] = round(len(texts[::step]) / seconds)
        hardware = model.encoder.hardware
        rows.append({"device": device, "precision": hardware.precision, **rates, "warm-up (s)": first_call})
    yield rows


def steps(data: Path) -> Iterator[Table]:
    """Where the time goes: each step alone, one chunk after another."""
    model, seconds = load("cuda"), Counter()
    sentences = sentences_of(texts_of(data, "ACM", "train", 1200))
    warm_up, *chunks = model.chunks(sentences)
    label(model, warm_up)

    def step(name, work, *arguments, **options):
        spent, result = timed(lambda: work(*arguments, **options))
        seconds[name] += spent
        return result

    with threadpool_limits(1):
        for chunk in chunks:
            words, (windows, embedded) = step("feeder: words, pieces, spellings", model._before_device, chunk)
            evidence = step("GPU: encoder", model.weigh, windows)
            tags = step("GPU: parts of speech", model._device_tagger, embedded)
            labels = step("feeder: candidates and scores", model._after_device, words, (evidence, tags))
            pickled = step("feeder: sending labels", pickle.dumps, labels)
            labels = step("caller: receiving labels", pickle.loads, pickled)
            step("caller: a table of labels", to_table, labels, split=False)
            step("caller: or `extract`'s lists", list, select_keyphrases(labels, Selection()))
            step("(parts of speech by spaCy on a CPU)", analyse, words)
    n_timed = len(sentences) - len(warm_up)
    yield [{"step": name, "µs a sentence": round(1e6 * spent / n_timed)} for name, spent in seconds.items()]


def memory(data: Path) -> Iterator[Table]:
    """The same texts, with less and less of the GPU's memory allowed."""
    texts, total = texts_of(data, "ACM", "train", 1000), torch.cuda.mem_get_info()[1]
    rows: Table = []
    expected = phrases(load("cuda"), texts, None)
    for limit in _MEMORY_LIMITS:
        model = load("cuda")
        torch.cuda.empty_cache()
        torch.cuda.reset_peak_memory_stats()
        torch.cuda.reset_accumulated_memory_stats()
        torch.cuda.set_per_process_memory_fraction(limit * 1e6 / total if limit else 1.0)
        found = phrases(model, texts, None)
        rows.append(
            {
                "limit (MB)": limit or "none",
                "peak (MB)": torch.cuda.max_memory_reserved() // 10**6,
                "times out of memory": torch.cuda.memory_stats()["num_ooms"],
                "labels the same (%)": 100 * len(found & expected) / len(found | expected),
            }
        )
        torch.cuda.set_per_process_memory_fraction(1.0)
    yield rows


PARTS = {"agreement": agreement, "speed": speed, "steps": steps, "memory": memory}


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
def main(data: Path, parts: tuple[str, ...]) -> None:
    if not torch.cuda.is_available():
        raise click.ClickException("This needs a CUDA GPU, and torch finds none.")
    click.echo(f"{torch.cuda.get_device_name()}, {n_cores()} cores, torch {torch.__version__}")
    for part in parts or PARTS:
        click.echo(f"\n== {part} ==")
        for table in PARTS[part](data):
            print_records(table)


if __name__ == "__main__":
    main()
