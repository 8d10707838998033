"""OPUS Miner's optimistic estimates: what the supersets of an itemset can reach at best.

Every superset has a partition into one item and the rest. At best it keeps all `count` records,
the rest occurs nowhere else, the `lacking` records without the item stay in its domain, and of the
records with the item only the `sure` ones, which have no unknowns, stay too. With no unknowns this
gives Webb and Vreeken's equation 19 and their bound on p.
"""

import math
from typing import NamedTuple

import numpy as np

from itemsift.arrays import Counts, Floats, Out, Ranks
from itemsift.kernels.jit import kernel, routine
from itemsift.stats.scores import SLACK, Thresholds, leverage_and_lift, may_reach

NEVER = 1 << 40  # a minimum count that nothing reaches


class ItemFacts(NamedTuple):
    """By rank. With strata, `sure` is 0: the bounds then hold however the records are divided."""

    counts: Counts
    sure: Counts
    lacking: Counts


@routine
def least_expected(count: int, sure: int, lacking: int) -> float:
    """The expected count in the best case."""
    holding = max(sure, count)
    return count * holding / max(holding + lacking, 1)


@routine
def _alike(facts: ItemFacts, a: int, b: int) -> bool:
    same_counts = facts.counts[a] == facts.counts[b] and facts.sure[a] == facts.sure[b]
    return bool(same_counts and facts.lacking[a] == facts.lacking[b])


@kernel
def _least_significant(facts: ItemFacts, log_alpha: float, least: Out[Counts]) -> None:
    """For each item, the least count at which an itemset that holds it could be significant."""
    alpha = math.exp(log_alpha) * (1 + SLACK)
    for item in range(len(least)):
        sure, lacking, count, p = facts.sure[item], facts.lacking[item], 0, 1.0
        if item and _alike(facts, item - 1, item):
            least[item] = least[item - 1]
            continue
        while count < facts.counts[item] and (p > alpha or count == 0):
            holding = sure - count if count < sure else count + 1
            p *= holding / (holding + lacking)
            count += 1
        least[item] = count if p <= alpha else NEVER


@kernel
def _raise_to_value(
    facts: ItemFacts, items: Ranks, n: int, thresholds: Thresholds, least: Out[Counts]
) -> None:
    """Raise each item's least count until its best case reaches the thresholds, by bisection."""
    for i in range(len(items)):
        item, low = items[i], least[i]
        sure, lacking, high = facts.sure[item], facts.lacking[item], facts.counts[item] + 1
        if not may_reach(1, least_expected(1, sure, lacking), 0, thresholds):
            low = high  # lift is greatest for the rarest superset
        by_leverage, probe = Thresholds(thresholds.min_leverage, -math.inf, 0.0), high - 1
        while low < high and thresholds.min_leverage > 0:
            if may_reach(probe, least_expected(probe, sure, lacking), n, by_leverage):
                high = probe
            else:
                low = probe + 1
            probe = (low + high) >> 1
        least[i] = low if low <= facts.counts[item] else NEVER


@kernel
def _estimate(facts: ItemFacts, n: int, leverage: Out[Floats], lift: Out[Floats]) -> None:
    for item, count in enumerate(facts.counts):
        expected = least_expected(count, facts.sure[item], facts.lacking[item])
        leverage[item], lift[item] = leverage_and_lift(count, expected, 0.0, n)


class ItemBounds:
    """Both bounds, as one minimum count for the itemsets that hold an item."""

    def __init__(self, facts: ItemFacts, n_records: int) -> None:
        self.facts, self.n_records = facts, n_records
        self._significant: dict[float, Counts] = {}

    def min_counts(self, items: Ranks, thresholds: Thresholds) -> Counts:
        log_alpha = min(thresholds.max_log_p, 0.0)
        if log_alpha not in self._significant:
            least = np.empty_like(self.facts.counts)
            _least_significant(self.facts, log_alpha, least)
            self._significant[log_alpha] = least
        least = self._significant[log_alpha][items]
        _raise_to_value(self.facts, items, self.n_records, thresholds, least)
        return least

    def optimistic_estimates(self) -> tuple[Floats, Floats]:
        """By item, the leverage and the lift of a superset that has all its records."""
        leverage, lift = np.empty((2, len(self.facts.counts)))
        _estimate(self.facts, self.n_records, leverage, lift)
        return leverage, lift
