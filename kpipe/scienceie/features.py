"""Candidates from R and G, and the features by which Q and C judge them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kpipe.arrays import Bools, Floats, Ints, bounds_of, range_sums, ranges, row_of_each
from kpipe.phrases import Phrases, Ranking
from kpipe.scienceie.analysis import TAGS, Analysis, Targets
from kpipe.scienceie.generator import Beliefs
from kpipe.scienceie.rules import ngram_candidates, rule_candidates
from kpipe.text.candidates import Spans, is_content, is_noun

Columns = Iterable[Floats | Ints | Bools]

_KEY = 64  # no span has so many words
_VECTOR_COLUMNS = 24
_UNRANKED = 100


def _keys(first: Ints, stop: Ints) -> Ints:
    keys: Ints = first * _KEY + np.minimum(stop - first, _KEY - 1)
    return keys


def _look_up(keys: Ints, known: Ints, values: np.ndarray, missing: int) -> np.ndarray:
    """The value at each key, from sorted `known` keys."""
    places = np.searchsorted(known, keys)
    places[np.append(known, -1)[places] != keys] = len(known)
    return np.concatenate([values, np.full((1, *values.shape[1:]), missing)])[places]


@dataclass(frozen=True)
class Candidates:
    analysis: Analysis
    beliefs: Beliefs
    sources: Sequence[str]

    @cached_property
    def spans(self) -> Spans:
        keys = np.unique(np.concatenate([self._found[source]() for source in self.sources]))
        first, stop = keys // _KEY, keys // _KEY + keys % _KEY
        has_word = range_sums(self.analysis.words.where(lambda form: form[0].isalnum()), first, stop) > 0
        return Spans(first[has_word], stop[has_word])

    @property
    def _found(self) -> dict[str, Callable[[], Ints]]:
        beliefs = self.beliefs
        return {
            "rules": lambda: _keys(*rule_candidates(self.analysis)),
            "ngrams": lambda: _keys(*ngram_candidates(self.analysis)),
            "generator": lambda: _keys(beliefs.first, beliefs.stop)[beliefs.proposed],
        }

    def come_from(self, source: str) -> Bools:
        return np.isin(_keys(*self.spans), self._found[source]())

    def types_in(self, targets: Targets) -> Ints:
        """Each candidate's gold type, or -1."""
        return _look_up(_keys(*self.spans), _keys(*targets.spans), targets.types, -1).astype(np.int64)

    @cached_property
    def probabilities(self) -> Floats:
        """G's, for each type."""
        beliefs = self.beliefs
        return _look_up(_keys(*self.spans), _keys(beliefs.first, beliefs.stop), beliefs.probabilities, 0)

    @cached_property
    def shared_probabilities(self) -> Floats:
        """G's, averaged over the mentions of the phrase in its text, and with its abbreviation's."""
        phrases, sums = self._phrases, np.zeros((len(self._phrases.counts), self.probabilities.shape[1]))
        np.add.at(sums, phrases.of_mention, self.probabilities)
        means = sums / phrases.counts[:, None]
        short, long = (phrases.of_mention[mentions] for mentions in self._abbreviations)
        means[short], means[long] = 2 * [(means[short] + means[long]) / 2]
        shared: Floats = means[phrases.of_mention]
        return shared

    def features(self, groups: Sequence[str]) -> Floats:
        columns = [column for group in groups for column in getattr(self, f"_{group}")()]
        return np.column_stack(columns).astype(np.float32)

    @cached_property
    def _phrases(self) -> Phrases:
        return Phrases(self.analysis.words, self.spans)

    @cached_property
    def _abbreviations(self) -> tuple[Ints, Ints]:
        """Candidates in brackets, each with the likeliest candidate that ends before the bracket."""
        words, (first, stop) = self.analysis.words, self.spans
        likeliest = np.full(len(words) + 1, -1)
        order = np.argsort(self.probabilities.sum(1), kind="stable")
        likeliest[stop[order]] = order
        in_brackets = self._near(words.where("(".__eq__), -1) & self._near(words.where(")".__eq__), 1)
        short = np.flatnonzero(in_brackets & (likeliest[first - 1] >= 0) & (stop - first <= 3))
        return short, likeliest[first[short] - 1]

    def _sum(self, of_words: Floats | Bools) -> Floats:
        return range_sums(of_words, *self.spans)

    def _mean(self, of_words: Floats | Bools) -> Floats:
        return self._sum(of_words) / (self.spans.stop - self.spans.first)

    def _near(self, of_words: np.ndarray, offset: int, beyond: int = 0) -> np.ndarray:
        """The value so many words before or after each candidate, within its text."""
        first, stop = self.spans
        places = np.clip(first + offset if offset < 0 else stop - 1 + offset, 0, len(of_words) - 1)
        text_ids = self.analysis.words.text_ids
        inside = (text_ids[places] == text_ids[first]) & ((places < first) | (places >= stop))
        return np.where(inside, of_words[places], of_words.dtype.type(beyond))

    def _linguistic(self) -> Columns:
        analysis, words, (first, stop) = self.analysis, self.analysis.words, self.spans
        tags = analysis.tags
        yield from (stop - first, words.ends[stop - 1] - words.starts[first], self.come_from("rules"))
        yield from (analysis.tag_ids[first], analysis.tag_ids[stop - 1])
        yield from map(self._mean, (is_noun(tags), tags == "JJ", words.where(is_content), words.is_glued))
        yield from map(self._mean, (analysis.traits["all_capitals"], analysis.traits["capitalised"]))
        yield from map(self._sum, (np.strings.startswith(tags, "V"), tags == "IN", tags == "CC", tags == ","))
        yield self._sum(words.where(lambda form: any(map(str.isdigit, form))))
        yield self._sum(words.where(lambda form: not form.isascii()))
        yield self._sum(tags == "-LRB-") - self._sum(tags == "-RRB-")
        yield words.where(lambda form: form.endswith(("tion", "sion", "ing", "ment", "sis")))[stop - 1]

    def _context(self) -> Columns:
        analysis, words, (first, _) = self.analysis, self.analysis.words, self.spans
        yield from (self._near(analysis.tag_ids, offset, len(TAGS)) for offset in (-2, -1, 1, 2))
        for of_words in (words.is_glued, words.where("of".__eq__), analysis.traits["frequency"]):
            yield from (self._near(of_words, offset) for offset in (-1, 1))
        yield words.is_glued[first]
        yield analysis.opens_sentence[first]
        yield words.positions[first] / np.diff(words.bounds)[words.text_ids[first]]
        yield np.minimum(self._phrases.counts, 8)[self._phrases.of_mention]

    def _knowledge(self) -> Columns:
        analysis, (first, stop) = self.analysis, self.spans
        for name in ("idf", "tf_idf", "frequency"):
            trait = analysis.traits[name]
            yield from (self._mean(trait), trait[first], trait[stop - 1])
        yield analysis.form_vectors[:, -_VECTOR_COLUMNS:][analysis.words.form_ids[stop - 1]]

    def _lexicon(self) -> Columns:
        phrases, in_lexicon = self._phrases, self.analysis.traits["in_lexicon"]
        yield self.analysis.knowledge.in_lexicon(phrases.stems, "terms")[phrases.of_mention]
        yield from (self._mean(in_lexicon), in_lexicon[self.spans.stop - 1])

    def _unsupervised(self) -> Columns:
        return [self._place_in([ranking]) for ranking in self.analysis.unsupervised.values()]

    def _salience(self) -> Columns:
        return [self._place_in(self.analysis.salience)]

    def _place_in(self, rankings: list[Ranking]) -> Ints:
        """Where each candidate's phrase stands in another model's list for its text."""
        places: dict[tuple[int, str], int] = {}
        origin = 0
        for ranking in rankings:
            keys = zip((origin + ranking.phrases.text_ids).tolist(), ranking.phrases.stems, strict=True)
            places.update(zip(keys, np.minimum(ranking.places(), _UNRANKED - 1).tolist(), strict=True))
            origin += len(ranking.phrases.words.texts)
        keys = zip(self._phrases.text_ids.tolist(), self._phrases.stems, strict=True)
        return np.array([places.get(key, _UNRANKED) for key in keys], np.int64)[self._phrases.of_mention]

    def _generator(self) -> Columns:
        """G's belief in the candidate, beside its belief in all that overlaps or shares an edge with it."""
        beliefs, (first, stop), n_words = self.beliefs, self.spans, len(self.analysis.words)
        own, of_beliefs = self.probabilities.sum(1), beliefs.probabilities.sum(1)
        lengths = beliefs.stop - beliefs.first
        covered, weights = ranges(beliefs.first, lengths), of_beliefs[row_of_each(bounds_of(lengths))]
        cover, strongest = np.bincount(covered, weights, n_words).astype(np.float64), np.zeros(n_words)
        np.maximum.at(strongest, covered, weights)
        yield from (own, own / (self._mean(strongest) + 1e-3), self._mean(cover), self._mean(strongest))
        yield from (self._near(cover, -1), self._near(cover, 1), self.come_from("generator"))
        yield np.bincount(beliefs.first, of_beliefs, n_words)[first]
        yield np.bincount(beliefs.stop - 1, of_beliefs, n_words)[stop - 1]
        yield self.probabilities / (own[:, None] + 1e-4)

    def _document(self) -> Columns:
        """What a model of one passage cannot know: how it judged the same phrase elsewhere."""
        phrases, own = self._phrases, self.probabilities.sum(1)
        best, partner = np.zeros(len(phrases.counts)), np.full(len(own), -1.0)
        np.maximum.at(best, phrases.of_mention, own)
        short, long = self._abbreviations
        partner[short], partner[long] = own[long], own[short]
        yield from (best[phrases.of_mention], partner, self.shared_probabilities.sum(1))
        yield np.diff(np.maximum.accumulate(phrases.of_mention), prepend=-1) > 0  # the first mention
