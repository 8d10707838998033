"""The search for pairs that differ: screened from sparse margins, then tested on their tables."""

import numpy as np

from itemsift.arrays import Code, Codes, Counts, Flags, Floats, Ranks
from itemsift.counting.tables import table_batches
from itemsift.data.labels import by_label
from itemsift.miners.compare.contrasts import CELLS, ContrastTest, summaries_of, unbiasing
from itemsift.miners.designed import choice_columns
from itemsift.miners.pairs import BestPairs, may_meet
from itemsift.runtime.budget import check_limits
from itemsift.search.levelwise import Batch
from itemsift.stats.margin_matrix import MarginMatrix

LEAST_COUNT = 5
_SIDES_AT_ONCE = 1 << 16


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
        self._margins = MarginMatrix.of(data, np.arange(data.n_items))
        n, weights = data.strata_found.sizes.astype(np.float64), test.sides.flat
        self._sizes, self._spread = n @ weights, (n * unbiasing(n)) @ weights**2
        self._item_sums = self._margins.times(weights)
        self._of_count = weights * unbiasing(n)[:, None]
        self._of_product = self._of_count / n[:, None]

    @property
    def nbytes(self) -> int:
        return self._best.nbytes + self._item_sums.nbytes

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
        wanted, step = may_meet(self._choices, *pairs.T), _SIDES_AT_ONCE // len(self._sizes)
        for start in () if self._data.has_unknowns else range(0, len(pairs), step):
            check_limits()
            rows = slice(start, start + step)
            z = self._test.plain_z(self._summaries(pairs[rows], counts[rows]), self._max_log_p)
            wanted[rows] &= z[:, :, 0].any(1)
        pairs = pairs[wanted]
        for rows in table_batches(self._data.backend, len(pairs), 4):
            self._test_pairs(pairs[rows])
        return np.zeros(len(counts), bool)

    def _summaries(self, pairs: Codes, counts: Counts) -> Floats:
        """As `Sides.summaries`, where no value is unknown."""
        both = MarginMatrix.from_counts(self._data.backend.stratum_counts(pairs, counts))
        firsts, seconds = pairs.T
        excess = both.times(self._of_count)
        excess -= self._margins.pair_sums(firsts, seconds, self._of_product)
        sums = [self._sizes, self._item_sums[firsts], self._item_sums[seconds]]
        return summaries_of([*sums, both.times(self._test.sides.flat)], excess, self._spread)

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
