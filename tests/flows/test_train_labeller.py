import pytest

import kpipe
from tests import samples


def test_a_fitted_labeller_labels_teaches_and_exports(run, encoder, tmp_path, sql, cli):
    gold, corpus = (
        samples.write_dataset(tmp_path / "gold.jsonl"),
        samples.write_dataset(tmp_path / "all.jsonl", 30),
    )
    fitted = run("train-labeller", dataset=gold, corpus=corpus, encoder=encoder)
    assert "Fitted on 12 documents with keyphrases and 18 without. 100% of" in fitted.headline
    before, after = fitted.tables[0]
    assert after["F1 of the labels"] > before["F1 of the labels"] + 10

    run("label-documents", source=corpus, labeller="gold-labeller")
    assert sql("SELECT labeller FROM builds") == [("gold-labeller",)]
    assert sql(f"SELECT DISTINCT kind FROM lineage WHERE input_id = '{fitted.artifact_id}'") == [("labels",)]
    marked = [phrase for (phrase,) in sql("SELECT phrase FROM keyphrases")]
    assert sum(phrase in samples.PROCESSES + samples.TASKS for phrase in marked) > 0.9 * len(marked) > 100

    run("train-tagger", corpus="all", epochs=4)
    text = "We treated granite by laser cutting for bridge design."
    assert cli("export", "gold-labeller", tmp_path / "out").status == 0
    for model in ("all", tmp_path / "out"):
        assert {found.text for found in kpipe.load(model).extract([text], top=2)[0]} == {
            "laser cutting",
            "bridge design",
        }

    with pytest.raises(kpipe.InputError, match="'all' is a tagger model, not a labeller"):
        run("label-documents", source=corpus, labeller="all")
