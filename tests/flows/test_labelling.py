import json
import shutil

import pytest

import kpipe
from kpipe.corpus import texts
from kpipe.errors import InputError
from kpipe.storage.store import Store
from kpipe.tasks import labelling, wikipedia
from tests import samples


def n_labelled(sql):
    return sql("SELECT sum((counts ->> 'texts')::INT) FROM artifacts WHERE kind = 'labels'")[0][0]


def test_the_views_agree_with_each_other_and_with_the_text(full_store, sql):
    assert sql(
        "SELECT count(*), count(DISTINCT sentence_id), count(DISTINCT doc_id) "
        "FROM sentences WHERE corpus = 'wiki'"
    ) == [(300, 300, 60)]
    rows = sql(
        """SELECT text, words, labels, list((phrase, start_char, end_char) ORDER BY start_char)
        FROM sentences JOIN keyphrases USING (corpus, doc_id, sentence_id)
        GROUP BY corpus, sentence_id, text, words, labels"""
    )
    assert len(rows) > 300
    for text, words, labels, mentions in rows:
        assert all(text[start:end] == phrase for phrase, start, end in mentions)
        assert [word for word, label in zip(words, labels, strict=True) if label] == " ".join(
            m[0] for m in mentions
        ).split()
    assert sql("SELECT sum(mention_count) FROM document_keyphrases WHERE is_accepted") == sql(
        "SELECT count(*) FROM keyphrases"
    )
    assert sql("SELECT sum(mentions) FROM terms") == sql("SELECT count(*) FROM keyphrases")
    assert sql("SELECT count(url), min(metadata) FROM documents WHERE corpus = 'wiki'") == [(60, "{}")]
    assert not sql("FROM keyphrases EXCEPT SELECT * EXCLUDE (is_accepted) FROM candidates WHERE is_accepted")
    ((typical_rejected,),) = sql("SELECT median(score) FROM candidates WHERE NOT is_accepted")
    assert typical_rejected < sql("SELECT min(score) FROM keyphrases")[0][0]


def test_a_labelled_document_has_what_extract_gives(full_store, sql, encoder):
    documents = list(map(json.loads, full_store.dataset.read_text().splitlines()))
    for document, found in zip(
        documents, kpipe.load(encoder=encoder).extract([d["text"] for d in documents], None), strict=True
    ):
        rows = sql(
            f"SELECT phrase, score, mention_count FROM document_keyphrases "
            f"WHERE corpus = 'docs' AND doc_id = '{document['id']}' AND is_accepted ORDER BY rank"
        )
        assert rows == [(k.text, pytest.approx(k.score, rel=1e-4), len(k.mentions)) for k in found]


def test_a_documents_title_is_evidence_and_its_ten_best_are_listed(run, encoder, sql, tmp_path):
    text = f"{samples.prose(1, 12)} We like the garden hose."
    rows = [{"id": "plain", "text": text}, {"id": "titled", "title": "Garden hoses", "text": text}]
    (path := tmp_path / "mine.jsonl").write_text("\n".join(map(json.dumps, rows)))
    run("label-documents", source=path, encoder=encoder)
    assert len(sql("SELECT DISTINCT score FROM candidates WHERE phrase = 'garden hose'")) == 2
    for row in rows:
        (found,) = kpipe.load(encoder=encoder).extract([text], titles=[row.get("title")])
        listed = f"SELECT phrase FROM document_keyphrases WHERE doc_id = '{row['id']}' ORDER BY rank LIMIT 10"
        assert sql(listed) == [(keyphrase.text,) for keyphrase in found]
        assert len(found) == 10


def test_documents_keep_their_repeats_and_blank_ones_are_counted(run, encoder, sql, tmp_path):
    (path := tmp_path / "mine.csv").write_text(
        "id;text\n007;Copper bends. Copper bends.\n008; \n009;Copper bends. Copper bends.\n"
    )
    run("label-documents", source=path, encoder=encoder)
    assert sql("SELECT corpus, doc_id, doc_offset FROM sentences ORDER BY sentence_id") == [
        ("mine", i, at) for i in ("007", "009") for at in (0, 14)
    ]
    assert sql("SELECT reason, detail, count FROM drops") == [("no_text", "008", 1)]
    path.write_text("id,text\n1,Copper\n1,Glass\n")
    with pytest.raises(InputError, match="several documents with the id '1'"):
        run("label-documents", source=path, encoder=encoder)


def test_documents_keep_their_columns_and_a_changed_one_relabels_nothing(
    run, encoder, sql, tmp_path, monkeypatch
):
    for year in (2019, 2020):
        row = {"id": "a", "text": samples.prose(1), "Year": year, "tags": ["x", "é"]}
        (path := tmp_path / "mine.jsonl").write_text(json.dumps(row))
        run("label-documents", source=path, encoder=encoder)
        ((doc_id, language, metadata),) = sql("SELECT doc_id, language, metadata FROM documents")
        assert (doc_id, language, json.loads(metadata)) == ("a", "en", {"Year": year, "tags": ["x", "é"]})
        monkeypatch.setattr(labelling, "load_labeller", None)
    assert n_labelled(sql) == 1


