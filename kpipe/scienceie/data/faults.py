"""Collecting the faults of a corpus, so that its owner can mend them all in one go."""

from collections.abc import Iterator
from contextlib import contextmanager

from kpipe.errors import InputError


class Faults:
    """The messages of the faults found so far. Each is one line."""

    def __init__(self) -> None:
        self.messages: list[str] = []

    @contextmanager
    def collect(self) -> Iterator[None]:
        """Keep the lines of an `InputError` that ends the block, and go on after the block."""
        try:
            yield
        except InputError as error:
            self.messages += str(error).split("\n")

    def raise_if_any(self) -> None:
        """Raise one `InputError` with a line for each fault, if there is any."""
        if self.messages:
            raise InputError("\n".join(self.messages))
