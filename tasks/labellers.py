"""Choosing the labeller of a run."""

from kpipe.labelling.spec import LabellerSpec, Method
from kpipe.tasks.stages import step


@step
def choose_labeller(
    method: Method, encoder: str | None, heads: str | None, pipeline: str | None
) -> LabellerSpec:
    """Settle the labeller's settings. Run it on a worker, whose hardware decides the shards' size."""
    return LabellerSpec.resolve(method, encoder, heads, pipeline)
