"""A second look at itemsets that are judged on their own domain or in strata.

It needs only the *margins* of their tables: the domain, each item, and the rest without each item.
"""

from typing import NamedTuple

from itemsift.arrays import Counts, Flags, Floats, Int64s, Out
from itemsift.kernels.jit import kernel, routine
from itemsift.stats.bounds import least_expected
from itemsift.stats.hypergeometric import log_probability
from itemsift.stats.scores import SLACK, Thresholds, leverage_and_lift, may_reach


class MarginTables(NamedTuple):
    """Tables by [itemset, subset, stratum], with the domain first and the itemset last."""

    tables: Counts
    alone: Int64s  # by position, the subset that is that item
    rest: Int64s  # by position, the subset of all the other items
    sure: Counts  # by [itemset, position, stratum], the item's records that have no unknowns


@routine
def _can_grow(table: Counts, alone: Counts, sure: Counts, n: int, ahead: Thresholds) -> bool:
    """The best case of `bounds`, taken stratum by stratum."""
    excess, least_rate, log_p = 0.0, 1.0, 0.0
    for t in range(table.shape[1]):
        count, lacking = table[-1, t], table[0, t] - alone[t]
        if count and lacking:
            excess += count - least_expected(count, sure[t], lacking)
            least_rate = min(least_rate, least_expected(1, sure[t], lacking))
            if log_p > ahead.max_log_p:
                holding = max(sure[t], count)
                log_p += log_probability(count, count, holding, holding + lacking)
    by_leverage = may_reach(excess, 0.0, n, ahead)
    return by_leverage and may_reach(1, least_rate, 0, ahead) and log_p <= ahead.max_log_p + SLACK


@kernel
def screen_margins(
    margins: MarginTables, n: int, ahead: Thresholds, keep: Out[Flags], estimates: Out[Floats]
) -> None:
    """`estimates` is [leverage or lift, itemset]."""
    for row, table in enumerate(margins.tables):
        count, most_expected, keep[row] = 0, 0.0, True
        for t in range(table.shape[1]):
            count += table[-1, t]
        for j in range(len(margins.alone)):
            alone, rest, expected = table[margins.alone[j]], table[margins.rest[j]], 0.0
            for t in range(table.shape[1]):
                if rest[t]:
                    expected += alone[t] * rest[t] / table[0, t]
            most_expected = max(most_expected, expected * (1 - SLACK))
            keep[row] = keep[row] and _can_grow(table, alone, margins.sure[row, j], n, ahead)
        estimates[0, row], estimates[1, row] = leverage_and_lift(count, most_expected, 0.0, n)
