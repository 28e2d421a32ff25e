"""Charts as SVG images that a page can carry inside itself."""

import textwrap
from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from io import BytesIO
from typing import NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "kpipe",
    "text.parse_math": False,
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#8a929c",
    "legend.frameon": False,
}
_STRESSED, _PLAIN = "#1f6feb", "#b3bcc7"
_LABEL_WIDTH = 26  # characters


class Bar(NamedTuple):
    """A value with the ends of its interval. A stressed bar is coloured."""

    label: str
    value: float
    low: float
    high: float
    is_stressed: bool


def lines(title: str, x_label: str, series: Mapping[str, Sequence[tuple[int, float]]]) -> str:
    """A line chart, as a `data:` URL. `series` has each line's points by its name."""
    with _chart(title, 2.8) as (axes, image):
        for name, points in series.items():
            axes.plot(*zip(*points, strict=True), marker="o", markersize=3, label=name)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.set_xlabel(x_label)
        axes.legend()
    return _as_url(image)


def bars(title: str, rows: Sequence[Bar]) -> str:
    """A bar chart, from top to bottom, as a `data:` URL."""
    values = [row.value for row in rows]
    below = [max(0, row.value - row.low) for row in rows]
    above = [max(0, row.high - row.value) for row in rows]
    colours = [_STRESSED if row.is_stressed else _PLAIN for row in rows]
    labels = [textwrap.fill(row.label, _LABEL_WIDTH, max_lines=3, placeholder="…") for row in rows]
    most_lines = max(len(label.splitlines()) for label in labels)
    with _chart(title, 0.9 + (0.14 + 0.16 * most_lines) * len(rows)) as (axes, image):
        drawn = axes.barh(range(len(rows)), values, xerr=[below, above], color=colours, tick_label=labels)
        axes.bar_label(drawn, fmt="%.3f", padding=3)
        axes.margins(x=0.2)
        axes.invert_yaxis()
    return _as_url(image)


@contextmanager
def _chart(title: str, height: float) -> Iterator[tuple[Axes, BytesIO]]:
    with matplotlib.rc_context(_STYLE):  # type: ignore[arg-type]
        figure, image = Figure((4.8, height), layout="constrained"), BytesIO()
        figure.suptitle(title, x=0.02, horizontalalignment="left", fontsize=11, fontweight="bold")
        yield figure.subplots(), image
        figure.savefig(image, format="svg", metadata={"Date": None})


def _as_url(image: BytesIO) -> str:
    return f"data:image/svg+xml;base64,{b64encode(image.getvalue()).decode()}"
