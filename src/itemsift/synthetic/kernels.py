"""Random records, by geometric skipping and as in IBM's Quest generator."""

import math

import numpy as np

from itemsift.arrays import Floats, Int64s, Out
from itemsift.kernels.casts import unsigned
from itemsift.kernels.csr import CSR
from itemsift.kernels.jit import kernel


@kernel
def draw_covers(
    random: np.random.Generator, chances: Floats, n_records: int, certain: CSR, covers: Out[CSR]
) -> None:
    """Give each item its `certain` records, and each other record by its chance.

    The gaps between records are drawn, so the cost follows the number of occurrences.
    """
    length = 0
    for item in range(len(chances)):
        mean_gap = -1 / math.log1p(-max(chances[item], 1e-100))
        place, stop = certain.indptr[item], certain.indptr[item + 1]
        record, drawn = -1, -1
        while length < len(covers.indices):
            if drawn == record:
                drawn += 1 + int(min(random.standard_exponential() * mean_gap, n_records))
            while place < stop and certain.indices[place] <= record:
                place += 1
            record = min(drawn, certain.indices[place]) if place < stop else drawn
            if record >= n_records:
                break
            covers.indices[unsigned(length)] = record
            length += 1
        covers.indptr[item + 1] = length


@kernel
def fill_baskets(
    random: np.random.Generator,
    patterns: Out[CSR],
    summed_weights: Floats,
    corruption: Floats,
    sizes: Int64s,
    baskets: Out[CSR],
) -> None:
    """Fill each basket to about its size with random patterns that have lost random items.

    The rows of `patterns` are shuffled in place.
    """
    length, first, stop = 0, 0, 0  # patterns.indices[first:stop] waits for a basket
    for basket in range(len(sizes)):
        full = length + sizes[basket]
        while length < full:
            if first == stop:
                pattern = np.searchsorted(summed_weights, random.random() * summed_weights[-1])
                first, stop = patterns.indptr[pattern], patterns.indptr[pattern + 1]
                while first < stop and random.random() < corruption[pattern]:
                    lost = first + int(random.random() * (stop - first))
                    stop -= 1
                    items = patterns.indices
                    items[lost], items[stop] = items[stop], items[lost]
            overflows = length + stop - first > full
            if overflows and length > baskets.indptr[basket] and random.random() < 0.5:
                break
            while first < stop:
                baskets.indices[length] = patterns.indices[first]
                first, length = first + 1, length + 1
        baskets.indptr[basket + 1] = length
