"""The tests of productivity. Each knows its margins, its expected count, its p and its bounds."""

import math
from functools import cache, cached_property

import numpy as np

from itemsift.arrays import Code, Codes, Counts, Int64s, Ints
from itemsift.counting.backend import CountingBackend, Domain, ExclusiveDomain, with_prefixes
from itemsift.counting.tables import Tables, batches_by_size, partition_counts, table_batches
from itemsift.data.dataset import Dataset
from itemsift.kernels.csr import CSR
from itemsift.runtime.budget import active_budget
from itemsift.search.levelwise import Batch
from itemsift.search.lookup import Margins, NoMargins
from itemsift.stats.bounds import ItemBounds, ItemFacts
from itemsift.stats.fisher import PooledMargins, score_pooled
from itemsift.stats.margins import MarginTables, screen_margins
from itemsift.stats.scores import ANY_SCORE, Scores, Thresholds
from itemsift.stats.screening import Screened
from itemsift.stats.stratified import score_stratified
from itemsift.stats.tail_bounds import weak_chi_square

_CONVOLVED_AT_ONCE = 1 << 25  # records times subsets


class FisherTest:
    """The paper's test, on all the records."""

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

    def bounds(self, order: Codes) -> ItemBounds:
        counts = self.data.counts[order]
        facts = ItemFacts(counts, self._sure(order), self.data.n_known[order] - counts)
        return ItemBounds(facts, self.data.n_records)

    def margins(self, batch: Batch, thresholds: Thresholds) -> Margins:
        """For a first look at a batch."""
        n = self.data.n_records
        chi_square = weak_chi_square(thresholds.max_log_p, n)
        return PooledMargins(batch.trie.counts, n, thresholds, chi_square)

    def refine(self, batch: Batch, screened: Screened, ahead: Thresholds) -> None:
        """A second look, which may lower the estimates and keep less."""

    def batch_tables(self, batch: Batch, rows: Int64s, thresholds: Thresholds) -> Tables:
        """The tables of those rows that may still reach the thresholds."""
        if not batch.trie.tracks_all:
            return self.tables(batch.codes(rows))
        rows, counts = batch.tables(rows, self.data.n_records, self.margins(batch, thresholds))
        return Tables(batch.codes(rows), counts[:, :, None])

    def _sure(self, order: Codes) -> Counts:
        return self.data.counts[order]


class DomainTest(FisherTest):
    """Fisher's test on the records where all of an itemset's columns are known."""

    def margins(self, batch: Batch, thresholds: Thresholds) -> Margins:
        return NoMargins()

    def refine(self, batch: Batch, screened: Screened, ahead: Thresholds) -> None:
        subsets, alone, rest = _margin_subsets(batch.size)
        for part in table_batches(self.backend, len(screened.rows), len(subsets)):
            if budget := active_budget.get():
                budget.check()
            codes = batch.codes(rows := screened.rows[part])
            tables = self.backend.subset_counts(codes, subsets)
            sure = self._complete[codes] if self.data.has_unknowns else tables.take(alone, 1)
            keep, estimates = np.empty(len(rows), bool), np.empty((2, len(rows)))
            margins = MarginTables(tables, alone, rest, sure)
            screen_margins(margins, self.data.n_records, ahead, keep, estimates)
            screened.keep[rows] &= keep
            screened.leverage[part], screened.lift[part] = estimates

    def batch_tables(self, batch: Batch, rows: Int64s, thresholds: Thresholds) -> Tables:
        return self.tables(batch.codes(rows))

    def _sure(self, order: Codes) -> Counts:
        return self._complete[:, 0][order]

    @cached_property
    def _complete(self) -> Counts:
        """By [code, stratum], the item's records that have no unknowns."""
        singles, subsets = np.arange(self.data.n_items, dtype=Code)[:, None], np.arange(2)
        counts = np.empty((len(singles), self.backend.n_strata), np.int64)
        for rows in table_batches(self.backend, len(singles), 2):
            counts[rows] = self.backend.subset_counts(singles[rows], subsets, Domain.COMPLETE)[:, 1]
        return counts


class StratifiedTest(DomainTest):
    """The exact conditional test: records are compared only within their strata."""

    @staticmethod
    def score_counts(counts: Counts, n_records: int, thresholds: Thresholds = ANY_SCORE) -> Scores:
        widest = 200 + 12 * math.isqrt(n_records)  # of the distributions, without their thin ends
        scores, scratch = Scores.empty(len(counts)), np.empty((3, widest))
        step = max(_CONVOLVED_AT_ONCE // (n_records * counts.shape[1]), 1)
        for start in range(0, len(counts), step):
            if budget := active_budget.get():
                budget.check()
            part = Scores(*(column[start : start + step] for column in scores))
            score_stratified(counts[start : start + step], n_records, thresholds, part, scratch)
        return scores

    def _sure(self, order: Codes) -> Counts:
        return np.zeros(len(order), np.int64)


def exact_test(data: Dataset) -> FisherTest:
    """The test that allows for the data's strata and unknown values."""
    if data.backend.n_strata > 1 or data.strata_found.sizes.sum() < data.n_records:
        return StratifiedTest(data)
    return DomainTest(data) if data.has_unknowns else FisherTest(data)


@cache
def _margin_subsets(size: int) -> tuple[Ints, Int64s, Int64s]:
    """The masks for `MarginTables`, and where each item and each rest stands among them."""
    whole, alone = (1 << size) - 1, 1 << np.arange(size)
    subsets = with_prefixes(np.concatenate([alone, whole - alone, [whole]]), size)
    return subsets, subsets.searchsorted(alone), subsets.searchsorted(whole - alone)
