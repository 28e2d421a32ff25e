import json
import os
import re
import shutil
import subprocess
import sys

import datasets
import pyarrow.dataset as ds
import pytest
import spacy
from playwright.sync_api import sync_playwright
from spacy.training import Corpus
from spacy.training.converters import conll_ner_to_docs

import kpipe
from kpipe.metrics.datasets import Dataset
from tests import samples
from tests.storage.conftest import old_store  # noqa: F401 (a fixture)

MARKUP = '<script>document.title = "run"</script><img src="x.png">'


@pytest.fixture
def export(cli, full_store, tmp_path):
    def exported(name, form, *options):
        assert cli("export", name, tmp_path / form, "--format", form, *options).status == 0
        return tmp_path / form

    return exported


@pytest.fixture
def phrases(full_store, sql):
    return sorted(phrase for (phrase,) in sql("SELECT phrase FROM keyphrases WHERE corpus = 'wiki'"))


@pytest.mark.parametrize("form", ["parquet", "jsonl"])
def test_datasets_loads_the_tables_split_by_document(export, phrases, tmp_path, monkeypatch, form):
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    loaded = datasets.load_dataset(str(folder := export("wiki", form)), cache_dir=tmp_path / "cache")
    assert loaded.keys() == {"train", "validation", "test"}
    assert sum(len(set(split["doc_id"])) for split in loaded.values()) == 60
    assert (
        sorted(found["phrase"] for split in loaded.values() for row in split for found in row["keyphrases"])
        == phrases
    )
    assert all(
        fact in (folder / "README.md").read_text() for fact in ("model-made", "accepted", "name=wiki.xml")
    )
    tags = [tag for split in loaded.values() for row in split for tag in row["bio_tags"]]
    assert tags.count("B-KEY") == len(phrases)
    assert len((folder / "sources.csv").read_text().splitlines()) == 61


@pytest.mark.parametrize("form", ["parquet", "jsonl"])
def test_whole_documents_keep_their_text_and_can_be_evaluated(export, full_store, form):
    folder = export("docs", form, "--unit", "document", "--top", "2")
    datasets = [Dataset.read(path) for path in folder.glob("data/*")]
    originals = [json.loads(line)["text"] for line in full_store.dataset.read_text().splitlines()]
    assert sorted(text for dataset in datasets for text in dataset.texts) == sorted(originals)
    assert max(len(phrases) for dataset in datasets for phrases in dataset.keyphrases) == 2
    assert "--top 2" in (folder / "README.md").read_text()


@pytest.mark.xdist_group("built")
@pytest.mark.parametrize("name", ["wiki", "docs"])
@pytest.mark.parametrize("fixture", ["old_store", "full_store"])
def test_the_top_phrase_is_the_one_that_sql_ranks_first(request, cli, sql, tmp_path, fixture, name):
    request.getfixturevalue(fixture)
    assert cli("export", name, tmp_path / "out", "--unit", "document", "--top", 1).status == 0
    exported = ds.dataset(tmp_path / "out" / "data").to_table().to_pylist()
    best = sql(f"SELECT doc_id, [phrase] FROM document_keyphrases WHERE corpus = '{name}' AND rank = 1")
    assert {row["doc_id"]: row["keyphrases"] for row in exported if row["keyphrases"]} == dict(best)


@pytest.mark.parametrize("host", ["en.wikipedia.org", "wiki.example"])
def test_only_wikipedias_text_gets_its_licence(cli, run, encoder, tmp_path, host):
    dump = samples.write_dump(tmp_path / "wiki.xml", n_pages=3)
    dump.write_bytes(dump.read_bytes().replace(b"wiki.example", host.encode()))
    run("label-wikipedia", source=dump, encoder=encoder)
    cli("export", "wiki", tmp_path / "out")
    cli("report", "wiki", "-o", tmp_path / "report.html")
    card, page = (tmp_path / "out" / "README.md").read_text(), (tmp_path / "report.html").read_text("utf-8")
    claims = ["license: cc-by-sa" in card, "CC BY-SA" in card, "Wikipedia" in card, "CC BY-SA" in page]
    assert claims == [host == "en.wikipedia.org"] * 4


@pytest.mark.usefixtures("old_store")
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["best", "--top", "3"], "not to a model"),
        (["best", "--format", "runtime"], "Only a tagger"),
        (["wiki", "--min-score", "nan"], "must be a number"),
        (["wiki", "--min-score", "1e9"], "No phrase"),
    ],
)
def test_a_choice_that_makes_no_sense_writes_nothing(cli, tmp_path, arguments, cause):
    result = cli("export", *arguments, tmp_path / "new" / "out")
    assert (result.status, cause in result.err) == (1, True)
    assert list(tmp_path.glob("new/*")) == []


@pytest.mark.usefixtures("old_store")
def test_missing_original_texts_are_named(cli, store, tmp_path):
    next(store.glob("artifacts/documents/*/texts-*")).unlink()
    assert "original texts" in cli("export", "docs", tmp_path / "out", "--unit", "document").err


