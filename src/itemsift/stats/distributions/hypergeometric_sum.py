"""The tail of a sum of independent hypergeometric counts, by inverting its Fourier transform.

The distributions are first *tilted* by an odds ratio that moves the mean to the observed count, so
that nothing underflows and only the terms near each mode matter. The sum is one of coin flips, so
its transform is at most exp(-variance (1 - cos w)), and a few dozen frequencies give every digit.
"""

import cmath
import math
from typing import NamedTuple

import numpy as np

from itemsift.arrays import Counts, Floats, Int32s, Out
from itemsift.kernels.casts import unsigned, wide
from itemsift.kernels.jit import routine
from itemsift.stats.distributions.hypergeometric import NEGLIGIBLE, log_probability, step_ratio

_SMALL = 16  # strata with fewer records are merged where they are alike
_DIGITS = 40.0  # terms below exp(-_DIGITS) are left out
_MOST_FREQUENCIES = 64
COS, SIN, REAL, IMAGINARY, ALL_REAL, ALL_IMAGINARY = range(
    0, 6 * _MOST_FREQUENCIES, _MOST_FREQUENCIES
)


class Summands(NamedTuple):
    """One hypergeometric for each stratum in which the count is not fixed, and room to work."""

    margins: Counts  # [summand, (y, z, n, how many strata)], with y <= z
    places: Int32s  # by the margins of a small stratum, its row plus 1; zero between uses
    weights: Floats  # as long as a distribution can be wide
    waves: Floats  # six runs of values by frequency

    @classmethod
    def with_room(cls, n_strata: int, n_records: int) -> Summands:
        margins, places = np.empty((n_strata, 4), np.int64), np.zeros(_SMALL**3, np.int32)
        weights = np.empty(400 + 24 * math.isqrt(n_records))
        return cls(margins, places, weights, np.empty(6 * _MOST_FREQUENCIES))


@routine
def gather(ys: Counts, zs: Counts, ns: Counts, summands: Out[Summands]) -> tuple[int, int]:
    """Returns the number of summands, and the count in the other strata."""
    margins, places, length, fixed = summands.margins, summands.places, wide(0), wide(0)
    for t in range(len(ns)):
        y, z, n = min(ys[t], zs[t]), max(ys[t], zs[t]), ns[t]  # so that mirror images round alike
        key = unsigned((n * _SMALL + y) * _SMALL + z if n < _SMALL else 0)
        if places[key]:
            margins[unsigned(places[key] - 1), 3] += 1
        elif key or (y > 0 and z < n):
            margins[length, 0], margins[length, 1], margins[length, 2], margins[length, 3] = (
                y,
                z,
                n,
                1,
            )
            length += 1
            places[key] = length if key else 0
        else:
            fixed += y
    n_kept = wide(0)
    for row in range(length):
        y, z, n, times = margins[row, 0], margins[row, 1], margins[row, 2], margins[row, 3]
        places[(n * _SMALL + y) * _SMALL + z if n < _SMALL else 0] = 0
        margins[n_kept, 0], margins[n_kept, 1], margins[n_kept, 2], margins[n_kept, 3] = (
            y,
            z,
            n,
            times,
        )
        n_kept, fixed = n_kept + (y > 0 and z < n), fixed + (y * times if z == n else 0)
    return n_kept, fixed


@routine
def _tilt(y: int, z: int, n: int, odds: float, weights: Out[Floats]) -> tuple[int, int, int]:
    """Write a tilted distribution, with 1 at its mode in the middle of `weights`.

    Returns the mode, and the number of terms below and above it.
    """
    least, mode, above, middle = max(0, y + z - n), max(0, y + z - n), y, len(weights) // 2
    while mode < above:
        probe = (mode + above) >> 1
        rises = float((y - probe) * (z - probe)) * odds > (probe + 1) * (n - y - z + probe + 1)
        mode, above = (probe + 1, above) if rises else (mode, probe)
    weights[middle] = weight = 1.0
    n_below = n_above = wide(0)
    while mode - n_below > least and weight > NEGLIGIBLE:
        count, n_below = mode - n_below, n_below + 1
        weight *= count * (n - y - z + count) / ((y - count + 1) * (z - count + 1) * odds)
        weights[unsigned(middle - n_below)] = weight
    weight = 1.0
    while mode + n_above < y and weight > NEGLIGIBLE:
        weight *= step_ratio(mode + n_above, y, z, n) * odds
        n_above += 1
        weights[unsigned(middle + n_above)] = weight
    return mode, n_below, n_above


