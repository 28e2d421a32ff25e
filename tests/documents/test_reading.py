import csv
import json
import os

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kpipe.documents.reading import Columns, find_files, read_documents
from kpipe.errors import InputError

ROWS = [("007", 'Copper, "pure"; soft.\nIt bends.'), ("8", ""), ("#9", "Café glass")]
CSV = 'id,text\n007,"Copper, ""pure""; soft.\nIt bends."\n8,\n#9,Café glass\n'
JSONL = "".join(f"{json.dumps({'id': name, 'text': text})}\n" for name, text in ROWS)


def read(path, content=None, **columns):
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return [document[:2] for document in read_documents(find_files([str(path)]).files, Columns(**columns))]


def separated(mark):
    return (
        CSV.replace("id,", f"id{mark}")
        .replace("7,", f"7{mark}")
        .replace("8,", f"8{mark}")
        .replace("9,", f"9{mark}")
    )


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("d.csv", CSV),
        ("d.CSV", f"\ufeff{CSV}"),
        ("d.csv", CSV.replace("\n", "\r\n").replace(".\r\nIt", ".\nIt")),
        ("d.csv", separated(";")),
        ("d.csv", f"sep=;\n{separated(';')}"),
        ("d.tsv", separated("\t")),
        ("d.csv", f"Abstracts, spring export\n\n{CSV}"),
        ("d.csv", CSV.replace("\n8", "\n\n,\n8") + "\n\n"),
        ("d.csv", CSV.replace("id,text", " ID , Text ")),
        ("d.csv", CSV.replace("id,text", "Doc ID,Abstract")),
        ("d.csv", f"Spring export\n{separated(', ')}"),
        ("d.csv", CSV.replace("\n8", "\n\ufeffid,text\n8")),
        ("d.jsonl", JSONL),
        (
            "d.jsonl",
            "\ufeff" + JSONL.replace("\n", "\r\n\r\n").replace('"text"', '"Text"').replace('"8"', "8"),
        ),
        ("d.json", f"[{','.join(JSONL.splitlines())}]"),
    ],
)
def test_files_as_people_save_them_give_the_same_documents(tmp_path, name, content):
    assert read(tmp_path / name, content) == ROWS


def test_parquet_and_named_columns(tmp_path):
    names, texts = zip(*ROWS, strict=True)
    pq.write_table(pa.table({"Key": names, "Story": texts, "text": ["other"] * 3}), tmp_path / "d.parquet")
    assert read(tmp_path / "d.parquet", text="story", id="KEY") == ROWS


