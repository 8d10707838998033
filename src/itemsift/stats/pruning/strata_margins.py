"""The Mantel-Haenszel mean and variance of a partition, from its parts' counts by stratum.

Every node of the trie has those counts, so a partition is screened without a look at the records.
"""

import math
from typing import NamedTuple

from itemsift.arrays import Counts, Flags, Floats, Int32s, Int64s, Out
from itemsift.counting.margins import StratumCounts
from itemsift.kernels.casts import unsigned, unsigned32, wide
from itemsift.kernels.csr import CSR
from itemsift.kernels.jit import kernel, method, routine
from itemsift.stats.distributions.tail_bounds import is_weak
from itemsift.stats.pruning.bounds import least_factor, may_grow
from itemsift.stats.pruning.screening import best_values
from itemsift.stats.scores import SLACK, Thresholds, may_reach

_STRATA_AT_ONCE = 32


class SpreadRows(NamedTuple):
    """A few nodes' counts as dense rows, each of which serves many partitions in turn."""

    nodes: Int64s  # by slot, or -1; the last entry is the slot to reuse next
    rows: Floats  # [slot, stratum, 2]: the node's factors of the mean and of the variance


class StrataMargins(NamedTuple):
    """Implements `Margins`."""

    by_node: StratumCounts
    sizes: Floats  # by stratum
    spread: SpreadRows
    n: int
    thresholds: Thresholds
    chi_square: float  # from `weak_chi_square`
    is_cheap: bool = False

    @method
    def expected_or_fail(self, count: int, y: int, z: int) -> float:
        mean, variance = _moments(self, count, y, z)
        weak = is_weak(count, mean, variance, self.chi_square)
        return math.inf if weak or not may_reach(count, mean, self.n, self.thresholds) else mean

    @method
    def optimistic_estimate(self, count: int, y: int, z: int) -> tuple[float, float]:
        mean, variance = _moments(self, count, y, z)
        return best_values(count, mean, variance, self.n, self.thresholds)


@routine
def _slot(margins: StrataMargins, node: int) -> int:
    (nodes, rows), (indptr, strata, counts) = margins.spread, margins.by_node
    for slot in range(len(rows)):
        if nodes[slot] == node:
            return wide(slot)
    slot = nodes[len(rows)]
    nodes[len(rows)], row = slot + 1 if slot + 1 < len(rows) else 0, rows[slot]
    if nodes[slot] >= 0:
        for i in range(indptr[nodes[slot]], indptr[nodes[slot] + 1]):
            t = unsigned32(strata[unsigned(i)])
            row[t, 0] = row[t, 1] = 0.0
    nodes[slot] = node
    for i in range(indptr[node], indptr[node + 1]):
        t, y = unsigned32(strata[unsigned(i)]), float(counts[unsigned(i)])
        n = margins.sizes[t]
        row[t, 0], row[t, 1] = y / n, y * (n - y) / (n * n * max(n - 1, 1.0))
    return wide(slot)


@routine
def _moments(margins: StrataMargins, count: int, y: int, z: int) -> tuple[float, float]:
    """It gives up once the mean so far is too much for the thresholds."""
    row, (indptr, strata, counts) = margins.spread.rows[_slot(margins, y)], margins.by_node
    start, stop, mean, variance = indptr[unsigned(z)], indptr[unsigned(z + 1)], 0.0, 0.0
    while start < stop and may_reach(count, mean, margins.n, margins.thresholds):
        for i in range(start, min(start + _STRATA_AT_ONCE, stop)):
            t, held = unsigned32(strata[unsigned(i)]), float(counts[unsigned(i)])
            mean += row[t, 0] * held
            variance += row[t, 1] * (held * (margins.sizes[t] - held))
        start += _STRATA_AT_ONCE
    return mean, variance


@kernel
def least_by_item(
    by_item: StratumCounts, sizes: Counts, rates: Out[Floats], factors: Out[Floats]
) -> None:
    """Lower each item's `least_rate` and `least_factor` to those of its strata."""
    for item in range(len(rates)):
        for i in range(by_item.indptr[item], by_item.indptr[item + 1]):
            a, n = by_item.counts[unsigned(i)], sizes[unsigned32(by_item.strata[unsigned(i)])]
            rates[item] = min(rates[item], a / n)
            factors[item] = min(factors[item], least_factor(a, n))


@kernel
def keep_promising(
    found: Out[StratumCounts],
    roots: Int32s,  # by row, the node of its first item
    by_node: StratumCounts,
    sizes: Floats,
    n: int,
    thresholds: Thresholds,
    rates: Out[Floats],  # by stratum
    keep: Out[Flags],
) -> None:
    """Take the best case of `bounds` stratum by stratum, and empty the rows that it rules out."""
    alpha, start, end = math.exp(thresholds.max_log_p) * (1 + SLACK), wide(0), wide(0)
    for row in range(len(roots)):
        if not row or roots[row] != roots[row - 1]:
            for i in range(by_node.indptr[roots[row]], by_node.indptr[roots[row] + 1]):
                t = unsigned32(by_node.strata[unsigned(i)])
                rates[t] = by_node.counts[unsigned(i)] / sizes[t]
        stop, excess, least_rate, p = found.indptr[row + 1], 0.0, 1.0, 1.0
        for i in range(start, stop):
            rate = rates[unsigned32(found.strata[unsigned(i)])]
            excess, least_rate = (
                excess + found.counts[unsigned(i)] * (1 - rate),
                min(least_rate, rate),
            )
        promising = may_grow(excess, least_rate, n, thresholds)
        for i in range(start, stop if promising else start):
            t, drawn = unsigned32(found.strata[unsigned(i)]), 0
            while p > alpha and drawn < found.counts[unsigned(i)] and rates[t] < 1:
                p *= (rates[t] * sizes[t] - drawn) / (sizes[t] - drawn)
                drawn += 1
        keep[row] = promising and p <= alpha
        for i in range(start, stop if keep[row] else start):
            found.strata[unsigned(end)] = found.strata[unsigned(i)]
            found.counts[unsigned(end)], end = found.counts[unsigned(i)], end + 1
        found.indptr[row + 1] = end
        start = stop


@kernel
def fill_tables(
    by_node: StratumCounts,
    nodes: Int32s,  # [itemset, subset]
    chosen: CSR,  # the strata of each table's columns; one row may serve them all
    sizes: Floats,
    columns: Out[Int32s],  # by stratum; -1 between uses
    tables: Out[Counts],  # zeroed
) -> None:
    """Write the domain and the proper subsets."""
    indptr, strata, counts = by_node
    for row in range(len(nodes)):
        place, table = min(row, len(chosen.indptr) - 2), tables[row]
        own = chosen.indices[chosen.indptr[place] : chosen.indptr[place + 1]]
        for column, t in enumerate(own):
            columns[unsigned32(t)], table[0, column] = column, sizes[unsigned32(t)]
        for mask in range(1, nodes.shape[1] - 1):
            for i in range(indptr[nodes[row, mask]], indptr[nodes[row, mask] + 1]):
                column = columns[unsigned32(strata[unsigned(i)])]
                if column >= 0:
                    table[mask, unsigned32(column)] = counts[unsigned(i)]
        for t in own:
            columns[unsigned32(t)] = -1
