"""The hypergeometric distribution in logarithms, from the deviances of its four cells.

Of `n` records, `y` hold one part of an itemset, `z` hold the other, and `count` hold both.
"""

import math

import numpy as np

from itemsift.kernels.jit import routine

NEGLIGIBLE = 1e-17

# What Stirling's k ln k - k leaves of ln k!, for the k where its series is not yet exact.
_REMAINDERS = np.array([0.0] + [math.lgamma(k + 1) - k * math.log(k) + k for k in range(1, 64)])


@routine
def _remainder(k: int) -> float:
    if k < len(_REMAINDERS):
        return float(_REMAINDERS[k])
    inverse = 1.0 / k
    square = inverse * inverse
    return 0.5 * math.log(2 * math.pi * k) + inverse * (1 / 12 - square * (1 / 360 - square / 1260))


@routine
def _deviance(observed: int, surplus: int, margins: int) -> float:
    """A cell's share of -log P, where it is expected `margins / n` and has `surplus / n` more."""
    if observed == 0:
        return 0.0
    return observed * math.log1p(surplus / margins) + _remainder(observed)


@routine
def log_probability(count: int, y: int, z: int, n: int) -> float:
    """ln P(H = count). No large terms cancel, so it stays accurate with billions of records."""
    surplus = count * n - y * z
    margins = _remainder(y) + _remainder(n - y) + _remainder(z) + _remainder(n - z) - _remainder(n)
    return margins - (
        _deviance(count, surplus, y * z)
        + _deviance(y - count, -surplus, y * (n - z))
        + _deviance(z - count, -surplus, (n - y) * z)
        + _deviance(n - y - z + count, surplus, (n - y) * (n - z))
    )


@routine
def step_ratio(count: int, y: int, z: int, n: int) -> float:
    """P(H = count + 1) / P(H = count)."""
    return (y - count) * (z - count) / ((count + 1) * (n - y - z + count + 1))


@routine
def log_tail(count: int, y: int, z: int, n: int) -> float:
    """ln P(H >= count)."""
    if count <= max(0, y + z - n):
        return 0.0
    y, z = min(y, z), max(y, z)  # so that mirror images round alike
    below_mean = count * n < y * z
    if below_mean:  # sum the other tail, which is the short one, by negating z
        count, z = y - count + 1, n - z
    term = tail = 1.0
    reached = count
    while term > NEGLIGIBLE * tail:
        term *= step_ratio(reached, y, z, n)
        tail += term
        reached += 1
    log_p = min(log_probability(count, y, z, n) + math.log(tail), 0.0)
    return math.log1p(-math.exp(log_p)) if below_mean else log_p


@routine
def moments(y: int, z: int, n: int) -> tuple[float, float]:
    """The mean and the variance."""
    mean = y * z * (1 / n)
    return mean, mean * ((n - y) * (n - z)) * (1 / (n * max(n - 1.0, 1.0)))
