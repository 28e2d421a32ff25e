"""Labels as an Arrow table, with a row for each sentence."""

import numpy as np
import pyarrow as pa

from kpipe.extraction.scorer import SIGNAL_STEPS
from kpipe.extraction.selection import Selection
from kpipe.labelling.labeller import Labels
from kpipe.text.arrays import Bools, Ints, ranges
from kpipe.text.sentences import sentence_openers

_ACCEPTED = Selection(top=None)
_SCORED = Selection(top=None, min_score=-np.inf)


def to_table(labels: Labels, *, split: bool) -> pa.Table:
    """Words, tags, 0/1 labels, weights and mentions, with offsets into the row's `text`.

    `mentions` are those of the accepted phrases, and `candidates` all that were scored and could be
    returned. `text_id` says which text a row is from, and `doc_offset` where in it the row starts.

    Args:
        labels: What a labeller gave.
        split: Whether to cut each text into its sentences. If not, it is one sentence already.
    """
    phrases, words = labels.phrases, labels.phrases.words
    is_accepted, is_scored = _ACCEPTED.mentions(labels), _SCORED.mentions(labels)
    accepted, scored = phrases.spans.take(is_accepted), phrases.spans.take(is_scored)
    is_keyword = np.zeros(len(words), np.int8)
    is_keyword[ranges(accepted.first, accepted.lengths)] = 1

    opens_row = words.positions == 0
    if split:
        opens_row[sentence_openers(words)] = True
        opens_row[ranges(scored.first + 1, scored.lengths - 1)] = False  # no mention is in two rows
    bounds = np.append(np.flatnonzero(opens_row), len(words))
    text_ids, starts, ends = words.text_ids[opens_row], words.starts[opens_row], words.ends[bounds[1:] - 1]

    of_words = {
        "words": pa.array(words.forms, pa.string()).take(words.form_ids),
        "tags": pa.array(labels.tags, pa.string()),
        "labels": pa.array(is_keyword),
        "weights": pa.array(labels.evidence.weights, pa.float32()),
    }
    signals = labels.evidence.context
    texts = [words.texts[i][a:b] for i, a, b in zip(text_ids, starts, ends, strict=True)]
    return pa.table(
        {
            "text_id": pa.array(text_ids, pa.int32()),
            "doc_offset": pa.array(starts, pa.int32()),
            "text": pa.array(texts, pa.string()),
            **{name: pa.ListArray.from_arrays(bounds, flat) for name, flat in of_words.items()},
            "signals": pa.ListArray.from_arrays(
                bounds * signals.shape[1], np.rint(signals.ravel() * SIGNAL_STEPS).astype(np.int8)
            ),
            "mentions": _mentions_by_row(labels, is_accepted, bounds),
            "candidates": _mentions_by_row(labels, is_scored, bounds),
        }
    )


def _mentions_by_row(labels: Labels, chosen: Bools, bounds: Ints) -> pa.ListArray:
    phrases, words = labels.phrases, labels.phrases.words
    (first, stop), of_mention = phrases.spans.take(chosen), phrases.of_mention[chosen]
    origins = words.starts[bounds[np.searchsorted(bounds, first, "right") - 1]]
    fields = {
        "stem": pa.array(phrases.stems, pa.string()).take(of_mention),
        "start_char": pa.array(words.starts[first] - origins, pa.int32()),
        "end_char": pa.array(words.ends[stop - 1] - origins, pa.int32()),
        "score": pa.array(labels.scores[of_mention], pa.float64()),
    }
    mentions = pa.StructArray.from_arrays(list(fields.values()), list(fields))
    return pa.ListArray.from_arrays(np.searchsorted(first, bounds), mentions)
