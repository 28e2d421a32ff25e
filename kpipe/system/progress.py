"""Progress bars, with rate and time left, on standard error."""

import sys
from collections.abc import Iterable, Iterator
from typing import NoReturn, TypeVar

from tqdm import tqdm

T = TypeVar("T")


def progress(what: str, total: int | None, unit: str, done: int = 0) -> "tqdm[NoReturn]":
    """A bar that appears once the work has taken a second. In a log it is redrawn rarely.

    Args:
        what: The bar's label.
        total: The amount of work, if it is known.
        unit: What is counted, such as `pages`, or `B` for bytes.
        done: The amount that was done before, when work resumes.
    """
    return tqdm(
        desc=what,
        total=total,
        initial=done,
        unit=unit if unit == "B" else f" {unit}",
        unit_scale=total is None or total >= 1000,
        delay=1,
        mininterval=0.2 if sys.stderr.isatty() else 30,
        maxinterval=60,
        smoothing=0.05,
        dynamic_ncols=True,
    )


def say(message: str) -> None:
    """A line on standard error that does not break a bar."""
    tqdm.write(printable(message), file=sys.stderr)


def printable(message: str) -> str:
    """The message, with escapes for what is not Unicode, such as the bytes of a Latin-1 file name."""
    return message.encode("utf-8", "backslashreplace").decode()


def counted(items: Iterable[T], what: str, unit: str, total: int | None = None) -> Iterator[T]:
    """The items, with a `progress` bar that counts them as they are taken."""
    with progress(what, total, unit) as bar:
        for item in items:
            yield item
            bar.update()
