"""The sums of `cluster_sums` and `linearised`, where long runs of records share a cluster.

The records of a run are also in one stratum, so they have one of four scores. Masked vector
additions then give each score's weight. Records that are each their own cluster make runs too, and
add their squared weights.
"""

from typing import Any, NamedTuple

from itemsift.arrays import Floats, Int32s, Int64s, Out, Words
from itemsift.counting.sampling.cluster_sums import (
    N_CLUSTERS,
    N_HOLDING,
    N_RECORDS,
    PLAIN_SQUARES,
    PLAIN_TOTAL,
    SQUARES,
    TOTAL,
    Partitions,
    mark_outside,
    mark_parts,
)
from itemsift.counting.subset_counts import within
from itemsift.kernels.bitmaps import clear
from itemsift.kernels.jit import kernel, routine
from itemsift.kernels.masked import masked_sum
from itemsift.kernels.simd import BLOCK_BITS, LANES, fill, load, popcount, store, total


class Runs(NamedTuple):
    starts: Int64s  # by [group and stratum], the first record; then the end
    design_stratum: Int32s  # by group: a cluster or, if there are none, a design stratum
    are_clusters: bool
    weights: Int64s  # by bit; empty if there are none
    squares: Int64s  # the same, in units of `square_unit`; empty for clusters too
    square_unit: float


@routine
def _add(cells: Out[Words], place: int, block: Any) -> None:
    store(cells, place * LANES, load(cells, place * LANES) + block)


@routine
def _tabulate(runs: Runs, bits: Words, run: int, cells: Out[Words]) -> None:
    """For each cell of a run, a block for its records, its weights and their squares."""
    low, high = runs.starts[run], runs.starts[run + 1]
    left, right, outside = bits[0], bits[1], bits[2]
    clear(cells, 0, len(cells))
    for bit in range(low - low % BLOCK_BITS, high, BLOCK_BITS):
        inside = (load(outside, bit >> 6) ^ fill(-1)) & within(bit, low, high)
        for cell in range(4):
            chosen = inside & (load(left, bit >> 6) ^ fill(-(cell >> 1)))
            chosen &= load(right, bit >> 6) ^ fill(-(cell & 1))
            _add(cells, cell, popcount(chosen))
            if len(runs.weights):
                _add(cells, 4 + cell, masked_sum(chosen, runs.weights, bit))
            if len(runs.squares):
                _add(cells, 8 + cell, masked_sum(chosen, runs.squares, bit))


@routine
def _cell(runs: Runs, cells: Words, cell: int) -> tuple[int, float, float]:
    n = total(load(cells, cell * LANES))
    if not len(runs.weights):
        return n, float(n), float(n)
    weight, square = total(load(cells, (4 + cell) * LANES)), total(load(cells, (8 + cell) * LANES))
    return n, float(weight), square * runs.square_unit


@kernel
def sum_by_run(
    runs: Runs,
    words: Words,
    offsets: Int64s,
    splits: Partitions,
    are_slopes: bool,  # its `means`, as for `sum_slopes`
    bits: Out[Words],
    cells: Out[Words],  # 12 blocks
    sums: Out[Floats],  # zeroed, by [itemset, partition, design stratum, N_SUMS]
) -> None:
    n_strata = splits.means.shape[3]
    for row in range(len(splits.itemsets)):
        mark_outside(words, offsets, splits, row, bits)
        for partition in range(splits.lefts.shape[1]):
            mark_parts(words, offsets, splits, row, partition, bits)
            means = splits.means[row, partition]
            for group in range(len(runs.design_stratum)):
                own = sums[row, partition, runs.design_stratum[group]]
                n_records, n_holding, summed, squares = 0, 0, 0.0, 0.0
                for t in range(n_strata):
                    _tabulate(runs, bits, group * n_strata + t, cells)
                    for cell in range(4):
                        y, z = 1 - (cell >> 1), 1 - (cell & 1)
                        n, weight, square = _cell(runs, cells, cell)
                        plain = (y - means[0, t]) * (z - means[1, t])
                        score = (y - means[2, t]) * (z - means[3, t])
                        score = means[cell, t] if are_slopes else score
                        n_records, n_holding = n_records + n, n_holding + n * y * z
                        summed, squares = summed + weight * score, squares + square * score * score
                        own[PLAIN_TOTAL] += n * plain
                        own[PLAIN_SQUARES] += n * plain * plain
                own[N_RECORDS] += n_records
                own[TOTAL] += summed
                own[SQUARES] += summed * summed if runs.are_clusters else squares
                own[N_CLUSTERS] += min(n_records, 1) if runs.are_clusters else n_records
                own[N_HOLDING] += min(n_holding, 1) if runs.are_clusters else n_holding
