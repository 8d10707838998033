"""How to make new items from a data set's own, for any batch of its records."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from itemsift.arrays import Flags, Ints
from itemsift.errors import LimitError
from itemsift.kernels.csr import CSR
from itemsift.runtime.budget import active_budget
from itemsift.runtime.memory import SURELY_FITS, available_memory


class Recipe(NamedTuple):
    """A record holds a new item if it holds any of its members or, if negated, none of them.

    The new items keep the data set's columns, and are unknown wherever their column is.
    """

    labels: Sequence[Hashable]
    members: CSR  # by new item, codes of the old
    negated: Flags
    column_of: Ints  # int32; -1 for none

    def apply(self, covers: CSR, unknown: CSR | None, n_records: int) -> CSR:
        """The new items' covers, from those of the old items and the columns' unknown records."""
        taken = covers.take(self.members.indices)
        unions = CSR(taken.indptr[self.members.indptr], taken.indices)
        if self.members.lengths.max(initial=0) > 1:  # there and back sorts, and drops repeats
            unions = unions.transposed(n_records).transposed(unions.n_rows)
        return self._negating(unions, unknown, n_records) if self.negated.any() else unions

    def _negating(self, unions: CSR, unknown: CSR | None, n_records: int) -> CSR:
        n_known = n_records - (np.append(unknown.lengths, 0)[self.column_of] if unknown else 0)
        lengths = np.where(self.negated, n_known - unions.lengths, unions.lengths)
        needed, budget = 4 * int(lengths.sum()), active_budget.get()
        held = needed * (2 if unknown and len(unknown.indices) else 1)  # counting then copies them
        is_over_limit = budget is not None and not budget.reserve(held)
        if is_over_limit or (needed > SURELY_FITS and needed > available_memory() / 2):
            raise LimitError(
                f"Negating {self.negated.sum():,} items would take {held / 1e6:,.0f} MB, more than "
                "the memory limit allows. Name the items to negate."
            )
        covers = CSR.from_lengths(lengths, np.empty(lengths.sum(), np.int32))
        for item, column in enumerate(self.column_of.tolist()):
            records = unions.row(item)
            if self.negated[item]:
                lacking = np.ones(n_records, bool)
                lacking[records] = False
                if unknown and column >= 0:
                    lacking[unknown.row(column)] = False
                records = np.flatnonzero(lacking)
            covers.row(item)[:] = records
        return covers
