"""The bounds and the screen of a search that is ranked by weighted values.

The search still counts records. The exact test's screen rules out by p alone, which weights can
only raise. The bounds on values are those of `bounds`, in weights.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from itemsift.arrays import Code, Codes, Counts, Flags, Floats, Int64s, Out, Rank, Ranks
from itemsift.counting.backend import Domain
from itemsift.counting.tables import Tables, table_batches
from itemsift.data.dataset import Dataset
from itemsift.kernels.jit import kernel
from itemsift.kernels.simd import BLOCK_BITS
from itemsift.runtime.budget import check_limits
from itemsift.search.levelwise import Batch, LevelwiseSearch
from itemsift.search.lookup import Margins
from itemsift.search.work import reckoned_records
from itemsift.stats.pruning.bounds import NEVER, ItemBounds
from itemsift.stats.pruning.screening import Screened
from itemsift.stats.pruning.screens import TrieScreen
from itemsift.stats.scores import SLACK, Thresholds

_COARSE = 0.25  # a tolerance at which nearly every word takes only a bit count


def by_p(thresholds: Thresholds) -> Thresholds:
    return thresholds._replace(min_leverage=-math.inf, min_lift=-math.inf)


class ItemWeights(NamedTuple):
    """By code, the facts of `ItemFacts` in weights."""

    held: Floats
    lacking: Floats
    least_rates: Floats

    @classmethod
    def of(cls, data: Dataset) -> "ItemWeights":
        assert data.design.weight
        backend, facts = data.backend, cls(*np.empty((3, data.n_items)))
        for rows in table_batches(backend, data.n_items, 4):
            singles = np.arange(rows.start, rows.stop, dtype=Code)[:, None]
            known, _, _, held = backend.weigh_last_against_rest(singles, 0).swapaxes(0, 1)
            sure = held
            if data.has_unknowns:
                sure = backend.subset_weights(singles, np.arange(2), Domain.COMPLETE)[:, 1]
            fewest, lacking = np.maximum(sure, data.design.weight.least), known - held
            facts.least_rates[rows] = (fewest / (fewest + lacking)).min(
                1, where=held > 0, initial=1
            )
            facts.held[rows], facts.lacking[rows] = held.sum(1), lacking.sum(1)
        return facts


class WeightedBounds(ItemBounds):
    def __init__(self, exact: ItemBounds, data: Dataset, order: Codes, items: ItemWeights) -> None:
        super().__init__(exact.facts, exact.n_records)
        assert data.design.weight
        self._weighting, self._total = data.design.weight, data.total_weight
        self._held, self._lacking, self._rates = (facts[order] for facts in items)

    def min_weights(self, items: Ranks, thresholds: Thresholds) -> Floats:
        """What an itemset that holds the item must weigh, for a superset to reach the values."""
        excess = max(thresholds.min_leverage, 0) * self._total * (1 - SLACK)
        rates, lacking = self._rates[items], self._lacking[items]
        least = np.zeros(len(items))
        if excess:  # the best excess of a weight w is w * min(1 - rate, lacking / (w + lacking))
            share = np.minimum(1 - rates + SLACK, 1 - excess / np.maximum(lacking, excess))
            least = np.divide(excess, share, out=least + np.inf, where=share > 0)
        too_common = rates * max(thresholds.min_lift, 0) > 1 + SLACK
        return np.where(too_common | (least > self._held[items]), np.inf, least)

    def min_counts(self, items: Ranks, thresholds: Thresholds) -> Counts:
        """At best, an itemset's records are the heaviest."""
        weights = self.min_weights(items, thresholds)
        by_value = np.minimum(self._weighting.fewest_records(weights), NEVER).astype(np.int64)
        return np.maximum(super().min_counts(items, by_p(thresholds)), by_value)

    def optimistic_estimates(self) -> tuple[Floats, Floats]:
        rates = np.maximum(self._rates, self._held / np.maximum(self._held + self._lacking, 1))
        return self._held * (1 - rates) / self._total, 1 / np.maximum(rates, SLACK)


