import json
import os
import shutil
import subprocess
import sys

import pytest
from safetensors.numpy import load_file, save_file

import kpipe
from kpipe.encoding.checkpoints import Checkpoint
from kpipe.encoding.fine_tuning import LearningEncoder
from kpipe.encoding.hardware import Hardware
from kpipe.labelling.spec import LabellerSpec
from tests import samples

LOADERS = {
    "to label": lambda folder: kpipe.load(encoder=str(folder)),
    "to train": lambda folder: LearningEncoder(Checkpoint.find(str(folder)), Hardware.detect(), 64, None),
}


def change_config(folder, **changes):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.parametrize("use", LOADERS)
@pytest.mark.parametrize("kind", ["Bert", "MPNet"])
def test_missing_weights_are_refused(tmp_path, kind, use):
    path = samples.write_encoder(tmp_path / "encoder", kind) / "model.safetensors"
    kept = {name: weight for name, weight in load_file(path).items() if "layer.1.output.dense" not in name}
    save_file(kept, path, {"format": "pt"})
    with pytest.raises(kpipe.InputError, match=r"lacks 2 of its weights.*layer\.1\.output"):
        LOADERS[use](path.parent)


@pytest.mark.parametrize("use", LOADERS)
def test_positions_that_transformers_has_dropped_are_refused(tmp_path, use):
    change_config(samples.write_encoder(tmp_path / "encoder"), position_embedding_type="relative_key")
    with pytest.raises(kpipe.InputError, match="relative_key positions"):
        LOADERS[use](tmp_path / "encoder")


def test_code_in_an_encoders_folder_never_runs(tmp_path, monkeypatch):
    folder = samples.write_encoder(tmp_path / "encoder")
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    change_config(folder, model_type="own", auto_map={"AutoConfig": "own.C", "AutoModel": "own.M"})
    monkeypatch.setattr("builtins.input", lambda _: "y")
    with pytest.raises(kpipe.InputError, match="custom code"):
        kpipe.load(encoder=str(folder))
    assert not (tmp_path / "ran").exists()


def test_an_encoder_is_known_by_its_weights_not_its_name(tmp_path):
    renamed = shutil.copytree(Checkpoint.find(samples.MINILM).folder, tmp_path / "mine")
    namesake = samples.write_encoder(tmp_path / "all-MiniLM-L6-v2")
    heads = [
        LabellerSpec.resolve("salience", str(name)).heads for name in (samples.MINILM, renamed, namesake)
    ]
    assert heads[0]
    assert heads[1:] == [heads[0], None]


def test_a_refusing_proxy_is_a_plain_error(serve, tmp_path):
    with serve(lambda _: (403, {}, b"")) as url:
        settings = {"HTTPS_PROXY": url, "https_proxy": url, "HF_ENDPOINT": url.replace("http", "https")}
        settings |= {"NO_PROXY": "", "no_proxy": "", "HF_HOME": str(tmp_path)}
        command = [sys.executable, "-m", "kpipe", "extract"]
        done = subprocess.run(
            command, env=os.environ | settings, input="Wire.", text=True, capture_output=True
        )
    assert done.stderr.startswith("Error: Could not download the encoder")
    assert done.returncode == 1
