"""Pictures of a result, drawn by Matplotlib."""

import io
import textwrap
from collections.abc import Sequence

import numpy as np

from itemsift.arrays import Counts, Floats
from itemsift.report.network import Network
from itemsift.text import printable

try:
    from matplotlib.collections import LineCollection
    from matplotlib.figure import Figure
    from matplotlib.ticker import AutoLocator, LogLocator, NullLocator
except ImportError as error:
    raise ImportError("Plots need Matplotlib, which is in itemsift's `plot` extra.") from error

_PIXELS_PER_INCH = 96
_FILLS = "#dbe7fb", "#d5f0e6", "#fbe9cf", "#e9dff9", "#fadde3", "#d8eef4"
_OBSERVED, _EXPECTED = "#2563c9", "#aab4c3"


class Plot(Figure):
    """A figure with one chart, which shows itself in a notebook without pyplot."""

    def __init__(self, width: float = 6, height: float = 1) -> None:
        super().__init__(figsize=(width, height), dpi=_PIXELS_PER_INCH)
        self.add_axes((0, 0, 1, 1), frame_on=False, xticks=[], yticks=[])

    def entitle(self, title: str) -> None:
        self.axes[0].set_title(title.strip(), loc="left", fontsize=11, pad=12, parse_math=False)

    def picture(self, format: str, zoom: int = 2) -> bytes:
        file = io.BytesIO()
        self.savefig(file, format=format, dpi=zoom * _PIXELS_PER_INCH, bbox_inches="tight")
        return file.getvalue()

    def _repr_png_(self) -> bytes:
        return self.picture("png", zoom=1)


def draw_network(drawn: Network) -> Plot:
    figure = Plot(drawn.width / _PIXELS_PER_INCH, drawn.height / _PIXELS_PER_INCH)
    axes = figure.axes[0]
    axes.set(xlim=(0, drawn.width), ylim=(drawn.height, 0))
    points = [(node.x, node.y) for node in drawn.nodes]
    lines = [[points[end] for end in link.ends] for link in drawn.links]
    widths = [0.75 * link.thickness for link in drawn.links]
    axes.add_collection(LineCollection(lines, linewidths=widths, colors=_EXPECTED, alpha=0.7))
    for node in drawn.nodes:
        box = {"boxstyle": "round,pad=0.45", "fc": _FILLS[node.group % len(_FILLS)], "ec": "white"}
        label = "\n".join(node.label)
        axes.text(
            node.x, node.y, label, ha="center", va="center", size=8, bbox=box, parse_math=False
        )
    return figure


def draw_bars(names: Sequence[str], counts: Counts, expected: Floats) -> Plot:
    figure, rows = Plot(5, 0.42 * len(names)), range(len(names))
    axes = figure.axes[0]
    axes.xaxis.set_major_locator(AutoLocator())
    axes.bar_label(
        axes.barh(rows, counts, 0.7, color=_OBSERVED, label="Observed"), padding=4, size=8
    )
    axes.barh(rows, expected, 0.35, color=_EXPECTED, label="Expected by chance")
    axes.set_yticks(rows, _wrapped(names), size=8, parse_math=False)
    axes.set(xlabel="Records", ylim=(len(rows) - 0.5, -0.5))
    axes.tick_params(length=0)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize=9)
    return figure


def draw_forest(
    names: Sequence[str], values: Floats, lows: Floats, highs: Floats, *, label: str, is_ratio: bool
) -> Plot:
    """A point and an interval for each name. An open interval runs to the edge."""
    figure, rows, neutral = Plot(4, 0.36 * len(names)), np.arange(len(names)), float(is_ratio)
    axes, ends = figure.axes[0], np.concatenate([values, lows, highs, [neutral]])
    ends = ends[np.isfinite(ends) & (ends > (0 if is_ratio else -np.inf))]
    if is_ratio:
        left, right = ends.min() / 1.25, ends.max() * 1.25
        axes.set_xscale("log")
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if right < 300 * left else (1,)))
        axes.xaxis.set_minor_locator(NullLocator())
        axes.xaxis.set_major_formatter("{x:g}")
    else:
        left, right = ends.min() - 0.02, ends.max() + 0.02
        axes.xaxis.set_major_locator(AutoLocator())
    axes.axvline(neutral, color=_EXPECTED, linewidth=1)
    axes.hlines(rows, lows.clip(left, right), highs.clip(left, right), color=_OBSERVED)
    axes.plot(values.clip(left, right), rows, "s", color=_OBSERVED, markersize=5, clip_on=False)
    for row, value, low, high in zip(rows.tolist(), values, lows, highs, strict=True):
        text = f"{value:.2f} ({low:.2f} to {high:.2f})".replace("inf", "\N{INFINITY}")
        axes.text(1.03, row, text, size=8, va="center", transform=axes.get_yaxis_transform())
    axes.set_yticks(rows, _wrapped(names), size=8, parse_math=False)
    axes.set(xlabel=label, xlim=(left, right), ylim=(len(rows) - 0.5, -0.5))
    axes.tick_params(length=0)
    return figure


def _wrapped(names: Sequence[str]) -> list[str]:
    return ["\n".join(textwrap.wrap(printable(name), 60, max_lines=2)) for name in names]
