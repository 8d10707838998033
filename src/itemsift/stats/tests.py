"""The tests of productivity. Each knows its margins, its expected count, its p and its bounds."""

import math
from functools import cached_property

import numpy as np

from itemsift.arrays import Codes, Counts, Ints
from itemsift.counting.backend import CountingBackend, ExclusiveDomain
from itemsift.counting.tables import Tables, batches_by_size, partition_counts
from itemsift.data.dataset import Dataset
from itemsift.kernels.csr import CSR
from itemsift.runtime.budget import check_limits
from itemsift.stats.distributions.hypergeometric_sum import Summands
from itemsift.stats.fisher import score_pooled
from itemsift.stats.pruning.screens import (
    ItemMargins,
    KnownItems,
    RecordScreen,
    StrataScreen,
    TrieScreen,
)
from itemsift.stats.scores import ANY_SCORE, Scores, Thresholds
from itemsift.stats.stratified import score_stratified

_CELLS_AT_ONCE = 1 << 20  # subsets times the terms of their distributions


class FisherTest:
    """The paper's test, on the records where an itemset's columns are known."""

    takes_sparse_tables = True  # whether `score` need not know which stratum is which

    def __init__(self, data: Dataset) -> None:
        self.data = data

    @property
    def backend(self) -> CountingBackend:
        return self.data.backend

    @staticmethod
    def score_counts(counts: Counts, n_records: int, thresholds: Thresholds = ANY_SCORE) -> Scores:
        """The exact test, from counts by [itemset, subset, stratum] alone."""
        score_pooled(counts, n_records, thresholds, scores := Scores.empty(len(counts)))
        return scores

    def tables(self, itemsets: Codes, without: ExclusiveDomain | None = None) -> Tables:
        return Tables.of(self.backend, itemsets, without)

    def score(self, tables: Tables, thresholds: Thresholds = ANY_SCORE) -> Scores:
        """Each itemset's least leverage, least lift and greatest p over its partitions."""
        return self.score_counts(tables.counts, self.data.n_records, thresholds)

    def score_all(self, itemsets: CSR) -> Scores:
        """For rows of codes, of any sizes."""
        figures = np.empty((len(Scores._fields), itemsets.n_rows))
        for rows, codes in batches_by_size(self.backend, itemsets):
            figures[:, rows] = np.array(self.score(self.tables(codes)))
        return Scores(*figures)

    def score_partitions(
        self, itemsets: Codes, lefts: Ints, without: ExclusiveDomain | None = None
    ) -> tuple[Counts, Scores]:
        """The size of each domain, and scores by [itemset, partition], for masks of one part."""
        pairs = partition_counts(self.backend, itemsets, lefts, without)
        return pairs[:, 0, 0].sum(1), self.score_pairs(pairs)

    def score_pairs(self, pairs: Counts) -> Scores:
        """The exact test by [itemset, partition], from `partition_counts`."""
        scores = self.score_counts(pairs.reshape(-1, *pairs.shape[2:]), self.data.n_records)
        return Scores(*(column.reshape(pairs.shape[:2]) for column in scores))

    def screen(self, order: Codes) -> TrieScreen:
        """Its bounds and margins in a search over these items."""
        if self.data.has_unknowns:
            return RecordScreen(self.data, order, self._known_items)
        return TrieScreen(self.data, order)

    @cached_property
    def _known_items(self) -> KnownItems:
        return KnownItems.of(self.data)


class StratifiedTest(FisherTest):
    """The exact conditional test: records are compared only within their strata."""

    @staticmethod
    def score_counts(counts: Counts, n_records: int, thresholds: Thresholds = ANY_SCORE) -> Scores:
        scores, scratch = Scores.empty(len(counts)), Summands.with_room(counts.shape[2], n_records)
        terms = counts.shape[2] + math.isqrt(n_records)
        step = max(_CELLS_AT_ONCE // (counts.shape[1] * terms), 1)
        for start in range(0, len(counts), step):
            check_limits()
            part = Scores(*(column[start : start + step] for column in scores))
            score_stratified(counts[start : start + step], n_records, thresholds, part, scratch)
        return scores

    def screen(self, order: Codes) -> TrieScreen:
        if self.data.has_unknowns:
            return super().screen(order)
        return StrataScreen(self.data, order, self._item_margins, self.takes_sparse_tables)

    @cached_property
    def _item_margins(self) -> ItemMargins:
        return ItemMargins.of(self.data)


def exact_test(data: Dataset) -> FisherTest:
    """The test that allows for the data's strata and unknown values."""
    if data.backend.n_strata > 1 or data.strata_found.sizes.sum() < data.n_records:
        return StratifiedTest(data)
    return FisherTest(data)
