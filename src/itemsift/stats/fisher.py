"""Fisher's exact test of every partition of an itemset, as in OPUS Miner."""

import math
from typing import NamedTuple

from itemsift.arrays import Counts, Out, UInt32s
from itemsift.kernels.casts import unsigned32, wide
from itemsift.kernels.jit import kernel, method, routine
from itemsift.stats.distributions.hypergeometric import log_tail, moments
from itemsift.stats.distributions.tail_bounds import is_weak, most_log_p, quick_log_p
from itemsift.stats.scores import Scores, Thresholds, leverage_and_lift, may_reach, reaches


@routine
def _values(count: int, product: int, n: int, n_records: int) -> tuple[float, float]:
    """Leverage and lift where `product / n` are expected, from whole numbers."""
    return leverage_and_lift(count * n, product, 0, max(n, 1) * n_records)


@kernel
def score_pooled(
    tables: Counts, n_records: int, thresholds: Thresholds, scores: Out[Scores]
) -> None:
    """`tables` is [itemset, subset, one stratum]."""
    last = tables.shape[1] - 1
    for row in range(len(tables)):
        table = tables[row]
        n, count = table[0, 0], table[last, 0]
        weakest, product = 1, 0
        for mask in range(1, last // 2 + 1):
            if table[mask, 0] * table[last - mask, 0] > product:
                weakest, product = mask, table[mask, 0] * table[last - mask, 0]
        leverage, lift = _values(count, product, n, n_records)
        scores.count[row], scores.expected[row] = count, product / max(n, 1)
        scores.leverage[row], scores.lift[row], scores.log_p[row] = leverage, lift, math.inf
        if not reaches(leverage, lift, thresholds):
            continue
        if not thresholds.with_p:
            y, z = table[weakest, 0], table[last - weakest, 0]
            mean, variance = moments(y, z, max(n, 1))
            scores.log_p[row] = quick_log_p(count, mean, variance, thresholds)
            continue
        worst = -math.inf
        for step in range(last // 2 + 1):
            mask = step if step else weakest  # the likeliest to fail goes first
            y, z = table[mask, 0], table[last - mask, 0]
            mean, variance = moments(y, z, max(n, 1))
            if step != weakest and most_log_p(count, mean, variance) > worst:
                worst = max(worst, log_tail(count, y, z, n))
                if worst > thresholds.max_log_p:
                    break
        else:
            scores.log_p[row] = worst


class PooledMargins(NamedTuple):
    """Implements `Margins` with the trie's own counts."""

    counts: UInt32s  # by node
    n: int
    thresholds: Thresholds
    chi_square: float  # from `weak_chi_square`
    is_cheap: bool = True

    @method
    def expected_or_fail(self, count: int, y: int, z: int) -> float:
        y, z = wide(self.counts[unsigned32(y)]), wide(self.counts[unsigned32(z)])
        mean, variance = moments(y, z, self.n)
        weak = is_weak(count, mean, variance, self.chi_square)
        return math.inf if weak or not may_reach(count, mean, self.n, self.thresholds) else mean

    @method
    def optimistic_estimate(self, count: int, y: int, z: int) -> tuple[float, float]:
        y, z = wide(self.counts[y]), wide(self.counts[z])
        leverage, lift = _values(count, y * z, self.n, self.n)
        if reaches(leverage, lift, self.thresholds):
            mean, variance = moments(y, z, self.n)
            if quick_log_p(count, mean, variance, self.thresholds) < math.inf:
                return leverage, lift
        return -math.inf, -math.inf
