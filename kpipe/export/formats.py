"""The formats of `kpipe export`. A new one is a file with a `write` function, and a line in `FORMATS`."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class ExportFormat:
    """A way to write out a corpus or a model.

    Attributes:
        of: What it exports.
        writer: Its function, as `module:function`, which is imported only when it is used. For a corpus
            it takes a `kpipe.export.parts.Part`, and is called for each in turn. For a model it takes the
            model's artefact and the folder to make.
        table_ending: If Hugging Face's `datasets` reads its files as tables, what follows the split's
            name in theirs, as a pattern.
    """

    of: Literal["corpus", "model"]
    writer: str
    table_ending: str | None = None


FORMATS = {
    "parquet": ExportFormat("corpus", "kpipe.export.corpus_to_parquet:write", "-*.parquet"),
    "jsonl": ExportFormat("corpus", "kpipe.export.corpus_to_jsonl:write", ".jsonl"),
    "conll": ExportFormat("corpus", "kpipe.export.corpus_to_conll:write"),
    "docbin": ExportFormat("corpus", "kpipe.export.corpus_to_docbin:write"),
    "paper": ExportFormat("corpus", "kpipe.export.corpus_to_paper:write"),
    "model": ExportFormat("model", "kpipe.storage.artifacts:Artifact.copy_to"),
    "runtime": ExportFormat("model", "kpipe.export.runtime:write"),
}
DEFAULT_FORMATS = {"corpus": "parquet", "model": "model"}
