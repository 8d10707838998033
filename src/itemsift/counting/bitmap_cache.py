"""Bitmaps of items, packed when first needed."""

import threading
from functools import cached_property

import numpy as np

from itemsift.arrays import Int64s, Ints, Words
from itemsift.kernels.bitmaps import aligned_words, pack
from itemsift.kernels.csr import CSR
from itemsift.kernels.simd import BLOCK_BITS, LANES

NO_ROWS = CSR.from_lists([])
_LEAST_BUDGET = 128 << 20


class BitmapCache:
    """A cache that starts afresh when it is full. The records of a stratum are neighbours.

    Those in no stratum, which are marked -1, come first.
    """

    def __init__(
        self,
        n_records: int,
        covers: CSR,
        strata: Ints | None,
        positions: Int64s | None = None,
        more: CSR = NO_ROWS,
    ) -> None:
        """`positions` may put the records of each stratum in any order. `more` are further rows."""
        self.width = max(-(-n_records // BLOCK_BITS), 1) * LANES
        self.budget = max(_LEAST_BUDGET, covers.indices.nbytes + more.indices.nbytes)
        self.capacity = max(self.budget // (8 * self.width), 64)  # in bitmaps
        self._covers, self._more, self.n_rows = covers, more, covers.n_rows + more.n_rows
        self._positions = np.empty(0, np.int64) if positions is None else positions
        self.boundaries = np.array([0, n_records])
        if strata is not None and positions is None:
            self._positions = np.empty(n_records, np.int64)
            self._positions[np.argsort(strata, kind="stable")] = np.arange(n_records)
        if strata is not None:
            self.boundaries = np.bincount(strata + 1, minlength=2).cumsum()
        self._lock = threading.Lock()
        self._start_afresh(0)

    def reordered(self, strata: Ints | None, positions: Int64s) -> BitmapCache:
        """Another, of the same rows."""
        return BitmapCache(len(positions), self._covers, strata, positions, self._more)

    @cached_property
    def cover_positions(self) -> CSR:
        """The covers, with each record's bit in place of its number."""
        covers, positions = self._covers, self._positions
        if not len(positions):
            return covers
        return CSR(covers.indptr, positions.astype(np.int32).take(covers.indices))

    @property
    def nbytes(self) -> int:
        return 8 * self._used

    def holding(self, rows: Ints) -> tuple[Words, Int64s]:
        """Words that hold at least these rows of the covers, and each row's offset in them."""
        with self._lock:
            if not len(lacking := rows[self._offsets.take(rows) < 0]):
                return self._words, self._offsets
            lacking = np.unique(lacking)
            if self._used + len(lacking) * self.width > len(self._words):
                lacking = np.unique(rows)
                self._start_afresh(max(len(lacking), min(self.capacity, self.n_rows)))
            spare, wanted = self._words[self._used :], lacking.astype(np.int64)
            n = wanted.searchsorted(first := self._covers.n_rows)
            pack(self._covers, wanted[:n], self._positions, spare, self.width)
            pack(
                self._more, wanted[n:] - first, self._positions, spare[n * self.width :], self.width
            )
            self._offsets[lacking] = self._used + self.width * np.arange(len(lacking))
            self._used += self.width * len(lacking)
            return self._words, self._offsets

    def _start_afresh(self, capacity: int) -> None:
        """Use new arrays, as other threads may still be reading the old ones."""
        self._words = aligned_words(capacity * self.width)
        self._offsets = np.full(self.n_rows, -1)
        self._used = 0
