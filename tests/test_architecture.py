import ast
import tomllib
from collections import defaultdict
from functools import cache
from graphlib import TopologicalSorter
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


@cache
def imports_of(path):
    """Every name that a file imports, also within functions and only for type checking."""
    names = []
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names += [f"{node.module}.{alias.name}" for alias in node.names]
    return names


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


@pytest.mark.parametrize("depth", [2, 3, None], ids=["packages", "subpackages", "modules"])
def test_no_import_cycle(depth):
    paths = {module_of(path).removesuffix(".__init__"): path for path in SOURCES}

    def group_of(name):
        module = name if name in paths else name.rpartition(".")[0]
        return ".".join(module.split(".")[:depth])

    needs = defaultdict(set)
    for module, path in paths.items():
        imported = {group_of(name) for name in imports_of(path) if name.startswith("kpipe")}
        needs[group_of(module)] |= imported - {group_of(module)}
    order = list(TopologicalSorter(needs).static_order())  # CycleError names the cycle
    assert order.index("kpipe.errors") < order.index("kpipe.api")


def test_the_top_of_the_package_holds_six_modules_at_most():
    assert len(list((ROOT / "kpipe").glob("*.py"))) <= 6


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
