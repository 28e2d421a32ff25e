import bz2
import datetime
import gzip
import json
import lzma
import random
import shutil
import subprocess
import sys

import openpyxl
import pyarrow as pa
import pyarrow.feather
import pytest
from backports import zstd
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from kpipe.documents import unpacking
from kpipe.documents.faults import UnreadableFileError
from kpipe.documents.reading import Columns, find_files, read_documents
from kpipe.errors import InputError
from kpipe.metrics.datasets import Dataset, dataset_name
from tests.documents import writers
from tests.documents.writers import BLOCKS, FIRST, SECOND, TITLE, column, pdf, saved

ARTICLES = {
    "a.md": writers.MARKDOWN.encode(),
    "a.html": writers.HTML.encode(),
    "a.docx": saved(writers.word_document()),
    "a.pdf": writers.article_pdf(),
}
PACKERS = {".gz": gzip.compress, ".bz2": bz2.compress, ".xz": lzma.compress, ".zst": zstd.compress}


@pytest.fixture
def read(tmp_path):
    def call(name, content=None, **columns):
        if content is not None:
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_documents(find_files([str(tmp_path / name)]).files, Columns(**columns)))

    return call


def blocks(documents):
    (document,) = documents
    return document.text.split("\n\n")


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "hidden" else "visible"
        for row in rows:
            sheet.append(row)
    return saved(book)


@pytest.mark.parametrize("name", ARTICLES)
def test_the_same_article_gives_the_same_text_in_every_format(read, name):
    documents = read(name, ARTICLES[name])
    assert blocks(documents) == BLOCKS
    assert (documents[0].shown_fields(), documents[0].metadata()) == ({"title": TITLE}, "{}")
    assert blocks(read(f"{name}.gz", gzip.compress(ARTICLES[name]))) == BLOCKS


def test_extract_gives_the_same_phrases_and_the_text_that_offsets_count_in(cli, tmp_path):
    (folder := tmp_path / "in").mkdir()
    for name, content in (ARTICLES | {"a.txt": "\n\n".join(BLOCKS).encode(), "scan.pdf": pdf([[]])}).items():
        (folder / name).write_bytes(content)
    result = cli("extract", folder, "-m", "rake", "-f", "documents")
    rows = [json.loads(line) for line in result.out.splitlines()]
    assert (result.status, len(rows)) == (0, 5)
    assert "scan.pdf has no text layer" in result.err
    assert all(row["keyphrases"] == rows[0]["keyphrases"] for row in rows)
    for phrase in rows[0]["keyphrases"]:
        start, end, _ = phrase["mentions"][0].values()
        assert rows[0]["text"][start:end].lower() == phrase["text"].lower()
    assert cli("extract", folder / "scan.pdf", "-m", "rake").status == 1
    assert cli("extract", folder / "scan.*", "-m", "rake").status == 1


