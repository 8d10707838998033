"""Whether two items occur together less often than chance.

Within one basket size all items seem to avoid each other, as they compete for its places. So where
size is allowed for, a pair must pass two tests that do not have that fault.
"""

import math
from typing import NamedTuple

import numpy as np

from itemsift.arrays import Codes, Counts, Flags, Floats, Out
from itemsift.data.dataset import Dataset
from itemsift.kernels.jit import kernel
from itemsift.stats.design_based import scaled_tests
from itemsift.stats.distributions.hypergeometric import NEGLIGIBLE
from itemsift.stats.distributions.tail_bounds import quick_log_p
from itemsift.stats.scores import Thresholds
from itemsift.stats.tests import StratifiedTest

_CELLS = np.arange(4)


class Avoidance(NamedTuple):
    """By pair."""

    count: Counts  # type: ignore[assignment]
    expected: Floats
    log_p: Floats  # infinite where it is above what was asked for


class AvoidanceTest:
    def __init__(self, data: Dataset) -> None:
        self.data, (keys, sizes) = data, data.strata_found
        self.shares = np.ones(len(sizes))  # by stratum, of the usual expected count
        if data.design.size:
            self.shares = (keys[:, -1] - 1).clip(0) / keys[:, -1].clip(1)
            # By [items of the pair, stratum]: the stratum by the number of other items, or -1.
            others = keys[:, -1] - np.arange(3)[:, None]
            alike = np.unique(keys[:, :-1], axis=0, return_inverse=True)[1]
            numbers = np.where(others > 0, alike * (keys[:, -1].max() + 1) + others, -1)
            used, places = np.unique(np.append(-1, numbers), return_inverse=True)
            self._by_others, self._n_by_others = places[1:].reshape(3, -1) - 1, len(used)

    def score(self, pairs: Codes, max_log_p: float, least_deficit: float = 0) -> Avoidance:
        """For as many pairs as the backend may count at once."""
        tables = self.data.backend.subset_counts(pairs, _CELLS)
        n, y, z, both = tables.transpose(1, 0, 2)
        count, expected = both.sum(1), (y * z / np.maximum(n, 1) * self.shares).sum(1)
        log_p = np.where((count < expected) & (expected - count >= least_deficit), -math.inf, 1.0)
        if self.data.design.size:
            trials = np.minimum(y @ (self.shares > 0), z @ (self.shares > 0))
            binomial_lower_tails(count, expected, trials, log_p)
        rows = np.flatnonzero(log_p <= max_log_p)
        tested = self._among_others(tables[rows]) if self.data.design.size else tables[rows]
        log_p[rows] = np.maximum(log_p[rows], self._lower_tails(tested, max_log_p))
        if self.data.design.is_sampled:
            rows = np.flatnonzero(log_p <= max_log_p)
            asked = pairs[rows], np.ones((len(rows), 1), np.int64), tables[rows, None], log_p[rows]
            log_p[rows] = scaled_tests(self.data.backend, *asked, deficit=True).log_p[:, 0]
        return Avoidance(count, expected, np.where(log_p <= max_log_p, log_p, math.inf))

    def _among_others(self, tables: Counts) -> Counts:
        """The tables by the number of other items, without the baskets that have none."""
        n, y, z, both = tables.transpose(1, 0, 2)
        cells = np.zeros((4, len(tables), self._n_by_others), np.int64)
        for cell, held, counts in zip(
            cells, (0, 1, 1, 2), (n - y - z + both, y - both, z - both, both), strict=True
        ):
            cell[:, self._by_others[held]] = counts
        _, only_y, only_z, both = cells = cells[:, :, :-1]
        return np.stack([cells.sum(0), only_y + both, only_z + both, both], 1)

    def _lower_tails(self, tables: Counts, max_log_p: float) -> Floats:
        """Too few with both is too many with the first and without the second."""
        n, y, z, both = tables.transpose(1, 0, 2)
        mirrored, thresholds = np.stack([n, y, n - z, y - both], 1), Thresholds(max_log_p=max_log_p)
        return StratifiedTest.score_counts(mirrored, self.data.n_records, thresholds).log_p


@kernel
def binomial_lower_tails(counts: Counts, means: Floats, trials: Counts, log_p: Out[Floats]) -> None:
    """Where log p is still open, ln P(B <= count) for the binomial of that mean.

    By Hoeffding, no sum of so many coin flips has more, for a count that is 1 or more below it.
    """
    for row in range(len(counts)):
        x, mean, n = counts[row], means[row], trials[row]
        if log_p[row] > 0 or x > mean - 1:
            log_p[row] = 1.0
            continue
        term = tail = 1.0
        for k in range(x, 0, -1):
            term *= k * (n - mean) / ((n - k + 1) * mean)
            tail += term
            if term < NEGLIGIBLE * tail:
                break
        ways = math.lgamma(n + 1) - math.lgamma(x + 1) - math.lgamma(n - x + 1)
        log_p[row] = (
            ways + x * math.log(mean / n) + (n - x) * math.log1p(-mean / n) + math.log(tail)
        )


@kernel
def screen_deficits(
    lone: Floats,  # by pair, the records with its rarer item and without the other, at most
    means: Floats,  # the same, as expected
    variances: Floats,
    thresholds: Thresholds,
    keep: Out[Flags],
) -> None:
    """Which pairs the exact lower tail may pass."""
    for row in range(len(lone)):
        keep[row] = quick_log_p(int(lone[row]), means[row], variances[row], thresholds) < math.inf
