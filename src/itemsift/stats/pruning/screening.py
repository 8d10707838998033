"""OPUS Miner's first look at an itemset: its immediate subsets and their partitions."""

import math
from typing import NamedTuple

import numpy as np

from itemsift.arrays import Counts, Flags, Floats, Int32s, Int64s, Out, Ranks
from itemsift.counting.candidates import Counted
from itemsift.kernels.casts import unsigned32, wide
from itemsift.kernels.jit import kernel, routine
from itemsift.search.lookup import Margins
from itemsift.search.trie import UNTRACKED, Trie, is_live, link_subsets
from itemsift.stats.distributions.hypergeometric import moments
from itemsift.stats.distributions.tail_bounds import is_weak, quick_log_p
from itemsift.stats.redundancy import is_generator
from itemsift.stats.scores import SLACK, Thresholds, leverage_and_lift, may_reach


class Screened(NamedTuple):
    keep: Flags  # by itemset, whether a superset could still be wanted
    rows: Int64s  # the itemsets that may be wanted themselves, with their optimistic estimates
    leverage: Floats
    lift: Floats

    @classmethod
    def empty(cls, length: int) -> Screened:
        return cls(np.empty(length, bool), np.empty(length, np.int64), *np.empty((2, length)))

    def among(self, places: Flags | Int64s | slice) -> Screened:
        return Screened(self.keep, self.rows[places], self.leverage[places], self.lift[places])


@kernel
def screen(
    trie: Trie,
    parents: Ranks,  # [parent, position]
    parent_nodes: Int64s,
    min_counts: Counts,  # by parent, for a child to be kept
    counted: Counted,
    hopeless: Flags,  # by itemset, or empty
    margins: Margins,
    only_generators: bool,
    links: Out[Int64s],
    subsets: Out[Int32s],  # as long as an itemset
    screened: Out[Screened],
) -> int:
    """Returns the number of rows."""
    n = 0
    for c in range(len(counted.items)):
        parent, item, count = unsigned32(counted.parents[c]), counted.items[c], counted.counts[c]
        y, z = parent_nodes[parent], wide(trie.roots[unsigned32(item)])
        is_tried = margins.is_cheap or len(subsets) == 2  # else the smaller rests go first
        most = margins.expected_or_fail(count, y, z) if is_tried else 0.0
        most = math.inf if len(hopeless) and hopeless[c] else most
        enough = count >= min_counts[parent]
        screened.keep[c] = False
        if most == math.inf and not enough:
            continue
        link_subsets(trie, parents, parent, y, item, links, subsets)
        alive = True
        for subset in subsets:
            alive &= is_live(trie, subset)
        if not alive:
            continue
        screened.keep[c] = enough & (is_generator(trie, subsets, count) | (not only_generators))
        for j in range(len(subsets) - is_tried if len(subsets) > 2 else 0):
            if most < math.inf and subsets[j] != UNTRACKED:
                alone = item if j == parents.shape[1] else parents[parent, j]
                one, rest = wide(trie.roots[unsigned32(alone)]), wide(subsets[j])
                one, rest = (rest, one) if alone == item else (one, rest)  # the shared part first
                expected = margins.expected_or_fail(count, one, rest)
                if expected >= most:
                    most, y, z = expected, one, rest
        if most < math.inf:
            screened.leverage[n], screened.lift[n] = margins.optimistic_estimate(count, y, z)
            screened.rows[n], n = c, n + (screened.lift[n] > -math.inf)
    return n


@kernel
def lower_estimates(
    tables: Counts,  # [itemset, (domain, one part, the other, both), stratum]
    n_records: int,
    thresholds: Thresholds,
    chi_square: float,  # from `weak_chi_square`
    leverage: Out[Floats],
    lift: Out[Floats],  # minus infinity where the partition plainly fails
) -> None:
    """Lower them to those of one partition, by its Mantel-Haenszel mean and variance."""
    strata = range(tables.shape[2])
    for row in range(len(tables)):
        count, mean, variance = 0, 0.0, 0.0
        for t in strata:
            count += tables[row, 3, t]
            mean += tables[row, 1, t] * tables[row, 2, t] / max(tables[row, 0, t], 1)
        most = -math.inf, -math.inf
        if may_reach(count, mean, n_records, thresholds):
            for t in strata:
                y, z, n = tables[row, 1, t], tables[row, 2, t], max(tables[row, 0, t], 1)
                variance += moments(y, z, n)[1]
            if not is_weak(count, mean, variance, chi_square):
                most = best_values(count, mean, variance, n_records, thresholds)
        leverage[row], lift[row] = min(leverage[row], most[0]), min(lift[row], most[1])


@routine
def best_values(
    count: int, mean: float, variance: float, n_records: int, thresholds: Thresholds
) -> tuple[float, float]:
    """At least the leverage and the lift; minus infinity if p must fail."""
    if quick_log_p(count, mean, variance, thresholds) == math.inf:
        return -math.inf, -math.inf
    return leverage_and_lift(count, mean * (1 - SLACK), 0.0, n_records)
