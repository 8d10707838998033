"""Scoring itemsets from their tables of counts by [itemset, subset, stratum].

A subset is a bit mask, so the last one is the itemset itself, and `mask` and `last - mask` form a
partition.
"""

import math
from typing import NamedTuple

from itemsift.arrays import Flags, Floats, Ints
from itemsift.kernels.jit import kernel
from itemsift.stats.fisher import least_deviance, log_tail

LEVERAGE, LIFT, OTHER = range(3)


class Demands(NamedTuple):
    """What an itemset must reach."""

    measure: int
    value: float
    log_p: float


class Scores(NamedTuple):
    leverage: Floats
    lift: Floats
    log_p: Floats  # infinite where the demands were not met


@kernel
def score_pooled(tables: Ints, n_records: int, demands: Demands, scores: Scores) -> None:
    """Score tables that have one stratum."""
    last = tables.shape[1] - 1
    for row in range(len(tables)):
        table = tables[row]
        n, count = table[0, 0], table[last, 0]
        weakest, product = 1, 0
        for mask in range(1, last // 2 + 1):
            if table[mask, 0] * table[last - mask, 0] > product:
                weakest, product = mask, table[mask, 0] * table[last - mask, 0]
        # One division of integers each, so that equal values compare equal.
        scores.leverage[row] = leverage = (count * n - product) / (max(n, 1) * n_records)
        scores.lift[row] = lift = count * n / max(product, 1)
        scores.log_p[row] = math.inf
        if (lift if demands.measure == LIFT else leverage) < demands.value:
            continue
        log_n, worst = math.log(max(n, 1)), -math.inf
        for step in range(last // 2 + 1):
            mask = step if step else weakest  # the likeliest to fail goes first
            y, z = table[mask, 0], table[last - mask, 0]
            if step != weakest and log_n - least_deviance(count, y, z, n) > worst:
                worst = max(worst, log_tail(count, y, z, n))
                if worst > demands.log_p:
                    break
        else:
            scores.log_p[row] = worst


@kernel
def mark_redundant(tables: Ints, redundant: Flags) -> None:
    """Mark where a proper subset keeps its count without one of its items.

    If any does, so does one that lacks a single item. The tables must have one stratum.
    """
    last = tables.shape[1] - 1
    for row in range(len(tables)):
        found = False
        dropped = 1
        while dropped <= last:
            subset, implied = last - dropped, 1
            while implied <= subset:
                if implied != dropped:
                    found |= tables[row, subset - implied, 0] == tables[row, subset, 0]
                implied *= 2
            dropped *= 2
        redundant[row] = found
