"""The frequent itemsets that a summary chooses from."""

import math
from typing import NamedTuple

import numpy as np

from itemsift.arrays import Ints
from itemsift.data.transactions import Transactions
from itemsift.kernels.csr import CSR
from itemsift.miners.frequent.frequent import frequent
from itemsift.miners.summaries.limits import Limits

LOWEST_DEFAULT = 2  # one record is no pattern, and its subsets can take most of the time
_FEWEST, _MOST = 5_000, 250_000  # candidates, when no threshold is given
_CANDIDATES_TIMES_RECORDS = 5_000_000_000
_ROOM_FOR_A_TRY = 256 << 20  # bytes


class CandidateSet(NamedTuple):
    itemsets: CSR
    counts: Ints
    min_count: int
    complete: bool = True


class CandidateSource(NamedTuple):
    data: Transactions
    kind: str
    max_size: int | None
    limits: Limits

    def reaching(self, min_count: int, room: int | None = None) -> CandidateSet:
        """The itemsets of two or more items with that count, or as many as fit in `room` bytes."""
        options = {"min_count": min_count, "kind": self.kind, "max_size": self.max_size}
        found = self.limits.call(frequent, self.data, room, **options)
        found = found[found.codes.lengths > 1]
        return CandidateSet(found.codes, found["count"], min_count, found.complete)

    def affordable(self) -> CandidateSet:
        """Those at the lowest count that keeps within a budget, which falls as data grows."""
        budget = min(max(_CANDIDATES_TIMES_RECORDS // max(self.data.n_records, 1), _FEWEST), _MOST)
        above_all = int(self.data.counts.max(initial=1)) + 1
        best = CandidateSet(CSR.from_lists([]), np.empty(0, np.int64), above_all)
        too_low, factor = LOWEST_DEFAULT - 1, 0.8
        while best.min_count * 0.97 > too_low + 1 and not self.limits.stopped_by:
            min_count = max(int(best.min_count * factor), LOWEST_DEFAULT)
            if min_count <= too_low:
                min_count = (best.min_count + too_low) // 2
            found = self.reaching(min_count, _ROOM_FOR_A_TRY)
            if not found.complete:
                too_low = min_count
            elif len(found.counts) > budget:
                return _most_frequent(found, budget)
            else:
                best, factor = found, _next_factor(best, found)
        return best


def _next_factor(before: CandidateSet, last: CandidateSet) -> float:
    """What to multiply the count by for four times the candidates, if they grow as they did."""
    growth = max((len(last.counts) + 1) / (len(before.counts) + 1), 1.01)
    step = last.min_count / before.min_count
    return min(max(math.pow(step, math.log(4, growth)), step**2, 0.1), 0.85)


def _most_frequent(candidates: CandidateSet, budget: int) -> CandidateSet:
    min_count = int(np.sort(candidates.counts)[-budget - 1]) + 1
    rows = np.flatnonzero(candidates.counts >= min_count)
    return CandidateSet(candidates.itemsets.take(rows), candidates.counts[rows], min_count)
