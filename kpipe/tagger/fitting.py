"""Teaching a tagger from a labelled corpus."""

from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional

from kpipe.extraction.scorer import SIGNAL_STEPS, Scorer
from kpipe.labelling.probe import piece_signals
from kpipe.languages import Language
from kpipe.metrics.records import Metric, precision_recall_f1
from kpipe.tagger.corpus import Corpus
from kpipe.tagger.features import LOWER, SHAPES_PER_CASE, TITLE, UPPER, Features
from kpipe.tagger.model import Tagger
from kpipe.tagger.network import Sizes, TaggerNetwork
from kpipe.tagger.outputs import CLASSES, KEYWORD, LOG_WEIGHT, NOUN, SIGNALS, n_outputs
from kpipe.tagger.pruning import prune_pieces
from kpipe.text.arrays import Bools, Floats, Ints
from kpipe.training.loop import Scores, train
from kpipe.training.schedule import Schedule

_WINDOW_WORDS = 48
_BATCH_WORDS = 1536
_MIN_STEPS = 100  # an epoch on a small corpus takes smaller batches, to make about this many
_WEIGHT_LOSS = 2.0
_SIGNAL_LOSS = 1.0
# The share of training windows shown in each letter case, as headings and casual text are written.
_RECASED = {LOWER: 0.15, TITLE: 0.05, UPPER: 0.02}


def fit_tagger(
    corpus: Corpus,
    piece_vectors: Tensor,
    tokenizer: Tokenizer,
    *,
    scorer: Scorer | None,
    language: Language,
    epochs: int,
    seed: int,
    device: str,
    checkpoint: Path,
    sizes: Sizes = Sizes(),  # noqa: B008 (frozen)
) -> tuple[Tagger, list[Metric]]:
    """Teach a tagger to give what the corpus's labeller gave for each word.

    Args:
        corpus: The labelled sentences.
        piece_vectors: A frozen vector for each word piece of `tokenizer`.
        tokenizer: Cuts words into those pieces.
        scorer: The labeller's, if it has one. The tagger keeps it. Its probe must be for those vectors.
        language: The corpus's.
        epochs: The most passes over the corpus.
        seed: Decides the first weights and the batches.
        device: Where torch computes.
        checkpoint: The file from which a broken run goes on.
        sizes: The widths of the layers.

    Returns:
        The tagger of the best epoch, and its learning curves with its scores on held-out pages.
    """
    training, validation, test = corpus.split()
    tokenizer, kept = prune_pieces(tokenizer, corpus.forms, len(piece_vectors))
    torch.manual_seed(seed)
    width = n_outputs(scorer.n_signals if scorer else None)
    network = TaggerNetwork(piece_vectors[torch.from_numpy(kept)], sizes, width).to(device)
    objective = _Objective(network, corpus, Features.of(corpus.forms, tokenizer, language))
    n_windows = -(-len(training) // _WINDOW_WORDS)
    batch_words = int(np.clip(len(training) // _MIN_STEPS, 4 * _WINDOW_WORDS, _BATCH_WORDS))

    def loss(windows: Ints) -> Tensor:
        # Windows run across sentences, and shift each time, so the tagger meets every kind of edge.
        starts = windows * _WINDOW_WORDS + torch.randint(_WINDOW_WORDS, (len(windows),)).numpy()
        words = training.take(starts[:, None] + np.arange(_WINDOW_WORDS), mode="wrap")
        return objective.loss(objective.outputs(words).flatten(0, 1), words.ravel())

    def validate() -> Scores:
        outputs = objective.read(validation)
        held_out_loss = objective.loss(outputs, validation).item()
        scores = _word_scores(outputs[:, KEYWORD].cpu().numpy() > 0, corpus.is_keyword[validation])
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
    baseline = _word_scores(corpus.has_class("NPAC")[test], gold)
    figures = {
        **_word_scores(objective.read(test)[:, KEYWORD].cpu().numpy() > 0, gold),
        "keyword_share": float(gold.mean()),
        **{f"all_nouns_and_adjectives_{name}": baseline[name] for name in baseline if name.endswith("f1")},
    }
    weights = {name: value.cpu().numpy() for name, value in network.state_dict().items()}
    weights["pieces"] = weights["pieces"].astype(np.float16)
    if scorer and scorer.encoder:
        weights["piece_signals"] = piece_signals(scorer, piece_vectors)[kept].astype(np.float16)
    tagger = Tagger(weights, tokenizer, scorer, language)
    return tagger, metrics + [Metric("held-out pages", *figure) for figure in figures.items()]


class _Objective:
    """The network's outputs and loss on words of the corpus, given by their indices."""

    def __init__(self, network: TaggerNetwork, corpus: Corpus, features: Features) -> None:
        self._network, self._corpus, self._features = network, corpus, features
        self._is_noun, self._may_be_in_phrase = corpus.has_class("NP"), corpus.has_class("NPACGV")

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
        targets = (corpus.is_keyword, self._is_noun, corpus.log_weights, self._may_be_in_phrase)
        is_keyword, is_noun, log_weights, in_phrase = (self._tensor(each[words]).float() for each in targets)
        loss = functional.binary_cross_entropy_with_logits(outputs[:, KEYWORD], is_keyword)
        loss += functional.binary_cross_entropy_with_logits(outputs[:, NOUN], is_noun)
        loss += _WEIGHT_LOSS * ((outputs[:, LOG_WEIGHT] - log_weights) ** 2 * in_phrase).mean()
        if outputs.shape[1] > CLASSES.start:
            loss += functional.cross_entropy(outputs[:, CLASSES], self._tensor(corpus.classes[words]).long())
            signals = self._tensor(corpus.signals[words]) / SIGNAL_STEPS
            loss += _SIGNAL_LOSS * ((outputs[:, SIGNALS] - signals) ** 2).sum(1).mean()
        return loss

    def _tensor(self, array: Ints | Floats | Bools) -> Tensor:
        return torch.from_numpy(array).to(self._network.pieces.device)


def _recase(shapes: Ints) -> Ints:
    old, rest = np.divmod(shapes, SHAPES_PER_CASE)
    draw = np.searchsorted(np.cumsum(list(_RECASED.values())), torch.rand(len(shapes), 1).numpy())
    new = np.array([*_RECASED, -1])[draw]
    return np.where((new >= 0) & (old <= UPPER), new * SHAPES_PER_CASE + rest, shapes)


def _word_scores(predicted: Bools, gold: Bools) -> Scores:
    """The paper's Table 1: precision, recall and F1 of both classes, over words."""
    classes = {"keyword": (predicted, gold), "non_keyword": (~predicted, ~gold)}
    return {
        f"{label}_{name}": float(value)
        for label, (said, true) in classes.items()
        for name, value in precision_recall_f1((said & true).sum(), said.sum(), true.sum()).items()
    }
