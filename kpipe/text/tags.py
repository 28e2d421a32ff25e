"""Parts of speech and named entities from spaCy, for words that are already split."""

from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
import spacy
from numpy.typing import NDArray
from spacy.language import Language
from spacy.tokens import Doc
from thinc.api import NumpyOps

from kpipe.errors import InputError
from kpipe.system.downloads import PackagedFile
from kpipe.text.arrays import Bools, Ints
from kpipe.text.windows import cut_windows, length_batches
from kpipe.text.words import Words

WINDOW_WORDS = 400
_BATCH_WORDS = 2000
_UNUSED = ["parser", "senter", "lemmatizer", "trainable_lemmatizer", "attribute_ruler"]
# Pipelines for other languages give universal parts of speech; English ones give Penn tags.
_AS_PENN = {"NOUN": "NN", "PROPN": "NNP", "ADJ": "JJ", "VERB": "VB", "NUM": "CD", "ADV": "RB"}

Tags = NDArray[np.str_]


@dataclass(frozen=True)
class Syntax:
    """Each word's Penn Treebank tag, and its entity type or the empty string."""

    tags: NDArray[np.str_]
    entities: NDArray[np.str_]


def is_noun(tags: Tags) -> Bools:
    """Which Penn Treebank tags are those of nouns."""
    return np.strings.startswith(tags, "NN")


def is_noun_or_adjective(tags: Tags) -> Bools:
    """Which Penn Treebank tags are those of nouns or adjectives."""
    return is_noun(tags) | np.strings.startswith(tags, "JJ")


def analyse(words: Words, pipeline: str | None = None, *, entities: bool = False) -> Syntax:
    """Tag the words, by default with their language's pipeline. Entities double the cost."""
    nlp = load_pipeline(pipeline or words.language.pipeline, entities)
    cuts = cut_windows(words, WINDOW_WORDS)
    spaces = (~np.roll(words.is_glued, -1)).tolist()
    windows = [slice(*ends) for ends in pairwise(cuts.tolist())]
    found = np.zeros((len(words), 3), np.uint64)
    for batch in length_batches(np.diff(cuts), _BATCH_WORDS):
        rows = [windows[i] for i in batch]
        docs = [Doc(nlp.vocab, words.spellings[row], spaces[row]) for row in rows]
        for row, doc in zip(rows, nlp.pipe(docs, batch_size=len(docs)), strict=True):
            found[row] = doc.to_array(["TAG", "POS", "ENT_TYPE"])
    tags = _names(nlp, np.where(found[:, 1], found[:, 1], found[:, 0]))
    return Syntax(tags, _names(nlp, found[:, 2]))


def _names(nlp: Language, symbols: Ints) -> NDArray[np.str_]:
    distinct, inverse = np.unique(symbols, return_inverse=True)
    names = [nlp.vocab.strings[symbol] for symbol in distinct.tolist()]
    return np.array([_AS_PENN.get(name, name) for name in names], np.str_)[inverse]


@cache
def load_pipeline(name: str | PackagedFile, entities: bool, /) -> Language:
    """The pipeline with only the components that are needed, loaded once."""
    source: str | Path = name if isinstance(name, str) else name.fetch()
    try:
        nlp = spacy.load(source, exclude=_UNUSED if entities else [*_UNUSED, "ner"])
    except OSError as error:
        raise InputError(f"KPIPE_SPACY: {name!r} is no installed spaCy pipeline or folder.") from error
    if not {"token.tag", "token.pos"} & {
        what for pipe in nlp.pipe_names for what in nlp.get_pipe_meta(pipe).assigns
    }:
        raise InputError(f"KPIPE_SPACY: the pipeline {name!r} has no part-of-speech tagger.")
    ops = NumpyOps(use_blis=False)  # numpy's matrix product is twice as fast
    for _, component in nlp.pipeline:
        for layer in component.model.walk() if hasattr(component, "model") else ():
            layer.ops = ops
    return nlp
