import json

import pytest

import kpipe
from kpipe.errors import InputError
from tests import samples
from tests.languages.texts import CASES, ENGLISH, POLISH

pytestmark = pytest.mark.xdist_group("languages")

PLACES = ["Bretagne", "Normandie", "Provence", "Picardie", "Corse", "Alsace", "Savoie", "Vendée"]
FRENCH = [
    f"En {place}, les réseaux électriques (RE) dépendent du vent. Un réseau électrique y coûte cher."
    for place in PLACES
]


def write_table(path, texts, **columns):
    rows = ({"id": number, "text": text, **columns} for number, text in enumerate(texts))
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return path


def test_a_mixed_corpus_is_labelled_by_language_and_teaches_a_tagger_of_one(
    run, sql, cli, tmp_path, monkeypatch
):
    monkeypatch.setattr("kpipe.documents.storing._TABLE_ROWS", 2)
    monkeypatch.setattr("kpipe.corpus.texts._PART_BYTES", 1)  # so that the first file has nothing to label
    texts = [POLISH, *FRENCH, ENGLISH, CASES["zh"].text, "Vent fort"]
    source = write_table(tmp_path / "mixed.jsonl", texts)
    summary = run("label-documents", source=source)
    assert {"language": "Polish", "documents": 1, "labelled": "no"} in summary.tables[1]
    languages = sql("SELECT language FROM documents ORDER BY doc_id::INT")
    assert [code for (code,) in languages] == ["pl", *["fr"] * 8, "en", "zh", "fr"]
    assert sql("SELECT reason, detail, count FROM drops") == [("other_language", "pl", 1)]

    best = sql("SELECT phrase FROM document_keyphrases WHERE rank = 1 ORDER BY doc_id::INT")
    assert [phrase for (phrase,) in best] == [found[0].text for found in kpipe.load().extract(texts) if found]
    ((variants, n_documents),) = sql("SELECT variants, documents FROM terms WHERE term LIKE 'réseau%'")
    assert ({"réseaux électriques", "réseau électrique"} <= set(variants), n_documents) == (True, 8)
    assert "all labels reused" in run("label-documents", source=source).headline
    for form in ("jsonl", "conll", "docbin"):
        assert cli("export", "mixed", tmp_path / form, "--format", form).status == 0

    assert cli("export", "mixed", tmp_path / "whole", "--unit", "document").status == 0
    assert cli("report", "mixed", "-o", tmp_path / "report.html").status == 0

    assert "leaves out 3 sentences" in run("train-tagger", corpus="mixed", epochs=1).headline
    french, english = kpipe.load("mixed").extract([FRENCH[0], ENGLISH])
    assert (bool(french), english, english.language) == (True, [], "en")
    with pytest.raises(InputError, match="trained on the language 'fr'"):
        kpipe.load("mixed", language="de")
    with pytest.raises(InputError, match="here German, but a corpus is labelled only in French"):
        run("train-tagger", corpus="mixed", language="de")


def test_a_corpus_in_no_known_language_is_refused_unless_one_is_named(run, sql, encoder, tmp_path):
    source = write_table(tmp_path / "polish.jsonl", [POLISH])
    with pytest.raises(InputError, match="1 in Polish"):
        run("label-documents", source=source, encoder=encoder)
    run("label-documents", source=source, encoder=encoder, language="en")
    assert sql("SELECT language FROM documents") == [("en",)]


def test_a_dump_says_its_language(run, sql, encoder, tmp_path):
    (dump := tmp_path / "ja.xml").write_bytes(samples.dump([samples.page(1, CASES["ja"].text)], "ja"))
    run("label-wikipedia", source=dump, encoder=encoder)
    assert sql("SELECT language FROM documents") == [("ja",)]
    assert sql("SELECT words[:3] FROM sentences ORDER BY position LIMIT 1") == [(["機械", "学習", "は"],)]


def test_gold_is_fitted_and_scored_in_its_commonest_language(run, sql, encoder, tmp_path, caplog):
    gold = [["réseaux électriques"]] * len(FRENCH)
    model = kpipe.fit([*FRENCH, ENGLISH], [*gold, ["wind farms"]], [POLISH], encoder=encoder)
    assert (model.summary.n_documents, model.summary.n_unlabelled) == (8, 0)
    assert "1 in English" in caplog.text
    model.save(tmp_path / "fitted")
    dataset = write_table(tmp_path / "gold.jsonl", FRENCH, keyphrases=["Réseau électrique"])
    run("evaluate", datasets=dataset, models=str(tmp_path / "fitted"))
    assert sql("SELECT value FROM metrics WHERE metric = 'recall@5'") == [(1.0,), (1.0,)]
