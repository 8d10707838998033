"""The test of each way to split an itemset in two, for explanations."""

import math
from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache
from itertools import compress

import numpy as np

from itemsift.arrays import Ints
from itemsift.data.dataset import Dataset
from itemsift.data.labels import Items
from itemsift.miners.selfsufficient.explanation import Partition
from itemsift.stats.scores import score

_LISTED = 32


def weakest_partitions(
    data: Dataset, itemsets: Ints, tables: Ints, n: int = _LISTED
) -> Iterator[tuple[Partition, ...]]:
    """For each itemset, the partitions with the greatest p, scored as if they were two items."""
    whole = tables.shape[1] - 1
    lefts = np.arange(1, max(whole, 2), 2)
    pairs = tables.take(np.column_stack([0 * lefts, lefts, whole - lefts, 0 * lefts + whole]), 1)
    expected = (pairs[:, :, 1] * pairs[:, :, 2] / np.maximum(pairs[:, :, 0], 1)).sum(2)
    log_p = score(pairs.reshape(-1, *pairs.shape[2:]), data.n_records).log_p.reshape(expected.shape)
    order = np.lexsort((-expected, -log_p))[:, :n]
    listed = zip(
        lefts[order].tolist(),
        np.take_along_axis(expected, order, 1).tolist(),
        np.take_along_axis(log_p / math.log(10), order, 1).tolist(),
        strict=True,
    )
    totals = tables[:, [0, whole]].sum(2).tolist()
    for codes, (n_records, count), tests in zip(itemsets, totals, listed, strict=True):
        labels = data.decode(codes)
        yield tuple(
            Partition(subset(labels, left), subset(labels, whole - left), n_records, count, *test)
            for left, *test in zip(*tests, strict=True)
        )


def subset(labels: Sequence[Hashable], mask: int) -> Items:
    """The labels at the positions of the mask's bits."""
    return tuple(compress(labels, _bits(mask)))


@lru_cache(4096)
def _bits(mask: int) -> tuple[int, ...]:
    return tuple(mask >> position & 1 for position in range(mask.bit_length()))
