"""Kill builds and training at random moments, and check that the reruns lose and double nothing.

python -m benchmarks.kills [KILLS]
"""

import multiprocessing
import os
import random
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import kpipe
from kpipe.flows import load_flow

_RESULTS = (
    "SELECT sentence_id, doc_id, text, labels FROM sentences ORDER BY 1",
    "SELECT sum((counts ->> 'texts')::INT) FROM artifacts WHERE kind = 'labels'",
    "SELECT metric, step, round(value, 4) FROM metrics ORDER BY ALL",
)
# A fork server with the libraries loaded, so that the kills fall in the work and not in imports.
_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(
    ["torch", "torch._dynamo", "spacy", "kpipe.flows.label_wikipedia", "kpipe.tagger.fitting"]
)


def _build(environment: dict[str, str], dump: Path, encoder: str, log: Path) -> None:
    """Both flows, with small shards, and a line in the log as each shard or epoch is computed."""
    os.environ.update(environment)
    sys.stderr = log.with_suffix(".err").open("a")
    from prefect.settings import PREFECT_API_AUTH_STRING, PREFECT_API_URL, temporary_settings

    from kpipe.tasks import labelling
    from kpipe.training import loop

    def note(module: object, name: str) -> None:
        real = getattr(module, name)

        def noted(*arguments: object) -> object:
            with log.open("a") as file:
                file.write(f"{name}\n")
            return real(*arguments)

        setattr(module, name, noted)

    note(labelling, "load_labeller")
    note(loop, "_shuffled_batches")
    labelling._SHARD_CHARACTERS["salience"] = 3000
    server = {setting: environment[setting.name] for setting in (PREFECT_API_URL, PREFECT_API_AUTH_STRING)}
    with temporary_settings(server):
        load_flow("label-wikipedia")(dump, corpus="wiki", encoder=encoder)
        load_flow("train-tagger")("wiki", epochs=3)


def _attempt(store: Path, dump: Path, encoder: str, seconds: float | None) -> bool:
    """Whether the build was killed before it finished."""
    environment = os.environ | {"KPIPE_STORE": str(store)}
    process = _CONTEXT.Process(target=_build, args=(environment, dump, encoder, store.with_suffix(".log")))
    process.start()
    process.join(seconds)
    process.kill()
    process.join()
    if process.exitcode not in (0, -9):
        raise AssertionError(store.with_suffix(".err").read_text())
    return process.exitcode == -9


def _outcome(store: Path) -> tuple[list[object], Counter[str]]:
    with kpipe.connect(store) as connection:
        rows: list[object] = [connection.sql(query).fetchall() for query in _RESULTS]
    return rows, Counter(store.with_suffix(".log").read_text().split())


def trial(folder: Path, dump: Path, encoder: str, n_kills: int, seed: int) -> int:
    """Label a dump and train on it, in stores under `folder`, until `n_kills` kills have landed.

    Returns:
        The number of kills, which may be a few more.

    Raises:
        AssertionError: A build differs from an undisturbed one, or a kill cost more than one shard or epoch.
    """
    _attempt(folder / "warm-up", dump, encoder, 0)
    started = time.monotonic()
    _attempt(folder / "calm", dump, encoder, None)
    seconds, (expected, work) = time.monotonic() - started, _outcome(folder / "calm")
    chance, total = random.Random(seed), 0
    while total < n_kills:
        store, kills = Path(tempfile.mkdtemp(dir=folder)), 0
        while _attempt(store, dump, encoder, chance.uniform(0, seconds * 0.8) if kills < 4 else None):
            kills += 1
        rows, done = _outcome(store)
        if rows != expected or not 0 <= done.total() - work.total() <= kills:
            raise AssertionError(f"After {kills} kills, {store} differs, or did {done} instead of {work}.")
        total += kills
    return total


if __name__ == "__main__":
    from kpipe.tasks.server import client_variables, prefect_api
    from tests import samples

    with tempfile.TemporaryDirectory() as scratch, prefect_api():
        os.environ |= client_variables() | {"PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL"}
        inputs = (
            samples.write_dump(Path(scratch, "wiki.xml"), 150),
            str(samples.write_encoder(Path(scratch, "encoder"))),
        )
        n_done = trial(Path(scratch), *inputs, n_kills=int(sys.argv[1]) if sys.argv[1:] else 50, seed=1)
        print(f"{n_done} kills: every rerun ended with the rows and the model of an undisturbed run.")
