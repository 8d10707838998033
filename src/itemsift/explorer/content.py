"""What the page shows of a result, as plain values. No record is among them."""

import math
import warnings
from collections import defaultdict
from dataclasses import asdict
from typing import Any

from itemsift.explorer.network import network
from itemsift.miners.selfsufficient.explanation import Explanation, Partition
from itemsift.miners.selfsufficient.found import Found
from itemsift.results.cells import p_text
from itemsift.results.itemsets import Itemsets

MOST_ROWS = 25_000  # of the findings, and of the rejected itemsets
Json = dict[str, Any]


def content(found: Found) -> Json:
    cautions = [found.run.partial_mark] if not found.complete else []
    for name, itemsets in ("findings", found), ("rejected itemsets", found.rejected):
        if len(itemsets) > MOST_ROWS:
            cautions.append(
                f"The page lists the first {MOST_ROWS:,} of {len(itemsets):,} {name}. "
                "JSON holds them all."
            )
            warnings.warn(cautions[-1], stacklevel=2)
    findings, rejected = found[:MOST_ROWS], found.rejected[:MOST_ROWS]
    return {
        "nRecords": found.data.n_records,
        "nItems": found.data.n_items,
        "nFindings": len(found),
        "read": found.data.summary,
        "method": found.run.method,
        "notes": found.run.notes,
        "cautions": cautions,
        "findings": entries(found.explain_all(findings), findings),
        "rejected": entries(found.explain_all(rejected), rejected),
        "network": asdict(network(found)),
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
