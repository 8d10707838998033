"""The exact conditional test for several strata: the exact form of Cochran-Mantel-Haenszel.

The count is a sum of one hypergeometric for each stratum. Their distributions are convolved after
*tilting* by an odds ratio that moves the mean to the observed count, so that nothing underflows and
only the terms near each mode matter.
"""

import math

from itemsift.arrays import Counts, Floats, Out
from itemsift.kernels.casts import unsigned
from itemsift.kernels.jit import kernel, routine
from itemsift.kernels.simd import fused_multiply_add
from itemsift.stats.hypergeometric import NEGLIGIBLE, log_probability, moments, step_ratio
from itemsift.stats.scores import Scores, Thresholds, leverage_and_lift, reaches
from itemsift.stats.tail_bounds import least_log_p


@routine
def _tilt(y: int, z: int, n: int, odds: float, weights: Out[Floats]) -> tuple[int, int, int]:
    """Fill `weights` with a tilted distribution, 1 at its mode. Returns (first, mode, length)."""
    least, most = max(0, y + z - n), min(y, z)
    mode, above = least, most
    while mode < above:
        middle = (mode + above) // 2
        if step_ratio(middle, y, z, n) * odds > 1:
            mode = middle + 1
        else:
            above = middle
    first, weight = mode, 1.0
    while first > least and weight > NEGLIGIBLE:
        first -= 1
        weight /= step_ratio(first, y, z, n) * odds
    length = 0
    while first + length <= mode or weight > NEGLIGIBLE:
        weights[length] = weight
        weight *= step_ratio(first + length, y, z, n) * odds
        length += 1
    return first, mode, length


@routine
def _centring_tilt(count: float, ys: Counts, zs: Counts, ns: Counts, weights: Out[Floats]) -> float:
    """A log odds ratio, from 0 up, that puts the mean within a deviation of `count`."""
    tilt, low, high = 0.0, 0.0, 100.0
    while high - low > 1e-12:
        mean = variance = 0.0
        for t in range(len(ns)):
            if ys[t] and zs[t]:
                first, _, length = _tilt(ys[t], zs[t], ns[t], math.exp(tilt), weights)
                mass = moment = square = 0.0
                for h in range(length):
                    mass += weights[h]
                    moment += weights[h] * h
                    square += weights[h] * h * h
                mean += first + moment / mass
                variance += square / mass - (moment / mass) * (moment / mass)
        if (count - mean) * (count - mean) <= variance + 0.1:
            break
        low, high = (tilt, high) if mean < count else (low, tilt)
        newton = tilt + min(mean * math.log(count / mean) / (variance + 1e-9), 5.0)
        tilt = newton if low < newton < high else (low + high) / 2
    return tilt


@routine
def _log_tail(
    count: int, ys: Counts, zs: Counts, ns: Counts, known: float, scratch: Out[Floats]
) -> float:
    """ln P(sum >= count); or something lower, if it is below `known`."""
    least = most = 0
    for t in range(len(ns)):
        least += max(0, ys[t] + zs[t] - ns[t])
        most += min(ys[t], zs[t])
    if count <= least:
        return 0.0
    weights, sums, product = scratch[0], scratch[1], scratch[2]
    tilt = _centring_tilt(min(count, most - 0.5), ys, zs, ns, weights)
    odds = math.exp(tilt)
    log_scale, modes = 0.0, 0
    for t in range(len(ns)):
        if ys[t] and zs[t]:
            _, mode, length = _tilt(ys[t], zs[t], ns[t], odds, weights)
            y, z = min(ys[t], zs[t]), max(ys[t], zs[t])  # so that mirror images round alike
            log_scale += log_probability(mode, y, z, ns[t]) + math.log(_sum(weights, length))
            modes += mode
    log_scale += (modes - count) * tilt
    if log_scale < known:  # Chernoff's bound
        return log_scale

    sums[0], origin, width = 1.0, 0, 1  # sums[h] is the tilted P(sum so far = origin + h)
    for t in range(len(ns)):
        if ys[t] and zs[t]:
            first, _, length = _tilt(ys[t], zs[t], ns[t], odds, weights)
            trimmed, width = _convolve(sums, width, weights, length, product)
            origin += first + trimmed
    tail = 0.0
    for h in range(max(count - origin, 0), width):
        tail += sums[h] * math.exp(tilt * (count - origin - h))
    return min(log_scale + math.log(tail), 0.0)


@routine
def _sum(values: Floats, length: int) -> float:
    result = 0.0
    for i in range(length):
        result += values[i]
    return result


@routine
def _convolve(
    sums: Floats, width: int, weights: Floats, length: int, product: Floats
) -> tuple[int, int]:
    """Convolve `sums` with the normalised weights. Returns (terms cut in front, new width)."""
    start, stop, mass = 0, width + length - 1, _sum(weights, length)
    for h in range(stop):
        product[h] = 0.0
    for shift in range(length):
        weight, shifted = weights[shift] / mass, product[shift:]
        for h in range(unsigned(width)):
            shifted[h] += weight * sums[h]
    while product[start] < NEGLIGIBLE * 1e-3:
        start += 1
    while product[stop - 1] < NEGLIGIBLE * 1e-3:
        stop -= 1
    for h in range(stop - start):
        sums[h] = product[start + h]
    return start, stop - start


@routine
def _expected(ys: Counts, zs: Counts, ns: Counts) -> tuple[float, float]:
    """The expected count as a sum of two floats: precise enough that equal values round alike."""
    high = low = 0.0
    for t in range(len(ns)):
        if ys[t] and zs[t]:
            product = float(ys[t] * zs[t])
            term = product / ns[t]
            summed = high + term
            taken = summed - high
            low += (high - (summed - taken)) + (term - taken)
            low += fused_multiply_add(-term, ns[t], product) / ns[t]
            high = summed
    return high + low, low - ((high + low) - high)


@kernel
def score_stratified(
    tables: Counts,
    n_records: int,
    thresholds: Thresholds,
    scores: Out[Scores],
    scratch: Out[Floats],
) -> None:
    """`tables` is [itemset, subset, stratum]; `scratch`, three rows as wide as a distribution."""
    last = tables.shape[1] - 1
    for row in range(len(tables)):
        table = tables[row]
        count = 0
        for t in range(table.shape[1]):
            count += table[last, t]
        weakest, high, low = 1, 0.0, 0.0
        for mask in range(1, last // 2 + 1):
            expected = _expected(table[mask], table[last - mask], table[0])
            if expected[0] > high or (expected[0] == high and expected[1] > low):
                weakest, high, low = mask, expected[0], expected[1]
        leverage, lift = leverage_and_lift(count, high, low, n_records)
        scores.count[row], scores.expected[row], scores.log_p[row] = count, high, math.inf
        scores.leverage[row], scores.lift[row] = leverage, lift
        if not reaches(leverage, lift, thresholds):
            continue
        variance = 0.0
        for t in range(table.shape[1]):
            variance += moments(table[weakest, t], table[last - weakest, t], max(table[0, t], 1))[1]
        if least_log_p(count, high, variance) > thresholds.max_log_p:
            continue
        worst = -math.inf
        for step in range(last // 2 + 1):
            mask = step if step else weakest
            if step != weakest:
                ys, zs = table[mask], table[last - mask]
                worst = max(worst, _log_tail(count, ys, zs, table[0], worst, scratch))
                if worst > thresholds.max_log_p:
                    break
        else:
            scores.log_p[row] = worst
