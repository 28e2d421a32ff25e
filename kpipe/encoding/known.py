"""What has been measured of particular encoders, which are known by their weights, under any name."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open

# Any training moves the attention's projections, so their first rows tell encoders apart.
_TELLING_WEIGHT = re.compile(r".*(query|q_lin|\.q)\.weight")
_TELLING_ROWS = 2


@dataclass(frozen=True, kw_only=True)
class KnownSettings:
    """The best settings for one encoder. The defaults are those of an encoder that was never measured.

    Attributes:
        heads: The attention heads for `salience`. The flow `calibrate-heads` finds them for any encoder.
        int8_labellers: The labellers that keep 98% of their phrases when it runs in int8.
        span_layers: How many of its layers the ScienceIE span model needs; None for all.
    """

    heads: str | None = None
    int8_labellers: tuple[str, ...] = ()
    span_layers: int | None = None


_KNOWN = {
    # sentence-transformers/all-MiniLM-L6-v2
    "57d8ed5cb92b8a17": KnownSettings(heads="3.3,3.9,4.0,4.0", int8_labellers=("salience",)),
    # sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
    "796de99985c61fd2": KnownSettings(heads="3.8,4.8,5.3", int8_labellers=("salience",)),
    # google-bert/bert-base-uncased
    "df2da65d0eb32b64": KnownSettings(heads="0.1,0.9,4.1"),
    # FacebookAI/roberta-base
    "ca390cb8f6efd367": KnownSettings(span_layers=9),
}


def known_settings(folder: Path) -> KnownSettings:
    """The settings of the encoder in a folder."""
    return _KNOWN.get(weights_id(folder), KnownSettings())


def weights_id(folder: Path) -> str:
    """A short hash of a few weights of every layer: the same after renaming, copying or saving again."""
    samples = []
    try:
        for path in folder.glob("model*.safetensors"):
            samples += _telling_rows(path)
    except SafetensorError:
        return ""  # loading it gives the error that names the cause
    return hashlib.sha256(b"".join(sorted(samples))).hexdigest()[:16]


def _telling_rows(path: Path) -> list[bytes]:
    """In float16. Only a type that NumPy lacks needs torch, which takes seconds to import."""
    with safe_open(path, "np") as file:
        names = list(filter(_TELLING_WEIGHT.fullmatch, file.keys()))
        if all(file.get_slice(name).get_dtype() in ("F32", "F16") for name in names):
            return [file.get_slice(name)[:_TELLING_ROWS].astype(np.float16).tobytes() for name in names]
    with safe_open(path, "pt") as file:
        return [file.get_slice(name)[:_TELLING_ROWS].half().numpy().tobytes() for name in names]
