"""Leverage and lift from sums of weights, in double-double arithmetic so that equal values tie."""

import math

import numpy as np

from itemsift.arrays import Counts, Floats, Out
from itemsift.data.dataset import Dataset
from itemsift.kernels.jit import kernel, routine
from itemsift.stats.scores import Scores, add_quotient, leverage_and_lift


@routine
def _expected(table: Floats, left: int, right: int) -> tuple[float, float]:
    high = low = 0.0
    for t in range(table.shape[1]):
        n, y, z = max(table[0, t], 1.0), table[left, t], table[right, t]
        high, low = add_quotient(high, low, y, z, n)
    return high + low, low - ((high + low) - high)


@kernel
def _score(tables: Floats, total: float, scores: Out[Scores]) -> None:
    last = tables.shape[1] - 1
    for row in range(len(tables)):
        table, weight, high, low = tables[row], 0.0, 0.0, 0.0
        for t in range(table.shape[1]):
            weight += table[last, t]
        for mask in range(1, last // 2 + 1):
            found = _expected(table, mask, last - mask)
            if found[0] > high or (found[0] == high and found[1] > low):
                high, low = found
        scores.count[row], scores.expected[row], scores.log_p[row] = weight, high, math.inf
        scores.leverage[row], scores.lift[row] = leverage_and_lift(weight, high, low, total)


def score_weights(weights: Floats, total: float) -> Scores:
    """From sums by [itemset, subset, stratum]. Counts are in weights too, and there is no p."""
    _score(np.ascontiguousarray(weights), float(total), scores := Scores.empty(len(weights)))
    return scores


def weighted_scores(data: Dataset, counts: Counts | Floats, weights: Floats) -> Scores:
    """From both tables by [..., subset, stratum], with no p.

    `count` is in records, and so is `expected`: the count at which the lift would be 1.
    """
    scores = score_weights(weights.reshape(-1, *weights.shape[-2:]), data.total_weight)
    count = counts[..., -1, :].sum(-1).ravel().astype(float)
    rate = np.full(len(count), data.n_records / data.total_weight)
    np.divide(count, scores.count, out=rate, where=count > 0)
    scores = scores._replace(count=count, expected=scores.expected * rate)
    return Scores(*(column.reshape(weights.shape[:-2]) for column in scores))
