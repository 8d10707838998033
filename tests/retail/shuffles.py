"""Baskets with items swapped at random, keeping every basket's size and every item's count."""

import numba
import numpy as np

import itemsift
from itemsift.kernels.csr import CSR


@numba.njit
def _swap(starts, items, basket_at, n_swaps, seed):
    np.random.seed(seed)
    for _ in range(n_swaps):
        i, j = np.random.randint(len(items)), np.random.randint(len(items))
        is_free = True
        for own, other in (i, j), (j, i):
            for place in range(starts[basket_at[own]], starts[basket_at[own] + 1]):
                is_free &= items[place] != items[other]
        if is_free:
            items[i], items[j] = items[j], items[i]


def shuffled(data, seed=0, sweeps=5):
    starts, items = baskets = data.covers.transposed(data.n_records)
    basket_at = np.arange(data.n_records).repeat(baskets.lengths)
    _swap(starts, items, basket_at, sweeps * len(items), seed)
    return itemsift.Transactions.from_rows(CSR(starts, items), data.labels)
