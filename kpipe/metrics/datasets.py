"""Texts with gold keyphrases."""

from dataclasses import dataclass
from pathlib import Path

from kpipe.documents.reading import Columns, read_documents
from kpipe.errors import InputError


@dataclass(frozen=True)
class Dataset:
    texts: list[str]
    keyphrases: list[list[str]]

    @classmethod
    def read(cls, path: Path, text_column: str | None = None) -> "Dataset":
        """Each row's `keyphrases` (or `keywords`) is a list, or one text with `;` between phrases."""
        texts, keyphrases = [], []
        for document in read_documents({str(path): path}, Columns(text_column)):
            gold = document.fields.get("keyphrases", document.fields.get("keywords", False))
            gold = gold.split(";") if isinstance(gold, str) else [] if gold is None else gold
            if not (isinstance(gold, list) and all(isinstance(phrase, str) for phrase in gold)):
                raise InputError(f"{path}: document {document.id} has no list of `keyphrases`.")
            texts.append(document.text)
            keyphrases.append([phrase.strip() for phrase in gold if phrase.strip()])
        if not any(keyphrases):
            raise InputError(f"{path} has no document with keyphrases.")
        return cls(texts, keyphrases)

    def take(self, rows: list[int]) -> "Dataset":
        return Dataset([self.texts[i] for i in rows], [self.keyphrases[i] for i in rows])

    def sample(self, size: int) -> list[int]:
        """Up to `size` rows, evenly spaced."""
        return sorted({i * len(self.texts) // size for i in range(size)})


def dataset_name(path: Path) -> str:
    """`inspec/test.jsonl` as `inspec/test`."""
    return f"{path.resolve().parent.name}/{path.stem}"
