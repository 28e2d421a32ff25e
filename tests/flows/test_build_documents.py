import json

import pytest

from kpipe.corpus.splits import is_held_out
from kpipe.storage.held import HeldBackError
from kpipe.storage.store import Store
from tests import samples

CURRENT = "SELECT name, artifact_id FROM names WHERE is_current ORDER BY space, name"


def write_gold(path, spoilt=False):
    """With `spoilt`, the share for fitting has the very phrases that the held-out share does not want."""
    with path.open("w") as file:
        for text in (samples.prose(seed, 14) for seed in range(100, 150)):
            is_wrong = spoilt and not is_held_out(text)
            wanted = samples.MATERIALS if is_wrong else samples.PROCESSES + samples.TASKS
            print(json.dumps({"text": text, "keyphrases": [p for p in wanted if p in text]}), file=file)
    return path


def test_a_build_is_reused_and_a_smaller_or_worse_one_is_held_back(run, encoder, tmp_path, sql, cli):
    source, gold = tmp_path / "notes.jsonl", write_gold(tmp_path / "gold.jsonl")

    def build(n_documents):
        samples.write_dataset(source, n_documents)
        return run("build-documents", source=source, dataset=gold, encoder=encoder, epochs=1)

    summary = build(12)
    current, stored = sql(CURRENT), set(Store.open().artifacts())
    assert [name for name, _ in current] == ["notes", "notes", "notes-labeller"]
    n_held_out = sum(is_held_out(json.loads(line)["text"]) for line in gold.read_text().splitlines())
    assert n_held_out >= 6
    assert f"on the {n_held_out} texts" in summary.headline
    assert sql("SELECT counts.documents::INT FROM artifacts WHERE kind = 'labeller'") == [(50 - n_held_out,)]
    scored = sql("SELECT DISTINCT model FROM metrics WHERE is_current AND dataset LIKE '%gold (held out)'")
    assert {("notes",), ("notes-labeller",), ("noun-phrases",)} < set(scored)

    assert build(12).artifact_id == summary.artifact_id
    assert set(Store.open().artifacts()) == stored

    write_gold(gold, spoilt=True)
    with pytest.raises(
        HeldBackError,
        match=r"'notes-labeller' is clearly worse: its F1@10.*from 12 to 4.*'notes' is clearly worse",
    ) as held:
        build(4)
    assert cli("gc", "--yes", "--unfinished").status == 0
    assert sql(CURRENT) == current
    shown = cli("diff", "notes").out
    assert "8 removed" in shown
    assert "gold (held out)" in shown
    assert cli(*str(held.value).rpartition("kpipe ")[2].split()).status == 0
    assert not set(sql(CURRENT)) & set(current)
