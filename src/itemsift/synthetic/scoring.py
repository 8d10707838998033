"""How found itemsets relate to planted ones: Webb and Vreeken's equations 20 to 23."""

from collections.abc import Hashable, Iterable
from typing import Any

CLASSES = ("exact", "intersection", "subset", "union-subset", "unrelated")


def recovery_class(itemset: Any, planted: Iterable[Iterable[Hashable]]) -> str:
    """One of CLASSES, for a found itemset or a collection of items."""
    items = frozenset(getattr(itemset, "items", itemset))
    overlapping = {frozenset(other) for other in planted if not items.isdisjoint(other)}
    if items in overlapping:
        return "exact"
    if n_supersets := sum(items < other for other in overlapping):
        return "intersection" if n_supersets > 1 else "subset"
    explained = set().union(*(other for other in overlapping if len(other & items) > 1))
    return "union-subset" if items <= explained else "unrelated"


def recovery(found: Iterable[Any], planted: Iterable[Iterable[Hashable]]) -> dict[str, int]:
    """How many of the found itemsets fall in each class: a row of the paper's Table I."""
    planted = [frozenset(itemset) for itemset in planted]
    counts = dict.fromkeys(CLASSES, 0)
    for itemset in found:
        counts[recovery_class(itemset, planted)] += 1
    return counts
