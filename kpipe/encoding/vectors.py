"""Word vectors that need no context, from an encoder's first layer."""

import torch
from tokenizers import Tokenizer
from torch import Tensor

from kpipe.encoding.checkpoints import Checkpoint
from kpipe.encoding.hardware import Hardware
from kpipe.encoding.loading import load_network, load_tokenizer


def piece_vectors(checkpoint: Checkpoint) -> tuple[Tokenizer, Tensor]:
    """An encoder's vocabulary, and each piece's vector out of context."""
    return load_tokenizer(checkpoint), load_network(checkpoint.folder, Hardware("cpu", "float32")).embeddings


def principal_components(vectors: Tensor, width: int) -> Tensor:
    """The vectors cut to `width`, at unit variance overall, and rounded as they will be saved."""
    centred = vectors.float().cpu() - vectors.float().cpu().mean(0)
    reduced: Tensor = centred @ torch.linalg.eigh(centred.T @ centred).eigenvectors[:, -width:]
    return (reduced / reduced.std()).half().float()
