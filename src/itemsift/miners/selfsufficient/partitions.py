"""The test of each way to split an itemset in two, for explanations."""

import math
from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache
from itertools import compress

import numpy as np

from itemsift.arrays import Codes
from itemsift.counting.backend import ExclusiveDomain
from itemsift.data.labels import Items
from itemsift.miners.selfsufficient.explanation import Partition
from itemsift.stats.tests import FisherTest

_LISTED = 32


def weakest_partitions(
    test: FisherTest, itemsets: Codes, without: ExclusiveDomain | None = None, n: int = _LISTED
) -> Iterator[tuple[Partition, ...]]:
    """For each itemset, the `n` partitions with the greatest p."""
    whole = (1 << itemsets.shape[1]) - 1
    lefts = np.arange(1, max(whole, 2), 2)
    domains, scores = test.score_partitions(itemsets, lefts, without)
    order = np.lexsort((-scores.expected, -scores.log_p))[:, :n]
    listed = zip(
        lefts[order].tolist(),
        np.take_along_axis(scores.expected, order, 1).tolist(),
        np.take_along_axis(scores.log_p / math.log(10), order, 1).tolist(),
        strict=True,
    )
    totals = zip(domains.tolist(), map(int, scores.count[:, 0]), strict=True)
    for codes, counts, tests in zip(itemsets, totals, listed, strict=True):
        labels = test.data.decode(codes)
        yield tuple(
            Partition(subset(labels, left), subset(labels, whole - left), *counts, *figures)
            for left, *figures in zip(*tests, strict=True)
        )


def subset(labels: Sequence[Hashable], mask: int) -> Items:
    """The labels at the positions of the mask's bits."""
    return tuple(compress(labels, _bits(mask)))


@lru_cache(4096)
def _bits(mask: int) -> tuple[int, ...]:
    return tuple(mask >> position & 1 for position in range(mask.bit_length()))
