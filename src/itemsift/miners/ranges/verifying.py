"""Counting chosen itemsets in the records."""

import numpy as np

from itemsift.arrays import Ints
from itemsift.data.dataset import Dataset
from itemsift.kernels.csr import CSR
from itemsift.stats.scores import count_together, table_batches

_MOST_TABULATED = 50  # items; a subset is a bit mask


def count_itemsets(data: Dataset, itemsets: CSR) -> Ints:
    """The count of each row of codes. Those of one size are counted together."""
    counts = np.full(itemsets.n_rows, data.n_records)
    for size in set(itemsets.lengths.tolist()) - {0}:
        rows = np.flatnonzero(itemsets.lengths == size)
        if size > _MOST_TABULATED:
            counts[rows] = [data.count(data.decode(itemsets.row(row))) for row in rows.tolist()]
            continue
        for part in table_batches(data.backend, len(rows), size + 1):
            counts[rows[part]] = count_together(data.backend, itemsets.matrix(rows[part], size))
    return counts
