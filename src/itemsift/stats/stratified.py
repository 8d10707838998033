"""The exact conditional test, and scores, for tables with several strata.

The count is a sum of one hypergeometric for each stratum. Their distributions are convolved after
*tilting* by an odds ratio that moves the mean to the observed count, so that nothing underflows and
only the terms near each mode matter.
"""

import math

from itemsift.arrays import Floats, Ints
from itemsift.kernels.casts import unsigned
from itemsift.kernels.jit import kernel, routine
from itemsift.kernels.simd import fused_multiply_add
from itemsift.stats.fisher import NEGLIGIBLE, log_probability, step_ratio
from itemsift.stats.scoring import LIFT, Demands, Scores

_BERRY_ESSEEN = 0.56


@routine
def _tilt(y: int, z: int, n: int, odds: float, weights: Floats) -> tuple[int, int, int]:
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
def _centring_tilt(count: float, ys: Ints, zs: Ints, ns: Ints, weights: Floats) -> float:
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
def _log_tail(count: int, ys: Ints, zs: Ints, ns: Ints, known: float, scratch: Floats) -> float:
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
def _expected(ys: Ints, zs: Ints, ns: Ints) -> tuple[float, float]:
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


@routine
def _least_p(excess: float, ys: Ints, zs: Ints, ns: Ints) -> float:
    """A quick lower bound on p: the sum is one of independent coin flips."""
    if excess <= 0:
        return 0.5
    variance = 1e-9
    for t in range(len(ns)):
        if ns[t] > 1:
            y, z, n = float(ys[t]), float(zs[t]), float(ns[t])
            variance += y * z * (n - y) * (n - z) / (n * n * (n - 1))
    deviation = math.sqrt(variance)
    return math.erfc((excess - 1) / (deviation * math.sqrt(2))) / 2 - _BERRY_ESSEEN / deviation


@kernel
def score_stratified(
    tables: Ints, n_records: int, demands: Demands, scores: Scores, scratch: Floats
) -> None:
    """As `score_pooled`. `scratch` is three rows, each as long as a distribution can be wide."""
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
        rounded = count - high
        excess = rounded + (((count - rounded) - high) - low)
        excess = excess if abs(excess) > 1e-24 * count else 0.0
        lift = count / high if count else 0.0
        if count:
            lift += (fused_multiply_add(-lift, high, count) - lift * low) / high
        scores.leverage[row], scores.lift[row] = excess / n_records, lift
        scores.log_p[row] = math.inf
        if (lift if demands.measure == LIFT else excess / n_records) < demands.value:
            continue
        least_p = _least_p(excess, table[weakest], table[last - weakest], table[0])
        if least_p > math.exp(demands.log_p):
            continue
        worst = -math.inf
        for step in range(last // 2 + 1):
            mask = step if step else weakest
            if step != weakest:
                ys, zs = table[mask], table[last - mask]
                worst = max(worst, _log_tail(count, ys, zs, table[0], worst, scratch))
                if worst > demands.log_p:
                    break
        else:
            scores.log_p[row] = worst
