"""A tagger with all that it needs to run: kpipe's own code as a wheel, and a short list of other packages."""

from base64 import urlsafe_b64encode
from collections.abc import Iterator
from hashlib import sha256
from importlib.metadata import PackageNotFoundError, metadata, version
from importlib.util import find_spec
from pathlib import Path
from typing import Protocol
from zipfile import ZIP_DEFLATED, ZipFile

from kpipe.errors import InputError
from kpipe.extraction.model_folders import read_config
from kpipe.languages import ENGLISH, find_language

# All that `kpipe.load` and a tagger's `extract` import, in any language that needs no segmenter.
REQUIREMENTS = (
    "filelock",
    "joblib",
    "numpy",
    "platformdirs",
    "pycld2",
    "regex",
    "safetensors",
    "threadpoolctl",
    "tokenizers",
    "tqdm",
)
_PACKAGES = ("kpipe", "kpipe.flows", "kpipe.storage", "kpipe.tasks")  # a checkout has these side by side
_WHEEL = "Wheel-Version: 1.0\nGenerator: kpipe\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


class StoredModel(Protocol):
    """A model's artefact in a store."""

    @property
    def folder(self) -> Path:
        """Where its files are."""

    def copy_to(self, folder: Path, /) -> None:
        """Copy them to a new folder."""


def write(model: StoredModel, folder: Path) -> None:
    """Make a model's folder, in which `pip install -r requirements.txt` installs what runs it.

    Raises:
        InputError: If the model is no tagger.
    """
    config = read_config(model.folder)
    if config["kpipe_model"] != "tagger":
        raise InputError(
            f"Only a tagger runs without torch and spaCy, and this is a {config['kpipe_model']!r} model. "
            "Export it with `--format model`, or label a corpus with it and train a tagger on that."
        )
    language = find_language(config.get("language", ENGLISH.code))
    model.copy_to(folder)
    lines = [
        "# Run `pip install -r requirements.txt` within this folder. Then `kpipe.load` reads the folder.",
        f"./{_write_wheel(folder).name}",
        *map(_pinned, sorted({*REQUIREMENTS, *language.requirements})),
    ]
    (folder / "requirements.txt").write_text("\n".join(lines) + "\n", "utf-8")


def _pinned(name: str) -> str:
    """The version that is installed here, so that the runtime gives the same phrases."""
    try:
        return f"{name}=={version(name).partition('+')[0]}"
    except PackageNotFoundError:
        return name


def _write_wheel(folder: Path) -> Path:
    """The running kpipe, without its dependencies or its command. Building one would need its source tree."""
    own = metadata("kpipe")
    name = f"kpipe-{own['Version']}"
    fields = "".join(
        f"{field}: {own[field]}\n" for field in ("Name", "Version", "Summary", "Requires-Python")
    )
    files = dict(_package_files()) | {
        f"{name}.dist-info/METADATA": f"Metadata-Version: 2.1\n{fields}".encode(),
        f"{name}.dist-info/WHEEL": _WHEEL.encode(),
    }
    record = "".join(f"{path},sha256={_digest(data)},{len(data)}\n" for path, data in files.items())
    files[f"{name}.dist-info/RECORD"] = f"{record}{name}.dist-info/RECORD,,\n".encode()
    wheel = folder / f"{name}-py3-none-any.whl"
    with ZipFile(wheel, "w", ZIP_DEFLATED) as archive:
        for path, data in files.items():
            archive.writestr(path, data)
    return wheel


def _package_files() -> Iterator[tuple[str, bytes]]:
    """Each file of kpipe, by its path within a wheel."""
    for package in _PACKAGES:
        spec = find_spec(package)
        assert spec is not None
        root = Path(str(spec.origin)).parent
        for path in sorted(root.rglob("*")):
            parts = path.relative_to(root).parts
            if path.is_file() and not any(part.startswith((".", "__pycache__")) for part in parts):
                yield "/".join([*package.split("."), *parts]), path.read_bytes()


def _digest(data: bytes) -> str:
    return urlsafe_b64encode(sha256(data).digest()).rstrip(b"=").decode()
