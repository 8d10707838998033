"""The test of rules for one target: each part of a rule must add something to the rest."""

import math
from collections.abc import Iterator
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from itemsift.arrays import Code, Codes, Counts, Flags, Floats, Ints
from itemsift.counting.backend import CountingBackend, with_prefixes
from itemsift.counting.sampling.cluster_sums import WITHIN
from itemsift.counting.tables import Tables, partition_counts, partition_weights, table_batches
from itemsift.miners.drivers.bounds import FAILS, PASSES, bound_tests
from itemsift.miners.drivers.conditions import Conditions
from itemsift.stats.design_based import scaled_tests
from itemsift.stats.design_effect import Scaled, rescale
from itemsift.stats.scores import ANY_SCORE, WITHOUT_P, Scores, Thresholds
from itemsift.stats.tests import FisherTest, StratifiedTest
from itemsift.stats.weighted import weighted_scores


class Tested(NamedTuple):
    """Rules of one size. In a subset's mask, the target is the lowest bit."""

    rules: Codes  # [rule, condition]
    counts: Counts  # [rule, subset, stratum]
    scaling: Floats  # [rule, test, (ratio, df)]; with no clusters, it has no tests

    def take(self, rows: Ints | slice) -> Tested:
        return Tested(self.rules[rows], self.counts[rows], self.scaling[rows])


