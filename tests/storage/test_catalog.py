import re
import shutil

import duckdb
import pytest

import kpipe
from kpipe.corpus.columns import SENTENCE_COLUMNS
from kpipe.errors import InputError
from kpipe.storage import catalog
from kpipe.storage.manifests import StoredMetric
from kpipe.storage.names import Names
from kpipe.storage.store import Derivation, Store

LABEL_VIEWS = ("sentences", "keyphrases", "document_keyphrases", "documents", "terms")


@pytest.fixture(params=["kpipe", "outside client"])
def query(request, old_store):
    path = old_store.root / "catalog.duckdb"
    with kpipe.connect() if request.param == "kpipe" else duckdb.connect(path, read_only=True) as client:
        yield lambda text: client.sql(text).fetchall()


@pytest.mark.parametrize("view", LABEL_VIEWS)
def test_a_missing_file_is_an_error_only_where_its_build_is_needed(old_store, query, view):
    wiki, docs = (Names(old_store, "corpus").current(name) for name in ("wiki", "docs"))
    of_docs = [f"{view} WHERE corpus = 'docs'", f"all_{view} WHERE build_id = '{docs.key}'"]
    before = [query(f"SELECT count(*) FROM {rows}") for rows in of_docs]
    for file in wiki.files():
        file.unlink()
    for rows in (
        view,
        f"{view} WHERE corpus = 'wiki' AND {'term' if view == 'terms' else 'doc_id'} = '1'",
        f"{view} WHERE build_id = '{wiki.key}'",
        f"all_{view}",
        f"all_{view} WHERE build_id = '{wiki.key}'",
    ):
        with pytest.raises(duckdb.Error, match=f"key={wiki.key}/documents-000000.parquet is missing"):
            query(f"SELECT count(*) FROM {rows}")
    assert [query(f"SELECT count(*) FROM {rows}") for rows in of_docs] == before


def test_a_lost_build_a_stray_file_and_a_lost_round_are_errors(old_store, query):
    wiki, docs = (Names(old_store, "corpus").current(name) for name in ("wiki", "docs"))
    shutil.rmtree(wiki.folder)
    shutil.copy(docs.files("sentences-*")[0], docs.folder / "sentences-copy.parquet")
    next(old_store.artifacts("round")).files("accepted.parquet")[0].unlink()
    for rows, fault in {
        "sentences WHERE corpus = 'wiki'": f"{wiki.key}/manifest.json is missing",
        "builds": f"{wiki.key}/manifest.json is missing",
        "sentences WHERE corpus = 'docs'": "sentences-copy.parquet is not in",
        "accepted_phrases": "accepted.parquet is missing",
    }.items():
        with pytest.raises(duckdb.Error, match=fault):
            query(f"SELECT count(*) FROM {rows}")


def test_a_query_opens_only_the_builds_that_it_needs(old_store, sql):
    for file in Names(old_store, "corpus").current("wiki").files():
        file.write_text("not Parquet")
    assert sql("SELECT count(text) FROM sentences WHERE corpus = 'docs'") == [(60,)]
    (old_store.root / "names" / "corpus" / "wiki.json").unlink()
    assert all(sql(f"SELECT count(COLUMNS(*)) FROM {view}")[0][0] for view in LABEL_VIEWS)


@pytest.mark.parametrize("content", [b"", b"{", b"{}", b"[]", b"\xff"])
def test_a_damaged_record_is_named(old_store, sql, content):
    wiki = Names(old_store, "corpus").current("wiki")
    for path in (wiki.folder / "manifest.json", old_store.root / "names" / "corpus" / "wiki.json"):
        path.write_bytes(content)
        for view in ("sentences", "builds", "drops"):
            with pytest.raises(duckdb.Error, match=re.escape(f"{path} is damaged")):
                sql(f"SELECT count(*) FROM {view}")
        assert sql("SELECT count(*) FROM sentences WHERE corpus = 'docs'") == [(60,)]
    record = next(old_store.root.glob("runs/*.json"))
    record.write_bytes(content)
    assert sql("SELECT error FROM runs WHERE state = 'unknown'") == [(f"{record} is damaged.",)]


