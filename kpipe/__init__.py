"""kpipe turns unlabelled text into a keyphrase dataset and a fast keyphrase model."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

# In a checkout, flows/, tasks/ and storage/ lie beside this package; in a wheel, inside it.
if not (Path(__file__).parent / "flows").is_dir():
    __path__.append(str(Path(__file__).parent.parent))

if TYPE_CHECKING:
    from kpipe.api import connect, fit, load
    from kpipe.errors import InputError
    from kpipe.extraction.extractor import Extractor
    from kpipe.extraction.results import Keyphrase, Mention
    from kpipe.wikipedia.cleaning import clean_wikitext

__all__ = ["Extractor", "InputError", "Keyphrase", "Mention", "clean_wikitext", "connect", "fit", "load"]

_HOMES = {
    "Extractor": "extraction.extractor",
    "InputError": "errors",
    "Keyphrase": "extraction.results",
    "Mention": "extraction.results",
    "clean_wikitext": "wikipedia.cleaning",
    "connect": "api",
    "fit": "api",
    "load": "api",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'kpipe' has no attribute {name!r}")
    return getattr(import_module(f"kpipe.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
