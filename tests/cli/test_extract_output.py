import csv
import io
import json
import os
import re
import subprocess
import sys
from contextlib import redirect_stdout
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kpipe.display.tables import print_csv
from kpipe.documents import formats
from kpipe.export import extractions

TABLE = "id,text\n1,copper wire\n"
MANUAL = (Path(__file__).parents[2] / "docs" / "own-corpus.md").read_text("utf-8")


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("data").mkdir()
    Path("data/abstracts.csv").write_text(TABLE)
    return Path("data/abstracts.csv")


@pytest.mark.parametrize("source", ["data", "data/*.csv", "soft.csv", "hard.csv"])
@pytest.mark.parametrize("output", ["data/abstracts.csv", "soft.csv", "hard.csv"])
def test_an_input_is_never_overwritten_under_any_name(cli, data, source, output):
    Path("soft.csv").symlink_to(data)
    Path("hard.csv").hardlink_to(data)
    result = cli("extract", source, "-m", "rake", "-o", output)
    assert (result.status, "also an input" in result.err) == (1, True)
    assert data.read_text() == Path(output).read_text() == TABLE


def test_a_redirection_is_no_way_to_write_to_an_input(data):
    command = [sys.executable, "-m", "kpipe", "extract", "-m", "rake"]
    with data.open() as reading, data.open("a") as appending:
        for arguments, streams in ((["-o", data], {"stdin": reading}), (["data"], {"stdout": appending})):
            result = subprocess.run([*command, *arguments], stderr=subprocess.PIPE, check=False, **streams)
            assert b"also an input" in result.stderr
    assert data.read_text() == TABLE


def test_a_link_to_a_private_file_stays_so(cli, data):
    Path("private").touch(mode=0o600)
    Path("out.csv").symlink_to("private")
    cli("extract", data, "-m", "rake", "-o", "out.csv")
    assert "copper wire" in Path("private").read_text()
    assert Path("private").stat().st_mode & 0o777 == 0o600


def test_a_pipe_gets_the_output_and_is_no_folder_for_brat(cli, data):
    os.mkfifo("pipe")
    with os.fdopen(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        cli("extract", data, "-m", "rake", "-f", "parquet", "-o", "pipe")
        assert pq.read_table(io.BytesIO(reader.read()))["id"].to_pylist() == ["1"]
    assert "already there" in cli("extract", data, "-m", "rake", "-f", "brat", "-o", "pipe").err
    assert Path("pipe").is_fifo()


def test_files_that_are_not_read_are_named_on_standard_error(cli, data):
    for name in ("a.png", "b.png", "c.pptx"):
        data.with_name(name).touch()
    result = cli("extract", "data", "-m", "rake", "-f", "jsonl")
    assert json.loads(result.out)["id"] == "1"
    assert "2 .png, 1 .pptx" in result.err


@given(st.lists(st.text("'=+-@＝ \t\r\n\",1a"), min_size=2, max_size=4))
def test_csv_cells_are_inert_and_the_manuals_line_gives_them_back(cells):
    with redirect_stdout(io.StringIO(newline="")) as file:
        print_csv(cells, [cells])
    file.seek(0)
    for cell in next(csv.reader(file)):
        assert not re.match(r"\s*[=+@＝-]", cell) or re.fullmatch(r"[-+]1+", cell)
    file.seek(0)
    (line,) = re.findall(r"^ *(rows = .*)$", MANUAL, re.MULTILINE)
    exec(line, names := {"csv": csv, "file": file})
    assert names["rows"] == [cells, cells]


def test_a_new_format_in_or_out_is_one_file_and_one_line(cli, data, monkeypatch):
    Path("shouting.py").write_text(
        "def read(file, name, columns):\n"
        "    yield {'text': file.read().decode().lower()}\n"
        "def write(extractions):\n"
        "    print(*(keyphrases[0].text.upper() for _, keyphrases in extractions))\n"
    )
    monkeypatch.syspath_prepend(Path.cwd())
    reader = formats.DocumentFormat("loud", (".loud",), "shouting:read", is_table=False)
    writer = extractions.OutputFormat("loud", (".loud",), "shouting:write")
    monkeypatch.setattr(formats, "FORMATS", (*formats.FORMATS, reader))
    monkeypatch.setattr(extractions, "FORMATS", (*extractions.FORMATS, writer))
    data.with_name("b.loud").write_text("SEA WATER")
    cli("extract", "data", "-m", "rake", "-o", "out.loud")
    assert Path("out.loud").read_text() == "COPPER WIRE SEA WATER\n"
