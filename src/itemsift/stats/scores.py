"""Leverage, lift and p: what they are, and what an itemset must reach."""

import math
from typing import NamedTuple

import numpy as np

from itemsift.arrays import Floats
from itemsift.kernels.jit import routine
from itemsift.kernels.simd import fused_multiply_add

SLACK = 1e-9  # bounds err by this share on the safe side of rounding


class Thresholds(NamedTuple):
    min_leverage: float = -math.inf
    min_lift: float = -math.inf
    max_log_p: float = math.inf
    with_p: bool = True  # if not, log p is only a lower bound, from `tail_bounds`


ANY_SCORE = Thresholds()
WITHOUT_P = Thresholds(with_p=False)


class Scores(NamedTuple):
    """By itemset, the figures of its weakest partitions."""

    count: Floats  # type: ignore[assignment]
    expected: Floats
    leverage: Floats
    lift: Floats
    log_p: Floats  # infinite where the thresholds were not met

    @classmethod
    def empty(cls, length: int) -> Scores:
        return cls(*np.empty((len(cls._fields), length)))


@routine
def add_quotient(high: float, low: float, y: float, z: float, n: float) -> tuple[float, float]:
    """Add y z / n to the sum of two floats `high + low`, and keep what rounding would lose."""
    product = y * z
    term = product / n
    summed = high + term
    taken = summed - high
    low += (high - (summed - taken)) + (term - taken)
    low += (fused_multiply_add(-term, n, product) + fused_multiply_add(y, z, -product)) / n
    return summed, low


@routine
def leverage_and_lift(count: float, high: float, low: float, n: float) -> tuple[float, float]:
    """Where `high + low` were expected. Both are rounded once, so equal values compare equal."""
    rounded = count - high
    excess = rounded + (((count - rounded) - high) - low)
    lift = count / high if count else 0.0
    if count and low:
        lift += (fused_multiply_add(-lift, high, count) - lift * low) / high
    return (excess / n if abs(excess) > 1e-24 * count else 0.0), lift


@routine
def reaches(leverage: float, lift: float, thresholds: Thresholds) -> bool:
    return leverage >= thresholds.min_leverage and lift >= thresholds.min_lift


@routine
def may_reach(count: float, expected: float, n: float, thresholds: Thresholds) -> bool:
    """As `reaches`, on the safe side of rounding and with no division."""
    count *= 1 + SLACK
    too_low = count - expected < thresholds.min_leverage * n
    return not (too_low | (count < thresholds.min_lift * expected))
