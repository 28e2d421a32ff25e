import csv
import io
import json
import subprocess
import sys

import pyarrow.parquet as pq
import pytest

from kpipe.flows import NAMES
from kpipe.scienceie.data.brat import parse_spans

TEXT = "In 1950 we treated copper\r\nwire by laser cutting for crack detection."


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run label-wiki", "Did you mean 'label-wikipedia'"),
        ("run label-wikipedia -p sorce=x", "Did you mean 'source'"),
        ("run label-wikipedia -p source", "NAME=VALUE"),
        ("run label-wikipedia -p max_sentences=0", "max_sentences: Input should be greater"),
        ("run label-wikipedia -p labeller=yake", "Choose from: salience, cosine."),
        ("run label-wikipedia -p corpus=../up", "no valid name"),
        ("run label-wikipedia -p source=absent.xml", "No such file or folder: absent.xml"),
        ("run label-wikipedia -p encoder=./absent/encoder/x", "Unknown encoder"),
        ("run label-documents", "needs -p source="),
        ("run train-tagger -p corpus=absent", "Unknown corpus 'absent'"),
        ("run evaluate -p datasets=absent.jsonl", "No such file"),
        ("run train-scienceie -p data=absent", "No such file"),
        ("extract --model absent", "Unknown model 'absent'"),
        ("extract absent.txt", "No such file"),
        ("extract --model rake --encoder x", "apply to salience and cosine"),
        ("extract --top many", "neither a positive number"),
        ("sql SELEKT", "Error"),
        ("lineage absent", "Unknown corpus or model"),
        ("report absent", "Unknown corpus or model"),
    ],
)
def test_bad_input_gets_one_message_and_a_failing_exit(cli, run, arguments, message):
    result = cli(*arguments.split())
    assert result.status != 0
    assert message in result.err
    assert not result.out


@pytest.mark.parametrize("flow", NAMES)
def test_each_flow_lists_its_parameters(cli, flow):
    assert "encoder" in cli("run", flow, "--help").out


def test_help_loads_no_heavy_library():
    imports = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "kpipe", "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    loaded = {line.rpartition("| ")[2].strip() for line in imports.stderr.splitlines()}
    assert "click" in loaded
    assert not loaded & {"torch", "prefect", "numpy", "duckdb", "spacy"}


def test_a_run_ends_with_a_summary_and_no_noise(cli, run, full_store, encoder, store, monkeypatch):
    monkeypatch.setenv("KPIPE_STORE", str(store))
    result = cli(
        "run",
        "label-wikipedia",
        "-p",
        f"source={full_store.dump}",
        "-p",
        f"encoder={encoder}",
        "-p",
        "corpus=007",
    )
    assert result.out.endswith("Next: kpipe run train-tagger -p corpus=007\n")
    assert all(line.startswith("Labelling") for line in result.err.splitlines() if line)


def test_sql_formats(cli):
    query = "SELECT '=1+1' AS a, -2 AS b, [1.5, NULL] AS c, DATE '2020-01-02' AS d, '[red]x' AS e"
    assert json.loads(cli("sql", query, "--format", "json").out) == [
        {"a": "=1+1", "b": -2, "c": [1.5, None], "d": "2020-01-02", "e": "[red]x"}
    ]
    assert cli("sql", query, "--format", "csv").out.splitlines()[1].startswith("'=1+1,-2,")
    assert "two columns named 'a'" in cli("sql", "SELECT 1 AS a, 2 AS a", "--format", "json").err
    assert "[red]x" in cli("sql", "-", stdin=query).out
    assert json.loads(cli("sql", "FROM sentences", "--format", "json").out) == []


def test_every_output_format_holds_the_same_phrases(cli, tmp_path):
    (source := tmp_path / "in.jsonl").write_text(
        f"{json.dumps({'id': '=1+1', 'text': TEXT})}\n" + '{"id": "../b", "text": ""}'
    )

    def extract(*options):
        return cli("extract", source, "--model", "noun-phrases", *options).out

    records = list(map(json.loads, extract("--format", "jsonl").splitlines()))
    phrases = [keyphrase["text"] for keyphrase in records[0]["keyphrases"]]
    assert {
        "text": "copper\r\nwire",
        "mentions": [{"start": 19, "end": 31, "type": None}],
    }.items() <= records[0]["keyphrases"][0].items()
    assert records[1] == {"id": "../b", "keyphrases": []}
    rows = list(csv.DictReader(io.StringIO(extract("--format", "csv"), newline="")))
    assert [(row["id"], row["phrase"]) for row in rows] == [
        *(("'=1+1", phrase) for phrase in phrases),
        ("../b", ""),
    ]
    extract("--output", tmp_path / "out.parquet")
    assert pq.read_table(tmp_path / "out.parquet").to_pylist() == records
    extract("--format", "brat", "--output", tmp_path / "brat")
    assert sorted(path.name for path in (tmp_path / "brat").iterdir()) == [
        "_1_1.ann",
        "_1_1.txt",
        "_b.ann",
        "_b.txt",
    ]
    spans = parse_spans((tmp_path / "brat" / "_1_1.ann").read_text(), TEXT, "out")
    assert {TEXT[span.start : span.end] for span in spans} == set(phrases)
    assert "copper wire" in extract()


def test_standard_input_and_typed_brat(cli, full_store):
    assert (
        "T1\tMaterial 19 30\tcopper wire\n"
        in cli("extract", "-m", "paper", "-f", "brat", stdin=TEXT.replace("\r\n", " ")).out
    )
    for form, piped in (("lines", "a\n\nb\n"), ("csv", "id,text\n1,a\n2,\n3,b\n")):
        lines = cli("extract", "-m", "rake", "-f", "jsonl", "--stdin", form, stdin=piped).out.splitlines()
        assert [json.loads(line)["id"] for line in lines] == ["1", "2", "3"]


def test_a_failure_leaves_an_existing_output_as_it_was(cli, tmp_path):
    (source := tmp_path / "in.jsonl").write_text('{"text": "copper wire"}\nbroken')
    (output := tmp_path / "out.csv").write_text("earlier")
    assert cli("extract", source, "-m", "rake", "-o", output).status == 1
    assert "also an input" in cli("extract", source, "-m", "rake", "-o", source).err
    assert output.read_text() == "earlier"


def test_an_ending_that_promises_another_format_is_refused(cli, tmp_path):
    refused = cli("extract", "-m", "rake", "-o", tmp_path / "out.JSON", stdin="copper wire")
    assert (refused.status, list(tmp_path.glob("out*"))) == (1, [])
    assert "no format json" in refused.err
    cli("extract", "-m", "rake", "-o", tmp_path / "out.ndjson", stdin="copper wire")
    assert json.loads((tmp_path / "out.ndjson").read_text())["id"] == "stdin"


def test_a_closed_pipe_ends_it_quietly(tmp_path):
    (source := tmp_path / "in.jsonl").write_text('{"text": "copper wire"}\n' * 20_000)
    command = [sys.executable, "-m", "kpipe", "extract", source, "-m", "rake", "-f", "jsonl"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert b"copper wire" in process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""
