"""The public functions, which join the library to the store."""

from pathlib import Path
from typing import TYPE_CHECKING

from kpipe.errors import InputError
from kpipe.extraction.registry import LABELLERS, load_model
from kpipe.storage.artifacts import Artifact
from kpipe.storage.lookup import find_model
from kpipe.storage.store import Store

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

    from kpipe.extraction.extractor import Extractor


def load(
    model: str | Path = "salience", *, encoder: str | None = None, heads: str | None = None
) -> "Extractor":
    """Load a keyphrase model.

    Args:
        model: `salience`, `cosine`, `noun-phrases`, `rake`, `textrank` or `sgrank`; the name of a
            trained model in the store; or a model's folder.
        encoder: For `salience` and `cosine`, a model on Hugging Face or a folder.
        heads: For `salience`, attention heads as `"layer.head,…"`; see `calibrate-heads`.
    """
    found = find_model(model)
    if (encoder or heads) and found not in LABELLERS:
        raise InputError(f"`encoder` and `heads` apply to {' and '.join(LABELLERS)}, not to {str(model)!r}.")
    return load_model(found.folder if isinstance(found, Artifact) else found, encoder, heads)


def connect(store: str | Path | None = None) -> "DuckDBPyConnection":
    """A DuckDB connection with the views of the store, by default the one at `KPIPE_STORE`."""
    from kpipe.storage import catalog

    return catalog.connect(Store.open(Path(store) if store else None).root)
