import json
import pickle

import pytest

from kpipe.errors import InputError
from kpipe.storage.artifacts import Artifact
from kpipe.storage.names import Names


def test_manifests_of_format_1_are_typed(old_store):
    assert all(artifact.manifest.key == artifact.key for artifact in old_store.artifacts())
    wiki, docs = (Names(old_store, "corpus").current(name).manifest for name in ("wiki", "docs"))
    assert (wiki.labeller.method, wiki.n_sentences) == ("salience", 300)
    assert (wiki.is_from_wiki, docs.is_from_wiki) == (True, False)


@pytest.mark.parametrize(
    "change",
    [
        lambda _: [],
        lambda _: {},
        lambda old: old | {"inputs": [{}]},
        lambda old: old | {"counts": {"a": "1"}},
    ],
)
def test_a_damaged_manifest_is_named(old_store, change):
    build = Names(old_store, "corpus").current("wiki")
    path = build.folder / "manifest.json"
    path.write_text(json.dumps(change(json.loads(path.read_text()))))
    with pytest.raises(InputError) as caught:
        _ = Artifact(build.root, build.kind, build.key).manifest
    assert f"{path} is damaged" in str(pickle.loads(pickle.dumps(caught.value)))  # as a worker sends it
