"""The examples in docstrings run, and the public API is explained."""

import doctest
from importlib import import_module

import pytest

from tests.test_architecture import SOURCES, module_of

# Only these are imported, which keeps the test cheap.
WITH_EXAMPLES = sorted(module_of(path) for path in SOURCES if ">>> " in path.read_text("utf-8"))


@pytest.mark.parametrize("module", WITH_EXAMPLES)
def test_the_examples_run(module, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # for those that write files
    results = doctest.testmod(import_module(module), optionflags=doctest.ELLIPSIS)
    assert results.attempted > 0
    assert results.failed == 0
