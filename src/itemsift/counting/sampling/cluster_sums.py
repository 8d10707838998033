"""Sums by cluster of a linearised statistic, for the ultimate-cluster estimate of its variance.

A record's score depends only on its stratum, and on which parts of a partition it holds. Each lane
of a block follows one partition, so that one pass over the records serves eight.
"""

from typing import Any, NamedTuple

from itemsift.arrays import Codes, Flags, Floats, Int32s, Int64s, Out, Words
from itemsift.kernels.casts import unsigned, wide
from itemsift.kernels.csr import CSR
from itemsift.kernels.jit import kernel, routine
from itemsift.kernels.simd import (
    LANES,
    as_floats,
    choose,
    fill,
    fill_float,
    load,
    multiply_add,
    popcount,
    store,
)

# The sums: the clusters in the domain, their scores, the squares of those, and the clusters that
# hold both parts.
N_CLUSTERS, TOTAL, SQUARES, N_HOLDING = range(4)
N_SUMS = 4
WITHIN = 32  # a mask's bits from here on give the positions that a record must hold to count


class ClusteredRecords(NamedTuple):
    """The records that are in a stratum, by design stratum and then by cluster."""

    stratum: Int32s
    weight: Floats
    lasts: Int64s  # a bitmap of each cluster's last record
    is_even: Flags  # by word, whether its records have one stratum and one weight
    starts: Int64s  # by design stratum, its first record; then the end


class Partitions(NamedTuple):
    """Partitions of some itemsets, all as rows of the bitmaps."""

    itemsets: Codes  # by [itemset, position]
    lefts: Int64s  # by [itemset, partition]: the mask of one part's positions; see WITHIN
    scores: Floats  # by [itemset, partition, (both parts, the left, the right, neither), stratum]
    unknowns: Int32s  # by itemset, rows that are outside the domain, or -1
    exclusion_starts: Int64s  # by itemset, its first row of `exclusions`; then the end
    exclusions: CSR  # a record that is in all of one row is outside the domain


class Lanes(NamedTuple):
    """Eight partitions side by side."""

    bits: Words  # by [word, (the left part, the right part, the domain), lane], flat
    scores: Floats  # by [stratum, cell, lane], flat; then two spare blocks
    block: Words  # three spare blocks


@routine
def _fill_lane(
    words: Words, offsets: Int64s, splits: Partitions, number: int, lanes: Out[Lanes]
) -> None:
    row, partition = divmod(number, splits.lefts.shape[1])
    mask, exclusions, lane = splits.lefts[row, partition], splits.exclusions, number % LANES
    for word in range(0, len(lanes.bits) // (3 * LANES), LANES):
        left, right, domain = fill(-1), fill(-1), fill(-1)
        for i in range(splits.itemsets.shape[1]):
            held = load(words, offsets[splits.itemsets[row, i]] + word)
            left, right = (left & held, right) if mask >> i & 1 else (left, right & held)
            domain = domain & held if mask >> WITHIN >> i & 1 else domain
        for unknown in splits.unknowns[row]:
            if unknown >= 0:
                domain &= load(words, offsets[unknown] + word) ^ fill(-1)
        for exclusion in range(splits.exclusion_starts[row], splits.exclusion_starts[row + 1]):
            held = domain
            for i in range(exclusions.indptr[exclusion], exclusions.indptr[exclusion + 1]):
                held &= load(words, offsets[exclusions.indices[i]] + word)
            domain ^= held
        store(lanes.block, 0, left)
        store(lanes.block, LANES, right)
        store(lanes.block, 2 * LANES, domain)
        for i in range(LANES):
            for part in range(3):
                at = unsigned((3 * (word + i) + part) * LANES + lane)
                lanes.bits[at] = lanes.block[part * LANES + i]
    for cell in range(4):
        for t, score in enumerate(splits.scores[row, partition, cell]):
            lanes.scores[unsigned((4 * t + cell) * LANES + lane)] = score


@routine
def _count_marked(bits: Any, lasts: Any, count: Any, carry: Any) -> tuple[Any, Any]:
    """Count the clusters that have any of the bits: a sum carries those to the cluster's last."""
    others = lasts ^ fill(-1)
    carried = (bits & others) + others + carry
    overflow = others & (bits | (carried ^ fill(-1)))
    return count + popcount((carried | bits) & lasts), overflow >> 63


@routine
def _sum_lanes(records: ClusteredRecords, h: int, lanes: Out[Lanes], sums: Out[Floats]) -> None:
    """Over one design stratum."""
    (bits, scores, block), start, stop = lanes, records.starts[h], records.starts[h + 1]
    n_clusters = n_holding = in_domain = holding = total = squares = summed = fill(0)
    for word in range(start >> 6, (stop + 63) >> 6 if start < stop else 0):
        low, high, lasts = max(start - 64 * word, 0), min(stop - 64 * word, 64), records.lasts[word]
        left, right = load(bits, 3 * word * LANES), load(bits, (3 * word + 1) * LANES)
        domain = load(bits, (3 * word + 2) * LANES) & fill(-1) << low & fill(-1) >> 64 - high
        n_clusters, in_domain = _count_marked(domain, fill(lasts), n_clusters, in_domain)
        n_holding, holding = _count_marked(domain & left & right, fill(lasts), n_holding, holding)
        if not lasts and records.is_even[word]:  # within a large cluster, bit counts will do
            at, counted = 4 * LANES * wide(records.stratum[64 * word]), fill(0)
            for cell in range(4):
                held = domain & (left ^ fill(-(cell >> 1))) & (right ^ fill(-(cell & 1)))
                score = load(scores, at + cell * LANES)
                counted = multiply_add(as_floats(popcount(held)), score, counted)
            summed = multiply_add(counted, fill_float(records.weight[64 * word]), summed)
            continue
        bit = fill(1) << low
        for place in range(low, high):
            record = unsigned(64 * word + place)
            at, weight = 4 * LANES * wide(records.stratum[record]), records.weight[record]
            y, z = left & bit, right & bit
            with_left = choose(z, load(scores, at), load(scores, at + LANES))
            without = choose(z, load(scores, at + 2 * LANES), load(scores, at + 3 * LANES))
            score = choose(y, with_left, without)
            summed = choose(domain & bit, multiply_add(score, fill_float(weight), summed), summed)
            bit = bit << 1
            if lasts >> place & 1:
                total = multiply_add(summed, fill_float(1.0), total)
                squares, summed = multiply_add(summed, summed, squares), fill(0)
    store(block, 0, n_clusters)
    store(block, LANES, n_holding)
    store(scores, len(scores) - 2 * LANES, total)
    store(scores, len(scores) - LANES, squares)
    for lane, own in enumerate(sums):
        own[h, N_CLUSTERS], own[h, N_HOLDING] = block[lane], block[LANES + lane]
        own[h, TOTAL], own[h, SQUARES] = scores[lane - 2 * LANES], scores[lane - LANES]


@kernel
def sum_by_cluster(
    records: ClusteredRecords,
    words: Words,
    offsets: Int64s,  # by row, where its bitmap starts in `words`
    splits: Partitions,
    lanes: Out[Lanes],
    sums: Out[Floats],  # by [itemset and partition, design stratum, sum]
) -> None:
    for first in range(0, len(sums), LANES):
        for number in range(first, min(first + LANES, len(sums))):
            _fill_lane(words, offsets, splits, number, lanes)
        for h in range(sums.shape[1]):
            _sum_lanes(records, h, lanes, sums[first : first + LANES])
