"""Items that are in exactly the same records, of which a search needs only one.

They are in the same closed and maximal itemsets, and would make a number of pairs that is the
square of theirs: every long record with items of its own has such a group.
"""

import numpy as np

from itemsift.arrays import Ints
from itemsift.data.dataset import Dataset
from itemsift.data.labels import by_label
from itemsift.data.transactions import Transactions
from itemsift.kernels.csr import CSR
from itemsift.miners.frequent.family import by_size
from itemsift.runtime.budget import Budget

_ITEM_BYTES = 8
_WORTH_MERGING = 100  # items in the largest group


class EqualItems:
    """`codes` has one item of each group, or all the items if no group is large."""

    def __init__(self, data: Dataset, codes: Ints) -> None:
        self.codes, self._groups = codes, None
        if not isinstance(data, Transactions) or len(codes) < _WORTH_MERGING:
            return
        starts, records = data.covers
        ends = records[starts[codes]], records[starts[codes + 1] - 1]
        rough = (ends[0].astype(np.int64) << 32 | ends[1]) ^ data.counts[codes] << 20
        ordered = np.sort(rough)
        later = ordered[_WORTH_MERGING - 1 :]
        common = later[later == ordered[: len(later)]]
        if not len(common):
            return
        leaders, seen = np.arange(data.n_items), dict[bytes, int]()
        for code in by_label(codes[np.isin(rough, common)], data.labels).tolist():
            leaders[code] = seen.setdefault(data.covers.row(code).tobytes(), code)
        if np.bincount(leaders).max() >= _WORTH_MERGING:
            self.codes = codes[leaders[codes] == codes]
            self._groups = CSR.from_pairs(leaders[codes], codes, data.n_items)

    def size_that_fits(self, rows: CSR, budget: Budget) -> int | None:
        """The size up to which the restored rows fit in memory, unless they all do."""
        if self._groups is None:
            return None
        sizes = np.sort(rows.sums(self._groups.lengths))
        n_rows = sizes.cumsum().searchsorted(budget.memory_limit // _ITEM_BYTES, "right")
        return int(sizes[n_rows]) - 1 if n_rows < len(sizes) else None

    def restored(self, rows: CSR, counts: Ints, max_size: int | None) -> tuple[CSR, Ints]:
        """The rows with their whole groups, by size."""
        if self._groups is None:
            return rows, counts
        sizes = rows.sums(self._groups.lengths)
        order = by_size(sizes, max_size)
        items = self._groups.take(rows.take(order).indices).indices
        return CSR.from_lengths(sizes[order], items), counts[order]
