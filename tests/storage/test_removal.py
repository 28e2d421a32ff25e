from filelock import FileLock

from kpipe.storage import runs
from kpipe.storage.names import Names
from kpipe.storage.store import Store
from tests.storage.test_trimming import produce, stored_texts


def test_rm_says_what_depends_and_the_texts_go_with_the_last_dependent(old_store, cli, sql):
    build = Names(old_store, "corpus").current("wiki")
    of_wiki = {text for (text,) in sql("SELECT text FROM sentences WHERE corpus = 'wiki'")}
    assert "--corpus, --model, or both" in cli("rm", "wiki", "--yes").err
    assert "kpipe rm wiki --model" in cli("rm", "wiki", "--corpus", "--dry-run").out
    assert cli("rm", "wiki", "--corpus", stdin="n\n").status == 1
    assert sql("SELECT corpus FROM builds ORDER BY 1") == [("docs",), ("wiki",)]

    assert cli("rm", "wiki", "--corpus", "--yes").status == 0
    assert sql("SELECT corpus FROM builds") == [("docs",)]
    assert build.is_whole()  # for the tagger's lineage

    assert "Nothing depends" in cli("rm", "wiki", "--yes").out
    assert not build.folder.exists()
    of_docs = {text for (text,) in sql("SELECT text FROM sentences")}
    assert of_wiki - of_docs
    assert not (of_wiki - of_docs) & stored_texts(old_store.root / "artifacts" / "labels")
    assert cli("verify").status == 0
    assert "Unknown corpus or model 'wiki'" in cli("rm", "wiki", "--yes").err


def test_rm_leaves_other_corpora_their_shared_labels_and_earlier_builds(cli):
    store = Store.open()
    shard = produce(store, "labels", ["a", "b", "c"])
    for name, texts in (("x", ["a", "b"]), ("y", ["b"]), ("y", ["c"])):
        build = produce(store, "build", texts, [produce(store, "documents", texts), shard])
        Names(store, "corpus").point(name, build)
    assert cli("rm", "x", "--yes").status == 0
    assert stored_texts(store.root) == stored_texts(shard.folder) == {"b", "c"}
    assert all(build.is_whole() for build in Names(store, "corpus").history("y"))


def test_rm_refuses_what_a_running_flow_uses_but_deletes_a_damaged_name(old_store, cli):
    with runs.recorded_run(old_store, "run", "train-tagger", {}):
        old_store.pin("run", ["corpus-docs"])
        assert "A running flow uses 'docs'" in cli("rm", "docs", "--yes").err
    build = Names(old_store, "corpus").current("docs")
    (old_store.root / "names" / "corpus" / "docs.json").write_text("{")
    assert cli("rm", "docs", "--yes").status == cli("verify").status == 0
    assert not build.folder.exists()


def test_gc_clears_just_the_idle_downloads_and_only_if_asked(cli, serve, tmp_path):
    from kpipe.system.fetching import download
    from kpipe.system.remote import mirror

    (own := tmp_path / "cache" / "downloads" / "mine.txt").parent.mkdir()
    own.write_text("Not kpipe's.")
    (pipeline,) = (tmp_path / "cache").glob("en_core_*")
    linked = pipeline.resolve()
    with serve(lambda request: (200, {}, b"Copper bends.")) as url:
        idle, busy = download(f"{url}/a.xml"), download(f"{url}/b.xml")
        (copy,) = mirror(f"{url}/c.txt", bool).urls
        assert cli("gc", "--yes").out == "Nothing to free.\n"
        with runs.recorded_run(Store.open(), "run", "flow", {}):
            assert "a running flow may need them" in cli("gc", "--downloads", "--yes").out
        assert idle.exists()
        with FileLock(busy.with_name(".b.xml.lock")):
            assert "Deleted 3 downloads" in cli("gc", "--downloads", "--yes").out
        assert [path for path in (idle, busy, copy, pipeline, own, linked) if path.exists()] == [
            busy,
            own,
            linked,
        ]
        assert download(f"{url}/a.xml").read_bytes() == b"Copper bends."
