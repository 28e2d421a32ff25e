"""The error that kpipe raises for a fault in what it was given."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """A bad file, name, parameter or query. Trying again cannot help, so it is never retried."""


def unknown(what: str, name: str, known: Iterable[str], advice: str = "") -> InputError:
    """An error that names the bad value and lists the good ones."""
    choices = list(known)
    parts = [f"Unknown {what} {name!r}."]
    parts += [f"Did you mean {match!r}?" for match in get_close_matches(name, choices, n=1)]
    parts.append(f"Choose from: {', '.join(choices)}." if choices else "There is none yet.")
    return InputError(" ".join([*parts, advice]).strip())
