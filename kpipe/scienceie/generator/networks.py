"""Which network the generator is, and making or loading one. Importing this loads no torch."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from kpipe.encoding.checkpoints import Checkpoint
from kpipe.errors import InputError

if TYPE_CHECKING:
    from kpipe.scienceie.data.training_data import TrainingData
    from kpipe.scienceie.generator.tagger import CandidateTagger


@dataclass(frozen=True, kw_only=True)
class NetworkSpec:
    """What a generator's results depend on, beside its data and schedule. The defaults are the BiLSTM's.

    Attributes:
        revision: The commit of the encoder that is fine-tuned, or the hash of its folder.
        n_layers: How many of the encoder's layers are kept; None for all.
        precision: The type in which it predicts. It learns in bfloat16 if that is a half type.
        encoder: The encoder's name or folder.
    """

    revision: str | None = None
    n_layers: int | None = None
    precision: str = "float32"
    encoder: str | None = field(default=None, compare=False)

    @classmethod
    def resolve(cls, encoder: str | None) -> "NetworkSpec":
        """The span model on an encoder, as this machine would run it; with None, the BiLSTM.

        Raises:
            InputError: If the encoder is unknown.
        """
        if encoder is None:
            return cls()
        from kpipe.encoding.known import known_settings
        from kpipe.scienceie.generator.span_model import default_precision

        checkpoint = Checkpoint.find(encoder)
        return cls(
            revision=checkpoint.revision,
            n_layers=known_settings(checkpoint.folder).span_layers,
            precision=default_precision(checkpoint),
            encoder=checkpoint.name,
        )


def new_generator(network: NetworkSpec, data: "TrainingData", seed: int) -> "CandidateTagger":
    """A generator for the data's types that has yet to learn them. `seed` decides its first weights.

    Raises:
        InputError: If this machine has another revision of the encoder.
    """
    import torch

    from kpipe.scienceie.generator.bilstm import BiLSTMTagger
    from kpipe.scienceie.generator.span_model import SpanTagger

    torch.manual_seed(seed)
    n_types = len(data.corpus.types)
    if network.encoder is None:
        return BiLSTMTagger(data.knowledge.vectors.width, n_types)
    checkpoint = Checkpoint.find(network.encoder)
    if checkpoint.revision != network.revision:
        raise InputError(
            f"The encoder {network.encoder!r} is at {checkpoint.revision} here, not {network.revision}."
        )
    return SpanTagger.trainable(checkpoint, n_types, network.precision, network.n_layers)


def load_generator(folder: Path, precision: str | None = None) -> "CandidateTagger":
    """The generator that `CandidateTagger.save` wrote, to predict with.

    Args:
        folder: Where it was saved.
        precision: As in `NetworkSpec`. By default, the best for this machine. The BiLSTM has only float32.
    """
    if (folder / "encoder").is_dir():
        from kpipe.scienceie.generator.span_model import SpanTagger

        return SpanTagger.load(folder, precision)
    from kpipe.scienceie.generator.bilstm import BiLSTMTagger

    return BiLSTMTagger.load(folder)
