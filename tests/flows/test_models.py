import shutil

import pytest
from prefect.artifacts import Artifact as PrefectArtifact

from kpipe.errors import InputError
from kpipe.scienceie.ranking.identifier import Identifier
from kpipe.scienceie.recipes import VARIANTS


@pytest.fixture
def copied(built, store):
    shutil.copytree(built.root, store)
    return built


def test_evaluate_scores_every_model_beside_the_baseline_and_gold(full_store, sql):
    scores = sql(
        "SELECT model, metric, low <= value AND value <= high FROM metrics WHERE dataset LIKE '%/gold'"
    )
    models = {model.split()[0] for model, metric, _ in scores if metric == "bert_cosine"}
    assert models == {"salience", "wiki", "rake", "noun-phrases", "gold"}
    assert len(scores) == 4 * 10 + 1
    assert all(inside for *_, inside in scores)


def test_each_run_shows_its_figures_in_prefect(built):
    assert "keyword_f1" in PrefectArtifact.get("train-tagger").data


def test_calibration_gives_heads_that_labelling_takes(copied, run, encoder, sql):
    summary = run("calibrate-heads", encoder=encoder, dataset=copied.dataset, layers=1)
    heads = summary.next_command.rpartition("=")[2]
    assert [head[:2] for head in heads.split(",")] == ["0."] * 4
    run("label-documents", source=copied.dataset, encoder=encoder, heads=heads)
    assert sql("SELECT count(*) FROM builds WHERE corpus = 'gold'") == [(1,)]


def test_a_tagger_trains_on_several_corpora(copied, run, sql):
    run("train-tagger", corpus="wiki,docs", epochs=1)
    assert sql(
        "SELECT counts ->> 'sentences' FROM artifacts "
        "JOIN models ON model_id = artifact_id WHERE name = 'wiki-docs'"
    ) == [("360",)]
    with pytest.raises(InputError, match="built-in"):
        run("train-tagger", corpus="wiki", name="rake")


def test_the_rounds_and_the_overlap_are_reported(full_store, sql):
    accepted = sql(
        "SELECT round, count(*) FROM accepted_phrases WHERE model = 'paper' AND score > 0.5 "
        "AND text[start_char + 1 : end_char] = phrase GROUP BY 1 ORDER BY 1"
    )
    assert accepted == sql(
        "SELECT step, value FROM metrics WHERE model = 'paper' AND metric = 'accepted' ORDER BY 1"
    )
    assert len(accepted) == 3
    assert sql(
        "SELECT count(*) FROM metrics WHERE model = 'paper' AND metric IN ('q_precision', 'q_recall')"
    ) == [(8,)]
    scores = dict(sql("SELECT dataset, value FROM metrics WHERE model = 'paper' AND metric = 'typed_f1'"))
    assert scores.keys() == {"dev", "test", "test, not in train"}
    assert scores["test"] > 0.9
    assert "1 of test also in train (p0)" in full_store.summaries["paper"].headline


def test_a_failure_in_round_3_repeats_round_3_only(copied, run, encoder, monkeypatch):
    parameters = {
        "data": copied.brat,
        "recipe": "paper",
        "encoder": encoder,
        "wikipedia": copied.dump,
        "epochs": 20,
    }
    calls, real = [], Identifier.filter

    def third_call_fails(*arguments):
        calls.append(arguments)
        return 1 / 0 if len(calls) == 3 else real(*arguments)

    monkeypatch.setattr(Identifier, "filter", third_call_fails)
    with pytest.raises(ZeroDivisionError):
        run("train-scienceie", unlabelled_words=400, **parameters)
    run("train-scienceie", unlabelled_words=400, **parameters)
    assert len(calls) == 4
    assert calls[3][2] == calls[2][2]


def test_the_tables_have_every_row_of_the_papers(copied, run, encoder):
    table_2, table_3 = run(
        "scienceie-tables", data=copied.brat, encoder=encoder, wikipedia=copied.dump, epochs=20
    ).tables
    assert {row["model"] for row in table_2 + table_3} == {*VARIANTS, "with augmentation"}
    recalls = {row["model"]: row["candidate recall"] for row in table_2}
    assert recalls["rules"] < recalls["without augmentation"]


def test_build_all_chains_both_halves(copied, run, encoder, sql, cli):
    run("build-all", source=copied.dump, corpus="all", data=copied.brat, encoder=encoder, epochs=2)
    scored = sql("SELECT model FROM metrics WHERE metric = 'f1@10' AND dataset = 'keyphrases/held-out'")
    assert {("all",), ("scienceie",), ("sgrank",)} <= set(scored)
    assert all("name=wiki.xml" in cli("lineage", name).out for name in ("all", "scienceie"))
