"""The records as lists of items, for only the ranks that a search has reached."""

import threading

import numpy as np

from itemsift.arrays import Codes
from itemsift.counting.occurrence_deliver import Records
from itemsift.counting.transposition import list_records
from itemsift.kernels.csr import CSR
from itemsift.kernels.simd import SCAN_WIDTH
from itemsift.runtime.budget import active_budget

_PIECE = 150_000  # occurrences; a piece should fit the cache


class Window:
    """It is filled in pieces, by all the threads that are waiting for it."""

    def __init__(
        self, n_records: int, covers: CSR, order: Codes, ranks: range, length: int
    ) -> None:
        self.ranks = ranks
        self._codes = order[ranks.start : ranks.stop][::-1].copy()
        rows = CSR(np.zeros(n_records, np.int64), np.empty(length + SCAN_WIDTH, np.int32))
        self.unfilled = Records(rows, ranks.stop - 1, covers, order)
        step = -(-n_records // (length // (_PIECE + 64 * len(ranks)) + 1))
        self._pieces = {
            range(first, min(first + step, n_records)): threading.Lock()
            for first in range(0, n_records, step)
        }

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self.unfilled.rows)

    def filled(self) -> Records:
        budget = active_budget.get()
        for wait in False, True:  # first the pieces that no other thread has taken
            for piece, lock in list(self._pieces.items()):
                if budget:
                    budget.check(self.nbytes)
                if lock.acquire(wait):
                    try:
                        self._fill(piece)
                    finally:
                        lock.release()
        return self.unfilled

    def _fill(self, piece: range) -> None:
        """Unless the thread that held its lock has just done so."""
        if piece in self._pieces:
            records, spans = self.unfilled, np.empty((len(self._codes), 2), np.int64)
            list_records(records.covers, self._codes, piece.start, piece.stop, spans, records.rows)
            del self._pieces[piece]
