"""Scaling the exact test by the design effect, in the manner of Rao and Scott's correction.

The design effect compares two ultimate-cluster estimates of the variance of a partition's excess:
that of the design, and that with no weights and each record as its own cluster.
"""

import math
from typing import NamedTuple

from itemsift.arrays import Floats, Out
from itemsift.counting.sampling.cluster_sums import N_CLUSTERS, N_HOLDING, SQUARES, TOTAL
from itemsift.kernels.jit import kernel, routine
from itemsift.stats.distributions.tails import log_t_tail, normal_quantile

_NOISE = 1e-9  # a variance that is this share of its squares is rounding error
_KEPT = 2.0**30  # a ratio's precision; beyond that it would depend on the order of the sums


class Scaled(NamedTuple):
    """By partition."""

    log_p: Floats
    ratio: Floats  # what the exact test's z was multiplied by
    df: Floats  # clusters less design strata
    n_holding: Floats  # the clusters that hold both parts


@kernel
def score_cells(tables: Floats, scores: Out[Floats], sums: Out[Floats]) -> None:
    """The linearised excess (y - mean y)(z - mean z), from tables by [partition, 4, stratum].

    `scores` is as in `Partitions`. `sums`, by [partition, sum], is over unweighted lone records.
    """
    for row, table in enumerate(tables):
        n_records = total = squares = 0.0
        for t in range(tables.shape[2]):
            n, y, z, both = table[0, t], table[1, t], table[2, t], table[3, t]
            a, b = (y / n, z / n) if n else (0.0, 0.0)
            counts = both, y - both, z - both, n - y - z + both
            for cell, score in enumerate(((1 - a) * (1 - b), (a - 1) * b, a * (b - 1), a * b)):
                scores[row, cell, t] = score
                total += counts[cell] * score
                squares += counts[cell] * score * score
            n_records += n
        sums[row, N_CLUSTERS], sums[row, TOTAL], sums[row, SQUARES] = n_records, total, squares


@routine
def _variance(sums: Floats) -> float:
    variance = 0.0
    for h in range(len(sums)):
        n, total, squares = sums[h, N_CLUSTERS], sums[h, TOTAL], sums[h, SQUARES]
        if n == 1:  # it has no others to differ from, so it is measured from zero
            variance += squares
        elif n > 1 and squares - total * total / n > _NOISE * squares:
            variance += (squares - total * total / n) * n / (n - 1)
    return variance


@kernel
def rescale(log_p: Out[Floats], ratio: Floats, df: Floats) -> None:
    """Scale exact tests by the design effects of others, as `scale` gave them."""
    for row in range(len(log_p)):
        z = normal_quantile(log_p[row]) if log_p[row] < math.log(0.5) else 0.0
        log_p[row] = max(log_t_tail(ratio[row] * z, df[row]), log_p[row]) if df[row] else 0.0


@kernel
def scale(log_p: Floats, sums: Floats, plain: Floats, sign: float, scaled: Out[Scaled]) -> None:
    """From each partition's exact p, and its sums by [partition, design stratum, sum].

    `plain` has those with no weights and no clusters. `sign` is 1 for the test of an excess, and
    -1 for that of a deficit.
    """
    for row in range(len(log_p)):
        own, total, plain_total, squares, df = sums[row], 0.0, 0.0, 0.0, 0.0
        n_holding = 0.0
        for h in range(len(own)):
            n_holding += own[h, N_HOLDING]
            total += sign * own[h, TOTAL]
            plain_total += sign * plain[row, h, TOTAL]
            squares += own[h, SQUARES]
            df += max(own[h, N_CLUSTERS] - 1, 0)
        variance, plain_variance = _variance(own), _variance(plain[row])
        is_excess = log_p[row] < math.log(0.5) and plain_total > 0
        z = normal_quantile(log_p[row]) if is_excess else 0.0
        ratio = math.sqrt(plain_variance / variance) if variance else 1.0 * (plain_variance > 0)
        if is_excess:
            ratio *= total / plain_total
            if plain_total > 2 * z * math.sqrt(plain_variance) and squares > 0 and sign > 0:
                # Where the parts all but coincide in half the records, every record scores alike,
                # and the plain variance vanishes. The self-normalised sum is safe to go by there.
                # It is not for a deficit, where the few records that would vary most are absent.
                ratio = max(ratio, total / math.sqrt(squares) / z)
        scaled.ratio[row] = ratio = math.floor(min(ratio, 1.0) * _KEPT + 0.5) / _KEPT
        scaled.df[row], scaled.n_holding[row] = df, n_holding
        scaled.log_p[row] = max(log_t_tail(ratio * z, df), log_p[row]) if df else 0.0
