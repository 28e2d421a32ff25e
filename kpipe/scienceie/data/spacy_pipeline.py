"""The spaCy pipeline of a system, which must be given the same tags in use as it learned from."""

import json
import shutil
from pathlib import Path

from kpipe.languages import ENGLISH

_FILE = "spacy.json"
_COPY = "spacy"


def save_pipeline(name: str | None, folder: Path) -> None:
    """Copy an installed pipeline or a pipeline's folder. None stands for kpipe's own, which it can fetch.

    Raises:
        InputError: If there is no such pipeline, or it has no tagger.
    """
    record = {"pipeline": name}
    if name:
        from kpipe.text.tags import load_pipeline

        # Its files, and not `to_disk`, which would add every word that this process has tagged.
        source = str(load_pipeline(name, False).path)
        shutil.copytree(source, folder / _COPY, ignore=shutil.ignore_patterns(".*"))
        record["copy"] = _COPY
    (folder / _FILE).write_text(json.dumps(record))


def saved_pipeline(folder: Path) -> str:
    """The folder or name of the pipeline that `save_pipeline` kept, whatever `KPIPE_SPACY` says now.

    Raises:
        FileNotFoundError: If the record or the copy is missing.
    """
    record = json.loads((folder / _FILE).read_bytes())
    if "copy" in record:
        return str((folder / _COPY).resolve(strict=True))
    # A model may hold the name of a pipeline and no copy: the first ones were saved so.
    return str(record["pipeline"] or ENGLISH.pipeline.fetch())