@pytest.mark.skipif(os.name != "posix", reason="needs modes and links")
@pytest.mark.usefixtures("old_store")
def test_a_private_output_stays_private(cli, tmp_path):
    (page := tmp_path / "page.html").touch(0o600)
    (link := tmp_path / "link.html").symlink_to(page)
    (folder := tmp_path / "out").mkdir(0o700)
    assert cli("report", "wiki", "-o", link).out == ""
    cli("export", "wiki", folder)
    assert (link.is_symlink(), page.stat().st_mode & 0o777, page.read_bytes()[:9]) == (
        True,
        0o600,
        b"<!doctype",
    )
    assert (folder.stat().st_mode & 0o777, (folder / "README.md").exists()) == (0o700, True)


def test_the_formats_are_listed_without_numpy():
    program = (
        "import sys, kpipe.cli.export as e; print(*e.export.params[2].type.choices, 'numpy' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert ("docbin" in printed, printed[-1]) == (True, "False")


def test_spacy_loads_the_conll_and_the_docbin(export, phrases):
    conll = "".join(path.read_text("utf-8") for path in export("wiki", "conll").glob("data/*"))
    assert (
        sorted(span.text for doc in conll_ner_to_docs(conll, 0, no_print=True) for span in doc.ents)
        == phrases
    )
    examples = Corpus(export("wiki", "docbin") / "data")(spacy.blank("en"))
    assert (
        sorted(span.text for example in examples for span in example.reference.spans["keyphrases"]) == phrases
    )


def test_the_papers_format(export, phrases):
    lines = [
        line.split("\t")
        for path in export("wiki", "paper").glob("data/*")
        for line in path.read_text("utf-8").splitlines()
    ]
    assert len(lines) == 300
    assert {keyword for _, keywords in lines for keyword in keywords.split(",") if keywords} == set(
        map(str.lower, phrases)
    )


def test_an_exported_model_loads_and_is_never_overwritten(export, cli):
    folder, texts = export("wiki", "model"), [samples.prose(1)]
    assert kpipe.load(folder).extract(texts) == kpipe.load("wiki").extract(texts)
    assert "already there" in cli("export", "wiki", folder).err


def test_the_spacy_component(full_store):
    nlp = spacy.blank("en")
    nlp.add_pipe("kpipe", config={"model": "paper", "top": 2})
    doc, empty = nlp.pipe(["The team used electrolysis on granite in 1950.", ""])
    assert {(span.text, span.label_) for span in doc.spans["keyphrases"]} == {
        ("electrolysis", "Process"),
        ("granite", "Material"),
    }
    assert len(doc.spans["keyphrases"].attrs["scores"]) == 2
    assert not empty.spans["keyphrases"]


@pytest.fixture
def browse():
    """Opens a page in Chromium, checks that it is self-contained and fits, and returns its text."""
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs Chromium on PATH")

    def text_of(path):
        with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
            page, noticed = browser.new_page(), []
            page.on("console", noticed.append)
            page.on("pageerror", noticed.append)
            page.on(
                "request",
                lambda request: request.url.startswith(("data:", path.as_uri())) or noticed.append(request),
            )
            page.goto(path.as_uri())
            for width in (1280, 360):
                page.set_viewport_size({"width": width, "height": 800})
                assert page.evaluate("document.documentElement.scrollWidth") <= width
            assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
            assert noticed == []
            return page.inner_text("body")

    return text_of


@pytest.mark.parametrize(
    ("name", "sections"),
    [
        (
            "wiki",
            ["F1@10 of wiki", "beside the baselines", "Top phrases", "Sentences", "Main terms", "Agreement"],
        ),
        ("docs", ["F1@10 of salience", "Top phrases", "Lineage"]),
        ("paper", ["typed F1 on test", "Hits and misses", "Augmentation rounds", "word-counts"]),
    ],
)
def test_the_report_opens_cleanly_and_leads_with_gold(cli, full_store, browse, tmp_path, name, sections):
    assert cli("report", name, "-o", tmp_path / "report.html").status == 0
    text = browse(tmp_path / "report.html")
    assert sorted(sections, key=text.index) == sections


def test_the_report_shows_ranked_phrases_and_counts_accepted_ones(cli, full_store, sql, tmp_path):
    cli("report", "docs", "-o", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    shown = re.findall(r"<h3>(.*?)</h3>.*?<li>(.*?) <small>", page, re.DOTALL)
    assert len(shown) >= 3
    assert set(shown) <= set(
        sql("SELECT doc_id, phrase FROM document_keyphrases WHERE corpus = 'docs' AND rank = 1")
    )
    ((n_documents, n_mentions),) = sql(
        "SELECT documents, mentions FROM terms WHERE corpus = 'docs' ORDER BY score DESC, term LIMIT 1"
    )
    assert f'<td class="number">{n_documents}</td><td class="number">{n_mentions}</td>' in page


def test_markup_in_a_users_text_stays_text(cli, run, encoder, browse, tmp_path):
    (source := tmp_path / "mine.tsv").write_text(f"id\ttext\n<b>1\tCopper {MARKUP} bends.\n<i>2\t\n")
    run("label-documents", source=source, encoder=encoder)
    cli("report", "mine", "-o", tmp_path / "report.html")
    cli("extract", source, "-m", "rake", "-o", tmp_path / "extract.html")
    for page in ("report.html", "extract.html"):
        assert all(written in browse(tmp_path / page) for written in [MARKUP, "<i>2"])
