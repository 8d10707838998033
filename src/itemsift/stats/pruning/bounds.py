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
from itemsift.stats.scores import SLACK, Thresholds, leverage_and_lift

NEVER = 1 << 40  # a minimum count that nothing reaches
_ROOT_FACTORIALS = np.array([0] + [math.exp(math.lgamma(a + 1) / a) for a in range(1, 32)])


class ItemFacts(NamedTuple):
    """By rank. With strata, `sure` is 0: that bound holds however the records are divided."""

    counts: Counts
    lacking: Counts
    sure: Counts
    least_rate: Floats  # in any stratum of any domain, the least share of records with the item
    least_factor: Floats  # the least that one more record in common can multiply p by


@routine
def least_factor(a: int, n: float) -> float:
    """For an item in a of n records: C(a, c) / C(n, c) is at least (a!^(1/a) / n)^c, for any c."""
    root = _ROOT_FACTORIALS[a] if a < len(_ROOT_FACTORIALS) else a / math.e
    return float(root * (1 - SLACK) / n)


@routine
def may_grow(excess: float, least_rate: float, n: float, thresholds: Thresholds) -> bool:
    """Whether the best case reaches the thresholds. Its lift is greatest in a single record."""
    by_leverage = excess * (1 + SLACK) + SLACK >= thresholds.min_leverage * n
    return by_leverage & (least_rate * max(thresholds.min_lift, 0.0) <= 1 + SLACK)


@routine
def _best_excess(facts: ItemFacts, item: int, count: int) -> float:
    return count * float(1 - max(facts.least_rate[item], count / (count + facts.lacking[item])))


@routine
def _alike(facts: ItemFacts, a: int, b: int) -> bool:
    same = (facts.counts[a] == facts.counts[b]) & (facts.lacking[a] == facts.lacking[b])
    same &= facts.sure[a] == facts.sure[b]
    return bool(same & (facts.least_factor[a] == facts.least_factor[b]))


@kernel
def _least_significant(facts: ItemFacts, log_alpha: float, least: Out[Counts]) -> None:
    """For each item, the least count at which an itemset that holds it could be significant."""
    alpha = math.exp(log_alpha) * (1 + SLACK)
    for item in range(len(least)):
        if item and _alike(facts, item - 1, item):
            least[item] = least[item - 1]
            continue
        sure, lacking, count, p = facts.sure[item], facts.lacking[item], 0, 1.0
        in_strata, factor = 1.0, facts.least_factor[item]
        while count < facts.counts[item] and (max(p, in_strata) > alpha or count == 0):
            holding = sure - count if count < sure else count + 1
            p, in_strata, count = p * (holding / (holding + lacking)), in_strata * factor, count + 1
        least[item] = count if max(p, in_strata) <= alpha else NEVER


@routine
def least_amount(held: float, lacking: float, rate: float, n: float, wanted: Thresholds) -> float:
    """The count or weight from which an item's best case `may_grow`, or infinity if none does."""
    excess = max((wanted.min_leverage * n - SLACK) / (1 + SLACK), 0.0)
    share = min(1 - rate + SLACK, 1 - excess / lacking) if excess else 1.0  # see `_best_excess`
    is_possible = share > 0 and excess <= share * held and may_grow(math.inf, rate, n, wanted)
    return excess / share if is_possible else math.inf


@kernel
def _raise_to_value(
    facts: ItemFacts, items: Ranks, n: int, thresholds: Thresholds, least: Out[Counts]
) -> None:
    for i, item in enumerate(items):
        count, lacking, rate = facts.counts[item], facts.lacking[item], facts.least_rate[item]
        needed = max(least_amount(count, lacking, rate, n, thresholds), least[i])
        least[i] = math.ceil(needed) if needed <= count else NEVER


@kernel
def least_weights(
    held: Floats,
    lacking: Floats,
    rates: Floats,
    items: Ranks,
    total: float,
    thresholds: Thresholds,
    least: Out[Floats],
) -> None:
    for i, item in enumerate(items):
        least[i] = least_amount(held[item], lacking[item], rates[item], total, thresholds)


@kernel
def _estimate(facts: ItemFacts, n: int, leverage: Out[Floats], lift: Out[Floats]) -> None:
    for item, count in enumerate(facts.counts):
        expected = count - _best_excess(facts, item, count)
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
        least = self._significant[log_alpha].take(items)
        _raise_to_value(self.facts, items, self.n_records, thresholds, least)
        return least

    def optimistic_estimates(self) -> tuple[Floats, Floats]:
        """By item, the leverage and the lift of a superset that has all its records."""
        leverage, lift = np.empty((2, len(self.facts.counts)))
        _estimate(self.facts, self.n_records, leverage, lift)
        return leverage, lift
