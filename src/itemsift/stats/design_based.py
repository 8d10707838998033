"""The design-based test: the exact test, with its p scaled by the design effect of the sample.

That p is never below the exact one, so the exact test's bounds and screens still hold, and only
the itemsets that pass it are summed by cluster.
"""

import math
from functools import cached_property, partial

import numpy as np

from itemsift.arrays import Codes, Counts, Floats, Ints
from itemsift.counting.backend import CountingBackend, ExclusiveDomain
from itemsift.counting.sampling.cluster_sums import N_SUMS
from itemsift.counting.tables import (
    Tables,
    design_batches,
    partition_cells,
    partition_counts,
    partition_weights,
)
from itemsift.data.dataset import Dataset
from itemsift.stats.design_effect import Scaled, scale, score_cells
from itemsift.stats.pruning.screens import TrieScreen
from itemsift.stats.pruning.weighted import WeightedScreen
from itemsift.stats.pruning.weighted_bounds import ItemWeights, WeightsByStratum, by_p
from itemsift.stats.scores import ANY_SCORE, Scores, Thresholds
from itemsift.stats.tests import FisherTest, StratifiedTest, exact_test
from itemsift.stats.weighted import weighted_scores


def scaled_tests(
    backend: CountingBackend,
    itemsets: Codes,
    lefts: Ints,
    pairs: Counts,
    log_p: Floats,
    without: ExclusiveDomain | None = None,
    weighted: Floats | None = None,
    deficit: bool = False,
) -> Scaled:
    """The design-based tests by [itemset, partition], from the exact ones.

    Args:
        lefts: by [itemset, partition], the mask of one part.
        pairs: by [itemset, partition, 4, stratum], the counts of the domain, that part, the other
            part and both.
        weighted: the same in weights. If the records have any, they are summed here by default.
        deficit: whether `log_p` is of too few records with both parts, and not of too many.
    """
    if weighted is None and backend.is_weighted and lefts.size:
        weighted = partition_weights(backend, itemsets, lefts, without)
    figures = np.empty((len(Scaled._fields), *lefts.shape))
    for rows, masks, excluded in design_batches(backend, lefts, without):
        ask = partial(backend.design_sums, itemsets[rows], masks, without=excluded)
        scores, plain = _cell_scores(pairs[rows])
        if backend.n_design_strata > 1:  # the tables do not tell those apart
            plain = ask(scores, plain=True)
        sums = ask(scores if weighted is None else _cell_scores(weighted[rows])[0])
        sums, plain = (x.reshape(masks.size, -1, N_SUMS) for x in (sums, plain))
        scaled = Scaled(*(x[rows].ravel() for x in figures))
        scale(log_p[rows].flatten(), sums, plain, -1.0 if deficit else 1.0, scaled)
    return Scaled(*figures)


def _cell_scores(tables: Counts | Floats) -> tuple[Floats, Floats]:
    """As `score_cells`, by [itemset, partition]."""
    flat = np.ascontiguousarray(tables, float).reshape(-1, *tables.shape[2:])
    score_cells(flat, scores := np.empty_like(flat), sums := np.zeros((len(flat), N_SUMS)))
    return scores.reshape(tables.shape), sums


