"""The public functions, which join the library to the store."""

from collections.abc import Iterable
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
    from kpipe.fitting.labeller import FittedLabeller


def load(
    model: str | Path = "salience",
    *,
    language: str = "auto",
    encoder: str | None = None,
    heads: str | None = None,
) -> "Extractor":
    """Load a keyphrase model.

    Args:
        model: `salience`, `cosine`, `noun-phrases`, `rake`, `textrank` or `sgrank`; the name of a
            trained model in the store; or a model's folder.
        language: `auto` tells each text's language. A built-in model then loads its parts for a language when
            it first meets it, and a trained one gives no phrases in any but its own. Or the code of the one
            language of all texts, such as `fr`.
        encoder: For `salience` and `cosine`, a model on Hugging Face or a folder.
        heads: For `salience`, attention heads as `"layer.head,…"`; see `calibrate-heads`.

    Returns:
        The model, whose `extract` finds keyphrases.

    Raises:
        InputError: If the model or the encoder is unknown or damaged, or the model lacks the language.
        ConnectionError: If the encoder must be downloaded, and cannot be.

    Example:
        >>> import kpipe
        >>> (found,) = kpipe.load("rake").extract(["Offshore wind farms are cheap."], top=1)
        >>> found[0].text
        'Offshore wind farms'
    """
    found = find_model(model)
    if (encoder or heads) and found not in LABELLERS:
        raise InputError(f"`encoder` and `heads` apply to {' and '.join(LABELLERS)}, not to {str(model)!r}.")
    return load_model(found.folder if isinstance(found, Artifact) else found, encoder, heads, language)


def fit(
    texts: Iterable[str],
    keyphrases: Iterable[Iterable[str]],
    unlabelled: Iterable[str] = (),
    *,
    titles: Iterable[str | None] | None = None,
    language: str = "auto",
    encoder: str | None = None,
    heads: str | None = None,
    seed: int = 0,
) -> "FittedLabeller":
    """Fit a labeller to the style of your own keyphrases, starting from `salience`.

    Args:
        texts: Five documents or more.
        keyphrases: A list of strings for each. A text with an empty list counts as unlabelled.
        unlabelled: Any number of other texts of the same kind, which show what is common in the field.
        titles: A title or None for each of the `texts`.
        language: `auto` fits the commonest language of the `texts`, and leaves out, with a warning, any text
            in another. Or the code of the language of them all.
        encoder: As for `load`, like `heads`.
        seed: Decides the folds and the batches.

    Returns:
        A model like any other. Its `summary` has held-out scores before and after, and `save` writes it.

    Raises:
        TypeError: If a list is one string, or holds what is no string.
        InputError: If there are too few documents, or their keyphrases hardly occur in them.

    Example:
        >>> import kpipe
        >>> crops = ["Barley", "Maize", "Millet", "Rice", "Rye", "Wheat"]
        >>> texts = [f"{crop} is grown on river plains, where soil erosion is rare." for crop in crops]
        >>> model = kpipe.fit(texts, [["soil erosion"]] * 6)
        >>> model.extract(["Heavy rain on steep hills brings floods and soil erosion."])[0][0].text
        'soil erosion'
    """
    from kpipe.extraction.extractor import checked_strings
    from kpipe.fitting.collection import fit_collection
    from kpipe.labelling.spec import LabellerSpec
    from kpipe.languages.pipelines import fixed_language
    from kpipe.metrics.datasets import Dataset

    dataset = Dataset.of(texts, keyphrases, titles)
    fixed = fixed_language(language)
    spec = LabellerSpec.resolve("salience", encoder, heads, language=fixed or dataset.language())
    others = checked_strings(unlabelled, "unlabelled")
    model = fit_collection(spec, dataset, others, seed, identifies_language=not fixed)
    return model if fixed else model.identifying_languages()


def connect(store: str | Path | None = None) -> "DuckDBPyConnection":
    """Open a store for SQL. It takes no lock, so flows may run meanwhile.

    Args:
        store: Its folder. By default, the one at `KPIPE_STORE`.

    Returns:
        A DuckDB connection with the store's views, such as `sentences`, `keyphrases` and `terms`.

    Raises:
        InputError: If the folder is no store, or one of a newer format.
    """
    from kpipe.storage import catalog

    return catalog.connect(Store.open(Path(store) if store else None).root)
