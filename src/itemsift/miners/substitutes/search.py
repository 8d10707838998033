"""Searching all pairs for a deficit, those that never occur included."""

from collections.abc import Iterator

import numpy as np

from itemsift.arrays import Code, Codes, Flags, Floats, Int64s, Ints, Rank, Ranks
from itemsift.counting.candidates import Candidates
from itemsift.counting.tables import table_batches
from itemsift.miners.designed import choice_columns
from itemsift.miners.pairs import BestPairs, may_meet
from itemsift.runtime.budget import Budget
from itemsift.runtime.threads import run_in_order
from itemsift.stats.avoidance import AvoidanceTest, binomial_lower_tails, screen_deficits
from itemsift.stats.margin_matrix import MarginMatrix
from itemsift.stats.scores import SLACK, Thresholds

_PAIRS_AT_ONCE, _PAIRS_A_JOB = 1 << 17, 1 << 22
_BYTES_PER_PAIR = 150


class DeficitSearch:
    """Items are ranked by falling count. `groups` is by code; a pair must lie within one."""

    def __init__(
        self, test: AvoidanceTest, max_log_p: float, groups: Ints, best: BestPairs, budget: Budget
    ) -> None:
        self._test, self._max_log_p, self._best, self._budget = test, max_log_p, best, budget
        self._data = data = test.data
        self._sizes = data.strata_found.sizes.astype(np.float64)
        codes = np.flatnonzero(groups >= 0)
        codes = codes[np.argsort(-data.counts[codes], kind="stable")]
        margins = MarginMatrix.of(data, codes)
        stops = self._stops(margins)
        self._order: Codes = codes[: stops.max(initial=0)].astype(Code)
        self._partner_stops = stops[: len(self._order)]
        self._groups, self._choices = groups[self._order], choice_columns(data)[self._order]
        strata = margins.strata.part(0, len(self._order))
        self._margins = margins = MarginMatrix(strata, margins.values[: len(strata.indices)])
        self._spreads = MarginMatrix(
            strata, margins.values * (self._sizes[strata.indices] - margins.values)
        )
        self._inside = margins.totals(margins.values)
        self._trials = margins.times(np.sign(test.shares)[:, None])[:, 0].astype(np.int64)
        self._outside = data.counts[self._order] - self._inside
        self._norms = np.sqrt(margins.totals(margins.values**2 / self._sizes[strata.indices]))
        self._count = data.backend.support_counter(self._order)

    def run(self, threads: int) -> None:
        """Raises `Stopped`."""

        def commit(stop: int) -> None:
            self._budget.report(2, stop / len(self._order), f"{len(self._best):,} found")

        run_in_order(
            self._batches(), self._search, commit, self._data.backend.limits.usable(threads)
        )

    def _stops(self, margins: MarginMatrix) -> Int64s:
        """By rank, the end of the items that would be significant if they never occurred with it.

        Each run of ranks is taken to be as common, in every stratum, as any item from there on.
        """
        (indptr, strata), counts, m = margins.strata, margins.values, margins.strata.n_rows
        stops, first, stop = np.full(m, m), 0, m
        while first < m and not self._data.has_unknowns:
            self._budget.check()
            own, most = slice(indptr[first], indptr[stop]), np.zeros(len(self._sizes))
            np.maximum.at(most, strata[own], counts[own])
            n, free = self._sizes[strata[own]], (self._sizes - most)[strata[own]] - counts[own]
            least = counts[own] * np.log(np.maximum(free + 1, 1) / n)
            least = MarginMatrix(margins.strata.part(first, stop), least).totals(least)
            viable = np.flatnonzero(least <= self._max_log_p * (1 - SLACK))
            stops[first:] = stop = first + 1 + viable[-1] if len(viable) else 0
            if (first := first + first // 2 + 1) >= stop:
                break
        return stops

    def _batches(self) -> Iterator[Ranks]:
        is_local = self._data.backend.limits.concurrent
        ranks = np.arange(len(self._order), dtype=Rank)
        ranks = ranks[self._partner_stops > ranks + 1]
        ends, start = (self._partner_stops[ranks] - ranks - 1).cumsum(), 0
        while start < len(ranks):
            room = _PAIRS_AT_ONCE if is_local else _PAIRS_A_JOB
            stop = int(ends.searchsorted(ends[start] + room, "right"))
            yield ranks[start:stop]
            start = stop

    def _search(self, ranks: Ranks) -> int:
        starts, stops = ranks + np.int64(1), self._partner_stops[ranks]
        lengths = stops - starts
        self._budget.check(_BYTES_PER_PAIR * lengths.sum() + self._count.nbytes + self._best.nbytes)
        offsets = lengths.cumsum() - stops  # where a pair lies, less its second item
        firsts, seconds = ranks.repeat(lengths), np.arange(lengths.sum()) - offsets.repeat(lengths)
        wanted = self._groups[firsts] == self._groups[seconds]
        wanted &= may_meet(self._choices, firsts, seconds)
        if not self._data.has_unknowns:  # with them, the margins are a pair's own
            tails, counts = np.arange(len(self._order), dtype=Rank), np.zeros(len(firsts))
            counted = self._count(Candidates(ranks[:, None], starts, stops, 1 + 0 * stops, tails))
            counts[offsets[counted.parents] + counted.items] = counted.counts
            counts -= np.minimum(self._outside[firsts], self._outside[seconds]).clip(0, counts)
            most = self._norms[firsts] * self._norms[seconds]  # by Cauchy and Schwarz
            wanted &= most * (1 + SLACK) - counts >= max(self._best.least_value, 0)
            wanted[wanted] = self._screened(firsts[wanted], seconds[wanted], counts[wanted])
        self._test_pairs(self._order[np.column_stack([firsts[wanted], seconds[wanted]])])
        return int(ranks[-1]) + 1

    def _screened(self, firsts: Ints, seconds: Ints, counts: Floats) -> Flags:
        """From the items' margins alone. `counts` may be too low."""
        n, margins = self._sizes, self._margins
        means = margins.pair_sums(firsts, seconds, self._test.shares / n)
        keep: Flags = means * (1 + SLACK) - counts >= max(self._best.least_value, 0)
        firsts, seconds, counts, means = firsts[keep], seconds[keep], counts[keep], means[keep]
        max_log_p = self._max_log_p * (1 - 1e-6)
        if self._data.design.size:
            trials = np.minimum(self._trials[firsts], self._trials[seconds])
            log_p = np.full(len(means), -np.inf)
            binomial_lower_tails(counts.astype(np.int64), means, trials, log_p)
            keep[keep] = log_p <= max_log_p
            return keep
        variances = self._spreads.pair_sums(firsts, seconds, 1 / (n * n * np.maximum(n - 1, 1)))
        lone, passed = self._inside[seconds], np.empty(len(means), bool)
        asked = lone - counts, lone - means, variances, Thresholds(max_log_p=max_log_p)
        screen_deficits(*asked, passed)
        keep[keep] = passed
        return keep

    def _test_pairs(self, pairs: Codes) -> None:
        for rows in table_batches(self._data.backend, len(pairs), 4):
            self._budget.check()
            found = self._test.score(pairs[rows], self._max_log_p, self._best.least_value)
            passed = found.log_p < np.inf
            deficits, figures = found.expected - found.count, np.array(found, np.float64).T
            self._best.add(pairs[rows][passed], deficits[passed], figures[passed])
