import ast
import tomllib
from pathlib import Path

import pytest
import yaml

from kpipe.flows import NAMES

ROOT = Path(__file__).parents[1]
TOP = ("kpipe.cli", "kpipe.serving", "kpipe.api", "kpipe.spacy_component", "kpipe.__main__", "kpipe.__init__")
SOURCES = [
    path for folder in ("kpipe", "flows", "tasks", "storage") for path in (ROOT / folder).rglob("*.py")
]


def module_of(path):
    return "kpipe." + ".".join(path.relative_to(ROOT).with_suffix("").parts).removeprefix("kpipe.")


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def layer_of(module):
    layers = ("kpipe.storage", ("kpipe.tasks", "prefect", "distributed", "dask"), "kpipe.flows", TOP)
    return next((number for number, prefixes in enumerate(layers, 1) if module.startswith(prefixes)), 0)


def test_imports_go_one_way():
    upward = [
        (module_of(path), name)
        for path in SOURCES
        for name in imports_of(path)
        if layer_of(name) > layer_of(module_of(path))
    ]
    assert upward == []


def test_the_wheel_lists_every_package():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    assert set(listed) == {module_of(path).rpartition(".")[0] for path in SOURCES}


@pytest.mark.parametrize("flow", NAMES)
def test_every_flow_has_a_default_deployment(flow):
    deployments = yaml.safe_load((ROOT / "prefect.yaml").read_text())["deployments"]
    module = flow.replace("-", "_")
    assert ("default", f"kpipe.flows.{module}.{module}") in {
        (entry["name"], entry["entrypoint"]) for entry in deployments
    }
