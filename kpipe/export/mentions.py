"""The mentions in one file of a build's sentences, and the choice of those that an export marks."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kpipe.extraction.overlaps import choose_labels
from kpipe.extraction.spans import Spans
from kpipe.text.arrays import Bools, Floats, Ints, bounds_of


@dataclass(frozen=True)
class PhraseChoice:
    """Which phrases to mark. With neither limit, those that the labeller accepted.

    Attributes:
        top: Only the best so many of each document.
        min_score: Only those with this score or more.
    """

    top: int | None = None
    min_score: float | None = None

    @property
    def is_default(self) -> bool:
        """Whether the build's own labels are the choice."""
        return self.top is None and self.min_score is None


@dataclass(frozen=True)
class Mentions:
    """Mentions of phrases, in the order of the text.

    Attributes:
        sentences: The rows of a sentences file, which holds whole documents.
        rows: For each mention, the row of its sentence.
        fields: For each mention, its `stem`, `start_char`, `end_char` and `score`.
    """

    sentences: pa.Table
    rows: Ints
    fields: pa.StructArray

    @classmethod
    def read(cls, sentences: pa.Table, column: str) -> "Mentions":
        """The mentions in a `column` of the sentences: `mentions` (the accepted ones) or `candidates`."""
        lists = sentences[column].combine_chunks()
        return cls(sentences, lists.value_parent_indices().to_numpy(), lists.flatten())

    @property
    def spans(self) -> Spans:
        """Where each lies in its sentence, in characters."""
        return Spans(self.fields.field("start_char").to_numpy(), self.fields.field("end_char").to_numpy())

    @property
    def scores(self) -> Floats:
        """Each one's score, which its phrase got in the text that was labelled."""
        return np.asarray(self.fields.field("score"))

    @cached_property
    def documents(self) -> Ints:
        """The number of each one's document, within the file."""
        return np.searchsorted(document_bounds(self.sentences), self.rows, side="right") - 1

    @cached_property
    def phrases(self) -> pa.Array:
        """Each one's text."""
        texts = self.sentences["text"].to_pylist()
        places = zip(self.rows.tolist(), self.spans.first.tolist(), self.spans.stop.tolist(), strict=True)
        return pa.array([texts[row][start:end] for row, start, end in places], pa.string())

    def choose(self, choice: PhraseChoice) -> "Mentions":
        """The mentions that are within the choice's limits, and give way to no overlapping one."""
        is_wanted = np.ones(len(self.rows), np.bool_)
        if choice.top is not None:
            is_wanted &= self.ranks() < choice.top
        if choice.min_score is not None:
            is_wanted &= self.scores >= choice.min_score
        wanted = self._where(is_wanted)
        sentence_starts = bounds_of(pc.utf8_length(self.sentences["text"]).to_numpy())[wanted.rows]
        in_file = Spans(sentence_starts + wanted.spans.first, sentence_starts + wanted.spans.stop)
        phrase_ids = wanted._number_phrases(wanted._labelled_texts())[1]
        return wanted._where(choose_labels(in_file, phrase_ids, wanted.scores))

    def ranks(self) -> Ints:
        """For each, the rank of its phrase in its document, from 0, as `document_keyphrases` ranks them.

        A phrase's score in a document adds up its scores in the texts that were labelled one by one.
        Of two phrases with the same score, the earlier is the better.
        """
        first_mentions, phrase_ids = self._number_phrases(self.documents)
        once_in_each_text = self._number_phrases(self._labelled_texts())[0]
        scores = np.bincount(phrase_ids[once_in_each_text], self.scores[once_in_each_text])
        documents = self.documents[first_mentions]
        best_first = np.lexsort((first_mentions, -scores, documents))
        ranks = np.empty(len(best_first), np.int64)
        ranks[best_first] = np.arange(len(best_first)) - np.searchsorted(documents, documents[best_first])
        return ranks[phrase_ids]

    def as_lists(self, owners: Ints, n_owners: int, shifts: Ints | int = 0) -> pa.ListArray:
        """The exported column: lists of `phrase`, `start_char`, `end_char` and `score`.

        Args:
            owners: For each mention, the exported row that it belongs to.
            n_owners: The number of exported rows.
            shifts: For each mention, where its sentence starts in the text of that row.
        """
        starts, ends = (pa.array(offsets + shifts, pa.int32()) for offsets in self.spans)
        flat = pa.StructArray.from_arrays(
            [self.phrases, starts, ends, self.fields.field("score")],
            ["phrase", "start_char", "end_char", "score"],
        )
        return pa.ListArray.from_arrays(np.searchsorted(owners, np.arange(n_owners + 1)), flat)

    def _where(self, is_kept: Bools) -> "Mentions":
        return Mentions(self.sentences, self.rows[is_kept], self.fields.filter(is_kept))

    def _labelled_texts(self) -> Ints:
        """A number for the text that each was scored in: a wiki's sentence, or a user's document."""
        return self.rows if self.sentences["doc_offset"].null_count else self.documents

    def _number_phrases(self, groups: Ints) -> tuple[Ints, Ints]:
        """Number the phrases of each group in turn. Gives each one's first mention, and each mention's."""
        stems = self.fields.field("stem").dictionary_encode()
        keys = groups.astype(np.int64) * len(stems.dictionary) + stems.indices.to_numpy()
        _, first_mentions, phrase_ids = np.unique(keys, return_index=True, return_inverse=True)
        return first_mentions, phrase_ids


def document_bounds(sentences: pa.Table) -> Ints:
    """The row at which each document starts, and then the number of rows."""
    runs = pc.run_end_encode(sentences["doc_id"].combine_chunks())
    return np.append(0, runs.run_ends.to_numpy())
