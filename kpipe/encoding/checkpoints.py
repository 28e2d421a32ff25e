"""Finding an encoder's files, in a folder or on Hugging Face, without loading them."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from kpipe.errors import InputError
from kpipe.system.hashing import hash_folder

_FILES = ["*.json", "vocab.txt", "merges.txt", "*.model", "model*.safetensors"]
_OLD_WEIGHTS = "pytorch_model.bin"  # all that some encoders have; transformers reads only tensors from it


@dataclass(frozen=True)
class Checkpoint:
    """An encoder's folder, and its revision: a hub commit, or the hash of a folder's files."""

    name: str
    folder: Path
    revision: str

    @classmethod
    def find(cls, name: str) -> "Checkpoint":
        """A hub model that is already in the cache is used as it is, with no request."""
        folder = Path(name).expanduser().resolve()
        if folder.is_dir():
            name, revision = str(folder), hash_folder(folder) if _is_whole(folder) else ""
        else:
            folder = _download(name)
            revision = folder.name
        return cls(name, folder, revision)

    @classmethod
    def in_folder(cls, folder: Path) -> "Checkpoint":
        """Part of a trained model. Nothing is keyed by it, so its files are not hashed."""
        return cls(str(folder), folder, "")

    def copy_to(self, folder: Path) -> None:
        """Copy what the encoder needs, and nothing else that lies beside it, into a new folder."""
        folder.mkdir()
        for file in {file for pattern in (*_FILES, _OLD_WEIGHTS) for file in self.folder.glob(pattern)}:
            shutil.copyfile(file, folder / file.name)

    def __post_init__(self) -> None:
        if not _is_whole(self.folder):
            raise InputError(f"The encoder {self.name!r} has no config.json or no weights.")


def _is_whole(folder: Path) -> bool:
    return (folder / "config.json").is_file() and (
        any(folder.glob("model*.safetensors")) or (folder / _OLD_WEIGHTS).is_file()
    )


def _download(name: str) -> Path:
    from huggingface_hub import errors, try_to_load_from_cache
    from huggingface_hub.utils import httpx  # type: ignore[attr-defined]

    try:
        weights = try_to_load_from_cache(name, "model.safetensors")
        tokenizer = try_to_load_from_cache(name, "tokenizer.json")
        if isinstance(weights, str) and isinstance(tokenizer, str) and _is_whole(Path(weights).parent):
            return Path(weights).parent
        from huggingface_hub import snapshot_download  # which is slow to import

        folder = Path(snapshot_download(name, allow_patterns=_FILES, ignore_patterns="*/*"))
        return folder if _is_whole(folder) else Path(snapshot_download(name, allow_patterns=_OLD_WEIGHTS))
    except (errors.HFValidationError, httpx.HTTPError, errors.LocalEntryNotFoundError) as error:
        answer = error if isinstance(error, errors.HfHubHTTPError) else error.__cause__
        status = answer.response.status_code if isinstance(answer, errors.HfHubHTTPError) else None
        if isinstance(error, errors.HFValidationError) or status in (401, 403, 404):
            raise InputError(
                f"Unknown encoder {name!r}: it is no folder, and no model open to you on Hugging Face."
            ) from error
        raise ConnectionError(f"Could not download the encoder {name!r}: {error}") from error
