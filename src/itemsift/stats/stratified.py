"""The exact conditional test for several strata: the exact form of Cochran-Mantel-Haenszel."""

import math

from itemsift.arrays import Counts, Out
from itemsift.kernels.jit import kernel, routine
from itemsift.stats.distributions.hypergeometric import moments
from itemsift.stats.distributions.hypergeometric_sum import Summands, gather, log_tail_of_sum
from itemsift.stats.distributions.tail_bounds import most_log_p, quick_log_p
from itemsift.stats.scores import Scores, Thresholds, add_quotient, leverage_and_lift, reaches


@routine
def _moments(summands: Summands, length: int, fixed: int) -> tuple[float, float, float]:
    """The expected count as a sum of two floats, so that equal values round alike; the variance."""
    high, low, variance = float(fixed), 0.0, 0.0
    for y, z, n, times in summands.margins[:length]:
        high, low = add_quotient(high, low, float(y * times), float(z), float(n))
        variance += times * moments(y, z, n)[1]
    return high + low, low - ((high + low) - high), variance


@kernel
def score_stratified(
    tables: Counts,  # [itemset, subset, stratum]
    n_records: int,
    thresholds: Thresholds,
    scores: Out[Scores],
    summands: Out[Summands],
) -> None:
    last = tables.shape[1] - 1
    for row in range(len(tables)):
        table, count = tables[row], 0
        for t in range(table.shape[1]):
            count += table[last, t]
        weakest, high, low, variance, length, fixed = 1, 0.0, 0.0, 0.0, 0, 0
        for mask in range(1, last // 2 + 1):
            length, fixed = gather(table[mask], table[last - mask], table[0], summands)
            found = _moments(summands, length, fixed)
            if found[0] > high or (found[0] == high and found[1] > low):
                weakest, (high, low, variance) = mask, found
        leverage, lift = leverage_and_lift(count, high, low, n_records)
        scores.count[row], scores.expected[row], scores.log_p[row] = count, high, math.inf
        scores.leverage[row], scores.lift[row] = leverage, lift
        if not reaches(leverage, lift, thresholds):
            continue
        scores.log_p[row] = quick_log_p(count, high, variance, thresholds)
        if scores.log_p[row] == math.inf or not thresholds.with_p:
            continue
        worst = -math.inf
        for step in range(last // 2 + 1):
            mask = step if step else weakest  # the likeliest to fail goes first
            if step != weakest and worst <= thresholds.max_log_p:
                if last != 3:  # a pair has only the partition that is at hand
                    length, fixed = gather(table[mask], table[last - mask], table[0], summands)
                mean, _, variance = _moments(summands, length, 0)
                if most_log_p(count - fixed, mean, variance) > worst:
                    worst = max(
                        worst, log_tail_of_sum(count - fixed, mean, variance, summands, length)
                    )
        scores.log_p[row] = worst if worst <= thresholds.max_log_p else math.inf
