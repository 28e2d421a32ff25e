"""The features by which the ranker and the identifier judge candidates: a function for each group.

Saved forests know the columns by their order, so a group's columns must not change. Add a new group.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from kpipe.extraction.phrases import Ranking
from kpipe.scienceie.data.analysis import OTHER_TAG
from kpipe.scienceie.ranking.candidates import Candidates
from kpipe.text.arrays import Bools, Floats, Ints, range_sums, ranges
from kpipe.text.tags import is_noun

Columns = Iterator[Floats | Ints | Bools]

_VECTOR_COLUMNS = 24
_MAX_COUNT = 8
_UNRANKED = 100
_PROCESS_ENDINGS = ("tion", "sion", "ing", "ment", "sis")


def features_of(candidates: Candidates, groups: Sequence[str]) -> Floats:
    """A row for each candidate, with the columns of each of the named groups in turn."""
    columns = [column for group in groups for column in _GROUPS[group](candidates)]
    return np.column_stack(columns).astype(np.float32)


def _linguistic(candidates: Candidates) -> Columns:
    """The candidate's length, parts of speech and spelling."""
    analysis, (first, stop) = candidates.analysis, candidates.spans
    words, tags, token_features = analysis.words, analysis.tags, analysis.token_features
    yield stop - first
    yield words.ends[stop - 1] - words.starts[first]
    yield candidates.come_from("rules")
    yield analysis.tag_ids[first]
    yield analysis.tag_ids[stop - 1]
    for of_tokens in (is_noun(tags), tags == "JJ", words.is_content, words.is_glued):
        yield _mean(candidates, of_tokens)
    yield _mean(candidates, token_features["all_capitals"])
    yield _mean(candidates, token_features["capitalised"])
    for of_tokens in (np.strings.startswith(tags, "V"), tags == "IN", tags == "CC", tags == ","):
        yield _sum(candidates, of_tokens)
    yield _sum(candidates, words.where(lambda form: any(map(str.isdigit, form))))
    yield _sum(candidates, words.where(lambda form: not form.isascii()))
    yield _sum(candidates, tags == "-LRB-") - _sum(candidates, tags == "-RRB-")  # unclosed brackets
    yield words.where(lambda form: form.endswith(_PROCESS_ENDINGS))[stop - 1]


def _context(candidates: Candidates) -> Columns:
    """The tokens beside the candidate, its place in the text, and how often its phrase is there."""
    analysis, first = candidates.analysis, candidates.spans.first
    words, phrases = analysis.words, candidates.phrases
    for offset in (-2, -1, 1, 2):
        yield candidates.near(analysis.tag_ids, offset, beyond=OTHER_TAG)
    is_of = words.where(lambda form: form == "of")
    for of_tokens in (words.is_glued, is_of, analysis.token_features["frequency"]):
        yield candidates.near(of_tokens, -1)
        yield candidates.near(of_tokens, 1)
    yield words.is_glued[first]
    yield analysis.opens_sentence[first]
    yield words.positions[first] / np.diff(words.bounds)[words.text_ids[first]]
    yield np.minimum(phrases.counts, _MAX_COUNT)[phrases.of_mention]


def _knowledge(candidates: Candidates) -> Columns:
    """How rare the candidate's words are in Wikipedia, and a part of its last word's vector."""
    analysis, (first, stop) = candidates.analysis, candidates.spans
    for name in ("idf", "tf_idf", "frequency"):
        of_tokens = analysis.token_features[name]
        yield _mean(candidates, of_tokens)
        yield of_tokens[first]
        yield of_tokens[stop - 1]
    yield analysis.form_vectors[:, -_VECTOR_COLUMNS:][analysis.words.form_ids[stop - 1]]


def _lexicon(candidates: Candidates) -> Columns:
    """Whether the candidate is a term of the lexicon, and whether its words are in any."""
    analysis = candidates.analysis
    in_lexicon = analysis.token_features["in_lexicon"]
    yield analysis.knowledge.lexicon.has_terms(analysis.words, candidates.spans)
    yield _mean(candidates, in_lexicon)
    yield in_lexicon[candidates.spans.stop - 1]


