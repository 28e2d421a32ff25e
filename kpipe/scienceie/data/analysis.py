"""Texts as tokens, with all that is known of each."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TypeVar

import numpy as np
import regex
from numpy.typing import NDArray

from kpipe.baselines.sgrank import SGRank
from kpipe.baselines.textrank import TextRank
from kpipe.extraction.fingerprint import analysis_fingerprint
from kpipe.extraction.phrases import Ranking
from kpipe.extraction.spans import Spans
from kpipe.languages import ENGLISH
from kpipe.scienceie.data.brat import Passage
from kpipe.scienceie.data.knowledge import Knowledge
from kpipe.system.hashing import hash_json
from kpipe.text.arrays import Bools, Floats, Ints
from kpipe.text.tags import analyse
from kpipe.text.words import Words

T = TypeVar("T")

# Annotators end spans at hyphens and slashes, so these tokens are finer than kpipe's usual words.
_TOKEN = regex.compile(r"((?:e\.g|i\.e)\.|[\p{L}\p{N}](?:[\p{L}\p{N}\p{M}]|(?<=\d)\.(?=\d))*+|\S\p{M}*+)")
# Related tags lie side by side, since the forests split on a tag's number.
TAGS = (
    "NN NNS NNP NNPS FW JJ JJR JJS VBN VBG VB VBP VBZ VBD MD RB RBR RBS CD SYM HYPH POS CC IN TO DT PRP$ PRP "
    "WDT WP WRB -LRB- -RRB- `` '' , : ."
).split()
OTHER_TAG = len(TAGS)  # the number of any tag that is not listed


def fingerprint() -> str:
    """A hash that changes when the same text might get another `Analysis`, its `Knowledge` aside."""
    return hash_json([analysis_fingerprint(ENGLISH), _TOKEN.pattern, TAGS])[:20]


@dataclass(frozen=True)
class Targets:
    """Annotated spans, counted in tokens and in order, with each one's type number and weight.

    A span has a row for each type that it was given.
    """

    spans: Spans
    types: Ints
    weights: Floats
    is_partial: Bools  # for each token: whether its passage may hold more spans than these


class Analysis:
    """A batch of texts as tokens, in `words`. All else is computed for the whole batch, on first use."""

    def __init__(self, texts: Sequence[str], knowledge: Knowledge) -> None:
        self.words = Words.split(texts, word=_TOKEN)
        self.knowledge = knowledge

    @cached_property
    def tags(self) -> NDArray[np.str_]:
        """Each token's Penn Treebank tag."""
        return analyse(self.words, self.knowledge.pipeline).tags

    @cached_property
    def tag_ids(self) -> Ints:
        """Each token's tag as its place in `TAGS`, or `OTHER_TAG`."""
        distinct, inverse = np.unique(self.tags, return_inverse=True)
        ids = [TAGS.index(tag) if tag in TAGS else OTHER_TAG for tag in distinct]
        return np.array(ids, np.int64)[inverse]

    @cached_property
    def form_vectors(self) -> Floats:
        """A word vector for each of `words.forms`."""
        return self.knowledge.vectors.of_forms(self.words.forms)

    @cached_property
    def token_features(self) -> dict[str, Floats]:
        """The handcrafted features of the paper's section 3.1. Saved networks know them by their order."""
        words = self.words
        form_idf, form_frequency = self.knowledge.counts.idf_and_frequency(words.forms)
        idf = form_idf[words.form_ids]
        form_in_text = words.text_ids * len(words.forms) + words.form_ids
        _, term_ids, term_counts = np.unique(form_in_text, return_inverse=True, return_counts=True)
        tf_idf = np.where(words.where(str.isalnum), np.log1p(term_counts[term_ids]) * idf, 0)
        features = {
            "idf": idf,
            "tf_idf": tf_idf,
            "rare": tf_idf > 0.6,
            "frequency": form_frequency[words.form_ids],
            "length": np.minimum(words.ends - words.starts, 20) / 10,
            "all_capitals": words.where(str.isupper),
            "capitalised": words.where(lambda form: form[0].isupper()),
            "in_lexicon": self.knowledge.lexicon.has_words(words),
        }
        return {name: values.astype(np.float32) for name, values in features.items()}

    @cached_property
    def opens_sentence(self) -> Bools:
        """Which tokens start a sentence. After a full stop, that takes a space and a capital."""
        words = self.words
        could_open = words.where(lambda form: form[0].isupper()) & ~words.is_glued
        return words.opens_block | (words.opens_sentence & could_open)

    @cached_property
    def unsupervised_rankings(self) -> list[Ranking]:
        """TextRank's ranking of the whole batch, and SGRank's."""
        return [model.rank_tagged(self.words, self.tags) for model in (TextRank, SGRank)]

    @cached_property
    def salience_rankings(self) -> list[Ranking]:
        """The `salience` labeller's rankings, each of the next few texts."""
        labeller = self.knowledge.salience
        return [labeller.rank(texts) for texts in labeller.chunks(self.words.texts)]

    def targets(self, passages: Sequence[Passage], types: Sequence[str]) -> Targets:
        """The spans of the passages that were analysed, less those off token edges or not of the `types`."""
        words = self.words
        weights: dict[tuple[int, int, int], float] = {}
        for passage, (origin, end) in zip(passages, pairwise(words.bounds), strict=True):
            first_at = {offset: i for i, offset in enumerate(words.starts[origin:end].tolist(), origin)}
            stop_at = {offset: i for i, offset in enumerate(words.ends[origin:end].tolist(), origin + 1)}
            for span in passage.spans:
                if span.start in first_at and span.end in stop_at and span.type in types:
                    weights[first_at[span.start], stop_at[span.end], types.index(span.type)] = span.weight
        rows = np.array([(*label, weight) for label, weight in sorted(weights.items())]).reshape(-1, 4)
        first, stop, type_ids = rows[:, :3].T.astype(np.int64)
        is_partial = np.array([passage.partial for passage in passages], np.bool_)[words.text_ids]
        return Targets(Spans(first, stop), type_ids, rows[:, 3].astype(np.float32), is_partial)

    def offsets(self, spans: Spans) -> list[tuple[int, int]]:
        """Each span's start and end, in characters of its own text."""
        starts, ends = self.words.starts[spans.first], self.words.ends[spans.stop - 1]
        return list(zip(starts.tolist(), ends.tolist(), strict=True))

    def group_by_text(self, spans: Spans, values: Sequence[T]) -> list[tuple[T, ...]]:
        """One value for each span, as a tuple of them for each text."""
        bounds = np.searchsorted(spans.first, self.words.bounds)
        return [tuple(values[start:stop]) for start, stop in pairwise(bounds)]
