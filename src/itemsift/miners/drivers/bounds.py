"""Chernoff-type bounds on a rule's p, and the least p of any longer rule.

That least p is the one of the best table that dropping records can leave, as in Kingfisher.
"""

import math

from itemsift.arrays import Bytes, Counts, Flags, Out
from itemsift.kernels.jit import kernel, routine
from itemsift.stats.distributions.hypergeometric import moments
from itemsift.stats.distributions.tail_bounds import most_log_p, quick_log_p
from itemsift.stats.scores import SLACK, Thresholds

FAILS, UNSURE, PASSES = range(3)


@kernel
def bound_tests(tables: Counts, thresholds: Thresholds, verdicts: Out[Bytes]) -> None:
    """`tables` is [rule, subset, stratum]. The target is the lowest bit of a subset."""
    whole = tables.shape[1] - 2
    for row in range(len(tables)):
        table, verdict, count = tables[row], PASSES, 0
        for t in range(table.shape[1]):
            count += table[whole + 1, t]
        for subset in range(whole - 2, -1, -2):
            mean = variance = 0.0
            for t in range(table.shape[1]):
                if table[whole, t] * table[subset + 1, t]:
                    own = moments(table[whole, t], table[subset + 1, t], table[subset, t])
                    mean, variance = mean + own[0], variance + own[1]
            if quick_log_p(count, mean, variance, thresholds) == math.inf:
                verdict = FAILS
                break
            if most_log_p(count, mean, variance) > thresholds.max_log_p:
                verdict = UNSURE
        verdicts[row] = verdict


@routine
def _can_reach(a: int, b: int, max_log_p: float) -> bool:
    """Whether one in (a + b choose a) is so small."""
    if min(a, b) * math.log(2) >= -max_log_p:
        return True
    log_ways = math.lgamma(a + b + 1) - math.lgamma(a + 1) - math.lgamma(b + 1)
    return log_ways * (1 + SLACK) + SLACK >= -max_log_p


@kernel
def may_grow(tables: Counts, max_log_p: float, flags: Out[Flags]) -> None:
    """From the tables of each rule's last condition, among the records that hold the others.

    A longer rule must split this one's records, and the last condition must still add to it.
    """
    for row in range(len(tables)):
        n = targets = coverage = count = 0
        for t in range(tables.shape[2]):
            n, targets = n + tables[row, 0, t], targets + tables[row, 1, t]
            coverage, count = coverage + tables[row, 2, t], count + tables[row, 3, t]
        neither = n - targets - coverage + count
        flags[row] = _can_reach(count, min(coverage - count, neither), max_log_p)