def test_sql_offsets_count_characters_as_python_does(run, encoder, sql, tmp_path):
    text = "😀 👩‍🔧 Cafe\u0301 owners like copper wire.\r\n\r\nThey like granite."
    (path := tmp_path / "note.txt").write_bytes(text.encode())
    run("label-documents", source=path, encoder=encoder)
    rows = sql("SELECT phrase, doc_offset + start_char FROM candidates JOIN sentences USING (sentence_id)")
    assert {("copper wire", text.index("copper")), ("granite", text.index("granite"))} <= set(rows)
    assert sorted(sql("SELECT phrase FROM document_keyphrases")) == sorted(row[:1] for row in rows)


def test_a_rebuild_labels_only_what_changed_and_replaces_the_old_build(
    run, encoder, sql, tmp_path, monkeypatch
):
    monkeypatch.setattr(texts, "_PART_BYTES", 2000)
    dump = samples.write_dump(tmp_path / "wiki.xml", n_pages=40)
    first = run("label-wikipedia", source=dump, encoder=encoder).artifact_id
    with monkeypatch.context() as no_model:
        no_model.setattr(labelling, "load_labeller", None)
        assert run("label-wikipedia", source=dump, encoder=encoder).artifact_id == first
    second = run(
        "label-wikipedia", source=samples.write_dump(dump, n_pages=40, changed={3, 30}), encoder=encoder
    )
    assert n_labelled(sql) == 200 + 10
    assert sql("SELECT DISTINCT build_id FROM sentences") == [(second.artifact_id,)]
    assert sql(f"SELECT count(*) FROM all_sentences WHERE build_id = '{first}'") == [(200,)]
    origins = "sentences JOIN lineage ON artifact_id = labelled_in GROUP BY input_id ORDER BY 1"
    assert sql(f"SELECT count(*) FROM {origins}") == [(10,), (190,)]


def test_another_labeller_reuses_no_label(run, encoder, sql, tmp_path):
    dump = samples.write_dump(tmp_path / "wiki.xml", n_pages=4)
    for options in ({}, {"heads": "1.1"}, {"labeller": "cosine"}):
        run("label-wikipedia", source=dump, encoder=encoder, **options)
    assert n_labelled(sql) == 60


def test_too_small_a_share_of_pages_is_widened(run, encoder, sql, tmp_path, monkeypatch):
    monkeypatch.setattr(wikipedia, "page_share", lambda *_: 1 / 64)
    run("label-wikipedia", source=samples.write_dump(tmp_path / "w.xml"), max_sentences=100, encoder=encoder)
    assert sql("SELECT count(*) FROM sentences") == [(100,)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (samples.dump([samples.page(1, "#REDIRECT [[A]]")]), "yields no sentence.*1 pages: redirect"),
        (samples.dump([samples.page(1, samples.prose(1))])[:-20], "cut short"),
    ],
    ids=["empty", "cut"],
)
def test_a_failed_build_shows_only_in_runs(run, encoder, sql, tmp_path, content, cause):
    run(
        "label-wikipedia", source=(dump := samples.write_dump(tmp_path / "w.xml", n_pages=2)), encoder=encoder
    )
    dump.write_bytes(content)
    with pytest.raises(InputError, match=cause):
        run("label-wikipedia", source=dump, encoder=encoder)
    assert sql("SELECT count(*) FROM sentences") == [(10,)]
    assert sql(f"SELECT state FROM runs WHERE regexp_matches(error, '{cause}')") == [("failed",)]


def test_verify_use_and_gc_look_after_a_store(run, encoder, sql, cli, tmp_path, monkeypatch):
    monkeypatch.setitem(labelling._SHARD_CHARACTERS, "salience", 3000)
    dump = tmp_path / "w.xml"
    old, new = (
        run("label-wikipedia", source=samples.write_dump(dump, n), encoder=encoder).artifact_id
        for n in (20, 30)
    )
    rows = sql("SELECT sentence_id, text, labels FROM sentences ORDER BY 1")

    lost = max(Store.open().artifacts("labels"), key=lambda shard: shard.manifest.created_at).files()[0]
    lost.unlink()
    assert (verified := cli("verify")).status == 1
    assert f"{lost} is missing" in verified.out
    run("label-wikipedia", source=dump, encoder=encoder)
    assert sql("SELECT sentence_id, text, labels FROM sentences ORDER BY 1") == rows
    assert sql(
        "SELECT count(*) FROM artifacts WHERE kind = 'labels' "
        "AND run_id = (SELECT arg_max(run_id, started_at) FROM runs)"
    ) == [(1,)]

    assert sql("SELECT build_id FROM builds WHERE is_current") == [(new,)]
    assert cli("use", "w", old[:8]).status == 0
    assert sql("SELECT count(*) FROM sentences") == [(100,)]
    assert cli("use", "w", new).status == 0
    assert cli("gc", stdin="n\n").status == 1
    assert {old, new} <= {build for (build,) in sql("SELECT build_id FROM builds")}
    assert cli("gc", stdin="y\n").status == 0
    assert sql("SELECT build_id FROM builds") == [(new,)]
    assert cli("verify").status == 0
    assert "Unknown" in cli("use", "w", old).err


def test_a_copied_store_reads_its_own_files(run, encoder, store, tmp_path):
    run("label-wikipedia", source=samples.write_dump(tmp_path / "w.xml", 2), encoder=encoder)
    shutil.copytree(store, tmp_path / "stage=copy")
    shutil.rmtree(store)
    assert kpipe.connect(tmp_path / "stage=copy").sql("SELECT count(*) FROM sentences").fetchall() == [(10,)]
