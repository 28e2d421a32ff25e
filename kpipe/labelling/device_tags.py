"""spaCy's part-of-speech tagger or morphologizer on the encoder's device, with the same weights and no CuPy.

Its first layer needs no context, so spaCy runs that once for each spelling. The convolutions over it run
in torch. That is quicker on a CPU too, and with a GPU it leaves the feeders a fifth of the work.
"""

from functools import cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np
from spacy.attrs import intify_attr
from spacy.language import Language as Pipeline
from spacy.morphology import Morphology
from spacy.pipeline import TrainablePipe
from thinc.api import Model

from kpipe.encoding.memory import MemoryGuard
from kpipe.labelling.first_layer import FEATURES, FirstLayer
from kpipe.text.arrays import Floats, Ints, bounds_of, ranges
from kpipe.text.tags import WINDOW_WORDS, Tags, penn_tag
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
    """Whether a pipeline is only a convolutional tagger or morphologizer, as each language's own is."""
    if nlp.pipe_names not in (["tok2vec", "tagger"], ["tok2vec", "morphologizer"]):
        return False
    tok2vec, tagger = (nlp.get_pipe_config(name)["model"] for name in nlp.pipe_names)
    parts = (tok2vec.get("embed", {}), tok2vec.get("encode", {}), tagger, tagger.get("tok2vec", {}))
    is_convolutional = [part.get("@architectures") for part in parts] == [
        "spacy.MultiHashEmbed.v2",
        "spacy.MaxoutWindowEncoder.v2",
        "spacy.Tagger.v2",
        "spacy.Tok2VecListener.v1",
    ]
    return (
        is_convolutional
        and bool(nlp.pipe_labels.get(nlp.pipe_names[1]))
        and tok2vec["encode"]["window_size"] == 1
        and FEATURES.issuperset(map(intify_attr, tok2vec["embed"]["attrs"]))
    )


def embed_words(words: Words, nlp: Pipeline) -> EmbeddedWords:
    """The part of the tagging that runs on a CPU."""
    has_space = ~np.roll(words.is_glued, -1)
    keys, rows = np.unique(2 * words.form_ids + has_space, return_inverse=True)
    spellings = [(words.language.standard(words.forms[key // 2]), key % 2 > 0) for key in keys.tolist()]
    return EmbeddedWords(_first_layer(nlp)(spellings), rows, cut_windows(words, WINDOW_WORDS))


@cache
def _first_layer(nlp: Pipeline) -> FirstLayer:
    return FirstLayer(nlp.vocab, _network(nlp, "tok2vec").get_ref("embed"))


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
        maxouts = [self._weights(layer, "W", "b") for layer in layers if layer.name == "maxout"]
        # With the pieces outermost, their maximum is taken over whole rows, which is far quicker.
        self._maxouts = [
            (weight.transpose(0, 1).contiguous(), bias.T.contiguous()) for weight, bias in maxouts
        ]
        self._norms = [self._weights(layer, "G", "b") for layer in layers if layer.name == "layernorm"]
        self._output = self._weights(_network(nlp, nlp.pipe_names[1]).get_ref("softmax"), "W", "b")
        self._names = np.array(_penn_tags(nlp), np.str_)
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
            hidden = hidden + functional.layer_norm(pieces.amax(1), hidden.shape[1:], *norm, _EPSILON)
        return words, functional.linear(hidden[places], *self._output).argmax(1).cpu().numpy()

    def _weights(self, layer: "Model[Any, Any]", weight: str, bias: str) -> "tuple[Tensor, Tensor]":
        return self._tensor(layer.get_param(weight)), self._tensor(layer.get_param(bias))


def _penn_tags(nlp: Pipeline) -> list[str]:
    """One for each of the network's classes. A morphologizer's are like `POS=VERB|VerbForm=Part`."""
    if "tagger" in nlp.pipe_names:
        return list(map(penn_tag, nlp.pipe_labels["tagger"]))
    labels = nlp.pipe_labels["morphologizer"]
    return [penn_tag(Morphology.feats_to_dict(label).get("POS", ""), label) for label in labels]


def _network(nlp: Pipeline, component: str) -> "Model[Any, Any]":
    network: Model[Any, Any] = cast(TrainablePipe, nlp.get_pipe(component)).model
    return network
