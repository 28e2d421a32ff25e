"""Parts of speech and named entities from spaCy, for words that are already split.

spaCy, which loads torch, is imported only with a pipeline.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import chain, pairwise
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from kpipe.errors import InputError
from kpipe.system.downloads import PackagedFile
from kpipe.text.arrays import Bools, Ints
from kpipe.text.windows import cut_windows, length_batches
from kpipe.text.words import Words

if TYPE_CHECKING:
    from spacy.language import Language

WINDOW_WORDS = 400
_BATCH_WORDS = 2000
_UNUSED = ["parser", "senter", "lemmatizer", "trainable_lemmatizer", "attribute_ruler"]
# Every language's tags are given as Penn Treebank tags, which only the English pipelines have themselves.
_AS_PENN = {
    # Universal parts of speech
    "NOUN": "NN",
    "PROPN": "NNP",
    "ADJ": "JJ",
    "VERB": "VB",
    "AUX": "MD",
    "NUM": "CD",
    "ADV": "RB",
    "DET": "DT",
    "PRON": "PRP",
    "ADP": "IN",
    "SCONJ": "IN",
    "CCONJ": "CC",
    "PART": "RP",
    "INTJ": "UH",
    "PUNCT": ".",
    "X": "FW",
    # The Chinese Treebank's tags
    "NR": "NNP",
    "NT": "CD",
    "OD": "CD",
    "VA": "JJ",
    "VV": "VB",
    "VC": "MD",
    "VE": "MD",
    "AD": "RB",
    "PN": "PRP",
    "P": "IN",
    "CS": "IN",
    "LC": "IN",
    "M": "NN",
    "PU": ".",
    "DEC": "POS",
    "DEG": "POS",
}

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
    from spacy.tokens import Doc

    nlp = load_pipeline(pipeline or words.language.pipeline, entities)
    cuts = cut_windows(words, WINDOW_WORDS)
    spaces = (~np.roll(words.is_glued, -1)).tolist()
    windows = [slice(*ends) for ends in pairwise(cuts.tolist())]
    spellings = words.spread(list(map(words.language.standard, words.forms)))
    found = np.zeros((len(words), 4), np.uint64)
    for batch in length_batches(np.diff(cuts), _BATCH_WORDS):
        rows = [windows[i] for i in batch]
        docs = [Doc(nlp.vocab, spellings[row], spaces[row]) for row in rows]
        for row, doc in zip(rows, nlp.pipe(docs, batch_size=len(docs)), strict=True):
            found[row] = doc.to_array(["TAG", "POS", "MORPH", "ENT_TYPE"])
    own_tags, universal_tags, features, entity_types = found.T
    tags = np.column_stack([np.where(universal_tags, universal_tags, own_tags), features])
    return Syntax(_named(nlp, tags, penn_tag), _named(nlp, entity_types[:, None], str))


def penn_tag(tag: str, features: str = "") -> str:
    """The Penn Treebank tag for any pipeline's tag, and the word's features, such as `VerbForm=Part`."""
    if tag == "VERB" and "VerbForm=Part" in features:
        return "VBG" if "Tense=Pres" in features else "VBN"
    return _AS_PENN.get(tag, tag)


def _named(nlp: "Language", symbols: Ints, name: Callable[..., str]) -> NDArray[np.str_]:
    """For each row of spaCy's symbols, what `name` gives for their strings."""
    distinct, inverse = np.unique(symbols, axis=0, return_inverse=True)
    names = [name(*(nlp.vocab.strings[symbol] for symbol in row)) for row in distinct.tolist()]
    return np.array(names, np.str_)[inverse]


@cache
def load_pipeline(name: str | PackagedFile, entities: bool, /) -> "Language":
    """The pipeline with only the components that are needed, loaded once."""
    from thinc.api import NumpyOps

    unused = _UNUSED if entities else [*_UNUSED, "ner"]
    nlp = _load_users(name, unused) if isinstance(name, str) else _load_packaged(name, unused)
    if not {"token.tag", "token.pos"} & {
        what for pipe in nlp.pipe_names for what in nlp.get_pipe_meta(pipe).assigns
    }:
        raise InputError(f"KPIPE_SPACY: the pipeline {name!r} has no part-of-speech tagger.")
    if {"morphologizer", "tagger"} <= set(nlp.pipe_names):
        nlp.disable_pipe("tagger")  # its tags are the language's own, and the universal ones serve
    ops = NumpyOps(use_blis=False)  # numpy's matrix product is twice as fast
    for _, component in nlp.pipeline:
        for layer in component.model.walk() if hasattr(component, "model") else ():
            layer.ops = ops
    return nlp


def _load_users(name: str, unused: list[str]) -> "Language":
    import spacy

    try:
        return spacy.load(name, exclude=unused)
    except OSError as error:
        raise InputError(f"KPIPE_SPACY: {name!r} is no installed spaCy pipeline or folder.") from error


def _load_packaged(package: PackagedFile, unused: list[str]) -> "Language":
    """Words come split, so its tokenizer and its list of strings, which take most of the time, stay out."""
    import spacy
    from spacy.tokenizer import Tokenizer

    spacy.util.registry.tokenizers.register("kpipe.NoRules", func=lambda: lambda nlp: Tokenizer(nlp.vocab))
    plain = {"nlp.lang": "xx", "nlp.tokenizer": {"@tokenizers": "kpipe.NoRules"}}
    nlp = spacy.load(package.fetch(), exclude=[*unused, "tokenizer", "strings"], config=plain)
    for label in chain.from_iterable(nlp.pipe_labels.values()):
        nlp.vocab.strings.add(label)
    return nlp