def test_a_folder_gives_ids_from_paths_and_row_numbers(tmp_path):
    (tmp_path / "in" / "sub").mkdir(parents=True)
    for name, content in {
        "a.txt": "One\r\ntwo",
        "sub/b.csv": "text\nx\ny\n",
        ".hidden.txt": "no",
        "c.png": "no",
    }.items():
        (tmp_path / "in" / name).write_bytes(content.encode())
    assert read(tmp_path / "in") == [("a.txt", "One\r\ntwo"), ("sub/b.csv:1", "x"), ("sub/b.csv:2", "y")]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("d.csv", CSV.encode("cp1252"), "not UTF-8"),
        ("d.csv", CSV.encode("utf-16"), "not UTF-8"),
        ("d.txt", "Copper".encode("utf-16-le"), "not UTF-8"),
        ("d.csv", "a,b\n1,2\n", "name the text column.*a, b"),
        ("d.csv", "id,body,abstract\n1,x,y\n", "name the text column"),
        ("d.csv", "id,text,Text\n1,x,y\n", "two columns named 'text'"),
        ("d.csv", "id,text\n1,Copper, which bends\n", "line 2: it has more cells"),
        ("d.csv", 'id,text\n1,"Copper\n2,Glass\n', "line 2: unexpected end"),
        ("d.csv", "id,title\n1,x\n", "name the text column"),
        ("d.csv", "", "empty"),
        ("d.jsonl", '{"text": "a"}\n{"text": ', "line 2"),
        ("d.jsonl", '{"text": "a"}\n{"other": "b"}', "row 2: name the text column"),
        (
            "d.csv",
            "sender,type,message\nann,text,Wind farms\nbob,text,Grids\n",
            "column.*sender, type, message",
        ),
        ("d.csv", "sender,type,message\n\nann,text,Wind farms\n", "column.*sender, type, message"),
        ("d.csv", ",type,message\n0,text,Wind farms\n1,text,Grids\n", "column.*type, message"),
        ("d.csv", "message\nHello\ntext\nWind farms\n", "name the text column.*message"),
        ("d.csv", "Abstract\nid;text\n1;Wind farms\n", "both line 1 and line 2"),
        ("d.csv", "id,title,year\n1,Wind farms,2020\n", "name the text column"),
        ("d.csv", "id,text,year\n1,Wind\nfarms,2020\n", "line 2: it has fewer cells"),
        (
            "d.tsv",
            'id\ttext\n1\t"Big screens\n2\tare dear\n3\tabove 15"\n',
            "lines 2 to 4 may be several rows",
        ),
        ("d.tsv", 'text\n"Big screens\nabove 15"\n', "lines 2 to 3 may be several rows"),
        (
            "d.jsonl",
            '{"description": "a"}\n{"description": "b", "text": "c"}',
            "row 2 has its text in 'text'",
        ),
        ("d.jsonl", '{"text": "a", "_id": 5}\n{"text": "b", "_id": 6, "id": 7}', "row 2 has its id in 'id'"),
        ("d.jsonl", '{"text": "a"}\n{"id": 1, "text": "b"}', "row 2 has the id 1, which row 1 took"),
        ("d.jsonl", '{"text": "a", "Text": "b"}', "two columns named 'text'"),
        ("d.jsonl", '{"id": 1.2345678901234567e18, "text": "a"}', "lost digits"),
        ("d.jsonl", '{"id": "\\ud800", "text": "a"}', "not UTF-8"),
        ("d.json", '{"description": "My set", "data": [{"text": "a"}]}', "under 'data'"),
        ("d.json", '{"text": {"0": "a", "1": "b"}}', "not an array"),
        ("d.jsonl", '{"text": ["a"]}', "not text"),
        ("d.jsonl", '{"text": "a\\ud800"}', "not UTF-8"),
        ("d.parquet", "no", "Parquet"),
    ],
)
def test_what_cannot_be_read_for_sure_is_refused_with_its_cause(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read(tmp_path / name, content)


@given(st.lists(st.text('ab ,;"\t\n#é\\'), min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_any_table_that_csv_writes_comes_back_whole(tmp_path_factory, texts, delimiter):
    rows = [(f"0{i}", text) for i, text in enumerate(texts)]
    with (path := tmp_path_factory.mktemp("table") / "d.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([("id", "text"), *rows])
    assert read(path) == rows


@pytest.mark.parametrize("header", ["text", "id,text", "id,message"])
def test_a_line_inside_a_quoted_cell_is_no_header(tmp_path, header):
    text, id_cell = "Wind farms\nKeywords; text; title\nend", "1," if "id" in header else ""
    content = f'{header}\n{id_cell}"{text}"\n'
    assert read(tmp_path / "d.csv", content, text="message" if "message" in header else None) == [("1", text)]


@pytest.mark.parametrize(
    "texts",
    [
        ['"Big data" is a buzzword.', "Plain."],
        ['"To be or not to be"', "Plain."],
        ['"Big screens', 'are "dear"', 'above 15"'],
        ['"Never closed', "Plain."],
        ['"Yes, ""so"""', 'A 15" screen.'],
    ],
)
def test_a_tsv_that_no_program_quoted_is_read_as_it_stands(tmp_path, texts):
    rows = [(f"r{i}", text) for i, text in enumerate(texts)]
    content = "".join(f"{name}\t{text}\n" for name, text in [("id", "text"), *rows])
    assert read(tmp_path / "d.tsv", content) == rows


@given(st.lists(st.text('ab ,"\né', min_size=1), min_size=1, max_size=5), st.sampled_from([0, csv.QUOTE_ALL]))
def test_a_tsv_that_csv_writes_comes_back_whole(tmp_path_factory, texts, quoting):
    rows = [(f"0{i}", text) for i, text in enumerate(texts)]
    with (path := tmp_path_factory.mktemp("table") / "d.tsv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter="\t", quoting=quoting).writerows([("id", "text"), *rows])
    assert read(path) == rows


@given(st.lists(st.text('ab "', min_size=1), min_size=1, max_size=5))
def test_the_rows_of_an_unquoted_tsv_are_never_merged(tmp_path_factory, texts):
    content = "id\ttext\n" + "".join(f"r{i}\t{text}\n" for i, text in enumerate(texts))
    try:
        outcome = [name for name, _ in read(tmp_path_factory.mktemp("table") / "d.tsv", content)]
    except InputError as error:
        outcome = str(error)
    assert outcome == [f"r{i}" for i in range(len(texts))] or "may be several rows" in outcome


@pytest.mark.parametrize(
    ("name", "content", "ids"),
    [
        ("d.jsonl", '{"text": "a"}\n{"id": "x", "text": "b"}\n{"text": "c"}', ["1", "x", "row-3"]),
        ("d.csv", "id,text\n2,a\n,b\n1.0,c\n", ["2", "row-2", "1.0"]),
        ("d.csv", "id,text\n101.0,a\n,b\n2.0,c\n", ["101", "row-2", "2"]),
        ("d.csv", "id,text\n1.0,a\n1.10,b\n", ["1.0", "1.10"]),
        ("d.jsonl", '{"id": 101.0, "text": "a"}\n{"id": NaN, "text": NaN}', ["101", "row-2"]),
        ("d.json", '{"id": 1.5, "text": "a", "keyphrases": ["a"]}', ["1.5"]),
    ],
)
def test_each_row_keeps_its_own_id(tmp_path, name, content, ids):
    assert [name for name, _ in read(tmp_path / name, content)] == ids


def test_parquet_columns_that_are_not_read_cannot_spoil_it(tmp_path):
    unread = {"seen": pa.array([1, 2], pa.timestamp("ns")), "day": pa.array([2**31 - 1] * 2, pa.date32())}
    pq.write_table(pa.table({"id": [101.0, None], "text": ["a", "b"], **unread}), tmp_path / "d.parquet")
    assert read(tmp_path / "d.parquet") == [("101", "a"), ("row-2", "b")]
    with pytest.raises(InputError, match="Its columns are: id, text, seen, day"):
        read(tmp_path / "d.parquet", text="story")


def test_files_that_are_not_read_are_counted_and_others_come_once(tmp_path):
    for name in ("a.txt", "b.png", "c.PNG", "d.pptx", "NOTES"):
        (tmp_path / name).touch()
    (tmp_path / "link.txt").symlink_to("a.txt")
    files, unread, _ = find_files([str(tmp_path), str(tmp_path / "link.txt"), str(tmp_path / "NOTES")])
    assert [path.name for path in files.values()] == ["a.txt", "NOTES"]
    assert unread == {".png": 2, ".pptx": 1}


def test_a_latin_1_file_name_gives_an_id_that_is_text(tmp_path):
    (tmp_path / os.fsdecode(b"caf\xe9.txt")).write_text("a")
    with (tmp_path / os.fsdecode(b"th\xe9.parquet")).open("wb") as file:
        pq.write_table(pa.table({"text": ["b"]}), file)
    assert read(tmp_path) == [(r"caf\xe9.txt", "a"), (r"th\xe9.parquet:1", "b")]


@pytest.mark.parametrize("above", ["", "Spring export\n\n", "# Exported today\n# By Ann\n", "sep=,\n"])
def test_a_table_of_one_column_may_have_titles_and_any_words(tmp_path, above):
    texts = ["Form, content, style", "text"]
    content = above + "text\n" + "\n".join(texts)
    assert read(tmp_path / "d.tsv", content) == [("1", texts[0]), ("2", texts[1])]
