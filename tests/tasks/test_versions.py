"""Each stage's output is pinned to its version, so that changed behaviour cannot pass for old.

If this fails after a change that was meant, raise the stage's version, then replace its entry in
pinned.json with the one that the failure prints.
"""

import json
import re
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
from safetensors.numpy import load_file

from kpipe.storage.store import Store
from kpipe.system.hashing import hash_json
from kpipe.wikipedia.editions.english import ENGLISH
from tests.samples import dump, page, write_dataset

ROOT = Path(__file__).parents[2]
PINNED = json.loads(Path(__file__).with_name("pinned.json").read_text())
# These hold the choices of forests, which flip on the last bit, so only their layout is pinned.
CHAOTIC = (
    "identifier",
    "round",
    "finished-generator",
    "taught-generator",
    "scienceie",
    "calibration",
    "evaluation",
)


def content(path):
    if path.suffix == ".parquet":
        table = pq.ParquetFile(path).read()
        return table.select([name for name in table.column_names if name != "labelled_in"]).to_pylist()
    if path.suffix == ".jsonl" or path.name in ("corpus.json", "word-counts.json", "lexicon.json"):
        return path.read_text()
    if path.name in ("vectors.safetensors", "model.safetensors", "learned.safetensors"):
        return {name: array.shape for name, array in load_file(path).items()}
    return None


def fingerprint(artifacts):
    """A hash of all but the floats, and the floats' sum, which is compared with a tolerance."""
    floats = []

    def exact(value):
        if isinstance(value, float):
            return floats.append(value)
        if isinstance(value, dict):
            return {key: exact(item) for key, item in value.items()}
        return list(map(exact, value)) if isinstance(value, list) else str(value)

    hashes = []
    for artifact in artifacts:
        manifest, is_stable = artifact.manifest, artifact.kind not in CHAOTIC
        files = [exact(content(path)) for path in artifact.files() if is_stable]
        names = sorted({metric.metric for metric in manifest.metrics})
        floats += [
            m.value
            for m in manifest.metrics
            if is_stable and m.step in (None, 1) and re.search("loss|cosine", m.metric)
        ]
        hashes.append(hash_json([list(manifest.files), files, names, list(map(asdict, manifest.drops))]))
    return hash_json(sorted(hashes))[:16], round(float(np.sum(floats)), 3)


@pytest.fixture(scope="module")
def calibrated(built, run, encoder):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KPIPE_STORE", str(built.root))
        run("calibrate-heads", encoder=encoder, dataset=built.dataset)
    return Store(built.root)


def cleaned_wikitext(run, encoder, folder):
    """The `cleaned` artefact of a page full of markup. The dump of the shared store holds plain prose."""
    (folder / "markup.xml").write_bytes(dump([page(1, ENGLISH.fixture)]))
    run("label-wikipedia", source=folder / "markup.xml", encoder=encoder)
    return list(Store.open().artifacts("cleaned"))


def test_every_stage_is_pinned():
    sources = "".join(path.read_text("utf-8") for path in (ROOT / "tasks").rglob("*.py"))
    assert set(re.findall(r'@stage\("([\w-]+)"', sources)) == PINNED.keys()


@pytest.mark.xdist_group("built")
@pytest.mark.parametrize("kind", PINNED)
def test_a_stage_gives_what_its_version_gave(request, run, encoder, tmp_path, kind):
    if kind == "cleaned":
        artifacts = cleaned_wikitext(run, encoder, tmp_path)
    elif kind == "labeller":
        run("train-labeller", dataset=write_dataset(tmp_path / "gold.jsonl"), encoder=encoder)
        artifacts = list(Store.open().artifacts(kind))
    else:
        artifacts = list(request.getfixturevalue("calibrated").artifacts(kind))
    found = [artifacts[0].manifest.version, *fingerprint(artifacts)]
    version, digest, total = PINNED[kind]
    tolerance = 0.05 if kind.endswith(("generator", "tagger")) else 0.001  # dropout differs between CPUs
    assert found == [version, digest, pytest.approx(total, rel=tolerance, abs=0.002)], (
        f'"{kind}": {json.dumps(found)}'
    )
