import json
import subprocess
import sys
import tarfile
from importlib.metadata import distribution, version
from pathlib import Path
from types import SimpleNamespace

import kpipe
from kpipe.export import runtime
from tests import samples

PROGRAM = """
import json, sys, kpipe
model = kpipe.load(".")
model.chunk_characters = 1  # several chunks bring in the code for several cores
print(json.dumps([kpipe.__file__, [[k.text for k in found] for found in model.extract(sys.argv[1:])]]))
"""


def test_a_runtime_gives_the_same_phrases_with_only_what_it_lists(store, cli, tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "fixtures" / "store-format-2.tar.xz") as archive:
        archive.extractall(store, filter="data")
    out, site, texts = tmp_path / "out", tmp_path / "site", [samples.prose(seed) for seed in range(3)]
    assert cli("export", "docs", out, "--format", "runtime").status == 0
    assert len({file.stat().st_mode for file in out.iterdir()}) == 1  # a container's user can read them all

    # The wheel is really installed. The other packages are linked, since a test may not download.
    _, wheel, *others = (out / "requirements.txt").read_text().splitlines()
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-index", "--no-compile", "--target", site]
    subprocess.run([*pip, wheel], cwd=out, check=True)
    names = [*(line.partition("==")[0] for line in others), "cloudpickle"]  # which joblib brings
    for package in map(distribution, names):
        for name in {file.parts[0] for file in package.files} - {"..", "__pycache__"}:
            (site / name).symlink_to(package.locate_file(name))
    output = subprocess.check_output(
        [sys.executable, "-S", "-c", PROGRAM, *texts],
        cwd=out,
        env={"PYTHONPATH": str(site), "HOME": str(tmp_path)},
    )
    expected = [[phrase.text for phrase in found] for found in kpipe.load("docs").extract(texts)]
    assert all(expected)
    assert json.loads(output) == [str(site / "kpipe" / "__init__.py"), expected]


def test_it_lists_what_splits_the_models_language(tmp_path):
    (tmp_path / "config.json").write_text(
        json.dumps({"kpipe_model": "tagger", "format": 2, "language": "zh"})
    )
    runtime.write(SimpleNamespace(folder=tmp_path, copy_to=Path.mkdir), tmp_path / "out")
    lines = (tmp_path / "out" / "requirements.txt").read_text().splitlines()
    assert f"rjieba=={version('rjieba')}" in lines
    assert not any("sudachi" in line for line in lines)