def test_reading_plain_text_imports_no_other_reader(tmp_path):
    (tmp_path / "a.txt").write_text("Wind")
    code = f"""import sys, kpipe.cli.main
from kpipe.cli.extract_inputs import read_inputs, Columns
assert len(list(read_inputs(({str(tmp_path)!r},), "text", Columns(), None))) == 1
print(*set(sys.modules) & {{"lxml", "pypdfium2", "fsspec", "pyarrow", "joblib", "markdown_it"}})"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "\n"


@pytest.mark.parametrize("order", ["down", "across", "backwards"])
def test_two_columns_are_read_one_after_the_other(read, order):
    text = f"{FIRST} {SECOND} {FIRST}"
    lines = column(text, 60, 130)
    half = (len(lines) + 1) // 2
    left, right = lines[:half], [(310, y - 12 * half, size, line) for _, y, size, line in lines[half:]]
    drawn = {
        "down": left + right,
        "across": sorted(left + right, key=lambda at: at[1]),
        "backwards": right + left,
    }
    assert blocks(read("a.pdf", pdf([[(200, 90, 18, TITLE), *drawn[order]]]))) == [TITLE, text]


def test_the_wide_spaces_of_a_justified_line_part_no_cells(read):
    full = "the wind and the sun fill all spaces"
    page = [(60, 100, 10, full), (60, 112, 10, "wide"), (180.1, 112, 10, "spaces"), (60, 124, 10, full)]
    assert blocks(read("a.pdf", pdf([page]))) == [f"{full} wide spaces {full}"]


def test_a_wide_space_after_a_sentence_parts_no_cells(read):
    lines = ["The wind and the sun fill all the spaces of", "the sky.", "turbines to stand in deep water."]
    page = [
        (60, 100, 10, lines[0]),
        (60, 112, 10, lines[1]),
        (109, 112, 10, "It is hard for all the floating"),
    ]
    assert blocks(read("a.pdf", pdf([[*page, (60, 124, 10, lines[2])]]))) == [
        f"{lines[0]} the sky. It is hard for all the floating {lines[2]}"
    ]


def test_a_narrow_column_wraps_after_few_words(read):
    text = "The farm is run by the old Environmental Protection Agency of the land and of the sea."
    assert blocks(read("a.pdf", pdf([column(text, 60, 100, width=27)]))) == [text]


def test_the_raised_number_of_a_note_leaves_its_word(read):
    page = [(60, 100, 10, "The grid"), (97, 96, 6, "12"), (107, 100, 10, "needs the Python3 code.")]
    assert blocks(read("a.pdf", pdf([page]))) == ["The grid needs the Python3 code."]


def test_words_cut_at_a_line_end_are_spelt_as_elsewhere(read):
    lines = [
        "A turbine in deep-water sites is a tall tur-",
        "bine, as the rules for all of the new deep-",
        "water sites say.",
    ]
    page = [(60, 100 + 12 * number, 10, line) for number, line in enumerate(lines)]
    assert blocks(read("a.pdf", pdf([page], "/Info << /Title (Microsoft Word - a.doc) >>"))) == [
        "A turbine in deep-water sites is a tall turbine, as the rules for all of the new "
        "deep-water sites say."
    ]


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
@pytest.mark.parametrize("n_paragraphs", [10, 90])
def test_a_browsers_pdf_in_two_columns_with_running_heads(read, n_paragraphs):
    from playwright.sync_api import sync_playwright

    paragraphs = [f"{FIRST} It is site {number}. {SECOND}" for number in range(n_paragraphs)]
    body = writers.ARTICLE + "".join(f"<p>{text}</p>" for text in paragraphs)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        style = "div {columns: 2} td, th {padding: 4px 9px}"
        page.set_content(f"<!DOCTYPE html><title>Wind</title><style>{style}</style><div>{body}</div>")
        content = page.pdf(display_header_footer=True, margin={"top": "2cm", "bottom": "2cm"})
    documents = read("a.pdf", content)
    assert blocks(documents)[: len(BLOCKS)] == BLOCKS
    assert " ".join(blocks(documents)[len(BLOCKS) :]) == " ".join(paragraphs)
    assert set(blocks(documents)[len(BLOCKS) :]) & set(paragraphs)
    assert all(block.endswith(".") for block in blocks(documents)[len(BLOCKS) :])
    assert documents[0].fields["title"] == "Wind"


def test_word_reads_as_with_its_changes_accepted(read):
    document = writers.word_document()
    document.core_properties.title = "Saved title"
    runs = """
    <w:r><w:t>Wind</w:t></w:r><w:del><w:r><w:tab/><w:delText>mills</w:delText></w:r></w:del>
    <w:ins><w:r><w:t xml:space="preserve"> farms </w:t></w:r></w:ins>
    <w:r><w:instrText>PAGE</w:instrText></w:r>
    <w:r><w:rPr><w:vanish/></w:rPr><w:t>secret</w:t></w:r>
    <w:hyperlink><w:r><w:t>turn</w:t></w:r></w:hyperlink>"""
    control = f"<w:sdt {nsdecls('w')}><w:sdtContent><w:p>{runs}</w:p></w:sdtContent></w:sdt>"
    document.element.body.insert(0, parse_xml(control))
    documents = read("a.docx", saved(document))
    assert (blocks(documents), documents[0].fields["title"]) == (["Wind farms turn", *BLOCKS], "Saved title")


@pytest.mark.parametrize(
    ("name", "content", "text", "title"),
    [
        ("a.html", "<p>Café", "Café", ""),
        ("a.html", '<meta charset="windows-1252"><p>Café’s'.encode("cp1252"), "Café’s", ""),
        ("a.html", "<p>Café".encode("utf-16"), "Café", ""),
        (
            "a.html",
            "<p>Ad</p><main><h1>Wind</h1>Tur&shy;bines<sup><a href=#1>1</a></sup>",
            "Wind\n\nTurbines",
            "Wind",
        ),
        ("a.html", '<h2>Wind <a class="permalink" href="#wind">¶</a></h2>', "Wind", ""),
        ("a.html", '<meta charset="iso-8859-1"><p>Café’s'.encode("cp1252"), "Café’s", ""),
        ("a.html", '<meta charset="Shift_JIS"><p>風力①'.encode("cp932"), "風力①", ""),
        (
            "a.html",
            '<div id="with-sidebar">Wind farms<br>turn</div><div id="menu">Top</div>',
            "Wind farms\n\nturn",
            "",
        ),
        ("a.html", '<body style="display: none"><p hidden="until-found">Wind', "Wind", ""),
        ("a.html", "<div>" * 400 + "Deep", "Deep", ""),
        ("a.html", "<p>Wind</p></body></html><p>farms</p>", "Wind\n\nfarms", ""),
        ("a.html", "<!-- nothing -->", "", ""),
        (
            "a.md",
            "---\ntitle: 2020\ntags: [a]\n---\nWind[^1] &amp; sun\n\n[^1]: A note.",
            "Wind & sun\n\nA note.",
            "2020",
        ),
        (
            "a.md",
            "Save it as <title> or <script> here.\n\nWind farms",
            "Save it as or here.\n\nWind farms",
            "",
        ),
        ("a.md", "", "", ""),
    ],
)
def test_corners_of_markup(read, name, content, text, title):
    assert [(each.text, each.fields["title"]) for each in read(name, content)] == [(text, title)]


def test_a_workbook_gives_the_rows_of_its_visible_tables(read):
    day = datetime.date(2020, 1, 2)
    rows = [["Spring export"], [], [None, "ID", "Abstract", "Year", "Day"], [None, 7, "Wind", 2020, day], []]
    content = workbook(
        notes=[["Read me"]],
        a=[*rows, [None, "008", 1984, 1.5]],
        hidden=[["text"], ["no"]],
        b=[["id", "abstract"], [9, "Sun"]],
    )
    assert [(each.id, each.text, json.loads(each.metadata())) for each in read("d.xlsx", content)] == [
        ("7", "Wind", {"Year": 2020, "Day": "2020-01-02"}),
        ("008", "1984", {"Year": 1.5, "Day": None}),
        ("9", "Sun", {}),
    ]
    with pytest.raises(InputError, match=r"sheet 'a': name the text column.*body, abstract"):
        read("d.xlsx", workbook(a=[["body", "abstract"], ["x", "y"]], b=[["text"], ["z"]]))


def test_arrow_files_and_saved_datasets(read, tmp_path):
    import datasets

    table = {"text": ["Wind", "Sun"], "keyphrases": [["wind"], ["sun"]]}
    pyarrow.feather.write_feather(pa.table(table), tmp_path / "d.feather")
    assert [each.text for each in read("d.feather")] == table["text"]
    datasets.DatasetDict({"test": datasets.Dataset.from_dict(table)}).save_to_disk(tmp_path / "saved")
    datasets.load_from_disk(tmp_path / "saved").map(lambda row: {"n": 1})
    assert [each.text for each in read("saved")] == table["text"]
    assert dataset_name(next(tmp_path.glob("saved/test/data-*"))) == "saved/test"


@pytest.mark.parametrize("ending", PACKERS)
def test_compressed_text_keeps_its_offsets_and_tables_their_rows(read, tmp_path, ending):
    pack = PACKERS[ending]
    assert read(f"a.txt{ending}", pack(b"Wind\r\n") + pack(b" farms"))[0].text == "Wind\r\n farms"
    content = pack(b'id\ttext\tkeywords\n1.0\t"Wind, sun"\twind\n')
    assert [each[:2] for each in read(f"test.tsv{ending}", content)] == [("1", "Wind, sun")]
    assert Dataset.read(tmp_path / f"test.tsv{ending}").keyphrases == [["wind"]]
    assert dataset_name(tmp_path / f"test.tsv{ending}") == f"{tmp_path.name}/test"
    with pytest.raises(UnreadableFileError, match="not a readable compressed file"):
        read(f"cut.tsv{ending}", content[:-6])


def test_only_a_table_of_ordinary_text_may_unpack_past_the_limit(read, monkeypatch):
    monkeypatch.setattr(unpacking, "MAX_UNPACKED_BYTES", 100_000)
    lines = "".join(f'{{"text": "{random.Random(number).random()}"}}\n' for number in range(5000)).encode()
    assert len(read("d.jsonl.gz", gzip.compress(lines))) == 5000
    too_large = {
        "a.txt.gz": gzip.compress(lines),
        "d.jsonl.xz": lzma.compress(b" " * 10**7),
        "a.docx": ARTICLES["a.docx"],
    }
    for name, content in too_large.items():
        with pytest.raises(UnreadableFileError, match=r"unpacks to over 0\.1 MB"):
            read(name, content)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", pdf([[], [(290, 770, 9, "2")]]), "scanned"),
        ("a.pdf", writers.encrypted_pdf(), "encrypted"),
        ("a.pdf", b"<html>Not found", "damaged"),
        ("a.docx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
        ("a.docx", ARTICLES["a.docx"][:-99], "damaged"),
        ("a.html", ARTICLES["a.docx"], "damaged"),
        ("a.xlsx", b"text", "damaged"),
        ("a.xlsx", workbook(a=[["cost"], [1]]), "no_text_column"),
        ("a.arrow", b"ARROW1", "damaged"),
        ("a.md", "é".encode("cp1252"), "not_utf8"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_is_refused_with_its_name_and_cause(read, name, content, cause):
    with pytest.raises(UnreadableFileError, match=name) as caught:
        read(name, content)
    assert caught.value.cause == cause


@pytest.mark.parametrize("name", [*ARTICLES, "a.xlsx"])
def test_a_file_with_altered_bytes_is_read_or_refused_but_never_a_crash(read, name):
    original, chance = ARTICLES.get(name) or workbook(a=[["text"], [FIRST]]), random.Random(0)
    outcomes = set()
    for _ in range(25):
        content = bytearray(original)
        content[chance.randrange(len(content))] = chance.randrange(256)
        try:
            outcomes.add(len(read(name, bytes(content))))
        except UnreadableFileError:
            outcomes.add(0)
    assert outcomes <= {0, 1}
