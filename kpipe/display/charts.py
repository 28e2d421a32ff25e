"""Charts as SVG images that a page can carry inside itself."""

from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from io import BytesIO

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
_MAIN, _OTHER = "#1f6feb", "#b3bcc7"


def lines(title: str, x_label: str, series: Mapping[str, Sequence[tuple[int, float]]]) -> str:
    with _chart(title, 2.8) as (axes, image):
        for name, points in series.items():
            axes.plot(*zip(*points, strict=True), marker="o", markersize=3, label=name)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.set_xlabel(x_label)
        axes.legend()
    return _as_url(image)


def bars(title: str, rows: Sequence[tuple[str, float, float, float]], stressed: str) -> str:
    """Each row is a label, a value, and the ends of its interval."""
    labels, values, lows, highs = zip(*rows, strict=True)
    errors = [
        [max(0, v - low) for v, low in zip(values, lows, strict=True)],
        [max(0, high - v) for v, high in zip(values, highs, strict=True)],
    ]
    with _chart(title, 0.9 + 0.3 * len(rows)) as (axes, image):
        colours = [_MAIN if label == stressed else _OTHER for label in labels]
        drawn = axes.barh(
            range(len(rows)), values, xerr=errors, color=colours, tick_label=[label[-28:] for label in labels]
        )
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
