"""SHA-256 hashes of files, folders and JSON values."""

import hashlib
import json
from pathlib import Path


def hash_file(path: Path) -> str:
    """The hash of a file's bytes, in hexadecimal."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def hash_folder(folder: Path) -> str:
    """The hash of the names and contents of a folder's files, hidden ones aside."""
    files = [path.relative_to(folder) for path in folder.rglob("*") if path.is_file()]
    shown = [file for file in files if not any(part.startswith(".") for part in file.parts)]
    return hash_json({file.as_posix(): hash_file(folder / file) for file in shown})


def hash_json(value: object) -> str:
    """The hash of anything that JSON can hold. The order of a dictionary's keys does not matter."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
