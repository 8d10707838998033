"""The optimistic estimates of `bounds`, in weights, for a search that still counts records."""

import math
from typing import NamedTuple

import numpy as np

from itemsift.arrays import Code, Codes, Counts, Floats, Ranks
from itemsift.counting.backend import Domain
from itemsift.counting.margins import StratumCounts
from itemsift.counting.sampling.brackets import UNIT_BITS
from itemsift.counting.tables import table_batches
from itemsift.data.dataset import Dataset
from itemsift.stats.pruning.bounds import NEVER, ItemBounds, least_weights
from itemsift.stats.scores import SLACK, Thresholds

_SPARSE = 0.05  # of the records, that the mean item is in
_COARSEST = 0.25  # a unit, as a share of the least weight


def by_p(thresholds: Thresholds) -> Thresholds:
    return thresholds._replace(min_leverage=-math.inf, min_lift=-math.inf)


class ItemWeights(NamedTuple):
    """By code, the facts of `ItemFacts` in weights."""

    held: Floats
    lacking: Floats
    least_rates: Floats

    @classmethod
    def of(cls, data: Dataset) -> ItemWeights:
        assert data.design.weight
        backend, facts = data.backend, cls(*np.empty((3, data.n_items)))
        for rows in table_batches(backend, data.n_items, 4):
            singles = np.arange(rows.start, rows.stop, dtype=Code)[:, None]
            known, _, _, held = backend.weigh_last_against_rest(singles).swapaxes(0, 1)
            sure = held
            if data.has_unknowns:
                sure = backend.subset_weights(singles, np.arange(2), Domain.COMPLETE)[:, 1]
            fewest, lacking = np.maximum(sure, data.design.weight.least), known - held
            facts.least_rates[rows] = (fewest / (fewest + lacking)).min(
                1, where=held > 0, initial=1
            )
            facts.held[rows], facts.lacking[rows] = held.sum(1), lacking.sum(1)
        return facts


class WeightsByStratum(NamedTuple):
    """In the unit of `brackets`, so that they give rates and excesses on the safe side."""

    items: StratumCounts  # by code
    sizes: Floats  # of the strata, with room for what was rounded up

    @classmethod
    def of(cls, data: Dataset) -> WeightsByStratum | None:
        """Only for sparse records in strata, and weights that the unit is fine enough for."""
        assert data.design.weight
        backend, rounding = data.backend, 2**UNIT_BITS / data.design.weight.least
        is_sparse = data.counts.mean() < _SPARSE * data.n_records
        if backend.n_strata == 1 or data.has_unknowns or not is_sparse or rounding > _COARSEST:
            return None
        singles = np.arange(data.n_items, dtype=Code)[:, None]
        sizes = backend.subset_weights(singles[:1], np.arange(1))[0, 0]
        items = backend.stratum_counts(singles, data.counts, weighted=True).trimmed()
        return cls(items, np.ldexp(sizes, -UNIT_BITS) * (1 + rounding + SLACK))

    def item_weights(self) -> ItemWeights:
        """Bounds on them, which take no bitmaps."""
        (indptr, strata, weights), sizes = self
        held = np.diff(np.append(0, weights.cumsum(dtype=float))[indptr])
        rates = np.minimum.reduceat(np.append(weights / sizes.take(strata), 1), indptr[:-1])
        lacking = np.full(len(held), sizes.sum())
        return ItemWeights(np.ldexp(held, UNIT_BITS), np.ldexp(lacking, UNIT_BITS), rates)


class WeightedBounds(ItemBounds):
    def __init__(self, exact: ItemBounds, data: Dataset, order: Codes, items: ItemWeights) -> None:
        super().__init__(exact.facts, exact.n_records)
        assert data.design.weight
        self._weighting, self._total = data.design.weight, data.total_weight
        self._items = ItemWeights(*(facts[order] for facts in items))

    def min_weights(self, items: Ranks, thresholds: Thresholds) -> Floats:
        """What an itemset that holds the item must weigh, for a superset to reach the values."""
        least_weights(*self._items, items, self._total, thresholds, least := np.empty(len(items)))
        return least

    def min_counts(self, items: Ranks, thresholds: Thresholds) -> Counts:
        """At best, an itemset's records are the heaviest."""
        weights = self.min_weights(items, thresholds)
        by_value = np.minimum(self._weighting.fewest_records(weights), NEVER).astype(np.int64)
        return np.maximum(super().min_counts(items, by_p(thresholds)), by_value)

    def optimistic_estimates(self) -> tuple[Floats, Floats]:
        held, lacking, rates = self._items
        rates = np.maximum(rates, held / np.maximum(held + lacking, 1))
        return held * (1 - rates) / self._total, 1 / np.maximum(rates, SLACK)
