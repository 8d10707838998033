"""What the report and the plots show of the findings. No record is among them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import asdict

import numpy as np
lazy from matplotlib.figure import Figure

from itemsift.arrays import Floats
from itemsift.errors import one_of, whole_number
from itemsift.miners.itemsets import Itemsets
from itemsift.miners.selfsufficient.description import scope
from itemsift.miners.selfsufficient.folding import leaders
from itemsift.miners.selfsufficient.options import as_measure
from itemsift.report.about import allowed_for
from itemsift.report.network import MOST_ITEMSETS, Network, network
from itemsift.report.page import Json
from itemsift.results.cells import p_text
from itemsift.results.content import listing, page_content, why_nothing
from itemsift.results.files import FilePath
from itemsift.results.formats import save_picture
from itemsift.text import listed, plural
lazy from itemsift.report.plot import Plot, draw_bars, draw_network

MOST_ROWS = 25_000  # of the findings, and of the rejected itemsets
MEASURES = {
    "leverage": ("Extra records", "how many more records hold a set than chance would give"),
    "lift": ("Strength", "how many times as often a set occurs as chance would give"),
    "value": ("Extra revenue", "how much more money a set takes than chance would give"),
}
_PLOTTED = {"network": MOST_ITEMSETS, "bars": 20}


def plot(found: Itemsets, path: FilePath | None, kind: str, n: int | None) -> Figure:
    usual_n = _PLOTTED[one_of("kind", kind, *_PLOTTED)]
    top = found[: usual_n if n is None else whole_number("n", n)]
    if not len(top):
        figure, n = Plot(), 0
    elif kind == "network":
        figure, n = draw_network(drawn := network_of(top)), drawn.n_itemsets
    else:
        names = [" + ".join(map(str, items)) for items in top["items"]]
        figure, n = draw_bars(names, top["count"], top["count"] / top["lift"]), len(top)
    title = f"What goes together: {n:,} of {plural(len(found), 'itemset')}"
    figure.entitle(f"{title if n else 'Nothing was found'}\n{found.run.partial_mark}")
    if path is not None:
        save_picture(figure.picture, path)
    return figure


def network_of(top: Itemsets) -> Network:
    return network(top["items"], _values(top))


def _values(found: Itemsets) -> Floats:
    """Of the measure that the search ranked by."""
    is_own = "value" in found.columns
    return np.asarray(found["value" if is_own else as_measure(found.run.options["measure"]).column])


def content(
    found: Itemsets, rejected: Itemsets, explain: Callable[[Itemsets], list[Json]] | None = None
) -> Json:
    """`explain` gives the details of some rows. Without it, the page has to ask for each."""
    data, run = found.data, found.run

    def listed(name: str, itemsets: Itemsets, why_empty: str, noun: str = "") -> Json:
        entries = _rows(shown := itemsets[:MOST_ROWS])
        for entry, detail in zip(entries, explain(shown) if explain else (), strict=False):
            entry["detail"] = detail
        if "revenue" in shown.columns:
            for entry, *money in zip(
                entries, shown["revenue"], shown["excess_revenue"], strict=True
            ):
                entry["revenue"], entry["extraRevenue"] = map(float, money)
        for row, leader in enumerate(leaders(data, shown.codes).tolist()):
            if leader != row:
                entries[row]["under"] = leader
        return listing(name, entries, len(itemsets), why_empty, noun)

    nothing = why_nothing(run, f"no set of items{scope(run.options)} occurs together more often")
    lists = [listed("findings", found, nothing)]
    if run.options["filter"]:
        lists.append(listed("rejected", rejected, "Nothing was rejected.", "rejected itemsets"))
    facts = [_order(found), allowed_for(data), *_limits(found)]
    drawn = {"network": asdict(network_of(found[:MOST_ITEMSETS]))}
    return page_content("itemsets", data, run, lists, facts) | drawn


def _rows(itemsets: Itemsets) -> list[Json]:
    columns = map(itemsets.values, ("items", "count", "lift", "log10_p"))
    return [
        {
            "items": list(map(str, items)),
            "count": count,
            "expected": count / lift,
            "extra": count - count / lift,
            "lift": lift,
            "p": p_text(log10_p),
            "log10P": log10_p,
        }
        for items, count, lift, log10_p in zip(*columns, strict=True)
    ]


def _order(found: Itemsets) -> tuple[str, str]:
    measure, k, size = map(found.run.options.__getitem__, ("measure", "k", "max_size"))
    own = measure, "a measure of the analyst's own"
    label, meaning = own if "value" in found.columns else MEASURES[measure]
    sets = f"sets of up to {size} items" if size else "sets of any size"
    scope = f"The search was for {'all' if k is None else f'the best {k:,}'} {sets}."
    values = _values(found)
    if np.any((values[1:] > values[:-1]) & ~np.isclose(values[1:], values[:-1])):
        return "In an order that the analyst chose.", scope
    return f"Ordered by {label[0].lower()}{label[1:]}:", f"{meaning}. {scope}"


def _limits(found: Itemsets) -> Iterator[tuple[str, str]]:
    """Whatever else a reader must know to take the list for what it is."""
    options = found.run.options
    for sentence in found.data.design.omitted:
        heading, _, rest = sentence.partition(": ")
        yield f"{heading}:", rest
    for name, heading in ("including", "Must hold one of:"), ("excluding", "Left out:"):
        if options[name]:
            yield heading, f"{listed(map(found.data.spelled, options[name]))}."
    if options["across"] is not None:
        yield "Across groups:", "a set whose items all lie in one group is not listed."
    if not options["filter"]:
        yield "Not filtered:", "a set is listed even if a larger finding explains it."
    if not options["correction"]:
        yield "Not corrected for the many sets tried:", "some findings may be luck."
