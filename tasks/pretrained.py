"""Pretrained models as parameters: keyed by what they hold, not by where they lie."""

from dataclasses import dataclass, field

from kpipe import settings
from kpipe.encoding.checkpoints import Checkpoint
from kpipe.labelling.spec import pipeline_revision
from kpipe.tasks.stages import step


@dataclass(frozen=True)
class EncoderSpec:
    revision: str
    name: str = field(compare=False)


@dataclass(frozen=True)
class PipelineSpec:
    pipeline_revision: str
    pipeline: str | None = field(compare=False)


@step
def find_encoder(name: str) -> EncoderSpec:
    checkpoint = Checkpoint.find(name)
    return EncoderSpec(checkpoint.revision, checkpoint.name)


def find_pipeline() -> PipelineSpec:
    return PipelineSpec(pipeline_revision(name := settings.spacy_pipeline()), name)
