"""The features by which Q and C judge candidates, in groups: a function for each."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

import numpy as np

from kpipe.extraction.candidates import is_noun
from kpipe.extraction.phrases import Ranking
from kpipe.scienceie.analysis import TAGS
from kpipe.scienceie.candidates import Candidates
from kpipe.text.arrays import Bools, Floats, Ints, bounds_of, range_sums, ranges, row_of_each

Columns = Iterable[Floats | Ints | Bools]

_VECTOR_COLUMNS = 24
_UNRANKED = 100


def features_of(found: Candidates, groups: Sequence[str]) -> Floats:
    """A row for each candidate. Saved forests know the columns by their order, which must not change."""
    columns = [column for group in groups for column in _GROUPS[group](found)]
    return np.column_stack(columns).astype(np.float32)


def _sum(found: Candidates, of_words: Floats | Bools) -> Floats:
    return range_sums(of_words, *found.spans)


def _mean(found: Candidates, of_words: Floats | Bools) -> Floats:
    return _sum(found, of_words) / (found.spans.stop - found.spans.first)


def _linguistic(found: Candidates) -> Columns:
    analysis, words, (first, stop) = found.analysis, found.analysis.words, found.spans
    tags, mean, total = analysis.tags, partial(_mean, found), partial(_sum, found)
    yield from (stop - first, words.ends[stop - 1] - words.starts[first], found.come_from("rules"))
    yield from (analysis.tag_ids[first], analysis.tag_ids[stop - 1])
    yield from map(mean, (is_noun(tags), tags == "JJ", words.is_content, words.is_glued))
    yield from map(mean, (analysis.traits["all_capitals"], analysis.traits["capitalised"]))
    yield from map(total, (np.strings.startswith(tags, "V"), tags == "IN", tags == "CC", tags == ","))
    yield total(words.where(lambda form: any(map(str.isdigit, form))))
    yield total(words.where(lambda form: not form.isascii()))
    yield total(tags == "-LRB-") - total(tags == "-RRB-")
    yield words.where(lambda form: form.endswith(("tion", "sion", "ing", "ment", "sis")))[stop - 1]


def _context(found: Candidates) -> Columns:
    analysis, words, (first, _) = found.analysis, found.analysis.words, found.spans
    yield from (found.near(analysis.tag_ids, offset, len(TAGS)) for offset in (-2, -1, 1, 2))
    for of_words in (words.is_glued, words.where("of".__eq__), analysis.traits["frequency"]):
        yield from (found.near(of_words, offset) for offset in (-1, 1))
    yield words.is_glued[first]
    yield analysis.opens_sentence[first]
    yield words.positions[first] / np.diff(words.bounds)[words.text_ids[first]]
    yield np.minimum(found.phrases.counts, 8)[found.phrases.of_mention]


def _knowledge(found: Candidates) -> Columns:
    analysis, (first, stop) = found.analysis, found.spans
    for name in ("idf", "tf_idf", "frequency"):
        trait = analysis.traits[name]
        yield from (_mean(found, trait), trait[first], trait[stop - 1])
    yield analysis.form_vectors[:, -_VECTOR_COLUMNS:][analysis.words.form_ids[stop - 1]]


def _lexicon(found: Candidates) -> Columns:
    phrases, in_lexicon = found.phrases, found.analysis.traits["in_lexicon"]
    yield found.analysis.knowledge.in_lexicon(phrases.stems, "terms")[phrases.of_mention]
    yield from (_mean(found, in_lexicon), in_lexicon[found.spans.stop - 1])


def _unsupervised(found: Candidates) -> Columns:
    return [_place_in(found, [ranking]) for ranking in found.analysis.unsupervised.values()]


def _salience(found: Candidates) -> Columns:
    return [_place_in(found, found.analysis.salience)]


def _place_in(found: Candidates, rankings: list[Ranking]) -> Ints:
    """Where each candidate's phrase stands in another model's list for its text."""
    places: dict[tuple[int, str], int] = {}
    origin = 0
    for ranking in rankings:
        keys = zip((origin + ranking.phrases.text_ids).tolist(), ranking.phrases.stems, strict=True)
        places.update(zip(keys, np.minimum(ranking.places(), _UNRANKED - 1).tolist(), strict=True))
        origin += len(ranking.phrases.words.texts)
    keys = zip(found.phrases.text_ids.tolist(), found.phrases.stems, strict=True)
    return np.array([places.get(key, _UNRANKED) for key in keys], np.int64)[found.phrases.of_mention]


def _generator(found: Candidates) -> Columns:
    """G's belief in the candidate, beside its belief in all that overlaps or shares an edge with it."""
    beliefs, (first, stop), n_words = found.beliefs, found.spans, len(found.analysis.words)
    own, of_beliefs = found.probabilities.sum(1), beliefs.probabilities.sum(1)
    lengths = beliefs.stop - beliefs.first
    covered, weights = ranges(beliefs.first, lengths), of_beliefs[row_of_each(bounds_of(lengths))]
    cover, strongest = np.bincount(covered, weights, n_words).astype(np.float64), np.zeros(n_words)
    np.maximum.at(strongest, covered, weights)
    yield from (own, own / (_mean(found, strongest) + 1e-3), _mean(found, cover), _mean(found, strongest))
    yield from (found.near(cover, -1), found.near(cover, 1), found.come_from("generator"))
    yield np.bincount(beliefs.first, of_beliefs, n_words)[first]
    yield np.bincount(beliefs.stop - 1, of_beliefs, n_words)[stop - 1]
    yield found.probabilities / (own[:, None] + 1e-4)


def _document(found: Candidates) -> Columns:
    """What a model of one passage cannot know: how it judged the same phrase elsewhere."""
    phrases, own = found.phrases, found.probabilities.sum(1)
    best, partner = np.zeros(len(phrases.counts)), np.full(len(own), -1.0)
    np.maximum.at(best, phrases.of_mention, own)
    short, long = found.abbreviations
    partner[short], partner[long] = own[long], own[short]
    yield from (best[phrases.of_mention], partner, found.shared_probabilities.sum(1))
    yield np.diff(np.maximum.accumulate(phrases.of_mention), prepend=-1) > 0  # the first mention


_GROUPS: dict[str, Callable[[Candidates], Columns]] = {
    "linguistic": _linguistic,
    "context": _context,
    "knowledge": _knowledge,
    "lexicon": _lexicon,
    "unsupervised": _unsupervised,
    "salience": _salience,
    "generator": _generator,
    "document": _document,
}
