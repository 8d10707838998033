"""Sums of the linearised excess by cluster, for the ultimate-cluster estimate of its variance.

With `a` and `b` the means of a partition's two parts in a record's stratum, the record's score is
`w (y - a)(z - b)`. Most records hold neither part, and score `w a b`. So the sums start from that
baseline, which a Gram matrix of the clusters' weights by stratum gives without visiting them, and
are corrected for only the clusters that hold a part or leave the domain.
"""

from typing import NamedTuple

from itemsift.arrays import Codes, Floats, Int32s, Int64s, Out, Words
from itemsift.kernels.casts import unsigned, unsigned32, wide
from itemsift.kernels.csr import CSR
from itemsift.kernels.jit import kernel, routine
from itemsift.kernels.simd import trailing_zeros

# The last axis of the sums. The second three have no weights, and each record as its own cluster.
N_CLUSTERS, TOTAL, SQUARES, N_RECORDS, PLAIN_TOTAL, PLAIN_SQUARES, N_HOLDING = range(7)
N_SUMS = 7
WITHIN = 32  # a mask's bits from here on give the positions that a record must hold to count


class ClusteredRecords(NamedTuple):
    """The records that are in a stratum, in the order of their clusters."""

    cluster: Int32s
    stratum: Int32s
    weight: Floats  # empty if there are no weights
    starts: Int64s  # by cluster, its first record; then the end
    design_stratum: Int32s  # by cluster


class Baseline(NamedTuple):
    """What the sums over records that hold neither part are made from."""

    cells: CSR  # by cluster, the strata that it has records in
    cell_weights: Floats
    n_units: Floats  # by design stratum, its clusters and its records
    n_records: Floats  # by [design stratum, stratum]
    weights: Floats  # the same
    gram: Floats  # by [design stratum, stratum, stratum]; empty if that is too large


class Partitions(NamedTuple):
    """Partitions of some itemsets, all as rows of the bitmaps."""

    itemsets: Codes  # by [itemset, position]
    lefts: Int64s  # by [itemset, partition]: the mask of one part's positions; see WITHIN
    means: Floats  # by [itemset, partition, 4, stratum]: of each part, and then weighted
    unknowns: Int32s  # by itemset, rows that are outside the domain, or -1
    exclusion_starts: Int64s  # by itemset, its first row of `exclusions`; then the end
    exclusions: CSR  # a record that is in all of one row is outside the domain


class Scratch(NamedTuple):
    bits: Words  # three rows, each one word longer than a bitmap
    products: Floats  # by stratum, of the two weighted means
    crossed: Floats  # by stratum, its Gram entries with later strata times their products


@kernel
def fill_baseline(records: ClusteredRecords, places: Out[Int64s], baseline: Out[Baseline]) -> None:
    """`baseline` comes zeroed, with a cell for each record. `places` is -1 for each stratum."""
    cells, end = baseline.cells, 0
    for cluster in range(len(records.design_stratum)):
        first, h = end, records.design_stratum[cluster]
        for record in range(records.starts[cluster], records.starts[cluster + 1]):
            t = records.stratum[record]
            if places[t] < first:
                places[t], cells.indices[end] = end, t
                end += 1
            weight = records.weight[record] if len(records.weight) else 1.0
            baseline.cell_weights[places[t]] += weight
            baseline.n_records[h, t] += 1
            baseline.weights[h, t] += weight
        cells.indptr[cluster + 1] = end
        baseline.n_units[h, 0] += end > first
        baseline.n_units[h, 1] += records.starts[cluster + 1] - records.starts[cluster]
        if len(baseline.gram):
            for i in range(first, end):
                for j in range(first, end):
                    product = baseline.cell_weights[i] * baseline.cell_weights[j]
                    baseline.gram[h, cells.indices[i], cells.indices[j]] += product


@routine
def _cluster_baseline(baseline: Baseline, cluster: int, products: Floats) -> float:
    cells, total = baseline.cells, 0.0
    for i in range(cells.indptr[unsigned(cluster)], cells.indptr[unsigned(cluster + 1)]):
        t = unsigned32(cells.indices[unsigned(i)])
        total += baseline.cell_weights[unsigned(i)] * products[t]
    return total


@routine
def _start_sums(
    records: ClusteredRecords,
    baseline: Baseline,
    means: Floats,
    products: Out[Floats],
    crossed: Out[Floats],
    sums: Out[Floats],
) -> None:
    """The sums if no record held either part. Only strata that have both add to them."""
    for t in range(len(products)):
        products[t] = means[2, t] * means[3, t]
    for h in range(len(sums)):
        sums[h, N_CLUSTERS], sums[h, N_RECORDS] = baseline.n_units[h, 0], baseline.n_units[h, 1]
        for t in range(len(products)):
            crossed[t] = 0
        for t in range(len(products) - 1, -1, -1):
            n, plain = baseline.n_records[h, t], means[0, t] * means[1, t]
            if not plain:
                continue
            sums[h, PLAIN_TOTAL] += n * plain
            sums[h, PLAIN_SQUARES] += n * plain * plain
            sums[h, TOTAL] += baseline.weights[h, t] * products[t]
            if len(baseline.gram):
                row, product = baseline.gram[h, t], products[t]
                sums[h, SQUARES] += (2 * crossed[t] + row[t] * product) * product
                for other in range(t):
                    crossed[unsigned(other)] += row[unsigned(other)] * product
    if not len(baseline.gram):
        for cluster in range(len(records.design_stratum)):
            total = _cluster_baseline(baseline, cluster, products)
            sums[records.design_stratum[cluster], SQUARES] += total * total


