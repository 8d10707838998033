"""A table's findings on the same columns, which are shown under the best of them."""

import numpy as np

from itemsift.arrays import Int64s
from itemsift.data.dataset import Dataset
from itemsift.kernels.csr import CSR


def leaders(data: Dataset, itemsets: CSR) -> Int64s:
    """For each row, the first on the same columns. These are told apart by a 64-bit hash."""
    if data.layout != "table" or data.columns is None:
        return np.arange(itemsets.n_rows)
    n_columns, of_item = len(data.columns.names), data.columns.of_item
    is_alone = (of_item < 0) | data.in_columns(data.multiple_choice)
    places = np.where(is_alone, n_columns + np.arange(data.n_items), of_item)
    hashes = np.random.default_rng(0).integers(1 << 63, size=n_columns + data.n_items)
    _, firsts, kinds = np.unique(itemsets.sums(hashes[places]), True, True)
    return firsts[kinds]
