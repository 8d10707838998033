"""Pictures of a result, drawn by Matplotlib."""

import io
import textwrap
from pathlib import PurePath

from itemsift.errors import InputError, one_of, whole_number
from itemsift.explorer.network import MOST_ITEMSETS, network
from itemsift.results.files import FilePath, replacing
from itemsift.results.itemsets import Itemsets
from itemsift.text import plural, printable

try:
    from matplotlib.axes import Axes
    from matplotlib.collections import LineCollection
    from matplotlib.figure import Figure
except ImportError as error:
    raise ImportError("Plots need Matplotlib, which is in itemsift's `plot` extra.") from error

_FORMATS = "png", "svg", "pdf"
_PIXELS_PER_INCH = 96
_FILLS = "#dbe7fb", "#d5f0e6", "#fbe9cf", "#e9dff9", "#fadde3", "#d8eef4"
_OBSERVED, _EXPECTED = "#2563c9", "#aab4c3"


class Plot(Figure):
    """A figure that shows itself in a notebook, without pyplot."""

    def _repr_png_(self) -> bytes:
        picture = io.BytesIO()
        self.savefig(picture, format="png", bbox_inches="tight")
        return picture.getvalue()


def plot(itemsets: Itemsets, path: FilePath | None, kind: str, n: int | None) -> Plot:
    draw, usual_n = _KINDS[one_of("kind", kind, *_KINDS)]
    extension = PurePath(str(path)).suffix[1:].lower()
    if path is not None and extension not in _FORMATS:
        raise InputError(f"Cannot save a plot as {path}. End its name with .png, .svg or .pdf.")
    figure = Plot(figsize=(6, 1), dpi=_PIXELS_PER_INCH)
    axes = figure.add_axes((0, 0, 1, 1), frame_on=False)
    if len(itemsets):
        n_drawn = draw(figure, axes, itemsets[: usual_n if n is None else whole_number("n", n)])
        title = f"What goes together: {n_drawn:,} of {plural(len(itemsets), 'itemset')}"
    else:
        axes.set_axis_off()
        title = "Nothing was found"
    axes.set_title(f"{title}\n{itemsets.run.partial_mark}".strip(), loc="left", fontsize=11, pad=12)
    if path is not None:
        with replacing(path) as file:
            figure.savefig(file, format=extension, dpi=2 * _PIXELS_PER_INCH, bbox_inches="tight")
    return figure


def _draw_network(figure: Figure, axes: Axes, itemsets: Itemsets) -> int:
    drawn = network(itemsets, len(itemsets))
    figure.set_size_inches(drawn.width / _PIXELS_PER_INCH, drawn.height / _PIXELS_PER_INCH)
    axes.set(xlim=(0, drawn.width), ylim=(drawn.height, 0), xticks=[], yticks=[])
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
    return drawn.n_itemsets


def _draw_bars(figure: Figure, axes: Axes, itemsets: Itemsets) -> int:
    rows, counts = range(len(itemsets)), itemsets["count"]
    names = [" + ".join(map(str, items)) for items in itemsets["items"]]
    figure.set_size_inches(5, 0.42 * len(rows))
    axes.bar_label(
        axes.barh(rows, counts, 0.7, color=_OBSERVED, label="Observed"), padding=4, size=8
    )
    axes.barh(rows, counts / itemsets["lift"], 0.35, color=_EXPECTED, label="Expected by chance")
    labels = ["\n".join(textwrap.wrap(printable(name), 60, max_lines=2)) for name in names]
    axes.set_yticks(rows, labels, size=8, parse_math=False)
    axes.set(xlabel="Records", ylim=(len(rows) - 0.5, -0.5))
    axes.tick_params(length=0)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize=9)
    return len(rows)


_KINDS = {"network": (_draw_network, MOST_ITEMSETS), "bars": (_draw_bars, 20)}
