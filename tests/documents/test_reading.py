import csv
import json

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
    return [document[:2] for document in read_documents(find_files([str(path)]), Columns(**columns))]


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
        ("d.csv", CSV.replace("id,text", "id,summary")),
        ("d.csv", f"Abstract\n{separated(', ')}"),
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
        ("d.jsonl", '{"text": "a"}\n{"other": "b"}', "row 2 has no 'text'"),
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
