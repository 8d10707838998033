"""What the supersets of an itemset can reach at best.

Every superset has a partition into one item and the rest. At best it keeps all `count` records,
the rest occurs nowhere else, the `lacking` records without the item stay in its domain, and of the
records with the item only the `sure` ones, which have no unknowns, stay too. With no unknowns this
gives Webb and Vreeken's equation 19 and their bound on p.
"""

import math
from typing import NamedTuple

from itemsift.arrays import Ints
from itemsift.kernels.jit import kernel, routine
from itemsift.stats.scoring import LEVERAGE, LIFT

SLACK = 1e-9  # bounds err by this share on the safe side of rounding
NEVER = 1 << 40  # a minimum count that nothing reaches


class ItemFacts(NamedTuple):
    """By item. With strata, `sure` is 0: the bounds then hold however the records are divided."""

    counts: Ints
    sure: Ints
    lacking: Ints


class Goal(NamedTuple):
    """What the itemsets of one size must reach for the search to go on with them."""

    measure: int
    value: float
    n_records: int
    significant: Ints  # by item, the least count that can pass the Fisher test


@routine
def _alike(facts: ItemFacts, a: int, b: int) -> bool:
    same_counts = facts.counts[a] == facts.counts[b] and facts.sure[a] == facts.sure[b]
    return bool(same_counts and facts.lacking[a] == facts.lacking[b])


@kernel
def least_significant(facts: ItemFacts, log_alpha: float, least: Ints) -> None:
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


@routine
def min_count(facts: ItemFacts, goal: Goal, item: int) -> int:
    """The least count at which an itemset that holds the item could reach the goal."""
    sure, lacking, least = facts.sure[item], facts.lacking[item], goal.significant[item]
    if goal.measure == LIFT and sure and (sure + lacking) / sure < goal.value:
        return NEVER
    if goal.measure == LEVERAGE and goal.value > 0:
        # Solve count * lacking / (max(sure, count) + lacking) >= excess.
        excess = goal.value * goal.n_records * (1 - SLACK)
        if excess >= lacking:
            return NEVER
        needed = max(excess * (sure + lacking) / lacking, excess * lacking / (lacking - excess))
        return int(max(least, math.ceil(min(needed, NEVER))))
    return int(least)


@kernel
def min_counts(facts: ItemFacts, goal: Goal, items: Ints, least: Ints) -> None:
    for i in range(len(items)):
        least[i] = min_count(facts, goal, items[i])
