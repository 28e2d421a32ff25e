"""Runs that have nothing to do, and so need no Prefect server."""

import subprocess
import sys

import pytest
from prefect import runtime
from prefect.settings import PREFECT_API_URL, temporary_settings

from kpipe.errors import InputError
from kpipe.flows.recording import recorded_flow, run_if_done
from kpipe.flows.summaries import Summary
from kpipe.storage import runs
from kpipe.storage.store import Store
from kpipe.tasks.reuse import is_deployed
from kpipe.tasks.stages import InputFile, stage


@pytest.fixture
def copying(tmp_path):
    """A flow that calls another, which copies a file. It fails with any error that is put in `errors`."""

    @stage("copy", version=1)
    def copy(draft, source):
        (draft.folder / "copy").write_bytes(source.path.read_bytes())

    @recorded_flow
    def inner(name: str = "a") -> Summary:
        if outer.errors:
            raise outer.errors.pop()
        run = runtime.flow_run
        known = (copy(InputFile.of(tmp_path / name)).key, run.flow_name, run.parameters, is_deployed())
        return Summary(headline=repr(known), tables=[[{"n": 1}]], next_command="")

    @recorded_flow
    def outer(seed: int = 0) -> Summary:
        return inner()

    outer.errors = []
    (tmp_path / "a").write_text("one")
    return outer


def test_a_run_needs_no_server_until_it_has_work(copying, tmp_path, run):
    def attempt(**parameters):
        with temporary_settings({PREFECT_API_URL: None}):
            return run_if_done(copying, parameters)

    def states():
        return [(run.flow, run.state) for run in runs.read_runs(Store.open())]

    assert attempt() is None  # it has never run
    summary, both = copying(), [("outer", "completed"), ("inner", "completed")]
    assert run_if_done(copying, {}) is None  # a user's server is to see every run
    assert (attempt(), states()) == (summary, both * 2)
    assert attempt(seed=1) is None
    copying.errors.append(ConnectionError())  # which Prefect would try again
    assert attempt() is None
    (tmp_path / "a").write_text("two")
    assert (attempt(), states()) == (None, both * 2)
    assert len(list(Store.open().artifacts())) == 2
    copying.errors.append(InputError("Bad."))
    with pytest.raises(InputError, match="Bad"):
        attempt()
    assert states()[4:] == [("outer", "failed"), ("inner", "failed")]


def test_choosing_a_labeller_loads_no_torch_or_spacy(encoder):
    code = f"""import os, sys, kpipe.encoding.devices as devices
os.environ.pop("KPIPE_PRECISION", None), os.environ.pop("KPIPE_DEVICE", None)
devices.may_have_gpu = lambda: False
from kpipe.labelling.spec import LabellerSpec
LabellerSpec.resolve("salience", {encoder!r})
print(*set(sys.modules) & {{"torch", "spacy", "transformers"}})"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "\n"
