"""What the report and the plots show of the findings. No record is among them."""

import math
import warnings
from collections import defaultdict
from collections.abc import Callable
from dataclasses import asdict
from typing import TYPE_CHECKING

from itemsift.errors import one_of, whole_number
from itemsift.miners.itemsets import Itemsets
from itemsift.miners.selfsufficient.explanation import Explanation, Partition
from itemsift.report.network import MOST_ITEMSETS, Network, network
from itemsift.report.page import Json
from itemsift.results.cells import p_text
from itemsift.results.files import FilePath
from itemsift.results.formats import save_picture
from itemsift.text import plural

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_ROWS = 25_000  # of the findings, and of the rejected itemsets
_PLOTTED = {"network": MOST_ITEMSETS, "bars": 20}


def plot(found: Itemsets, path: FilePath | None, kind: str, n: int | None) -> "Figure":
    from itemsift.report.plot import Plot, draw_bars, draw_network  # Matplotlib is optional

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
    measure = "value" if "value" in top.columns else top.run.options["measure"]
    return network(top["items"], top[measure])


def content(
    found: Itemsets, rejected: Itemsets, explain_all: Callable[[Itemsets], list[Explanation]]
) -> Json:
    cautions = [found.run.partial_mark] if not found.complete else []
    for name, itemsets in ("findings", found), ("rejected itemsets", rejected):
        if len(itemsets) > MOST_ROWS:
            cautions.append(
                f"The page lists the first {MOST_ROWS:,} of {len(itemsets):,} {name}. "
                "JSON holds them all."
            )
            warnings.warn(cautions[-1], stacklevel=2)
    findings, rejected = found[:MOST_ROWS], rejected[:MOST_ROWS]
    return {
        "nRecords": found.data.n_records,
        "nItems": found.data.n_items,
        "nFindings": len(found),
        "read": found.data.summary,
        "method": found.run.method,
        "notes": found.run.notes,
        "cautions": cautions,
        "findings": entries(explain_all(findings), findings),
        "rejected": entries(explain_all(rejected), rejected),
        "network": asdict(network_of(found[:MOST_ITEMSETS])),
    }


def entries(explanations: list[Explanation], itemsets: Itemsets) -> list[Json]:
    """An entry for each itemset. Its rules are those that predict one item, the surest first."""
    rules = itemsets.rules(max_consequent=1, sort_by="confidence")
    rules_of = defaultdict(list)
    for antecedent, (consequent,), confidence, lift in zip(
        *map(rules.values, ("antecedents", "consequents", "confidence", "lift")), strict=True
    ):
        by_chance = confidence / lift
        rule = str(consequent), confidence, by_chance
        rules_of[frozenset((*antecedent, consequent))].append(rule)
    return [_entry(one) | {"rules": rules_of[frozenset(one.items)]} for one in explanations]


def _entry(explanation: Explanation) -> Json:
    """One itemset, for the table and for the panel that explains it."""
    items, weakest = explanation.items, explanation.partitions[0]
    bit_of = {item: 1 << position for position, item in enumerate(items)}
    critical = explanation.log10_critical_value

    def bar(partition: Partition) -> tuple[int, float, bool]:
        """One part as a bit mask, the expected count, and whether the count is well above it."""
        mask = sum(map(bit_of.__getitem__, partition.left))
        return mask, float(f"{partition.expected:.7g}"), partition.passes(critical)

    apart = None  # the test without the records that supersets account for, if that decided
    if explanation.partition is not weakest:
        apart = {"count": explanation.count, "split": bar(explanation.partition)}
    return {
        "items": list(map(str, items)),
        "verdict": explanation.verdict,
        "reason": str(explanation),
        "count": weakest.count,
        "expected": max(partition.expected for partition in explanation.partitions),
        "leverage": explanation.leverage,
        "lift": explanation.lift if math.isfinite(explanation.lift) else None,
        "p": p_text(weakest.log10_p),
        "log10P": weakest.log10_p,
        "splits": list(map(bar, explanation.partitions)),
        "supersets": [list(map(str, superset)) for superset in explanation.supersets[:5]],
        "apart": apart,
    }
