"""The figures. `panels` maps a title to rows, and a row is a name with one cost for each column."""

from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator

COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#555555"]


def bars(path, panels, columns, label):
    """Bars on a log scale, from 1. A hatched bar is a lower bound."""
    figure, all_axes = _figure(panels)
    for axes, rows in zip(all_axes, panels.values(), strict=True):
        for place, column in enumerate(columns):
            costs = [row[place] for row in rows.values()]
            drawn = axes.bar(
                [row + 0.42 * (place - 0.5) for row in range(len(rows))],
                [cost.value - 1 for cost in costs],
                width=0.42,
                bottom=1,
                color=COLOURS[place],
                edgecolor="white",
                hatch=["//" if cost.stopped else "" for cost in costs],
                label=column,
            )
            axes.bar_label(drawn, map(str, costs), fontsize=8)
        axes.set_xticks(range(len(rows)), rows, fontsize=9)
    _save(figure, path, label)


def lines(path, panels, xs, x_label, label):
    """Lines on log scales. An arrowhead marks a lower bound."""
    figure, all_axes = _figure(panels)
    for axes, rows in zip(all_axes, panels.values(), strict=True):
        for colour, (name, costs) in zip(COLOURS, rows.items(), strict=False):
            axes.plot(xs, [cost.value for cost in costs], ".-", color=colour, label=name)
            for x, cost in zip(xs, costs, strict=True):
                if cost.stopped:
                    axes.plot(x, cost.value, "^", color=colour, markersize=10)
        least = min(costs[0].value for costs in rows.values())
        axes.plot(xs, [least * x / xs[0] for x in xs], ":", color="black", label="linear growth")
        axes.set(xscale="log", xlabel=x_label)
        axes.set_xticks(xs, [f"{x:,}" for x in xs])
        axes.xaxis.set_minor_locator(NullLocator())
    _save(figure, path, label)


def _figure(panels):
    figure = Figure(figsize=(2 + 4 * len(panels), 3.6), layout="constrained")
    all_axes = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
    for axes, title in zip(all_axes, panels, strict=True):
        axes.set(title=title, yscale="log")
        axes.grid(axis="y", color="#e5e5e5")
        axes.set_axisbelow(True)
        axes.yaxis.set_major_formatter("{x:,g}")
        axes.spines[["top", "right"]].set_visible(False)
    return figure, all_axes


def _save(figure, path, label):
    figure.axes[0].set_ylabel(label)
    low, high = figure.axes[0].get_ylim()
    if high / low < 100:
        figure.axes[0].yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    figure.axes[-1].legend(frameon=False, fontsize=9)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=90)
