"""Rendering the templates. In HTML ones, every value is escaped."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from kpipe.display.highlights import keyphrase_runs, runs


def render(template: str, **values: Any) -> Iterator[str]:
    """Fill in a file of `templates/`. The text comes in pieces, so a long page is never whole in memory."""
    return _environment().get_template(template).generate(values)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=select_autoescape(),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"runs": runs, "keyphrase_runs": keyphrase_runs}
    environment.filters["figure"] = _figure
    return environment


def _figure(value: object) -> object:
    """A value as a page shows it: a count with commas, and a fraction to three places."""
    if isinstance(value, float):
        return f"{value:,.0f}" if value.is_integer() and value > 1 else f"{value:.3f}"
    if isinstance(value, int):
        return f"{value:,}"
    return "" if value is None else value
