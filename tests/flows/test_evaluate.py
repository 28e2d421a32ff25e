import json

import pytest

from kpipe.tasks import contenders
from kpipe.tasks.contenders import find_contenders
from tests import samples

CURRENT = "SELECT model, dataset, value FROM metrics WHERE is_current AND metric = 'f1@5'"


def test_other_heads_or_another_column_leave_the_plain_scores_in_place(run, encoder, sql, tmp_path):
    rows = [{"text": samples.prose(i), "summary": "Granite.", "keyphrases": samples.TASKS} for i in range(4)]
    (dataset := tmp_path / "gold.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    settings = {"datasets": dataset, "models": "salience", "encoder": encoder}
    run("evaluate", **settings)
    plain = set(sql(CURRENT))
    run("evaluate", heads="0.1", **settings)
    run("evaluate", text_column="summary", **settings)
    assert plain < set(sql(CURRENT))
    assert len(sql(CURRENT)) == 5
    assert sql("SELECT count(*) FROM metrics WHERE metric = 'bert_cosine'") == [(0,)]


def test_each_setting_that_changes_a_built_in_model_changes_its_name(encoder, monkeypatch, tmp_path):
    def names(encoder=None, heads=None):
        return [found.name for found in find_contenders.fn(["salience"], encoder, heads)]

    assert names() == names(samples.MINILM, "4.0,4.0,3.9,3.3") == ["salience", "noun-phrases"]
    assert names(heads="4.0, 3.9")[0] == "salience (heads 3.9,4.0)"
    namesake = samples.write_encoder(tmp_path / encoder.rpartition("/")[2], "Electra")
    assert names(encoder)[0] != names(str(namesake))[0]
    monkeypatch.setenv("KPIPE_PRECISION", "bfloat16")
    assert names() == ["salience (bfloat16)", "noun-phrases"]
    (pipeline := tmp_path / "mine").mkdir()
    (pipeline / "config.cfg").touch()
    monkeypatch.setenv("KPIPE_SPACY", str(pipeline))
    assert names() == ["salience (bfloat16, spaCy mine)", "noun-phrases (spaCy mine)"]


@pytest.mark.parametrize("changed", ["analysis_fingerprint", "LABELS_VERSION"])
def test_every_kind_of_model_is_scored_again_when_the_analysis_changes(
    full_store, encoder, cli, monkeypatch, tmp_path, changed
):
    cli("export", "wiki", tmp_path / "out", "-f", "model")
    models = ["salience", "rake", "wiki", "paper", str(tmp_path / "out")]
    before = find_contenders.fn(models, encoder, None)
    assert find_contenders.fn(models, encoder, None) == before
    monkeypatch.setattr(contenders, changed, 99 if changed.isupper() else lambda language: "other")
    monkeypatch.setattr("kpipe.labelling.spec.analysis_fingerprint", contenders.analysis_fingerprint)
    assert [old.name for old in before if old in find_contenders.fn(models, encoder, None)] == []
