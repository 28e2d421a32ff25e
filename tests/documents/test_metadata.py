import datetime
import json
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from kpipe.documents.reading import Columns, read_documents


def metadata(path, **columns):
    return [json.loads(each.metadata().encode()) for each in read_documents({"d": path}, Columns(**columns))]


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        (
            "d.csv",
            ",Doc ID,Abstract,Pub Year,tag,tag,Title\n0,1,Wind,007,a,b,Farms\n",
            {"Pub Year": "007", "tag": "a", "tag.1": "b", "Title": "Farms"},
        ),
        (
            "d.jsonl",
            '{"id": 1, "Text": "Wind", "Year": 2020, "year": NaN, "by": {"Names": ["É\\ud800", 1e999]}}',
            {"Year": 2020, "year": None, "by": {"Names": ["É?", None]}},
        ),
        ("d.txt", "Wind", {}),
    ],
)
def test_other_columns_keep_their_names_and_types(tmp_path, name, content, expected):
    (tmp_path / name).write_text(content, "utf-8")
    assert metadata(tmp_path / name) == [expected]


def test_every_arrow_type_becomes_json(tmp_path):
    cells = {
        "Day": ([datetime.date(2020, 1, 2)], "2020-01-02"),
        "seen": (pa.array([1], pa.timestamp("ns")), "1970-01-01T00:00:00.000000001"),
        "far": (pa.array([3_000_000], pa.date32()), "10183-09-21"),
        "price": ([Decimal("1.50")], 1.5),
        "image": ([b"\xff"], None),
        "took": ([datetime.timedelta(minutes=1)], 60),
        "by": (pa.array([[("a", 1)]], pa.map_(pa.string(), pa.int8())), {"a": 1}),
        "open": ([True], True),
    }
    table = pa.table({"story": ["Wind"]} | {name: cell for name, (cell, _) in cells.items()})
    pq.write_table(table, tmp_path / "d.parquet")
    assert metadata(tmp_path / "d.parquet", text="story") == [{name: v for name, (_, v) in cells.items()}]


def test_a_damaged_column_that_is_not_needed_does_not_spoil_the_texts(tmp_path):
    pq.write_table(pa.table({"text": ["a", "b"], "year": [1, 2]}), path := tmp_path / "d.parquet")
    with path.open("r+b") as file:
        file.seek(pq.read_metadata(path).row_group(0).column(1).data_page_offset)
        file.write(b"\xff" * 8)
    assert [document.text for document in read_documents({"d": path}, Columns())] == ["a", "b"]
