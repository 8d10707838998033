"""The screen of a search that is ranked by weighted values.

The exact test's screen rules out by p alone, which weights can only raise. What it leaves is
weighed roughly, in interval arithmetic.
"""

import math

import numpy as np

from itemsift.arrays import Codes, Counts, Flags, Floats, Int64s, Out, Rank, Ranks
from itemsift.counting.sampling.brackets import LOW_HALF, UNIT_BITS, high_ends, low_ends
from itemsift.counting.tables import Tables, table_batches
from itemsift.data.dataset import Dataset
from itemsift.kernels.jit import kernel, routine
from itemsift.kernels.simd import BLOCK_BITS
from itemsift.runtime.budget import check_limits
from itemsift.runtime.threads import map_in_threads
from itemsift.search.levelwise import Batch, LevelwiseSearch
from itemsift.search.lookup import Margins
from itemsift.search.work import reckoned_records
from itemsift.stats.pruning.screening import Screened
from itemsift.stats.pruning.screens import TrieScreen
from itemsift.stats.pruning.strata_margins import keep_promising
from itemsift.stats.pruning.weighted_bounds import (
    ItemWeights,
    WeightedBounds,
    WeightsByStratum,
    by_p,
)
from itemsift.stats.scores import SLACK, Thresholds, reaches

_NODES_AT_ONCE = 1 << 12
_CACHED_SHARE = 4  # smaller batches of tables stay in the cache