class RuleTest:
    """Test j of a rule is that of its other conditions, among the records that hold those of j."""

    def __init__(self, conditions: Conditions) -> None:
        self.conditions, self.data = conditions, conditions.data
        self.is_design_based = self.data.design.is_sampled

    @property
    def backend(self) -> CountingBackend:
        return self.data.backend

    def with_target(self, rules: Codes) -> Codes:
        itemsets = np.full((len(rules), rules.shape[1] + 1), self.conditions.target, Code)
        itemsets[:, 1:] = rules
        return itemsets

    def batches(self, n_rules: int, size: int) -> Iterator[slice]:
        return table_batches(self.backend, n_rules, 2 << size)

    @cached_property
    def margins(self) -> Counts:
        """By stratum, the records in which the target is known, and those that hold it."""
        target = np.array([[self.conditions.target]], Code)
        return np.asarray(Tables.of(self.backend, target).counts[0])

    def tables(self, rules: Codes) -> Counts:
        return Tables.of(self.backend, self.with_target(rules)).counts

    def against_target(self, rules: Codes) -> Counts:
        """By [rule, 4, stratum], the counts of the domain, the target, the rule and both."""
        return partition_counts(self.backend, self.with_target(rules), np.array([1]))[:, 0]

    def score(self, pairs: Counts, thresholds: Thresholds = ANY_SCORE) -> Scores:
        """The exact test of tables by [table, 4, stratum]."""
        test = StratifiedTest if pairs.shape[2] > 1 else FisherTest
        return test.score_counts(np.ascontiguousarray(pairs), self.data.n_records, thresholds)

    def weights(self, rules: Codes) -> Floats:
        """As `against_target`, in sampling weights."""
        return partition_weights(self.backend, self.with_target(rules), np.array([1]))[:, 0]

    def values(self, rules: Codes, pairs: Counts) -> Scores:
        """With no p. `pairs` is as from `against_target`."""
        if self.backend.is_weighted:
            return weighted_scores(self.data, pairs, self.weights(rules))
        return self.score(pairs, WITHOUT_P)

    def exact_log_p(self, counts: Counts) -> Floats:
        """By [rule, test]."""
        pairs = tests_of(counts)
        return self.score(pairs.reshape(-1, *pairs.shape[2:])).log_p.reshape(pairs.shape[:2])

    def scaled(self, rules: Codes, counts: Counts) -> Scaled:
        """Every test in full, by [rule, test]."""
        log_p = self.exact_log_p(counts)
        if not self.is_design_based:
            ones = np.ones_like(log_p)
            return Scaled(log_p, ones, math.inf * ones, ones)
        held = np.arange(0, counts.shape[1] - 2, 2)
        lefts = np.tile(1 | held << WITHIN, (len(rules), 1))
        itemsets, weights = self.with_target(rules), None
        if self.backend.is_weighted:
            weights = tests_of(self.backend.subset_weights(itemsets, np.arange(counts.shape[1])))
        return scaled_tests(self.backend, itemsets, lefts, tests_of(counts), log_p, None, weights)

    def significant(self, rules: Codes, max_log_p: float) -> tuple[Ints, Tested]:
        """The rows that pass every test, and what `explained` needs of them."""
        tested = Tested(rules, self.tables(rules), np.empty((len(rules), 0, 2)))
        if not self.is_design_based:
            rows = np.flatnonzero(self._passing(tested.counts, tested.scaling, max_log_p))
            return rows, tested.take(rows)
        rows = np.flatnonzero(bounded(tested.counts, max_log_p) != FAILS)
        tested = tested.take(rows)
        scaled = self.scaled(tested.rules, tested.counts)
        passed = np.flatnonzero(scaled.log_p.max(1) <= max_log_p)
        tested = tested._replace(scaling=np.stack([scaled.ratio, scaled.df], -1))
        return rows[passed], tested.take(passed)

    def explained(self, tested: Tested, finding: Codes, max_log_p: float) -> Flags:
        """Which of these significant rules are no longer so, once stratified by the finding.

        Where the finding is unknown, the records are kept in strata of their own, so that no rule
        fails for the loss of them. But a rule is also explained if it is on the others alone.
        """
        explained = np.asarray((tested.rules[..., None] == finding).sum((1, 2)) == len(finding))
        if not len(rows := np.flatnonzero(~explained)):
            return explained
        rules, counts, scaling = tested.take(rows)
        itemsets = np.hstack([np.tile(finding, (len(rules), 1)), self.with_target(rules)])
        subsets, places = _with_and_without(len(finding), counts.shape[1])
        found = self.backend.subset_counts(itemsets, subsets)
        known, holding = (found.take(own, 1) for own in places)
        split = np.concatenate([holding, known - holding], 2)
        if not (unknown := counts - known).any():
            explained[rows] = ~self._passing(split, scaling, max_log_p)
            return explained
        left = np.flatnonzero(self._passing(np.dstack([split, unknown]), scaling, max_log_p))
        doubtful = left[~self._passing(split[left], scaling[left], max_log_p)]
        failed = doubtful[self._passing(known[doubtful], scaling[doubtful], max_log_p)]
        explained[rows] = True
        explained[rows[np.setdiff1d(left, failed)]] = False
        return explained

    def _passing(self, counts: Counts, scaling: Floats, max_log_p: float) -> Flags:
        verdicts = bounded(counts, max_log_p)
        passing = verdicts != FAILS
        rows = np.flatnonzero(passing if self.is_design_based else passing & (verdicts != PASSES))
        if len(rows):
            log_p = self.exact_log_p(counts[rows])
            if self.is_design_based:
                rescale(log_p.reshape(-1), *(scaling[rows, :, part].flatten() for part in (0, 1)))
            passing[rows] = log_p.max(1) <= max_log_p
        return np.asarray(passing)


@cache
def _with_and_without(n_first: int, n_subsets: int) -> tuple[Ints, Ints]:
    """Subsets to count, and the places of the later items' own: alone, and with the first items."""
    own = np.arange(n_subsets) << n_first
    masks = np.array([own, own + (1 << n_first) - 1])
    subsets = with_prefixes(masks, int(masks.max()).bit_length())
    return subsets, subsets.searchsorted(masks)


def bounded(counts: Counts, max_log_p: float) -> Ints:
    """By rule, what the bounds say of its exact tests."""
    verdicts = np.empty(len(counts), np.uint8)
    bound_tests(np.ascontiguousarray(counts), Thresholds(max_log_p=max_log_p), verdicts)
    return verdicts


def tests_of(counts: NDArray[Any]) -> NDArray[Any]:
    """By [rule, test, 4, stratum], the counts of the domain, the target, the rule and both."""
    whole = counts.shape[1] - 2
    cells = [(held, held + 1, whole, whole + 1) for held in range(0, whole, 2)]
    return counts.take(cells, 1)
