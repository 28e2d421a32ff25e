"""Cutting a multilingual vocabulary down to the word pieces that one language's tagger can meet."""

import json
import string
from collections import Counter

import numpy as np
from tokenizers import Tokenizer
from tokenizers.models import Unigram

from kpipe.text.arrays import Ints

_SMALL_ENOUGH = 60_000  # pieces
_SHARE_OF_CHARACTERS = 0.995  # the rest are strays from other alphabets


def prune_pieces(tokenizer: Tokenizer, forms: list[str], size: int) -> tuple[Tokenizer, Ints]:
    """Drop the pieces that are written in other alphabets than a corpus, which are most of them.

    The corpus's words, and any others in its alphabet, are cut as before. The rest can still be read by
    their characters. Only a large SentencePiece vocabulary is pruned.

    Args:
        tokenizer: An encoder's.
        forms: The corpus's distinct spellings.
        size: How many pieces the encoder has vectors for.

    Returns:
        The tokenizer, and for each of its pieces the id that it had before.
    """
    if size <= _SMALL_ENOUGH or not isinstance(tokenizer.model, Unigram):
        return tokenizer, np.arange(size)
    config = json.loads(tokenizer.to_str())
    model = config["model"]
    spellings = [*forms, *map(str.lower, forms)]
    alphabet = _common_characters(spellings) | set(f"{string.printable}▁")
    is_kept = np.array([len(piece) == 1 or alphabet.issuperset(piece) for piece, _ in model["vocab"]])
    used = np.fromiter(
        (
            piece
            for each in tokenizer.encode_batch_fast(spellings, add_special_tokens=False)
            for piece in each.ids
        ),
        np.int64,
    )
    is_kept[used[used < len(is_kept)]] = True
    is_kept[: model["unk_id"] + 1] = True
    kept = np.flatnonzero(is_kept)
    model["vocab"] = [model["vocab"][piece] for piece in kept.tolist()]
    return Tokenizer.from_str(json.dumps(config | {"added_tokens": [], "post_processor": None})), kept


def _common_characters(spellings: list[str]) -> set[str]:
    characters, counts = zip(*Counter("".join(spellings)).most_common(), strict=True)
    return set(characters[: np.searchsorted(np.cumsum(counts), _SHARE_OF_CHARACTERS * sum(counts)) + 1])
