"""Two rules on top of the network, for a phrase and its parts: keep terms whole, and do not repeat them."""

import numpy as np

from kpipe.extraction.features import Features
from kpipe.text.arrays import Floats, range_sums

# All in logits.
_LEAD_OF_A_WHOLE = 0.01  # for each word more, so that a whole also stays above its raised parts
_MARGIN_OF_A_PIECE = 1.5
_WIDER_MARGIN = 2.0
_MAX_EXTENSION_PENALTY = 1.5
_LONE_WORD_PENALTY = 2.5
_PART_PENALTY = 0.7
_ACRONYM_PENALTY = 1.5


def settle_nested(
    features: Features, logits: Floats, repeat_penalty: float = 1.0, keeps_terms_whole: bool = True
) -> Floats:
    """The phrases' logits after the rules. `repeat_penalty` is the strength of the second."""
    if keeps_terms_whole:
        logits = _keep_terms_whole(features, logits)
    return logits - repeat_penalty * _penalties_of_repeats(features, logits)


def _keep_terms_whole(features: Features, logits: Floats) -> Floats:
    """Raise a term above a piece of it that never occurs without the rest.

    A text that keeps saying "type 2 diabetes" is about that, however good a keyphrase "diabetes" is. A
    term that occurs once is raised only if its piece does not lead by a clear margin, which is wider for
    a piece that lacks the head noun, and for the head alone of a compound noun such as "pet hair".
    """
    phrases, found = features.phrases, features.candidates
    spans, symbols, (outer, inner) = phrases.spans, found.symbols, features.nested
    term, piece = phrases.of_mention[outer], phrases.of_mention[inner]
    has_no_verb = symbols.are("NPAC")[spans.first] & symbols.are("NP+")[spans.stop - 1]
    is_one_term = found.is_chunk | found.is_name | (has_no_verb & ~found.is_compound)
    is_firm_name = found.is_name & (range_sums(symbols.are("lj"), *spans) == 0)  # not "Ames in Paris"
    lone_word_of_compound = found.is_compound[outer] & (spans.lengths[inner] == 1)
    margins = np.select(
        [
            found.is_marked[outer],
            (is_one_term[outer] | lone_word_of_compound) & (phrases.counts[term] > 1),
            found.is_chunk[outer] & (spans.stop[inner] < spans.stop[outer]),
            found.is_chunk[outer] & (spans.lengths[inner] == 1) & symbols.are("NG")[spans.first[inner] - 1],
            (found.is_chunk | is_firm_name)[outer],
        ],
        [np.inf, np.inf, _WIDER_MARGIN, _WIDER_MARGIN, _MARGIN_OF_A_PIECE],
    )
    is_bound = (phrases.counts[term] == phrases.counts[piece]) & (logits[piece] - logits[term] < margins)
    term, piece = term[is_bound], piece[is_bound]
    raised = logits.astype(np.float64)
    lead = _LEAD_OF_A_WHOLE * np.maximum(phrases.lengths[term] - phrases.lengths[piece], 1)
    np.maximum.at(raised, term, logits[piece] + lead)
    return raised


def _penalties_of_repeats(features: Features, logits: Floats) -> Floats:
    """For a phrase that is part of a better one, adds words to a better one of several, or is its acronym."""
    phrases, (outer, inner) = features.phrases, features.nested
    longer, shorter = phrases.of_mention[outer], phrases.of_mention[inner]
    lead_of_shorter, is_lone_word = logits[shorter] - logits[longer], phrases.spans.lengths[inner] == 1
    penalties = np.zeros(len(logits))
    as_longer = np.minimum(lead_of_shorter, _MAX_EXTENSION_PENALTY)  # it falls as far behind again
    np.maximum.at(penalties, longer[~is_lone_word], as_longer[~is_lone_word])
    as_shorter = np.where(is_lone_word, _LONE_WORD_PENALTY, _PART_PENALTY)
    np.maximum.at(penalties, shorter[lead_of_shorter < 0], as_shorter[lead_of_shorter < 0])
    long_form, acronym = phrases.defined_acronyms
    np.maximum.at(penalties, acronym[logits[acronym] < logits[long_form]], _ACRONYM_PENALTY)
    return penalties
