import json
from contextlib import suppress

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kpipe.corpus.shards import Shard
from kpipe.errors import InputError
from kpipe.storage import garbage, runs, trimming
from kpipe.storage.checking import find_faults
from kpipe.storage.names import Names
from kpipe.storage.needs import find_needs
from kpipe.storage.store import Derivation, Store
from kpipe.tasks import labelling
from tests import samples


def stored_texts(root):
    tables = (pq.ParquetFile(path).read() for path in root.rglob("*.parquet"))
    return {text for table in tables if "text" in table.column_names for text in table["text"].to_pylist()}


def holds(root, word):
    in_records = any(word in path.read_text() for path in root.rglob("*.json"))
    return in_records or any(word in text for text in stored_texts(root))


def produce(store, kind, texts, inputs=(), run_id=None):
    def make(draft):
        table = pa.table({"text": texts, "text_id": range(len(texts)), "new": [[text] for text in texts]})
        for column, kind_of_value in (("title", pa.string()), ("revision_id", pa.int64())):
            table = table.append_column(column, pa.nulls(len(texts), kind_of_value))
        if kind == "labels":
            table = Shard.of(texts, [None] * len(texts)).with_hashes([(table, len(texts))])
        pq.write_table(table, draft.folder / "rows.parquet")

    inputs = [("from", each) for each in inputs]
    derivation = Derivation(kind=kind, version=1, parameters={"of": "".join(texts)}, notes={}, inputs=inputs)
    return store.produce(derivation, make, run_id)


def collect(store, **options):
    options = {"keep": 1, "unfinished": False} | options
    garbage.free(store, garbage.find(store, find_needs(store, **options)), **options)
    return trimming.trim(store, **options)


@settings(max_examples=15)
@given(st.lists(st.tuples(st.sampled_from("xy"), st.sets(st.sampled_from("abcde"), min_size=1)), max_size=5))
def test_gc_leaves_the_labels_of_just_the_kept_texts(tmp_path_factory, steps):
    store, current = Store(tmp_path_factory.mktemp("trim")), {}
    for name, texts in steps:
        labelled = {shard: stored_texts(shard.folder) for shard in store.artifacts("labels")}
        shards = [shard for shard in labelled if labelled[shard] & texts]
        if missing := texts.difference(*labelled.values()):
            shards.append(produce(store, "labels", sorted(missing)))
        documents = produce(store, "documents", sorted(texts))
        Names(store, "corpus").point(name, produce(store, "build", sorted(texts), [documents, *shards]))
        current[name] = texts
        collect(store)
        kept = set().union(*current.values())
        assert stored_texts(store.root) == stored_texts(store.root / "artifacts" / "labels") == kept
        for shard in store.artifacts("labels"):
            rows = pq.ParquetFile(shard.files()[0]).read().to_pylist()
            assert shard.is_whole()
            assert [row["new"] for row in rows] == [[row["text"]] for row in rows]


def test_a_live_run_keeps_its_shards_and_a_failed_one_the_labels_of_its_texts():
    store = Store.open()
    with suppress(ZeroDivisionError), runs.recorded_run(store, "run", "flow", {}):
        produce(store, "documents", ["a"], run_id="run")
        produce(store, "labels", ["a", "b"], run_id="run")
        produce(store, "labels", ["c"], run_id="run")
        assert collect(store) == []
        raise ZeroDivisionError
    assert len(collect(store)) == 2
    assert stored_texts(store.root / "artifacts" / "labels") == {"a"}
    assert collect(store) == list(find_faults(store)) == []


def test_texts_that_a_labeller_was_fitted_on_go_with_their_last_build():
    store = Store.open()
    texts = produce(store, "documents", ["a", "b"])
    Names(store, "model").point("fitted", produce(store, "labeller", ["c"], [texts]))
    Names(store, "corpus").point("x", produce(store, "build", ["a", "b"], [texts]))
    assert collect(store) == []
    Names(store, "corpus").point("x", produce(store, "build", ["a"], [produce(store, "documents", ["a"])]))
    assert collect(store) == [texts]
    assert stored_texts(store.root) == {"a", "c"}
    assert collect(store) == list(find_faults(store)) == []


def test_a_removed_document_is_gone_after_gc(run, encoder, store, tmp_path, cli, sql, monkeypatch):
    def label(*texts, **options):
        (path := tmp_path / "notes.jsonl").write_text("\n".join(json.dumps({"text": t}) for t in texts))
        return run("label-documents", source=path, encoder=encoder, **options)

    kept, secret = "Copper wire bends. Glass breaks.", "Zanzibar holds granite. It is heavy."
    with pytest.raises(InputError, match="applies to salience"):  # a failed run holds the document too
        label(kept, secret, labeller="cosine", heads="1.1")
    label(kept, secret)
    monkeypatch.setattr(labelling, "load_labeller", None)
    build = label(kept).artifact_id
    rows = sql("FROM sentences")
    assert cli("gc", "--dry-run").status == 0
    assert holds(store, "Zanzibar")
    assert cli("gc", "--yes").status == 0
    assert not holds(store, "Zanzibar")
    assert cli("verify").status == 0
    assert cli("gc").out == "Nothing to free.\n"
    assert label(kept).artifact_id == build
    assert sql("FROM sentences") == rows


def test_sentences_that_a_sample_left_out_are_gone_after_gc(run, encoder, store, tmp_path, cli, sql):
    dump = samples.write_dump(tmp_path / "w.xml", n_pages=4)
    build = run("label-wikipedia", source=dump, encoder=encoder, max_sentences=5).artifact_id
    assert len(stored_texts(store)) == 20
    assert cli("gc", "--yes").status == cli("verify").status == 0
    assert stored_texts(store) == {text for (text,) in sql("SELECT text FROM sentences")}
    assert "w.xml" in cli("lineage", "w").out
    assert run("label-wikipedia", source=dump, encoder=encoder, max_sentences=5).artifact_id == build


def test_gc_says_which_old_build_a_model_keeps(old_store, cli):
    corpora = Names(old_store, "corpus")
    old = corpora.current("wiki")
    corpora.point("wiki", corpora.current("docs"))
    assert f"The earlier build {old.key} stays" in cli("gc", "--yes").out
    assert old.is_whole()
