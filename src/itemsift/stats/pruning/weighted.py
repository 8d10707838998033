"""The bounds and the screen of a search that is ranked by weighted values.

The search still counts records. The exact test's screen rules out by p alone, which weights can
only raise. The bounds on values are those of `bounds`, in weights.
"""

import math

import numpy as np

from itemsift.arrays import Codes, Counts, Floats, Int64s, Ranks
from itemsift.counting.backend import Domain
from itemsift.counting.tables import Tables, partition_weights, table_batches
from itemsift.data.dataset import Dataset
from itemsift.runtime.budget import check_limits
from itemsift.search.levelwise import Batch, LevelwiseSearch
from itemsift.search.lookup import Margins
from itemsift.stats.pruning.bounds import NEVER, ItemBounds
from itemsift.stats.pruning.screening import Screened
from itemsift.stats.pruning.screens import TrieScreen
from itemsift.stats.scores import SLACK, Thresholds
from itemsift.stats.weighted import score_weights


def by_p(thresholds: Thresholds) -> Thresholds:
    return thresholds._replace(min_leverage=-math.inf, min_lift=-math.inf)


class WeightedBounds(ItemBounds):
    def __init__(self, exact: ItemBounds, data: Dataset, order: Codes) -> None:
        super().__init__(exact.facts, exact.n_records)
        assert data.design.weight
        self._weighting, self._total = data.design.weight, data.total_weight
        self._held, self._lacking, self._rates = np.empty((3, len(order)))
        backend, subsets = data.backend, np.arange(2)
        for rows in table_batches(backend, len(order), 2):
            singles = order[rows, None]
            known, holding = backend.subset_weights(singles, subsets).swapaxes(0, 1)
            sure = holding
            if data.has_unknowns:
                sure = backend.subset_weights(singles, subsets, Domain.COMPLETE)[:, 1]
            fewest = np.maximum(sure, self._weighting.least)
            self._rates[rows] = np.where(holding, fewest / (fewest + known - holding), 1).min(1)
            self._held[rows], self._lacking[rows] = holding.sum(1), (known - holding).sum(1)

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

    def __init__(self, exact: TrieScreen, data: Dataset, order: Codes) -> None:
        self._exact, self._data, self._order, self._backend = exact, data, order, data.backend
        self.stores_margins = exact.stores_margins
        self.bounds = WeightedBounds(exact.bounds, data, order)

    @property
    def nbytes(self) -> int:  # type: ignore[override]
        return self._exact.nbytes

    def cost(self, size: int) -> float:
        return self._exact.cost(size)

    def storing_cost(self, counts: Counts) -> float:
        return self._exact.storing_cost(counts)

    def store(self, search: LevelwiseSearch, nodes: Int64s, thresholds: Thresholds) -> None:
        self._exact.store(search, nodes, by_p(thresholds))

    def margins(self, batch: Batch, thresholds: Thresholds) -> Margins:
        return self._exact.margins(batch, by_p(thresholds))

    def tables(self, batch: Batch, rows: Int64s, margins: Margins) -> Tables:
        return self._exact.tables(batch, rows, margins)

    def refine(self, batch: Batch, screened: Screened, thresholds: Thresholds) -> Screened:
        """Weigh the last item against the rest."""
        screened = self._exact.refine(batch, screened, by_p(thresholds))
        codes, lefts = batch.codes(screened.rows), np.array([1 << (batch.size - 1)])
        for rows in table_batches(self._backend, len(codes), 4 + batch.size):
            check_limits()
            tables = partition_weights(self._backend, codes[rows], lefts)[:, 0]
            scores = score_weights(tables, self._data.total_weight)
            screened.leverage[rows], screened.lift[rows] = scores.leverage, scores.lift
        return screened
