"""Sums by cluster of a statistic's linearisation, for Woodruff's estimate of its variance."""

from itemsift.arrays import Floats, Int64s, Out, Words
from itemsift.counting.sampling.cluster_sums import (
    N_CLUSTERS,
    SQUARES,
    TOTAL,
    ClusteredRecords,
    Partitions,
    mark_outside,
    mark_parts,
)
from itemsift.kernels.casts import unsigned, unsigned32, wide
from itemsift.kernels.jit import kernel

N_LINEARISED = 3  # the first of the sums


@kernel
def sum_slopes(
    records: ClusteredRecords,
    words: Words,
    offsets: Int64s,
    splits: Partitions,  # its `means` are slopes by cell: both parts, the left, the right, neither
    bits: Out[Words],  # as in `Scratch`
    sums: Out[Floats],  # zeroed, by [itemset, partition, design stratum, N_LINEARISED]
) -> None:
    for row in range(len(splits.itemsets)):
        mark_outside(words, offsets, splits, row, bits)
        for partition in range(splits.lefts.shape[1]):
            mark_parts(words, offsets, splits, row, partition, bits)
            slopes, own = splits.means[row, partition], sums[row, partition]
            for cluster in range(len(records.design_stratum)):
                total, is_present = 0.0, wide(0)
                for record in range(records.starts[cluster], records.starts[cluster + 1]):
                    at, word, bit = unsigned(record), unsigned(record >> 6), record & 63
                    y, z = wide(bits[0, word]) >> bit & 1, wide(bits[1, word]) >> bit & 1
                    inside = ~wide(bits[2, word]) >> bit & 1
                    slope = slopes[unsigned(3 - 2 * y - z), unsigned32(records.stratum[at])]
                    total += inside * slope * (records.weight[at] if len(records.weight) else 1.0)
                    is_present |= inside
                h = unsigned32(records.design_stratum[cluster])
                own[h, N_CLUSTERS] += is_present
                own[h, TOTAL] += total
                own[h, SQUARES] += total * total
