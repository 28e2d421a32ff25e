"""The error that kpipe raises for a fault in what it was given."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """A bad file, name, parameter or query. It is a `ValueError`, whose message names the cause.

    A command prints that message and exits with status 1. A flow does not retry the task that raised it.
    """


def unknown(what: str, name: str, known: Iterable[str], advice: str = "") -> InputError:
    """An error that names a bad value and lists the good ones.

    Args:
        what: The kind of thing that was asked for, such as "model".
        name: The value that was given.
        known: The values that would do.
        advice: A sentence to end the message with.

    Returns:
        The error, for the caller to raise.

    Example:
        >>> print(unknown("model", "rak", ["rake", "textrank"]))
        Unknown model 'rak'. Did you mean 'rake'? Choose from: rake, textrank.
    """
    choices = list(known)
    parts = [f"Unknown {what} {name!r}."]
    parts += [f"Did you mean {match!r}?" for match in get_close_matches(name, choices, n=1)]
    parts.append(f"Choose from: {', '.join(choices)}." if choices else "There is none yet.")
    return InputError(" ".join([*parts, advice]).strip())