@routine
def _correct_sums(
    records: ClusteredRecords,
    baseline: Baseline,
    means: Floats,
    products: Floats,
    bits: Words,
    sums: Out[Floats],
) -> None:
    """For the records that hold a part or are outside, whose bitmaps are the rows of `bits`."""
    n = len(records.cluster)
    cluster, stop, n_outside, holds = wide(-1), wide(0), wide(0), unsigned(0)
    change = plain_change = plain_squares = 0.0
    for word in range(n // 64 + 1):
        left, right, outside = (
            bits[0, unsigned(word)],
            bits[1, unsigned(word)],
            bits[2, unsigned(word)],
        )
        waiting = left | right | outside
        if word == n // 64:  # a last bit, to close the last cluster
            last = unsigned(1) << unsigned(n % 64)
            waiting = waiting & (last - unsigned(1)) | last
        while waiting:
            bit = unsigned(trailing_zeros(waiting))
            waiting &= waiting - unsigned(1)
            record = 64 * word + wide(bit)
            if record >= stop:
                if cluster >= 0:
                    h = unsigned32(records.design_stratum[unsigned(cluster)])
                    before = _cluster_baseline(baseline, cluster, products)
                    sums[h, N_CLUSTERS] -= n_outside == stop - records.starts[unsigned(cluster)]
                    sums[h, TOTAL] += change
                    sums[h, SQUARES] += change * (2 * before + change)
                    sums[h, N_RECORDS] -= n_outside
                    sums[h, PLAIN_TOTAL] += plain_change
                    sums[h, PLAIN_SQUARES] += plain_squares
                    sums[h, N_HOLDING] += holds
                if record == n:
                    return
                cluster = wide(records.cluster[unsigned(record)])
                stop, n_outside, holds = records.starts[unsigned(cluster + 1)], wide(0), unsigned(0)
                change = plain_change = plain_squares = 0.0
            t, one = unsigned32(records.stratum[unsigned(record)]), unsigned(1)
            y, z, inside = (
                wide(left >> bit & one),
                wide(right >> bit & one),
                wide(~outside >> bit & one),
            )
            n_outside += 1 - inside
            holds |= unsigned(y & z & inside)
            score, plain = (y - means[0, t]) * (z - means[1, t]) * inside, means[0, t] * means[1, t]
            plain_change += score - plain
            plain_squares += score * score - plain * plain
            if len(records.weight):
                score = (y - means[2, t]) * (z - means[3, t]) * inside
                change += records.weight[unsigned(record)] * (score - products[t])
            else:
                change += score - plain


@routine
def _intersect(words: Words, start: int, target: Out[Words]) -> None:
    for word in range(len(target) - 1):
        target[unsigned(word)] &= words[unsigned(start + word)]


@routine
def _fill(target: Out[Words], word: int) -> None:
    for place in range(len(target)):
        target[unsigned(place)] = word


@routine
def mark_outside(
    words: Words, offsets: Int64s, splits: Partitions, row: int, bits: Out[Words]
) -> None:
    """Make `bits[2]` the records that are outside an itemset's domain."""
    exclusions = splits.exclusions
    _fill(bits[2], unsigned(0))
    for unknown in splits.unknowns[row]:
        for word in range(bits.shape[1] - 1 if unknown >= 0 else 0):
            bits[2, word] |= words[offsets[unknown] + word]
    for exclusion in range(splits.exclusion_starts[row], splits.exclusion_starts[row + 1]):
        _fill(bits[0], ~unsigned(0))
        for i in range(exclusions.indptr[exclusion], exclusions.indptr[exclusion + 1]):
            _intersect(words, offsets[exclusions.indices[i]], bits[0])
        for word in range(bits.shape[1]):
            bits[2, word] |= bits[0, word]


@routine
def mark_parts(
    words: Words, offsets: Int64s, splits: Partitions, row: int, partition: int, bits: Out[Words]
) -> None:
    """Make `bits[0]` and `bits[1]` the records that hold the left part and the right one.

    Partitions come in turn, after `mark_outside`. Those with `WITHIN` bits add to `bits[2]`.
    """
    if partition and splits.lefts[row, partition - 1] >> WITHIN:
        mark_outside(words, offsets, splits, row, bits)
    for i in range(splits.itemsets.shape[1]):
        if splits.lefts[row, partition] >> WITHIN >> i & 1:
            for word in range(bits.shape[1] - 1):
                bits[2, word] |= ~words[offsets[splits.itemsets[row, i]] + word]
    _fill(bits[0], ~unsigned(0))
    _fill(bits[1], ~unsigned(0))
    for i in range(splits.itemsets.shape[1]):
        side = 1 - (splits.lefts[row, partition] >> i & 1)
        _intersect(words, offsets[splits.itemsets[row, i]], bits[side])


@kernel
def sum_by_cluster(
    records: ClusteredRecords,
    baseline: Baseline,
    words: Words,
    offsets: Int64s,  # by row, where its bitmap starts in `words`
    splits: Partitions,
    scratch: Out[Scratch],
    sums: Out[Floats],  # zeroed, by [itemset, partition, design stratum, N_SUMS]
) -> None:
    bits, products, crossed = scratch
    for row in range(len(splits.itemsets)):
        mark_outside(words, offsets, splits, row, bits)
        for partition in range(splits.lefts.shape[1]):
            mark_parts(words, offsets, splits, row, partition, bits)
            means, own = splits.means[row, partition], sums[row, partition]
            _start_sums(records, baseline, means, products, crossed, own)
            _correct_sums(records, baseline, means, products, bits, own)
