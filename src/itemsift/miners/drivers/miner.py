"""Branch and bound for rules: a search whose only branch is the target.

So it counts the records that have a rule and the target, which bounds the value and p of every
longer rule. Only what reaches the minimum count is set against the other records.
"""

import math

import numpy as np

from itemsift.arrays import Code, Codes, Counts, Flags, Floats, Ranks
from itemsift.counting.tables import table_batches
from itemsift.kernels.simd import BLOCK_BITS
from itemsift.miners.drivers.bounds import FAILS, may_grow
from itemsift.miners.drivers.config import DriverConfig
from itemsift.miners.drivers.rule_test import bounded
from itemsift.miners.drivers.selection import Selection
from itemsift.runtime.budget import Budget
from itemsift.search.levelwise import Batch, LevelwiseSearch
from itemsift.search.work import WORK_BUDGET, estimated_work, most_work, reckoned_records
from itemsift.stats.scores import SLACK, Thresholds

_SLIGHT_WORK = WORK_BUDGET / 20  # a size with less is not reckoned, which would cost more
_PER_RULE, _PER_BLOCK, _PER_STRATUM = 150, 5, 15  # nanoseconds
_LONG_RULE_PENALTY = 5  # rules of over three conditions are seldom worth a wait
_LONGEST_PRODUCT = 1000
_BYTES_EACH = 64  # a contender, here and while it is sorted


class DriverMiner:
    """Implements `Miner`. Its itemsets are the target and a rule, so they are one item longer."""

    def __init__(self, config: DriverConfig, selection: Selection, budget: Budget) -> None:
        self._config, self._test, self._selection = config, config.test, selection
        self._budget, data = budget, config.test.data
        self._has_blanks = data.n_known < data.n_records  # by code
        is_complete = not self._has_blanks[config.allowed].any()
        self._has_fixed_margins = is_complete and self._test.backend.n_strata == 1
        self._contenders: list[tuple[Codes, Floats]] = []
        self._least: dict[int, int] = {}
        self.nbytes = 0

    @property
    def status(self) -> str:
        return f"{len(self._selection.findings):,} found"

    def min_counts(self, first_items: Ranks, size: int) -> Counts:
        return np.full(len(first_items), self._min_count(size - 1))

    def _min_count(self, n_conditions: int) -> int:
        """The fewest records with the target that can give the k-th value and a low enough p."""
        if n_conditions not in self._least:
            n, n_targets = self._test.margins.sum(1).tolist()
            max_log_p = self._config.passing(n_conditions)
            # The least p is that of a rule which covers nothing else. It has a factor a record.
            counts = np.arange(1, min(n_targets, _LONGEST_PRODUCT) + 1)
            if self._has_fixed_margins:
                factors = (n_targets - counts + 1) / (n - counts + 1)
            else:
                factors = counts / (counts + n - n_targets)
            too_few = np.count_nonzero(np.log(factors).cumsum() * (1 + SLACK) > max_log_p)
            self._least[n_conditions] = max(1 + int(too_few), self._least_for_value())
        return self._least[n_conditions]

    def _least_for_value(self) -> int:
        """A count c has an excess of at most c * others / (c + others), in records or in weight."""
        data, backend = self._test.data, self._test.backend
        excess = self._selection.min_value * data.total_weight * (1 - SLACK)
        if self._config.options.measure != "leverage" or excess <= 0:
            return 0
        n, targets = self._test.margins.sum(1)
        if weighting := data.design.weight:
            target = self._test.with_target(np.empty((1, 0), Code))
            n, targets = backend.subset_weights(target, np.arange(2))[0].sum(1)
        others = float(n - targets)
        least = excess * n / others if self._has_fixed_margins else excess / (1 - excess / others)
        fewest = float(weighting.fewest_records(np.array(least))) if weighting else least
        return int(min(fewest, data.n_records))

    def prepare(self, search: LevelwiseSearch, work_left: float) -> float:
        """Get ready for the next size. Returns its work, if that matters."""
        self._least.clear()
        if search.size == 1:
            return 0.0
        least = np.full(len(search.store.trie.roots), self._min_count(search.size))
        nodes, backend = search.prune(least), self._test.backend
        blocks = reckoned_records(backend.n_records) / BLOCK_BITS
        per_table = _PER_BLOCK * blocks + _PER_STRATUM * backend.n_strata
        cost = _PER_RULE + per_table * 2 ** (search.size - 2)  # each condition doubles the tests
        cost *= 1 if search.size <= 3 else _LONG_RULE_PENALTY
        if work_left == math.inf or most_work(search, cost) < _SLIGHT_WORK:
            return 0.0
        return estimated_work(search, nodes, least, cost)

    def evaluate(self, batch: Batch) -> Flags:
        config, size = self._config, batch.size - 1
        itemsets = batch.codes(np.arange(len(batch.counted.items)))
        keep = np.ones(len(itemsets), bool)
        if size > 1:  # any other two conditions have met in a shorter rule
            keep = ~config.conditions.clash(itemsets[:, -2], itemsets[:, -1])
        eligible = np.flatnonzero(keep)
        for part in table_batches(self._test.backend, len(eligible), 4):
            self._budget.check(self.nbytes)
            some = itemsets.take(eligible[part], 0)
            tables = self._test.backend.last_against_rest(some, size - 1)
            may_grow(tables, config.passing(size + 1), grows := np.empty(len(tables), bool))
            keep[eligible[part]] = grows
            if len(rows := np.flatnonzero(bounded(tables, config.passing(size)) != FAILS)):
                self._offer(some.take(rows, 0)[:, 1:], tables.take(rows, 0))
        return keep

    def _offer(self, rules: Codes, tables: Counts) -> None:
        """Of rules whose last condition may add to the others, keep those of enough value."""
        if rules.shape[1] > 1:  # widen each table from the records that hold the other conditions
            tables[:, :2] = self._test.margins
            if len(rows := np.flatnonzero(self._has_blanks[rules].any(1))):
                tables[rows] = self._test.against_target(rules[rows])
        thresholds = Thresholds(max_log_p=self._config.passing(rules.shape[1]), with_p=False)
        scores = self._test.score(tables, thresholds)
        rows = np.flatnonzero(scores.log_p < math.inf)
        values = getattr(scores, measure := self._config.options.measure)
        if len(rows) and self._test.backend.is_weighted:
            values[rows] = getattr(self._test.values(rules[rows], tables[rows]), measure)
        rows = rows[values[rows] > self._selection.min_value]
        if len(rows):
            self._contenders.append((rules[rows], values[rows]))
            self.nbytes += _BYTES_EACH * len(rows)

    def finish_size(self) -> None:
        parts, self._contenders, self.nbytes = self._contenders, [], 0
        if parts:
            rules, values = map(np.concatenate, zip(*parts, strict=True))
            self._selection.add(rules, values)