def _unsupervised(candidates: Candidates) -> Columns:
    """The phrase's place by TextRank and by SGRank."""
    for ranking in candidates.analysis.unsupervised_rankings:
        yield _place_in(candidates, [ranking])


def _salience(candidates: Candidates) -> Columns:
    """The phrase's place by the `salience` labeller."""
    yield _place_in(candidates, candidates.analysis.salience_rankings)


def _generator(candidates: Candidates) -> Columns:
    """The generator's probability for the candidate, and for all that overlaps it or shares an edge."""
    scored, (first, stop) = candidates.span_scores, candidates.spans
    n_tokens = len(candidates.analysis.words)
    own, of_scored = candidates.probabilities.sum(1), scored.probabilities.sum(1)
    # For each token, the sum and the maximum over the scored spans that hold it.
    lengths = scored.stop - scored.first
    tokens, of_their_spans = ranges(scored.first, lengths), np.repeat(of_scored, lengths)
    coverage = np.bincount(tokens, of_their_spans, n_tokens).astype(np.float64)
    strongest = np.zeros(n_tokens)
    np.maximum.at(strongest, tokens, of_their_spans)

    yield own
    yield own / (_mean(candidates, strongest) + 1e-3)
    yield _mean(candidates, coverage)
    yield _mean(candidates, strongest)
    yield candidates.near(coverage, -1)
    yield candidates.near(coverage, 1)
    yield candidates.come_from("generator")
    yield np.bincount(scored.first, of_scored, n_tokens)[first]  # that some span starts there
    yield np.bincount(scored.stop - 1, of_scored, n_tokens)[stop - 1]  # that some span ends there
    yield candidates.probabilities / (own[:, None] + 1e-4)  # each type's share


def _document(candidates: Candidates) -> Columns:
    """How the generator judged the same phrase elsewhere in the text, and its abbreviation or long form."""
    phrases, own = candidates.phrases, candidates.probabilities.sum(1)
    best_of_phrase = np.zeros(len(phrases.counts))
    np.maximum.at(best_of_phrase, phrases.of_mention, own)
    short, long = candidates.abbreviations
    of_other_form = np.full(len(own), -1.0)
    of_other_form[short] = own[long]
    of_other_form[long] = own[short]
    _, first_mentions = np.unique(phrases.of_mention, return_index=True)

    yield best_of_phrase[phrases.of_mention]
    yield of_other_form
    yield candidates.phrase_probabilities.sum(1)
    yield np.isin(np.arange(len(own)), first_mentions)


def _sum(candidates: Candidates, of_tokens: Floats | Bools) -> Floats:
    return range_sums(of_tokens, *candidates.spans)


def _mean(candidates: Candidates, of_tokens: Floats | Bools) -> Floats:
    return _sum(candidates, of_tokens) / (candidates.spans.stop - candidates.spans.first)


def _place_in(candidates: Candidates, rankings: list[Ranking]) -> Ints:
    """Where each candidate's phrase stands in another model's list for its text, from 0.

    Each ranking is of the next few texts. Phrases match if their `Phrases.stems` are equal. Those are
    never stored or compared with anything else, so it does not matter how they are made.
    """
    places: dict[tuple[int, str], int] = {}
    n_texts_before = 0
    for ranking in rankings:
        keys = zip((n_texts_before + ranking.phrases.text_ids).tolist(), ranking.phrases.stems, strict=True)
        places.update(zip(keys, np.minimum(ranking.places(), _UNRANKED - 1).tolist(), strict=True))
        n_texts_before += len(ranking.phrases.words.texts)
    phrases = candidates.phrases
    keys = zip(phrases.text_ids.tolist(), phrases.stems, strict=True)
    return np.array([places.get(key, _UNRANKED) for key in keys], np.int64)[phrases.of_mention]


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
