"""spaCy's part-of-speech tagger on the encoder's device, with the same weights and no CuPy.

Its first layer needs no context, so spaCy runs that once for each spelling. The convolutions over it run
in torch. That is quicker on a CPU too, and with a GPU it leaves the feeders a fifth of the work.
"""

from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np
from spacy.language import Language as Pipeline
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from thinc.api import Model

from kpipe.encoding.memory import MemoryGuard
from kpipe.text.arrays import Floats, Ints, bounds_of, ranges
from kpipe.text.tags import WINDOW_WORDS, Tags
from kpipe.text.windows import cut_windows, length_batches
from kpipe.text.words import Words

if TYPE_CHECKING:  # feeders import this file, and have no use for torch
    from torch import Tensor

_BATCH_WORDS = 131_072
_EPSILON = 1e-8  # of thinc's layer normalisation


class EmbeddedWords(NamedTuple):
    """Words after the tagger's first layer.

    Attributes:
        vectors: A row for each distinct spelling, with and without a space after it.
        rows: Each word's row.
        cuts: The bounds of the windows, which are tagged apart.
    """

    vectors: Floats
    rows: Ints
    cuts: Ints


def can_tag_on_device(nlp: Pipeline) -> bool:
    """Whether a pipeline is only a convolutional tagger with Penn tags, as the English ones are."""
    if nlp.pipe_names != ["tok2vec", "tagger"] or "NN" not in nlp.pipe_labels["tagger"]:
        return False
    tok2vec, tagger = (nlp.get_pipe_config(name)["model"] for name in nlp.pipe_names)
    parts = (tok2vec.get("embed", {}), tok2vec.get("encode", {}), tagger, tagger.get("tok2vec", {}))
    return [part.get("@architectures") for part in parts] == [
        "spacy.MultiHashEmbed.v2",
        "spacy.MaxoutWindowEncoder.v2",
        "spacy.Tagger.v2",
        "spacy.Tok2VecListener.v1",
    ] and tok2vec["encode"]["window_size"] == 1


def embed_words(words: Words, nlp: Pipeline) -> EmbeddedWords:
    """The part of the tagging that runs on a CPU."""
    has_space = ~np.roll(words.is_glued, -1)
    keys, rows = np.unique(2 * words.form_ids + has_space, return_inverse=True)
    distinct = Doc(nlp.vocab, [words.forms[form] for form in (keys // 2).tolist()], (keys % 2 > 0).tolist())
    first_layer = _network(nlp, "tok2vec").get_ref("embed")
    vectors = first_layer.predict([distinct])[0] if len(words) else np.zeros((0, 0), np.float32)
    return EmbeddedWords(vectors, rows, cut_windows(words, WINDOW_WORDS))


class DeviceTagger:
    """Gives the tags that `kpipe.text.tags.analyse` would, in float32.

    Args:
        nlp: A pipeline that passes `can_tag_on_device`.
        device: Where torch computes.
    """

    def __init__(self, nlp: Pipeline, device: str) -> None:
        import torch

        self._tensor = partial(torch.tensor, device=torch.empty(0, device=device).device)
        layers = list(_network(nlp, "tok2vec").get_ref("encode").walk(order="dfs_pre"))
        self._maxouts = [self._weights(layer, "W", "b") for layer in layers if layer.name == "maxout"]
        self._norms = [self._weights(layer, "G", "b") for layer in layers if layer.name == "layernorm"]
        self._output = self._weights(_network(nlp, "tagger").get_ref("softmax"), "W", "b")
        self._names = np.array(nlp.pipe_labels["tagger"], np.str_)
        self._guard = MemoryGuard()

    def __call__(self, embedded: EmbeddedWords) -> Tags:
        """Each word's Penn Treebank tag."""
        lengths, best = np.diff(embedded.cuts), np.zeros(len(embedded.rows), np.int64)
        for batch in length_batches(lengths, _BATCH_WORDS):
            for _, (words, found) in self._guard.run(partial(self._tag, embedded), batch, lengths):
                best[words] = found
        return self._names[best]

    def _tag(self, embedded: EmbeddedWords, windows: Ints) -> tuple[Ints, Ints]:
        """The words of these windows, and the number of each one's tag."""
        from torch import hstack
        from torch.nn import functional

        starts, lengths = embedded.cuts[windows], embedded.cuts[windows + 1] - embedded.cuts[windows]
        words = ranges(starts, lengths)
        # As in spaCy, each window lies between as many rows of zeros as the layers reach.
        n_zeros = len(self._maxouts)
        bounds = n_zeros + bounds_of(lengths + n_zeros)
        places = self._tensor(ranges(bounds[:-1], lengths))
        rows, inverse = np.unique(embedded.rows[words], return_inverse=True)
        vectors = self._tensor(embedded.vectors[rows])
        hidden = vectors.new_zeros(int(bounds[-1]), vectors.shape[1])
        hidden[places] = vectors[self._tensor(inverse)]
        for (weight, bias), norm in zip(self._maxouts, self._norms, strict=True):
            padded = functional.pad(hidden, (0, 0, 1, 1))
            context = hstack([padded[:-2], hidden, padded[2:]])
            pieces = functional.linear(context, weight.flatten(0, 1), bias.flatten()).unflatten(1, bias.shape)
            hidden = hidden + functional.layer_norm(pieces.amax(2), hidden.shape[1:], *norm, _EPSILON)
        return words, functional.linear(hidden[places], *self._output).argmax(1).cpu().numpy()

    def _weights(self, layer: "Model[Any, Any]", weight: str, bias: str) -> "tuple[Tensor, Tensor]":
        return self._tensor(layer.get_param(weight)), self._tensor(layer.get_param(bias))


def _network(nlp: Pipeline, component: str) -> "Model[Any, Any]":
    network: Model[Any, Any] = cast(TrainablePipe, nlp.get_pipe(component)).model
    return network
