import shutil

import datasets
import pytest
import spacy
from playwright.sync_api import sync_playwright
from spacy.training import Corpus
from spacy.training.converters import conll_ner_to_docs

import kpipe
from tests import samples

MARKUP = '<script>document.title = "run"</script><img src="x.png">'


@pytest.fixture
def export(cli, full_store, tmp_path):
    def exported(name, form):
        assert cli("export", name, tmp_path / form, "--format", form).status == 0
        return tmp_path / form

    return exported


@pytest.fixture
def phrases(full_store, sql):
    return sorted(phrase for (phrase,) in sql("SELECT phrase FROM keyphrases WHERE corpus = 'wiki'"))


def test_datasets_loads_the_parquet_split_by_document(export, phrases, tmp_path, monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    loaded = datasets.load_dataset(str(folder := export("wiki", "parquet")), cache_dir=tmp_path / "cache")
    assert loaded.keys() == {"train", "validation", "test"}
    assert sum(len(set(split["doc_id"])) for split in loaded.values()) == 60
    assert (
        sorted(found["phrase"] for split in loaded.values() for row in split for found in row["keyphrases"])
        == phrases
    )
    assert all(
        fact in (folder / "README.md").read_text() for fact in ("model-made", "CC BY-SA", "name=wiki.xml")
    )
    assert len((folder / "sources.csv").read_text().splitlines()) == 61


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
    assert {keyword for _, keywords in lines for keyword in keywords.split(",")} == set(
        map(str.lower, phrases)
    )


def test_an_exported_model_loads_and_is_never_overwritten(export, cli):
    folder, texts = export("wiki", "model"), [samples.prose(1)]
    assert kpipe.load(folder).extract(texts) == kpipe.load("wiki").extract(texts)
    assert "already there" in cli("export", "wiki", folder).err


def test_the_spacy_component(full_store):
    nlp = spacy.blank("en")
    nlp.add_pipe("kpipe", config={"model": "paper"})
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
        ("wiki", ["Sentences", "Commonest", "Training", "beside the baselines", "Lineage"]),
        ("paper", ["Augmentation rounds", "Hits and misses", "word-counts"]),
    ],
)
def test_the_report_opens_cleanly(cli, full_store, browse, tmp_path, name, sections):
    assert cli("report", name, "-o", tmp_path / "report.html").status == 0
    text = browse(tmp_path / "report.html")
    assert [section for section in sections if section not in text] == []


def test_markup_in_a_users_text_stays_text(cli, run, encoder, browse, tmp_path):
    (source := tmp_path / "mine.tsv").write_text(f"id\ttext\n<b>1\tCopper {MARKUP} bends.\n<i>2\t\n")
    run("label-documents", source=source, encoder=encoder)
    cli("report", "mine", "-o", tmp_path / "report.html")
    cli("extract", source, "-m", "rake", "-o", tmp_path / "extract.html")
    for page in ("report.html", "extract.html"):
        assert all(written in browse(tmp_path / page) for written in [MARKUP, "<i>2"])
