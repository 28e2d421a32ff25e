"""Which labeller, exactly: all that its labels depend on, known without loading a model."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from kpipe import settings
from kpipe.encoding.checkpoints import Checkpoint
from kpipe.errors import InputError
from kpipe.system import downloads
from kpipe.system.hashing import hash_folder

if TYPE_CHECKING:
    from kpipe.labelling.labeller import Labeller

Method = Literal["salience", "cosine"]

DEFAULT_ENCODERS: dict[Method, str] = {
    "salience": "sentence-transformers/all-MiniLM-L6-v2",
    "cosine": "google-bert/bert-base-uncased",
}
# By the last part of the encoder's name. `kpipe run calibrate-heads` finds them for any other.
_CALIBRATED_HEADS = {
    "all-MiniLM-L6-v2": "3.3,3.9,4.0,4.0",
    "bert-base-uncased": "0.1,0.9,4.1",
}
_KEEP_THEIR_PHRASES_IN_INT8 = {("salience", "all-MiniLM-L6-v2")}  # 98% of them, or more


@dataclass(frozen=True, kw_only=True)
class LabellerSpec:
    """Where the encoder and the spaCy pipeline lie makes no difference; what they hold does."""

    method: Method
    revision: str
    heads: str | None
    precision: str
    pipeline_revision: str
    encoder: str = field(compare=False)
    pipeline: str | None = field(compare=False)
    on_cpu: bool = field(compare=False, repr=False)

    @classmethod
    def resolve(
        cls, method: Method, encoder: str | None = None, heads: str | None = None, pipeline: str | None = None
    ) -> "LabellerSpec":
        if heads and method != "salience":
            raise InputError(f"`heads` applies to salience, not to {method}.")
        checkpoint = Checkpoint.find(encoder or DEFAULT_ENCODERS[method])
        if method == "salience":
            heads = check_heads(heads) if heads else _CALIBRATED_HEADS.get(Path(checkpoint.name).name)
        pipeline = pipeline or settings.spacy_pipeline()
        from kpipe.encoding.hardware import Hardware

        hardware = Hardware.detect(int8=(method, Path(checkpoint.name).name) in _KEEP_THEIR_PHRASES_IN_INT8)
        return cls(
            method=method,
            revision=checkpoint.revision,
            heads=heads,
            precision=hardware.precision,
            pipeline_revision=pipeline_revision(pipeline),
            encoder=checkpoint.name,
            pipeline=pipeline,
            on_cpu=hardware.is_cpu,
        )


@lru_cache(maxsize=1)
def load_labeller(spec: LabellerSpec) -> "Labeller":
    """The last labeller stays loaded, so a worker loads its model once for all its shards."""
    from kpipe.encoding.encoder import Encoder
    from kpipe.encoding.hardware import Hardware
    from kpipe.labelling.cosine import CosineLabeller
    from kpipe.labelling.salience import SalienceLabeller

    checkpoint = Checkpoint.find(spec.encoder)
    if checkpoint.revision != spec.revision:
        raise InputError(
            f"The encoder {spec.encoder!r} is at {checkpoint.revision} here, not {spec.revision}."
        )
    encoder = Encoder(checkpoint, Hardware(Hardware.detect().device, spec.precision))
    if spec.method == "cosine":
        return CosineLabeller(encoder, spec.pipeline)
    heads = [(int(layer), int(head)) for layer, head in re.findall(r"(\d+)\.(\d+)", spec.heads or "")]
    return SalienceLabeller(encoder, heads, spec.pipeline)


def check_heads(heads: str) -> str:
    if not re.fullmatch(r"\d+\.\d+(,\d+\.\d+)*", heads := heads.replace(" ", "")):
        raise InputError(f"{heads!r} is no list of heads: write layer.head, from 0, as in '3.9,4.0'.")
    return ",".join(sorted(heads.split(",")))


def pipeline_revision(name: str | None) -> str:
    if name is None:
        return downloads.SPACY_ENGLISH.name
    if Path(name, "config.cfg").is_file():
        return hash_folder(Path(name))
    try:
        return f"{name}-{metadata.version(name)}"
    except metadata.PackageNotFoundError:
        raise InputError(f"KPIPE_SPACY: {name!r} is no installed spaCy pipeline or folder.") from None