class WeightedScreen(TrieScreen):
    bounds: WeightedBounds
    stores_margins = True

    def __init__(self, exact: TrieScreen, data: Dataset, order: Codes, items: ItemWeights) -> None:
        self._exact, self._data, self._order, self._backend = exact, data, order, data.backend
        # With more records, more words are even to within a given share.
        self._tolerance = min(max(800 / data.n_records, 0.005), 0.06)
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
        """Drop exactly the nodes that are too light, so that every engine goes on alike."""
        if len(nodes) and thresholds.min_leverage > 0:
            tolerances = (_COARSE, self._tolerance, 0) if self._backend.limits.concurrent else (0,)
            is_light = self._too_light(search.itemsets(nodes), thresholds, tolerances)
            search.store.trie.counts[nodes[is_light]] = 0
            nodes = nodes[~is_light]
        self._exact.store(search, nodes, by_p(thresholds))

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
        if thresholds.min_leverage > 0 and self._backend.limits.concurrent:
            is_light = self._too_light(batch.itemsets(screened.rows), thresholds, [_COARSE])
            screened.keep[screened.rows[is_light]] = False
            screened = screened.among(~is_light)
        codes, n_looks = batch.codes(screened.rows), batch.size if batch.size > 2 else 1
        screened.leverage[:] = screened.lift[:] = np.inf
        for _ in range(n_looks if self._backend.limits.concurrent else 1):  # a job is dear on Spark
            for rows in table_batches(self._backend, len(codes), 4):
                check_limits()
                tables = self._backend.weigh_last_against_rest(codes[rows], self._tolerance)
                estimates = screened.leverage[rows], screened.lift[rows]
                _lower_estimates(tables, 1 + self._tolerance, self._data.total_weight, *estimates)
            is_left = screened.leverage >= thresholds.min_leverage
            left = np.flatnonzero(is_left & (screened.lift >= thresholds.min_lift))
            screened, codes = screened.among(left), np.roll(codes[left], 1, axis=1)
        return screened

    def _too_light(
        self, ranks: Ranks, thresholds: Thresholds, tolerances: Iterable[float]
    ) -> Flags:
        """Which itemsets surely are. Each tolerance is tried on those that the last left open."""
        by_rank = self.bounds.min_weights(np.arange(len(self._order), dtype=Rank), thresholds)
        codes, least = self._order.take(ranks), by_rank.take(ranks[:, 0])
        for others in ranks.T[1:]:
            np.maximum(least, by_rank.take(others), out=least)
        is_light, unsure = np.zeros(len(ranks), bool), np.arange(len(ranks))
        for tolerance in tolerances:
            weights = np.empty(len(codes))
            for rows in table_batches(self._backend, len(codes), 1):
                check_limits()
                weights[rows] = self._backend.itemset_weights(codes[rows], tolerance)
            is_light[unsure] = surely = weights * (1 + tolerance) < least
            left = np.flatnonzero(~surely & (weights < least))
            unsure, codes, least = unsure[left], codes.take(left, 0), least[left]
        return is_light


@kernel
def _lower_estimates(
    tables: Floats, most: float, total: float, leverage: Out[Floats], lift: Out[Floats]
) -> None:
    """To the best case of one partition, where each cell may weigh `most` times what it shows."""
    for row in range(len(tables)):
        weight = excess = expected = 0.0
        for t in range(tables.shape[2]):
            n, y, z, both = (
                tables[row, 0, t],
                tables[row, 1, t],
                tables[row, 2, t],
                tables[row, 3, t],
            )
            neither = n - y - z + both
            agreeing, differing = most * most * both * neither, (y - both) * (z - both)
            excess += (agreeing - differing) / max(n + (most - 1) * (both + neither), 1)
            expected += y * z / max(n + (most - 1) * neither, 1)
            weight += most * both
        leverage[row] = min(leverage[row], (excess + SLACK * weight) / total)
        lift[row] = min(lift[row], weight * (1 + SLACK) / expected if weight else 0.0)
