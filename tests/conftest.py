import gc
import os
import sys
import tempfile
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import hypothesis
import pytest

# Set before Prefect is imported: the tests must not touch the developer's own Prefect or store.
_HOME = tempfile.TemporaryDirectory()
for _name in [
    name for name in os.environ if name.startswith(("PREFECT_", "KPIPE_")) and name != "KPIPE_CACHE"
]:
    del os.environ[_name]
os.environ |= {
    "PREFECT_HOME": _HOME.name,
    "PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL": "CRITICAL",
    "KPIPE_STORE": f"{_HOME.name}/store",
    "KPIPE_DEVICE": "cpu",
    "KPIPE_PRECISION": "float32",
    # Test processes share the cores, so the math libraries take one thread and none spins as it waits.
    "MKL_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_WAIT_POLICY": "passive",
}

from kpipe.cli.main import main  # noqa: E402
from kpipe.flows import load_flow  # noqa: E402
from tests import samples  # noqa: E402

gc.set_threshold(50_000)  # by default, much time goes to searching the objects of torch and Prefect
hypothesis.settings.register_profile("quick", max_examples=60, deadline=None, derandomize=True, database=None)
hypothesis.settings.load_profile("quick")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Under `-n`, one process takes all tests of the `built` store. The slowest tests begin first.

    A test that asks for `built` through `getfixturevalue` is marked `xdist_group("built")` by hand.
    """
    for item in items:
        if "built" in item.fixturenames and not item.get_closest_marker("xdist_group"):
            item.add_marker(pytest.mark.xdist_group("built"))

    def turn(item):
        is_grouped = item.get_closest_marker("xdist_group") is not None
        return not is_grouped, item.path.parent.name != "serving", "run" not in item.fixturenames

    items.sort(key=turn)


@pytest.fixture(autouse=True)
def store(tmp_path, monkeypatch):
    """Each test has a store of its own, at a path that SQL and globs must quote."""
    monkeypatch.setenv("KPIPE_STORE", str(root := tmp_path / "it's a [store]"))
    return root


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    return str(samples.write_encoder(tmp_path_factory.mktemp("encoder")))


@pytest.fixture(scope="session")
def run():
    """Runs a flow against one real Prefect server, which subprocesses share."""
    from kpipe.tasks.server import client_variables, prefect_api

    with prefect_api(), pytest.MonkeyPatch.context() as patch:
        for name, value in client_variables().items():
            patch.setenv(name, value)
        yield lambda flow, **parameters: load_flow(flow)(**parameters)


@pytest.fixture(scope="session")
def built(run, encoder, tmp_path_factory):
    """A store with every kind of artefact. Tests that use it only read it."""
    folder = tmp_path_factory.mktemp("built")
    dump = samples.write_dump(folder / "wiki.xml", n_pages=60)
    brat = samples.write_brat(folder / "brat")
    dataset = samples.write_dataset(folder / "gold.jsonl")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KPIPE_STORE", str(folder / "store"))
        shared = {"data": brat, "encoder": encoder, "wikipedia": dump}
        summaries = {
            "wiki": run("label-wikipedia", source=dump, encoder=encoder),
            "docs": run("label-documents", source=dataset, corpus="docs", encoder=encoder),
            "tagger": run("train-tagger", corpus="wiki", epochs=4),
            "paper": run("train-scienceie", recipe="paper", name="paper", epochs=20, **shared),
            "best": run("train-scienceie", name="best", epochs=2, rounds=1, **shared),
            "plain": run("train-scienceie", name="plain", epochs=2, **shared),
            "fast": run("train-scienceie", recipe="fast", name="fast", epochs=2, learner=encoder, **shared),
            "scores": run(
                "evaluate",
                datasets=dataset,
                models="salience,wiki,rake",
                encoder=encoder,
                cosine_encoder=encoder,
                cosine_texts=50,
            ),
        }
    return SimpleNamespace(root=folder / "store", dump=dump, brat=brat, dataset=dataset, summaries=summaries)


@pytest.fixture
def full_store(built, monkeypatch):
    monkeypatch.setenv("KPIPE_STORE", str(built.root))
    return built


@pytest.fixture
def sql():
    import kpipe

    def query(text):
        with kpipe.connect() as connection:
            return connection.sql(text).fetchall()

    return query


@pytest.fixture
def cli(monkeypatch, capsys, tmp_path):
    """Runs the command in this process, so an uncaught exception fails the test."""

    def call(*arguments, stdin=""):
        (piped := tmp_path / "stdin").write_bytes(stdin.encode())
        monkeypatch.setattr(sys, "argv", ["kpipe", *map(str, arguments)])
        capsys.readouterr()
        with piped.open() as file, pytest.raises(SystemExit) as stop:  # noqa: PT012
            monkeypatch.setattr(sys, "stdin", file)
            main()
        out, err = capsys.readouterr()
        return SimpleNamespace(status=stop.value.code, out=out, err=err)

    return call


@pytest.fixture
def serve(tmp_path, monkeypatch):
    """Serves `answer(request) -> (status, headers, body)` on loopback, with an empty download cache."""
    from kpipe.system import downloads

    (cache := tmp_path / "cache").mkdir()
    (cache / downloads.SPACY_ENGLISH.name).symlink_to(downloads.SPACY_ENGLISH.fetch())
    monkeypatch.setenv("KPIPE_CACHE", str(cache))

    @contextmanager
    def serving(answer):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                status, headers, body = answer(self)
                self.send_response(status)
                for name, value in ({"Content-Length": len(body)} | headers).items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
            threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
            try:
                yield f"http://127.0.0.1:{server.server_port}"
            finally:
                server.shutdown()

    return serving
