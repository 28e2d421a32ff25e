import shutil

import pytest

from kpipe.errors import InputError
from kpipe.storage.names import Names
from kpipe.storage.store import Store

DAMAGE = {
    "pointer": lambda store, build: store.root / "names" / "corpus" / "docs.json",
    "build": lambda store, build: build.folder / "manifest.json",
    "ancestor": lambda store, build: build.inputs[0].folder / "manifest.json",
    "texts": lambda store, build: build.inputs[0].files()[0],
    "marker": lambda store, build: store.root / "store.json",
}


def files_in(store):
    return {path for path in (store.root / "artifacts").rglob("*") if not path.name.startswith(".")}


@pytest.mark.parametrize("content", [b"{", b"{}", b"\xff"])
@pytest.mark.parametrize("what", DAMAGE)
def test_gc_refuses_a_damaged_store_and_names_the_file(old_store, cli, what, content):
    path = DAMAGE[what](old_store, Names(old_store, "corpus").current("docs"))
    (old_store.root / "names" / "model" / "best.json").unlink()  # so that there is much to free
    path.write_bytes(content)
    before = files_in(old_store)
    refused = cli("gc", "--yes")
    assert (refused.status, files_in(old_store)) == (1, before)
    assert str(path) in refused.err


def test_gc_refuses_if_a_current_build_is_gone_but_not_if_an_earlier_one_is(old_store, cli):
    corpora = Names(old_store, "corpus")
    docs = corpora.current("docs")
    shutil.rmtree(docs.folder)
    assert f"{docs.folder / 'manifest.json'} is missing" in cli("gc", "--yes").err
    corpora.point("docs", corpora.current("wiki"))
    assert cli("gc", "--yes", "--keep", 2).status == 0


def test_verify_names_every_damaged_file_at_once(old_store, cli):
    build = Names(old_store, "corpus").current("wiki")
    (work := old_store.work_folder("0123")).mkdir(parents=True)
    damaged = [find(old_store, build) for find in DAMAGE.values()]
    damaged = [path for path in damaged if path.suffix == ".json"]
    damaged += [next(old_store.root.glob("runs/*.json")), work / "checkpoint.safetensors"]
    for path in damaged:
        path.write_text("{")
    verified = cli("verify")
    assert verified.status == 1
    assert sorted(line.partition(" is damaged")[0] for line in verified.out.splitlines()) == sorted(
        map(str, damaged)
    )


@pytest.mark.parametrize("command", ["use", "lineage", "report"])
@pytest.mark.parametrize("what", ["pointer", "build", "marker"])
def test_commands_name_a_damaged_record(old_store, cli, command, what, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    path = DAMAGE[what](old_store, Names(old_store, "corpus").current("docs"))
    path.write_text("[]")
    assert f"{path} is damaged" in cli(command, "docs").err


def test_a_damaged_marker_is_mended_but_never_to_an_older_format(old_store):
    found = old_store.read_format()
    (old_store.root / "store.json").write_text("")
    assert Store.open(mend=True).read_format() >= found
    (old_store.root / "store.json").write_text("")
    (next(old_store.artifacts()).folder / "manifest.json").write_text('{"format": 99}')
    with pytest.raises(InputError, match="format 99"):
        Store.open(mend=True)
