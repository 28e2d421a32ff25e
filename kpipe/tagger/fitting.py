"""Teaching a tagger from a labelled corpus."""

from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional

from kpipe.metrics.records import Metric, precision_recall_f1
from kpipe.tagger.corpus import Corpus
from kpipe.tagger.features import LOWER, SHAPES_PER_CASE, TITLE, UPPER, Features
from kpipe.tagger.model import Tagger
from kpipe.tagger.network import Sizes, TaggerNetwork
from kpipe.text.arrays import Bools, Ints
from kpipe.training.loop import Scores, train
from kpipe.training.schedule import Schedule

_WINDOW_WORDS = 48
_BATCH_WORDS = 1536
_MIN_STEPS = 100  # an epoch on a small corpus takes smaller batches, to make about this many
_WEIGHT_LOSS = 2.0
# The share of training windows shown in each letter case, as headings and casual text are written.
_RECASED = {LOWER: 0.15, TITLE: 0.05, UPPER: 0.02}


def fit_tagger(
    corpus: Corpus,
    piece_vectors: Tensor,
    tokenizer: Tokenizer,
    *,
    epochs: int,
    seed: int,
    device: str,
    checkpoint: Path,
    sizes: Sizes = Sizes(),  # noqa: B008 (frozen)
) -> tuple[Tagger, list[Metric]]:
    """The tagger of the best epoch, with its learning curves and its scores on held-out pages."""
    training, validation, test = corpus.split()
    torch.manual_seed(seed)
    network = TaggerNetwork(piece_vectors, sizes).to(device)
    lesson = _Lesson(network, corpus, Features.of(corpus.forms, tokenizer))
    n_windows = -(-len(training) // _WINDOW_WORDS)
    batch_words = int(np.clip(len(training) // _MIN_STEPS, 4 * _WINDOW_WORDS, _BATCH_WORDS))

    def loss(windows: Ints) -> Tensor:
        # Windows run across sentences, and shift each time, so the tagger meets every kind of edge.
        starts = windows * _WINDOW_WORDS + torch.randint(_WINDOW_WORDS, (len(windows),)).numpy()
        words = training.take(starts[:, None] + np.arange(_WINDOW_WORDS), mode="wrap")
        return lesson.loss(lesson.outputs(words).flatten(0, 1), words.ravel())

    def validate() -> Scores:
        outputs = lesson.read(validation)
        held_out_loss = lesson.loss(outputs, validation).item()
        scores = _table_1(outputs[:, 0].cpu().numpy() > 0, corpus.is_keyword[validation])
        return {"score": -held_out_loss, "loss": held_out_loss, "keyword_f1": scores["keyword_f1"]}

    history = train(
        network,
        name="the tagger",
        lengths=np.full(n_windows, _WINDOW_WORDS),
        loss=loss,
        validate=validate,
        schedule=Schedule(
            epochs=epochs,
            patience=3,
            learning_rate=6e-3,
            weight_decay=0.05,
            batch_words=batch_words,
            seed=seed,
        ),
        checkpoint=checkpoint,
    )
    metrics = [
        Metric("validation", name, value, step=epoch)
        for epoch, scores in enumerate(history, 1)
        for name, value in scores.items()
        if name != "score"
    ]
    gold = corpus.is_keyword[test]
    baseline = _table_1((corpus.is_noun | corpus.is_adjective)[test], gold)
    figures = {
        **_table_1(lesson.read(test)[:, 0].cpu().numpy() > 0, gold),
        "keyword_share": float(gold.mean()),
        **{f"all_nouns_and_adjectives_{name}": baseline[name] for name in baseline if name.endswith("f1")},
    }
    weights = {name: value.cpu().numpy() for name, value in network.state_dict().items()}
    tagger = Tagger(weights | {"pieces": weights["pieces"].astype(np.float16)}, tokenizer)
    return tagger, metrics + [Metric("held-out pages", *figure) for figure in figures.items()]


class _Lesson:
    """The network's outputs and loss on words of the corpus, given by their indices."""

    def __init__(self, network: TaggerNetwork, corpus: Corpus, features: Features) -> None:
        self._network, self._corpus, self._features = network, corpus, features

    def outputs(self, windows: Ints) -> Tensor:
        forms = self._corpus.form_ids[windows]
        pieces, shapes = self._features.pieces.take(forms.ravel()), self._features.shapes[forms]
        if self._network.training:
            shapes = _recase(shapes)
        arrays = pieces.ids, pieces.bounds, shapes, self._features.endings[forms]
        outputs: Tensor = self._network(*map(self._tensor, arrays))
        return outputs

    @torch.no_grad()
    def read(self, words: Ints) -> Tensor:
        """The outputs for a run of words, with its last window filled from its start."""
        windows = np.resize(words, (-(-len(words) // _WINDOW_WORDS), _WINDOW_WORDS))
        batches = np.array_split(windows, len(windows) // 256 + 1)
        return torch.cat([self.outputs(batch).flatten(0, 1) for batch in batches])[: len(words)]

    def loss(self, outputs: Tensor, words: Ints) -> Tensor:
        corpus = self._corpus
        targets = np.stack([corpus.is_keyword[words], corpus.is_noun[words], corpus.log_weights[words]], 1)
        truth = self._tensor(targets).float()
        classes = 2 * functional.binary_cross_entropy_with_logits(outputs[:, :2], truth[:, :2])
        weights = ((outputs[:, 2] - truth[:, 2]) ** 2 * truth[:, 0]).mean()
        return classes + _WEIGHT_LOSS * weights

    def _tensor(self, array: Ints) -> Tensor:
        return torch.from_numpy(array).to(self._network.pieces.device)


def _recase(shapes: Ints) -> Ints:
    old, rest = np.divmod(shapes, SHAPES_PER_CASE)
    draw = np.searchsorted(np.cumsum(list(_RECASED.values())), torch.rand(len(shapes), 1).numpy())
    new = np.array([*_RECASED, -1])[draw]
    return np.where((new >= 0) & (old <= UPPER), new * SHAPES_PER_CASE + rest, shapes)


def _table_1(predicted: Bools, gold: Bools) -> Scores:
    """The paper's Table 1: precision, recall and F1 of both classes, over words."""
    classes = {"keyword": (predicted, gold), "non_keyword": (~predicted, ~gold)}
    return {
        f"{label}_{name}": float(value)
        for label, (said, true) in classes.items()
        for name, value in precision_recall_f1((said & true).sum(), said.sum(), true.sum()).items()
    }
