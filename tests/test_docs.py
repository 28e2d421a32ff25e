"""The manual's examples run, and its tables match the product."""

import ast
import inspect
import re
import shlex
import shutil
import sys
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType

import pytest

import kpipe
from kpipe.extraction.registry import LABELLERS
from kpipe.flows import NAMES, load_flow
from kpipe.storage import lookup
from kpipe.storage.names import SPACES, Names
from kpipe.storage.store import Store
from tests import samples
from tests.corpus.marked import build_corpus

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
API, ARCHITECTURE = ROOT / "docs" / "api.md", ROOT / "docs" / "architecture.md"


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


def test_the_python_examples_run(sample, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # for those that write files
    examples = [code for page in PAGES for code in blocks(page, "python")]
    for code in examples:
        exec(code, {})
    assert len(examples) >= 3
    assert "undersea cables" in capsys.readouterr().out


def test_the_tutorials_commands_run(sample, cli, tmp_path, monkeypatch):
    """Flows have tests of their own, so here only their parameters are checked. Outputs vary by CPU."""
    page = ROOT / "docs" / "tutorial.md"
    monkeypatch.chdir(tmp_path)
    Path("wind.txt").write_text(blocks(page, "text")[0], "utf-8")
    commands = re.findall(r'^\$ kpipe (sql "[^"]*"|.*)', page.read_text("utf-8"), re.MULTILINE)
    assert len(commands) >= 9
    for command in commands:
        name, *arguments = shlex.split(command)
        if name == "run":
            given = {pair.partition("=")[0] for pair in arguments[2::2]}
            assert given <= load_flow(arguments[0]).parameters.properties.keys()
        else:
            result = cli(name, *arguments)
            assert (result.status, bool(result.out)) == (0, True), (command, result.err)


def test_the_ten_queries_run(sample, sql):
    queries = blocks(ROOT / "docs" / "sql.md", "sql")[0]
    results = [sql(query) for query in queries.split(";\n") if query.strip()]
    # The store has no dropped template and no failed run.
    assert [i for i, rows in enumerate(results) if not rows] == [5, 8]
    assert len(results) == 10


def test_the_queries_about_groups_and_trends_run():
    old = ("We rank by [link analysis].", {"venue": "sigir", "year": 2005})
    new = ("We caption by [deep learning] on [GPUs].", {"venue": "mm", "year": 2020})
    build_corpus("papers", [old, new] * 10)
    (queries,) = blocks(ROOT / "docs" / "sql.md", "sql")[1:]
    with kpipe.connect() as connection:
        assert all(connection.sql(query).fetchall() for query in queries.split(";\n") if query.strip())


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


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_to_sections_find_their_headings(page):
    def anchors(path):
        headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    links = re.findall(r"\]\(((?!https:)[^)#]*)#([^)]+)\)", page.read_text("utf-8"))
    assert [(file, to) for file, to in links if to not in anchors(page.parent / (file or page.name))] == []


def test_the_readme_lists_every_page():
    listed = re.findall(r"^\| \[.*?\]\((docs/.*?)\)", PAGES[0].read_text("utf-8"), re.MULTILINE)
    assert sorted(ROOT / target for target in listed) == PAGES[1:]


def test_the_api_reference_has_every_public_name():
    assert sorted(re.findall(r"^## kpipe\.(\w+)$", API.read_text("utf-8"), re.MULTILINE)) == dir(kpipe)


def test_the_api_reference_has_the_real_signatures():
    def real(name):
        parameters = inspect.signature(resolve_name(name)).parameters.values()
        bare = [each.replace(annotation=each.empty) for each in parameters if each.name != "self"]
        return f"{name}{inspect.Signature(bare)}"

    shown = [re.sub(r"\n +", " ", code).strip().replace('"', "'") for code in blocks(API, "py")]
    names = [signature.partition("(")[0] for signature in shown]
    assert shown == list(map(real, names))
    assert {f"kpipe.{name}" for name in dir(kpipe) if inspect.isfunction(getattr(kpipe, name))} <= set(names)


def test_the_files_and_registries_of_the_architecture_page_exist():
    text = ARCHITECTURE.read_text("utf-8")
    paths = re.findall(r"`((?:kpipe|flows|tasks|tests)/[\w/.-]*)`", text)
    assert [path for path in paths if not (ROOT / path).exists()] == []
    registries = re.findall(r"`([A-Z_]+)` in\s`(?:kpipe/)?([\w/]+?)(?:/__init__)?\.py`", text)
    assert len(registries) >= 7
    for name, path in registries:
        assert hasattr(import_module(f"kpipe.{path.replace('/', '.')}"), name), (name, path)


def test_the_architecture_page_lists_every_package():
    listed = set(re.findall(r"`(\w+)/`", section("architecture.md", "Layout")))
    assert {path.parent.name for path in ROOT.glob("kpipe/*/__init__.py")} <= listed


@pytest.fixture
def new_labeller(monkeypatch):
    """Follows the architecture page: its first block is the new file, and its second the registry's line."""
    code, line, *_ = blocks(ARCHITECTURE, "py")
    module = ModuleType(re.match(r"# (.*)\.py", code)[1].replace("/", "."))
    exec(code, vars(module))
    monkeypatch.setitem(sys.modules, module.__name__, module)
    ((name, location),) = ast.literal_eval(f"{{{line}}}").items()
    monkeypatch.setitem(LABELLERS, name, location)
    monkeypatch.setattr(lookup, "BUILT_IN", (*lookup.BUILT_IN, name))  # made from LABELLERS on import
    return name


def test_the_recipe_for_a_labeller_works(new_labeller, encoder, run, sql, tmp_path):
    (found,) = kpipe.load(new_labeller, encoder=encoder).extract([samples.prose(0)], top=None)
    source = samples.write_dataset(tmp_path / "one.jsonl", n_texts=1)  # with the same text
    run("label-documents", source=source, labeller=new_labeller, encoder=encoder)
    assert sql("SELECT labeller FROM builds") == [(new_labeller,)]
    assert len(found) >= 3
    assert {phrase for (phrase,) in sql("SELECT phrase FROM document_keyphrases")} == {
        keyphrase.text for keyphrase in found
    }