class DesignBasedTest(FisherTest):
    """It goes before any exact test among a class's bases."""

    takes_sparse_tables = False

    def score(self, tables: Tables, thresholds: Thresholds = ANY_SCORE) -> Scores:
        return self._scaled(tables, super().score(tables, thresholds), thresholds)

    def _scaled(
        self, tables: Tables, scores: Scores, thresholds: Thresholds, weights: Floats | None = None
    ) -> Scores:
        """The scores, with the design-based p in place of the exact one."""
        rows, size = np.flatnonzero(scores.log_p < math.inf), tables.itemsets.shape[1]
        if size < 2 or not len(rows):
            return scores
        if tables.counts.shape[2] > 1 and not tables.without:  # a screen gives only the total
            tables.counts[rows, -1] = self.backend.last_against_rest(tables.itemsets[rows])[:, 3]
        # The partition that expects the most goes first, as it is the likeliest to fail.
        pooled, masks = tables.counts.sum(2), np.arange(1, 1 << (size - 1))
        lefts = 1 + np.argsort(-pooled[:, masks] * pooled[:, -1 - masks], kind="stable")
        done = 0
        while done < len(masks) and len(rows):
            stop = 4 * done + 1 if self.backend.limits.concurrent or not done else len(masks)
            tried, done = lefts[rows, done:stop], stop
            cells = rows[:, None, None], partition_cells(tried, size)
            pairs, weighted = tables.counts[cells], None if weights is None else weights[cells]
            log_p = scores.log_p[rows] if size == 2 else self.score_pairs(pairs).log_p
            without = tables.without and tables.without.take(rows)
            scaled = scaled_tests(
                self.backend, tables.itemsets[rows], tried, pairs, log_p, without, weighted
            )
            worst = np.maximum(scores.log_p[rows], scaled.log_p.max(1))
            scores.log_p[rows] = np.where(worst > thresholds.max_log_p, math.inf, worst)
            rows = rows[worst <= thresholds.max_log_p]
        return scores

    def score_partitions(
        self, itemsets: Codes, lefts: Ints, without: ExclusiveDomain | None = None
    ) -> tuple[Counts, Scores]:
        pairs = partition_counts(self.backend, itemsets, lefts, without)
        scores, each = self.score_pairs(pairs), np.tile(lefts, (len(itemsets), 1))
        scaled = scaled_tests(self.backend, itemsets, each, pairs, scores.log_p, without)
        return pairs[:, 0, 0].sum(1), scores._replace(log_p=scaled.log_p)


class DesignBasedStratifiedTest(DesignBasedTest, StratifiedTest):
    pass


class WeightedTest(DesignBasedTest):
    """Its leverage and lift are weighted. The exact test, and so `score_pairs`, is of records."""

    def score(self, tables: Tables, thresholds: Thresholds = ANY_SCORE) -> Scores:
        subsets = np.arange(tables.counts.shape[1])
        weights = self.backend.subset_weights(tables.itemsets, subsets, without=tables.without)
        scores = weighted_scores(self.data, tables.counts, weights)
        rows = (scores.leverage >= thresholds.min_leverage) & (scores.lift >= thresholds.min_lift)
        exact = self.score_counts(tables.counts[rows], self.data.n_records, by_p(thresholds))
        scores.log_p[rows] = exact.log_p
        return self._scaled(tables, scores, thresholds, weights)

    def score_partitions(
        self, itemsets: Codes, lefts: Ints, without: ExclusiveDomain | None = None
    ) -> tuple[Counts, Scores]:
        domains, tested = super().score_partitions(itemsets, lefts, without)
        weights = partition_weights(self.backend, itemsets, lefts, without)
        scores = weighted_scores(self.data, tested.count[..., None, None], weights)
        return domains, scores._replace(log_p=tested.log_p)

    def screen(self, order: Codes) -> TrieScreen:
        return WeightedScreen(super().screen(order), self.data, order, *self._item_weights)

    @cached_property
    def _item_weights(self) -> tuple[ItemWeights, WeightsByStratum | None]:
        by_stratum = WeightsByStratum.of(self.data)
        return by_stratum.item_weights() if by_stratum else ItemWeights.of(self.data), by_stratum


class WeightedStratifiedTest(WeightedTest, StratifiedTest):
    pass


def make_test(data: Dataset) -> FisherTest:
    """The test that allows for all of a data set's design, and for its unknown values."""
    exact = exact_test(data)
    if not data.design.is_sampled:
        return exact
    if isinstance(exact, StratifiedTest):
        return (WeightedStratifiedTest if data.design.weight else DesignBasedStratifiedTest)(data)
    return (WeightedTest if data.design.weight else DesignBasedTest)(data)
