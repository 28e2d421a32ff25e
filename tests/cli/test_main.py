import os
import signal
import subprocess
import sys
import time

import pytest

WRITING = """
import sys, time, duckdb
from pathlib import Path
from kpipe.cli import main
from kpipe.cli.sql import sql
from kpipe.system.writing import written_whole

@main.kpipe.command()
def slow():
    with written_whole(Path({path!r})) as partial:
        partial.write_text("half")
        print(flush=True)
        {work}

sys.argv[1:] = ["slow"]
main.main()
"""


@pytest.mark.parametrize(
    ("number", "work"),
    [
        (signal.SIGTERM, "time.sleep(60)"),
        (signal.SIGHUP, "time.sleep(60)"),
        (signal.SIGTERM, "sql.callback('SELECT sum(hash(range)) FROM range(1000000000000)', 'csv')"),
    ],
    ids=["term", "hup", "term-in-a-query"],
)
def test_a_killed_command_leaves_no_partial_file_and_dies_of_the_signal(tmp_path, number, work):
    program = WRITING.format(path=str(tmp_path / "out" / "file.csv"), work=work)
    with subprocess.Popen(
        [sys.executable, "-c", program],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),  # the tests may run under nohup
    ) as process:
        process.stdout.readline()
        time.sleep(2 if "sql" in work else 0.3)
        process.send_signal(number)
        _, errors = process.communicate(timeout=60)
    assert (process.returncode, errors) == (-number, b"")
    assert list((tmp_path / "out").iterdir()) == []


def test_an_error_about_a_latin_1_file_name_is_one_line(cli, tmp_path):
    result = cli("extract", "--model", "rake", tmp_path / os.fsdecode(b"caf\xe9.txt"))
    assert result.status == 1
    assert result.err.count("\n") == 1
    assert "caf\\" in result.err


def test_a_flow_that_fails_on_a_latin_1_file_name_says_so(run, cli, sql, encoder, tmp_path):
    (folder := tmp_path / "documents").mkdir()
    (folder / os.fsdecode(b"caf\xe9.jsonl")).write_text("{not json")
    result = cli("run", "label-documents", "-p", f"source={folder}", "-p", f"encoder={encoder}")
    assert result.status == 1
    assert "caf\\" in result.err
    assert sql("SELECT state, error LIKE '%caf%' FROM runs") == [("failed", True)]
