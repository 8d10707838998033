"""The search for pairs that differ: screened from sparse margins, then tested on their tables."""

import numpy as np

from itemsift.arrays import Code, Codes, Counts, Flags, Ranks
from itemsift.counting.tables import table_batches
from itemsift.data.labels import by_label
from itemsift.miners.compare.contrasts import CELLS, ContrastTest
from itemsift.miners.compare.screen import ContrastScreen
from itemsift.miners.designed import choice_columns
from itemsift.miners.pairs import BestPairs, may_meet
from itemsift.runtime.budget import check_limits
from itemsift.search.levelwise import Batch

LEAST_COUNT = 5
_CONTRASTS_AT_ONCE = 1 << 15


class DifferenceMiner:
    """A `Miner` of pairs."""

    def __init__(self, test: ContrastTest, max_log_p: float, best: BestPairs) -> None:
        self._test, self._critical, self._best = test, max_log_p, best
        self._data = data = test.data
        self._choices = choice_columns(data)
        codes = by_label(np.flatnonzero(data.counts >= LEAST_COUNT).astype(Code), data.labels)
        codes = codes[np.argsort(-data.counts[codes], kind="stable")]
        # The second of a column's two values would only mirror the first.
        self.opposites = np.full(data.n_items, -1)
        for column in np.flatnonzero(np.bincount(self._choices + 1)[1:] == 2):
            both = np.flatnonzero(self._choices == column)
            self.opposites[both] = both[::-1]
        ranks = np.full(data.n_items + 1, len(codes))
        ranks[codes] = np.arange(len(codes))
        self.order: Codes = codes[ranks[codes] < ranks[self.opposites[codes]]]
        self._screen = None if data.has_unknowns else ContrastScreen(test)

    @property
    def nbytes(self) -> int:
        return self._best.nbytes + (self._screen.nbytes if self._screen else 0)

    @property
    def status(self) -> str:
        return f"{len(self._best):,} found"

    @property
    def _max_log_p(self) -> float:
        return min(self._critical, -self._best.least_value)

    def min_counts(self, first_items: Ranks, size: int) -> Counts:
        return np.full(len(first_items), LEAST_COUNT)

    def evaluate(self, batch: Batch) -> Flags:
        pairs, counts = batch.codes(np.arange(len(batch.counted.items))), batch.counted.counts
        wanted, step = (
            may_meet(self._choices, *pairs.T),
            _CONTRASTS_AT_ONCE // self._test.n_contrasts,
        )
        if self._screen:
            for rows in (slice(start, start + step) for start in range(0, len(pairs), step)):
                check_limits()
                wanted[rows] &= self._screen.may_differ(pairs[rows], counts[rows], self._max_log_p)
        pairs = pairs[wanted]
        for rows in table_batches(self._data.backend, len(pairs), 4):
            self._test_pairs(pairs[rows])
        return np.zeros(len(counts), bool)

    def _test_pairs(self, pairs: Codes) -> None:
        test, tables = self._test, self._data.backend.subset_counts(pairs, CELLS).astype(np.float64)
        summaries, z = test.table_z(tables, self._max_log_p)
        clearest = np.abs(z).min(2).max(1)
        for row in np.argsort(-clearest)[: np.count_nonzero(clearest)]:
            check_limits()
            found = test.difference(
                pairs[row], tables[row], summaries[row], z[row], self._max_log_p
            )
            if found:
                self._best.add(pairs[row, None], np.array([-found.log_p]), np.array([found]))
