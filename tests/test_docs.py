"""The manual's examples run, and its tables match the product."""

import re
import shutil
from pathlib import Path

import pytest

from kpipe.flows import NAMES, load_flow
from kpipe.storage.names import SPACES, Names
from kpipe.storage.store import Store

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def section(page, title):
    return re.split(r"\n#+ ", (ROOT / "docs" / page).read_text("utf-8").partition(f"# {title}\n")[2])[0]


@pytest.fixture
def sample(built, store):
    """A store with a corpus and a tagger named `sample`, as after `make run`."""
    shutil.copytree(built.root, store)
    for names in (Names(Store.open(), space) for space in SPACES):
        names.point("sample", names.current("wiki"))


def test_the_python_examples_run(sample, capsys):
    examples = [code for page in PAGES for code in blocks(page, "python")]
    for code in examples:
        exec(code, {})
    assert len(examples) >= 3
    assert "undersea cables" in capsys.readouterr().out


def test_the_ten_queries_run(sample, sql):
    (queries,) = blocks(ROOT / "docs" / "sql.md", "sql")
    results = [sql(query) for query in queries.split(";\n") if query.strip()]
    # The store has no dropped template and no failed run.
    assert [i for i, rows in enumerate(results) if not rows] == [5, 8]
    assert len(results) == 10


def test_every_column_of_every_view_is_described(sql):
    for view in re.findall(r"^### (\w+)", (ROOT / "docs" / "sql.md").read_text("utf-8"), re.MULTILINE):
        first_cells = "".join(re.findall(r"^\|(.*?)\|", section("sql.md", view), re.MULTILINE))
        assert set(re.findall(r"`(\w+)`", first_cells)) == {name for name, *_ in sql(f"DESCRIBE {view}")}


@pytest.mark.parametrize("flow", NAMES)
def test_every_parameter_is_described(flow):
    rows = re.findall(r"^\| `(\w+)` \|.*\| (.*) \|$", section("flows.md", flow), re.MULTILINE)
    assert rows == [
        (name, field["description"]) for name, field in load_flow(flow).parameters.properties.items()
    ]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
