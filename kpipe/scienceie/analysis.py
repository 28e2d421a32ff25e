"""Texts as tokens, with all that is known of each. Everything is computed in one batch, on first use."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import regex

from kpipe.baselines.sgrank import SGRank
from kpipe.baselines.textrank import TextRank
from kpipe.extraction.candidates import Spans, Tags
from kpipe.extraction.phrases import Ranking
from kpipe.extraction.registry import load_model
from kpipe.scienceie.brat import Passage, Span
from kpipe.scienceie.decoding import Found
from kpipe.scienceie.knowledge import Knowledge
from kpipe.text.arrays import Bools, Floats, Ints
from kpipe.text.stems import stem_phrases
from kpipe.text.tags import analyse
from kpipe.text.words import Words

# Annotators end spans at hyphens and slashes, so these tokens are finer than kpipe's usual words.
_TOKEN = regex.compile(r"((?:e\.g|i\.e)\.|[\p{L}\p{N}](?:[\p{L}\p{N}\p{M}]|(?<=\d)\.(?=\d))*+|\S\p{M}*+)")
# Related tags lie side by side, since the forests split on a tag's number.
TAGS = (
    "NN NNS NNP NNPS FW JJ JJR JJS VBN VBG VB VBP VBZ VBD MD RB RBR RBS CD SYM HYPH POS CC IN TO DT PRP$ PRP "
    "WDT WP WRB -LRB- -RRB- `` '' , : ."
).split()


@dataclass(frozen=True)
class Targets:
    """The spans that fall on token edges, in order, with their type numbers and weights."""

    spans: Spans
    types: Ints
    weights: Floats
    is_partial: Bools  # for each token


class Analysis:
    def __init__(self, texts: Sequence[str], knowledge: Knowledge) -> None:
        self.words = Words.split(texts, word=_TOKEN)
        self.knowledge = knowledge

    @cached_property
    def tags(self) -> Tags:
        return analyse(self.words, self.knowledge.pipeline).tags

    @cached_property
    def tag_ids(self) -> Ints:
        distinct, inverse = np.unique(self.tags, return_inverse=True)
        ids = [TAGS.index(tag) if tag in TAGS else len(TAGS) for tag in distinct]
        return np.array(ids, np.int64)[inverse]

    @cached_property
    def form_vectors(self) -> Floats:
        return self.knowledge.vectors(self.words.forms)

    @cached_property
    def traits(self) -> dict[str, Floats]:
        """Section 3.1's handcrafted features of each token."""
        words = self.words
        idf, frequency = (of_forms[words.form_ids] for of_forms in self.knowledge.rarity(words.forms))
        terms = np.unique(words.text_ids * len(words.forms) + words.form_ids, return_inverse=True)[1]
        tf_idf = np.log1p(np.bincount(terms)[terms]) * idf * words.where(str.isalnum)
        traits = {
            "idf": idf,
            "tf_idf": tf_idf,
            "rare": tf_idf > 0.6,
            "frequency": frequency,
            "length": np.minimum(words.ends - words.starts, 20) / 10,
            "all_capitals": words.where(str.isupper),
            "capitalised": words.where(lambda form: form[0].isupper()),
            "in_lexicon": self.knowledge.in_lexicon(stem_phrases(words.forms), "words")[words.form_ids],
        }
        return {name: values.astype(np.float32) for name, values in traits.items()}

    @cached_property
    def opens_sentence(self) -> Bools:
        words = self.words
        begins_well = words.where(lambda form: form[0].isupper()) & ~words.is_glued
        return words.opens_block | (words.opens_sentence & begins_well)

    @cached_property
    def unsupervised(self) -> dict[str, Ranking]:
        return {
            name: model.rank_tagged(self.words, self.tags)
            for name, model in (("textrank", TextRank), ("sgrank", SGRank))
        }

    @cached_property
    def salience(self) -> list[Ranking]:
        model = load_model("salience")
        return list(map(model.rank, model.chunks(self.words.texts)))

    def targets(self, passages: Sequence[Passage], types: Sequence[str]) -> Targets:
        words, found = self.words, {}
        for passage, origin, stop in zip(passages, words.bounds, words.bounds[1:], strict=False):
            firsts = {offset: i for i, offset in enumerate(words.starts[origin:stop].tolist(), origin)}
            stops = {offset: i for i, offset in enumerate(words.ends[origin:stop].tolist(), origin + 1)}
            for span in passage.spans:
                if span.start in firsts and span.end in stops and span.type in types:
                    found[firsts[span.start], stops[span.end]] = types.index(span.type), span.weight
        rows = np.array([(*place, *label) for place, label in sorted(found.items())]).reshape(-1, 4)
        first, stop, kinds = rows[:, :3].T.astype(np.int64)
        is_partial = np.array([passage.partial for passage in passages], np.bool_)[words.text_ids]
        return Targets(Spans(first, stop), kinds, rows[:, 3].astype(np.float32), is_partial)

    def in_characters(self, found: Found) -> list[tuple[Span, ...]]:
        """Each text's spans, with the scores as their weights."""
        words, (first, stop) = self.words, found.spans
        starts, ends = words.starts[first].tolist(), words.ends[stop - 1].tolist()
        spans = list(map(Span, starts, ends, found.types, found.scores.tolist()))
        bounds = np.searchsorted(first, words.bounds)
        return [tuple(spans[a:b]) for a, b in pairwise(bounds)]
