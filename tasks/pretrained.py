"""Pretrained models as parameters: keyed by what they hold, not by where they lie."""

from dataclasses import dataclass, field

from kpipe import settings
from kpipe.encoding.checkpoints import Checkpoint
from kpipe.labelling.spec import pipeline_revision
from kpipe.tasks.stages import step


@dataclass(frozen=True)
class EncoderSpec:
    """An encoder. `revision` stands for its content, and `name` says where to load it from."""

    revision: str
    name: str = field(compare=False)


@dataclass(frozen=True)
class PipelineSpec:
    """A spaCy pipeline. `pipeline` is its name or folder, or None for the default one."""

    pipeline_revision: str
    pipeline: str | None = field(compare=False)


@step
def find_encoder(name: str) -> EncoderSpec:
    """The encoder with this name on Hugging Face, fetched if need be, or in this folder."""
    checkpoint = Checkpoint.find(name)
    return EncoderSpec(checkpoint.revision, checkpoint.name)


def find_pipeline() -> PipelineSpec:
    """The spaCy pipeline that the settings choose."""
    name = settings.spacy_pipeline()
    return PipelineSpec(pipeline_revision(name), name)
