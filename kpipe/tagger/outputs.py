"""What the columns of the tagger's output mean."""

from kpipe.languages.grammar import WORD_CLASSES

KEYWORD = 0  # the logit that the word lies in a keyphrase: the paper's one output
NOUN = 1  # the logit that it is a noun
LOG_WEIGHT = 2  # the logarithm of its weight
# Only a tagger whose teacher has a scorer has the rest, which is all that the scorer needs of a word.
CLASSES = slice(3, 3 + len(WORD_CLASSES))  # the logits of its word class
SIGNALS = slice(CLASSES.stop, None)


def n_outputs(n_signals: int | None) -> int:
    """For a teacher whose scorer reads so many signals; None if it has no scorer."""
    return CLASSES.start if n_signals is None else CLASSES.stop + n_signals