class WeightedScreen(TrieScreen):
    bounds: WeightedBounds
    stores_margins = True

    def __init__(
        self,
        exact: TrieScreen,
        data: Dataset,
        order: Codes,
        items: ItemWeights,
        by_stratum: WeightsByStratum | None,
    ) -> None:
        self._exact, self._data, self._order, self._backend = exact, data, order, data.backend
        self._by_stratum = by_stratum
        self._weighing_cost = (
            4 * reckoned_records(data.n_records) / BLOCK_BITS + 25 * data.backend.n_strata
        )
        self.bounds = WeightedBounds(exact.bounds, data, order, items)

    @property
    def nbytes(self) -> int:  # type: ignore[override]
        return self._exact.nbytes

    def cost(self, size: int) -> float:
        return self._exact.cost(size) + self._weighing_cost

    def storing_cost(self, counts: Counts) -> float:
        return self._exact.storing_cost(counts) + self._weighing_cost * len(counts)

    def store(self, search: LevelwiseSearch, nodes: Int64s, thresholds: Thresholds) -> None:
        """What is dropped does not depend on the engine, so that all go on alike."""
        if len(nodes) and max(thresholds.min_leverage, thresholds.min_lift) > 0:
            if self._by_stratum:
                is_light = self._too_light_in_strata(search, nodes, thresholds)
            else:
                is_light = self._too_light(search.itemsets(nodes), thresholds)
            search.store.trie.counts[nodes[is_light]] = 0
            nodes = nodes[~is_light]
        self._exact.store(search, nodes, by_p(thresholds))

    def hopeless(self, batch: Batch, thresholds: Thresholds) -> Flags:
        """With unknown values, where the trie can tell nothing, the first weighing goes here."""
        looks_ahead = self._data.has_unknowns and self._backend.limits.concurrent
        if thresholds == by_p(thresholds) or not looks_ahead:
            return self._exact.hopeless(batch, by_p(thresholds))
        hopeless = np.ones(len(batch.counted.items), bool)
        for part in table_batches(self._backend, len(hopeless), 4 * _CACHED_SHARE):
            rows = np.arange(part.start, part.stop)
            if thresholds.min_leverage > 0:
                rows = rows[~self._surely_light(batch, rows, thresholds)]
            leverage, lift = np.full((2, len(rows)), math.inf)
            self._look(batch.codes(rows), thresholds, leverage, lift)
            hopeless[rows] = lift < 0
        return hopeless

    def margins(self, batch: Batch, thresholds: Thresholds) -> Margins:
        return self._exact.margins(batch, by_p(thresholds))

    def tables(self, batch: Batch, rows: Int64s, margins: Margins) -> Tables:
        return self._exact.tables(batch, rows, margins)

    def refine(self, batch: Batch, screened: Screened, thresholds: Thresholds) -> Screened:
        """Until there is a value to reach, only p can rule anything out, so that goes first."""
        if thresholds == by_p(thresholds):
            return self._by_value(
                batch, self._exact.refine(batch, screened, thresholds), thresholds
            )
        screened = self._by_value(batch, screened, thresholds)
        # The exact test's look lowers the estimates to unweighted ones, so it gets copies.
        unused = screened._replace(leverage=screened.leverage.copy(), lift=screened.lift.copy())
        rows_left = self._exact.refine(batch, unused, by_p(thresholds)).rows
        return screened.among(screened.rows.searchsorted(rows_left))

    def _by_value(self, batch: Batch, screened: Screened, thresholds: Thresholds) -> Screened:
        """Weigh each item against the rest, from the last, whose rest its neighbours share."""
        size, is_local = batch.size, self._backend.limits.concurrent
        if thresholds.min_leverage > 0 and is_local:
            is_light = self._surely_light(batch, screened.rows, thresholds)
            screened.keep[screened.rows[is_light]] = False
            screened = screened.among(~is_light)
        codes, rotated = batch.codes(screened.rows), np.arange(-1, size - 1)
        screened.leverage[:] = screened.lift[:] = np.inf
        for _ in range(size if size > 2 and is_local else 1):  # a job is dear on Spark
            for rows in table_batches(self._backend, len(codes), 4):
                self._look(codes[rows], thresholds, screened.leverage[rows], screened.lift[rows])
            left = (screened.lift >= 0).nonzero()[0]
            screened, codes = screened.among(left), codes.take(left, 0).take(rotated, 1)
        return screened

    def _look(self, codes: Codes, thresholds: Thresholds, leverage: Floats, lift: Floats) -> None:
        check_limits()
        tables = self._backend.weigh_last_against_rest(codes, rough=True)
        total = math.ldexp(self._data.total_weight, -UNIT_BITS)
        _lower_estimates(tables, total, thresholds, leverage, lift)

    def _surely_light(self, batch: Batch, rows: Int64s, thresholds: Thresholds) -> Flags:
        """By a rough weighing, and the bound of the first item."""
        least = self.bounds.min_weights(batch.parents[:, 0].copy(), thresholds)
        most = high_ends(self._backend.itemset_weights(batch.codes(rows), rough=True))
        return np.asarray(most < least.take(batch.counted.parents.take(rows)))

    def _too_light(self, ranks: Ranks, thresholds: Thresholds) -> Flags:
        """Only those that a rough weighing leaves open are weighed exactly."""
        backend, is_light = self._backend, np.zeros(len(ranks), bool)
        if thresholds.min_leverage <= 0:
            return is_light
        by_rank = self.bounds.min_weights(np.arange(len(self._order), dtype=Rank), thresholds)
        for rows in table_batches(backend, len(ranks), 1):
            check_limits()
            codes, least = self._order.take(ranks[rows]), by_rank.take(ranks[rows].T).max(0)
            rough = backend.itemset_weights(codes, rough=True)
            is_light[rows] = high_ends(rough) < least
            unsure = ((low_ends(rough) < least) & ~is_light[rows]).nonzero()[0]
            is_light[rows][unsure] = backend.itemset_weights(codes[unsure]) < least[unsure]
        return is_light

    def _too_light_in_strata(
        self, search: LevelwiseSearch, nodes: Int64s, thresholds: Thresholds
    ) -> Flags:
        """The bound on values that `StrataScreen` takes in counts."""
        assert self._by_stratum
        (items, sizes), limits = self._by_stratum, self._backend.limits
        total, wanted = (
            int(self._data.total_weight) >> UNIT_BITS,
            thresholds._replace(max_log_p=0.0),
        )

        def promising(part: Int64s) -> Flags:
            check_limits()
            codes, keep = self._order.take(search.itemsets(part)), np.empty(len(part), bool)
            counts = search.store.trie.counts[part].astype(np.int64)
            found, firsts = self._backend.stratum_counts(codes, counts, True), codes[:, 0].copy()
            keep_promising(found, firsts, items, sizes, total, wanted, np.empty_like(sizes), keep)
            return keep

        step = _NODES_AT_ONCE if limits.concurrent else limits.table_counts // 8
        parts = (nodes[start : start + step] for start in range(0, len(nodes), step))
        return ~np.concatenate(map_in_threads(promising, parts, search.threads))


@routine
def _ends(bracket: int) -> tuple[float, float]:
    return float(bracket & LOW_HALF), float(bracket >> 32 & LOW_HALF)


@kernel
def _lower_estimates(
    tables: Counts,  # of brackets
    total: float,  # in their unit
    thresholds: Thresholds,
    leverage: Out[Floats],
    lift: Out[Floats],  # minus infinity where the partition fails
) -> None:
    """To the best case of one partition.

    The excess rises with the cells that agree, and falls with those that differ. The expected
    weight falls with the cell that has neither part, and rises with the others.
    """
    for row in range(len(tables)):
        table, weight, excess, expected = tables[row], 0.0, 0.0, 0.0
        for t in range(tables.shape[2]):
            n, y, z, both = table[0, t], table[1, t], table[2, t], table[3, t]
            if not (y and z):
                continue
            (least, a), b, c = _ends(both), _ends(y - both)[0], _ends(z - both)[0]
            d = _ends(n - y - z + both)[1]
            excess += (a * d - b * c) / max(a + b + c + d, 1)
            expected += (least + b) * (least + c) / max(least + b + c + d, 1)
            weight += a
        most = (excess + SLACK * weight) / total, weight * (1 + SLACK) / expected if weight else 0.0
        leverage[row] = min(leverage[row], most[0])
        lift[row] = min(lift[row], most[1]) if reaches(most[0], most[1], thresholds) else -math.inf
