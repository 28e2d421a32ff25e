"""Labels as an Arrow table, with a row for each sentence."""

import numpy as np
import pyarrow as pa

from kpipe.labelling.labeller import Labels
from kpipe.text.arrays import ranges
from kpipe.text.sentences import sentence_openers


def to_table(labels: Labels, *, split: bool) -> pa.Table:
    """Words, tags, 0/1 labels, weights and keyphrase mentions, with offsets into the row's `text`.

    With `split`, each text is cut into its sentences; without, it is one sentence already.
    `text_id` says which text a row is from, and `doc_offset` where in it the row starts.
    """
    phrases, words = labels.phrases, labels.phrases.words
    first, stop = phrases.spans
    is_keyword = np.zeros(len(words), np.int8)
    is_keyword[ranges(first, stop - first)] = 1

    opens = words.positions == 0
    if split:
        opens[sentence_openers(words)] = True
        opens[ranges(first + 1, stop - first - 1)] = False
    bounds = np.append(np.flatnonzero(opens), len(words))
    text_ids, starts, ends = words.text_ids[opens], words.starts[opens], words.ends[bounds[1:] - 1]
    origins = starts[np.cumsum(opens)[first] - 1]

    mentions = pa.StructArray.from_arrays(
        [
            pa.array(phrases.stems, pa.string()).take(phrases.of_mention),
            pa.array(words.starts[first] - origins, pa.int32()),
            pa.array(words.ends[stop - 1] - origins, pa.int32()),
            pa.array(labels.scores[phrases.of_mention], pa.float64()),
        ],
        ["stem", "start_char", "end_char", "score"],
    )
    of_words = {
        "words": pa.array(words.forms, pa.string()).take(words.form_ids),
        "tags": pa.array(labels.syntax.tags, pa.string()),
        "labels": pa.array(is_keyword),
        "weights": pa.array(labels.weights, pa.float32()),
    }
    texts = [words.texts[i][a:b] for i, a, b in zip(text_ids, starts, ends, strict=True)]
    return pa.table(
        {
            "text_id": pa.array(text_ids, pa.int32()),
            "doc_offset": pa.array(starts, pa.int32()),
            "text": pa.array(texts, pa.string()),
            **{name: pa.ListArray.from_arrays(bounds, flat) for name, flat in of_words.items()},
            "mentions": pa.ListArray.from_arrays(np.searchsorted(first, bounds), mentions),
        }
    )