@routine
def _tilted_moments(summands: Summands, length: int, tilt: float) -> tuple[float, float]:
    weights, odds, mean, variance = summands.weights, math.exp(tilt), 0.0, 0.0
    for y, z, n, times in summands.margins[:length]:
        mode, n_below, n_above = _tilt(y, z, n, odds, weights)
        mass = moment = square = 0.0
        for h in range(-n_below, n_above + 1):
            weight = weights[unsigned(len(weights) // 2 + h)]
            mass, moment, square = mass + weight, moment + weight * h, square + weight * h * h
        mean += times * (mode + moment / mass)
        variance += times * (square / mass - (moment / mass) * (moment / mass))
    return mean, variance


@routine
def _centre(
    count: float, mean: float, variance: float, summands: Summands, length: int
) -> tuple[float, float, float]:
    """By Newton's method, a log odds ratio from 0 up that puts the mean near `count`.

    Takes the plain mean and variance, and returns the tilt with the tilted ones.
    """
    tilt, low, high = 0.0, 0.0, 100.0
    while (count - mean) * (count - mean) > min(variance, 4.0) * variance + 0.1:
        low, high = (tilt, high) if mean < count else (low, tilt)
        if high - low < 1e-12:
            break
        newton = tilt + min(mean * math.log(count / mean) / (variance + 1e-9), 8.0)
        tilt = newton if low < newton < high else (low + high) / 2
        mean, variance = _tilted_moments(summands, length, tilt)
    return tilt, mean, variance


@routine
def _transform(weights: Floats, start: int, stop: int, n_waves: int, waves: Out[Floats]) -> float:
    """Transform weights[start:stop] at each frequency, by Horner's rule. Returns their sum."""
    for k in range(unsigned(n_waves)):
        waves[unsigned(REAL) + k] = waves[unsigned(IMAGINARY) + k] = 0.0
    for h in range(stop - 1, start - 1, -1):
        weight = weights[unsigned(h)]
        for k in range(unsigned(n_waves)):
            cos, sin = waves[unsigned(COS) + k], waves[unsigned(SIN) + k]
            real, imaginary = waves[unsigned(REAL) + k], waves[unsigned(IMAGINARY) + k]
            waves[unsigned(REAL) + k] = real * cos - imaginary * sin + weight
            waves[unsigned(IMAGINARY) + k] = real * sin + imaginary * cos
    return float(waves[REAL])


@routine
def _multiply(waves: Out[Floats], n_waves: int, mass: float, times: int) -> None:
    """Multiply the last transform, normalised and to the power of `times`, into the whole."""
    scale = 1 / mass
    while times:
        for k in range(unsigned(n_waves)):
            factor = complex(
                waves[unsigned(REAL) + k] * scale, waves[unsigned(IMAGINARY) + k] * scale
            )
            whole = complex(waves[unsigned(ALL_REAL) + k], waves[unsigned(ALL_IMAGINARY) + k])
            whole, square = whole * factor if times & 1 else whole, factor * factor
            waves[unsigned(ALL_REAL) + k], waves[unsigned(ALL_IMAGINARY) + k] = (
                whole.real,
                whole.imag,
            )
            waves[unsigned(REAL) + k], waves[unsigned(IMAGINARY) + k] = square.real, square.imag
        times, scale = times >> 1, 1.0


@routine
def log_tail_of_sum(
    count: int, mean: float, variance: float, summands: Summands, length: int
) -> float:
    """ln P(sum >= count), for the first `length` summands, which have that mean and variance."""
    margins, weights, waves, least, most = (
        summands.margins[:length],
        summands.weights,
        summands.waves,
        0,
        0,
    )
    for y, z, n, times in margins:
        least, most = least + times * max(0, y + z - n), most + times * y
    if count <= least:
        return 0.0
    tilt, mean, variance = _centre(min(count, most - 0.5), mean, variance, summands, length)

    reach = _DIGITS / 3 + math.sqrt(_DIGITS * (_DIGITS / 9 + 2 * variance))  # Bernstein's bound
    low, high = max(least, int(mean - reach)), min(most, int(mean + reach) + 1)
    if count <= low:
        return 0.0
    period = (high - low + 1) | 1
    step, widest = 2 * math.pi / period, math.acos(max(1 - _DIGITS / (variance + 1e-9), -1.0))
    n_used = min(int(widest / step), period // 2) + 1
    n_waves = (n_used + 7) & -8
    for k in range(n_waves):
        waves[COS + k], waves[SIN + k] = math.cos(k * step), math.sin(k * step)
        waves[ALL_REAL + k], waves[ALL_IMAGINARY + k] = 1.0, 0.0

    odds, middle, log_scale, modes, origin = math.exp(tilt), len(weights) // 2, 0.0, 0, 0
    for y, z, n, times in margins:
        mode, n_below, n_above = _tilt(y, z, n, odds, weights)
        mass = _transform(weights, middle - n_below, middle + n_above + 1, n_waves, waves)
        _multiply(waves, n_waves, mass, times)
        log_scale += times * (log_probability(mode, y, z, n) + math.log(mass))
        modes, origin = modes + times * mode, origin + times * (mode - n_below)

    # The terms from `count` to `high` are untilted by a geometric series, which each wave sums.
    n_terms = high - count + 1
    tail = math.expm1(-tilt * n_terms) / math.expm1(-tilt) if tilt else float(n_terms)
    for k in range(1, n_used):
        first = cmath.rect(1.0, -step * (k * (count - origin) % period))
        beyond = cmath.rect(math.exp(-tilt * n_terms), -step * (k * n_terms % period))
        ratio = complex(waves[COS + k] / odds, -waves[SIN + k] / odds)
        whole = complex(waves[ALL_REAL + k], waves[ALL_IMAGINARY + k])
        tail += 2 * (whole * first * (1 - beyond) / (1 - ratio)).real
    return min(log_scale + (modes - count) * tilt + math.log(tail / period), 0.0)