@pytest.mark.parametrize("folder", ["text=a/doc_id=7/size=10", "key=a/text=b", "$STORE"])
def test_the_folders_above_a_store_change_no_row(old_store, sql, tmp_path, folder):
    moved = shutil.copytree(old_store.root, tmp_path / folder / "store")
    with kpipe.connect(moved) as connection:
        for view in (*LABEL_VIEWS, "accepted_phrases", "builds", "metrics"):
            rows = f"FROM {view} ORDER BY ALL"
            assert connection.sql(rows).fetchall() == sql(rows) != []


def test_a_store_of_format_1_that_cannot_be_written_has_every_view(old_store):
    for name in ("terms-0.parquet", "metadata-0.parquet"):  # which opening it has added
        (old_store.root / "artifacts" / "build" / "key=-" / name).unlink()
    with catalog.connect(old_store.root) as connection:
        assert all(connection.sql(f"FROM {view}").fetchall() for view in LABEL_VIEWS)


def test_a_folder_that_duckdb_cannot_get_past_is_refused(tmp_path):
    with pytest.raises(InputError, match="below a folder named 'content=a'"):
        kpipe.connect(tmp_path / "content=a" / "store")


def test_the_catalog_follows_a_moved_store_and_new_columns(old_store, tmp_path, monkeypatch):
    moved = old_store.root.rename(tmp_path / "moved")
    for _ in ("moved", "new column"):
        Store.open(moved)
        written = (moved / "catalog.duckdb").stat().st_mtime_ns
        Store.open(moved)
        assert (moved / "catalog.duckdb").stat().st_mtime_ns == written
        with duckdb.connect(moved / "catalog.duckdb", read_only=True) as client:
            assert client.sql("SELECT count(*) FROM sentences").fetchall() == [(360,)]
            ((view,),) = client.sql(
                "SELECT macro_definition FROM duckdb_functions() WHERE function_name = 'sentence_rows'"
            ).fetchall()
        assert ("lemmas" in view) == ("lemmas" in SENTENCE_COLUMNS)
        monkeypatch.setitem(SENTENCE_COLUMNS, "lemmas", "VARCHAR[]")


def test_current_scores_are_those_of_the_model_that_the_name_means(sql):
    store = Store.open()

    def produce(kind, value, inputs=(), metrics=()):
        derivation = Derivation(kind=kind, version=1, parameters={"value": value}, notes={}, inputs=inputs)
        return store.produce(derivation, lambda draft: draft.metrics.extend(metrics))

    def evaluate(value, *models):
        figure = StoredMetric(model="mine", dataset="gold", metric="f1@10", value=value)
        produce("evaluation", value, [("stored", model) for model in models], [figure])

    def current():
        return [value for (value,) in sql("SELECT value FROM metrics WHERE is_current")]

    evaluate(0.1)  # a folder of that name
    assert current() == [0.1]
    names, first, second = Names(store, "model"), produce("tagger", 1), produce("tagger", 2)
    names.point("mine", first)
    assert current() == []
    evaluate(0.2, first)
    assert current() == [0.2]
    names.point("mine", second)
    assert current() == []
    evaluate(0.3, second)
    assert current() == [0.3]
    names.point("mine", first)
    assert current() == [0.2]


@pytest.mark.parametrize("url", ["s3://bucket/store", "gs://", "file:///store", "simplecache::s3://b"])
def test_a_url_is_no_folder(url, monkeypatch, tmp_path, cli):
    (here := tmp_path / "here").mkdir()
    monkeypatch.chdir(here)
    with pytest.raises(InputError, match="not a URL"):
        kpipe.connect(url)
    monkeypatch.setenv("KPIPE_STORE", url)
    monkeypatch.setenv("KPIPE_CACHE", url)
    assert "KPIPE_STORE must be a local or mounted folder" in cli("sql", "SELECT 1").err
    with pytest.raises(InputError, match="KPIPE_CACHE"):
        kpipe.settings.cache_folder()
    assert list(here.iterdir()) == []
