"""The spans that the rules and the generator put forward, with the generator's scores for each."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kpipe.extraction.phrases import Phrases
from kpipe.extraction.spans import Spans
from kpipe.scienceie.data.analysis import Analysis, Targets
from kpipe.scienceie.generator.span_scores import SpanScores
from kpipe.scienceie.ranking.rules import ngram_candidates, rule_candidates
from kpipe.text.arrays import Bools, Floats, Ints, range_sums

NO_TYPE = -1  # the type number of a candidate that is no mention

_LENGTH_LIMIT = 64  # no candidate has so many tokens
_MAX_ABBREVIATION_TOKENS = 3


@dataclass(frozen=True)
class Candidates:
    """The candidates in a batch of texts. Arrays have a row for each of `spans`.

    Attributes:
        analysis: The texts.
        span_scores: What the generator predicts for them.
        sources: Where candidates come from: any of `rules`, `ngrams` and `generator`.
    """

    analysis: Analysis
    span_scores: SpanScores
    sources: Sequence[str]

    @cached_property
    def spans(self) -> Spans:
        """The distinct spans of all the sources, in order, less those that are all punctuation."""
        keys = np.unique(np.concatenate([_keys(self._spans_from(source)) for source in self.sources]))
        first, lengths = np.divmod(keys, _LENGTH_LIMIT)
        stop = first + lengths
        has_word = range_sums(self.analysis.words.where(lambda form: form[0].isalnum()), first, stop) > 0
        return Spans(first[has_word], stop[has_word])

    def come_from(self, source: str) -> Bools:
        """Which candidates a source gives, be it one of `sources` or not."""
        return np.isin(_keys(self.spans), _keys(self._spans_from(source)))

    def offsets(self) -> list[tuple[tuple[int, int], ...]]:
        """For each text, the start and end of each of its candidates, in characters."""
        return self.analysis.group_by_text(self.spans, self.analysis.offsets(self.spans))

    def types_in(self, targets: Targets) -> Ints:
        """Each candidate's gold type number, or `NO_TYPE`."""
        return _look_up(self.spans, targets.spans, targets.types, NO_TYPE).astype(np.int64)

    @cached_property
    def probabilities(self) -> Floats:
        """The generator's, with a column for each type. They are 0 for a span that it rules out."""
        return _look_up(self.spans, self.span_scores.spans, self.span_scores.probabilities, 0)

    @cached_property
    def phrase_probabilities(self) -> Floats:
        """`probabilities`, averaged over the phrase's mentions in its text, and with its abbreviation."""
        phrases = self.phrases
        sums = np.zeros((len(phrases.counts), self.probabilities.shape[1]))
        np.add.at(sums, phrases.of_mention, self.probabilities)
        means = sums / phrases.counts[:, None]
        short, long = (phrases.of_mention[mentions] for mentions in self.abbreviations)
        of_pairs = (means[short] + means[long]) / 2
        means[short] = of_pairs
        means[long] = of_pairs
        of_candidates: Floats = means[phrases.of_mention]
        return of_candidates

    @cached_property
    def phrases(self) -> Phrases:
        """The candidates, grouped into phrases within each text."""
        return Phrases(self.analysis.words, self.spans)

    @cached_property
    def abbreviations(self) -> tuple[Ints, Ints]:
        """The rows of short candidates in brackets, and of the likeliest that ends before each bracket."""
        words, (first, stop) = self.analysis.words, self.spans
        likeliest_by_stop = np.full(len(words) + 1, -1)
        likeliest_last = np.argsort(self.probabilities.sum(1), kind="stable")
        likeliest_by_stop[stop[likeliest_last]] = likeliest_last
        long_forms = likeliest_by_stop[first - 1]
        has_long_form = (long_forms >= 0) & (words.positions[first] > 1)
        after_bracket = self.near(words.where(lambda form: form == "("), -1)
        before_bracket = self.near(words.where(lambda form: form == ")"), 1)
        is_short = stop - first <= _MAX_ABBREVIATION_TOKENS
        short = np.flatnonzero(after_bracket & before_bracket & has_long_form & is_short)
        return short, long_forms[short]

    def near(self, of_tokens: np.ndarray, offset: int, beyond: int = 0) -> np.ndarray:
        """For each candidate, the value at a token beside it.

        Args:
            of_tokens: A value for each token.
            offset: -1 for the token before the candidate, 1 for the token after it, and so on.
            beyond: The value where that is outside the candidate's text.
        """
        first, stop = self.spans
        wanted = first + offset if offset < 0 else stop - 1 + offset
        places = np.clip(wanted, 0, len(of_tokens) - 1)
        text_ids = self.analysis.words.text_ids
        is_beside = (text_ids[places] == text_ids[first]) & ((places < first) | (places >= stop))
        return np.where(is_beside, of_tokens[places], of_tokens.dtype.type(beyond))

    def _spans_from(self, source: str) -> Spans:
        if source == "generator":
            scores = self.span_scores
            return Spans(scores.first[scores.proposed], scores.stop[scores.proposed])
        find = {"rules": rule_candidates, "ngrams": ngram_candidates}[source]
        return find(self.analysis)


def _keys(spans: Spans) -> Ints:
    """One number for each span, which sorts as the spans do."""
    keys: Ints = spans.first * _LENGTH_LIMIT + np.minimum(spans.stop - spans.first, _LENGTH_LIMIT - 1)
    return keys


def _look_up(spans: Spans, known: Spans, values: np.ndarray, missing: int) -> np.ndarray:
    """For each span, its row of `values`, which has one for each of the sorted `known` spans."""
    keys, known_keys = _keys(spans), _keys(known)
    with_missing_row = np.concatenate([values, np.full((1, *values.shape[1:]), missing)])
    rows = np.where(np.isin(keys, known_keys), np.searchsorted(known_keys, keys), len(values))
    return with_missing_row[rows]
