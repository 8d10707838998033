"""Chernoff-type bounds on p, which spare most partitions the exact test.

A hypergeometric count is a sum of independent coin flips, and so is a sum of such counts. Tilted
to have its mean at the observed count, such a sum has its mode there too, with a chance of at least
1 / sqrt(1 + 12 count). The tilt costs no more than it would for the binomial that has the same mean
and variance (by Jensen's inequality), and that deviance is at most the chi-square.
"""

import math

from itemsift.kernels.jit import routine
from itemsift.stats.scores import SLACK, Thresholds


def weak_chi_square(max_log_p: float, n_records: int) -> float:
    """A signed chi-square that every significant partition exceeds."""
    if max_log_p >= math.log(0.5):
        return -math.inf
    return max(-max_log_p - 0.5 * math.log1p(12 * n_records), 0.0) * (1 - SLACK)


@routine
def is_weak(count: int, mean: float, variance: float, chi_square: float) -> bool:
    excess = count - mean
    within_binomial = excess * (mean - variance) <= variance * mean
    return within_binomial & (excess * abs(excess) <= chi_square * variance)


@routine
def quick_log_p(count: int, mean: float, variance: float, thresholds: Thresholds) -> float:
    """A lower bound on log p, or infinity if that fails the thresholds."""
    log_p, flips = -math.inf, mean * mean / max(mean - variance, SLACK * mean) * (1 - SLACK)
    if count <= mean:
        log_p = math.log(0.5) - SLACK
    elif count < flips and thresholds.max_log_p < 0:
        deviance = count * math.log(count / mean)
        deviance += (flips - count) * math.log1p((mean - count) / (flips - mean))
        log_p = -deviance * (1 + 1e-6) - 0.5 * math.log1p(12 * count)
    return log_p if log_p <= thresholds.max_log_p else math.inf


@routine
def most_log_p(count: int, mean: float, variance: float) -> float:
    """An upper bound on log p, by Bennett's inequality."""
    excess = count - mean
    if excess <= 0 or variance <= 0:
        return 0.0
    return (excess - (variance + excess) * math.log1p(excess / variance)) * (1 - 1e-6) + SLACK
