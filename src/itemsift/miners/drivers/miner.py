"""Branch and bound for rules: a search whose only branch is the target.

So it counts the records that have a rule and the target, which bounds the value and p of every
longer rule. Only what reaches the minimum count is set against the other records.
"""

import math

import numpy as np

from itemsift.arrays import Code, Codes, Counts, Flags, Floats, Rank, Ranks
from itemsift.counting.tables import table_batches
from itemsift.kernels.simd import BLOCK_BITS
from itemsift.miners.drivers.bounds import FAILS, may_grow
from itemsift.miners.drivers.config import DriverConfig
from itemsift.miners.drivers.rule_test import bounded
from itemsift.miners.drivers.selection import Selection
from itemsift.runtime.budget import Budget
from itemsift.search.levelwise import Batch, LevelwiseSearch
from itemsift.search.work import estimated_work, is_worth_reckoning, reckoned_records
from itemsift.stats.pruning.bounds import ItemBounds, ItemFacts
from itemsift.stats.pruning.weighted_bounds import ItemWeights, WeightedBounds
from itemsift.stats.scores import Thresholds

_PER_RULE, _PER_BLOCK, _PER_STRATUM = 150, 5, 15  # nanoseconds
_LONG_RULE_PENALTY = 5  # rules of over three conditions are seldom worth a wait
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
        self._bounds = self._target_bounds()
        self.nbytes = 0

    @property
    def status(self) -> str:
        return f"{len(self._selection.findings):,} found"

    def min_counts(self, first_items: Ranks, size: int) -> Counts:
        return np.full(len(first_items), self._min_count(size - 1))

    def _min_count(self, n_conditions: int) -> int:
        """The fewest records with the target that can give the k-th value and a low enough p."""
        by_leverage = self._config.options.measure == "leverage"
        thresholds = Thresholds(
            min_leverage=self._selection.min_value if by_leverage else -math.inf,
            max_log_p=self._config.passing(n_conditions),
        )
        return int(self._bounds.min_counts(np.zeros(1, Rank), thresholds)[0])

    def _target_bounds(self) -> ItemBounds:
        """Those of the target as the only item. At best, a rule covers nothing else."""
        data, is_fixed = self._test.data, self._has_fixed_margins
        n, held = self._test.margins.sum(1)[:, None]
        facts = ItemFacts(held, n - held, held * is_fixed, held / n * is_fixed, np.zeros(1))
        bounds = ItemBounds(facts, data.n_records)
        if not data.design.weight:
            return bounds
        target = self._test.with_target(np.empty((1, 0), Code))
        n, held = self._test.backend.subset_weights(target, np.arange(2))[0].sum(1)[:, None]
        weights = ItemWeights(held, n - held, held / n * is_fixed)
        return WeightedBounds(bounds, data, np.zeros(1, Code), weights)

    def prepare(self, search: LevelwiseSearch, work_left: float) -> float:
        """Get ready for the next size. Returns its work, if that matters."""
        if search.size == 1:
            return 0.0
        least = np.full(len(search.store.trie.roots), self._min_count(search.size))
        nodes, backend = search.prune(least), self._test.backend
        blocks = reckoned_records(backend.n_records) / BLOCK_BITS
        per_table = _PER_BLOCK * blocks + _PER_STRATUM * backend.n_strata
        cost = _PER_RULE + per_table * 2 ** (search.size - 2)  # each condition doubles the tests
        cost *= 1 if search.size <= 3 else _LONG_RULE_PENALTY
        if not is_worth_reckoning(search, cost, work_left):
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
                tables[rows, :2] = self._domains(rules[rows])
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

    def _domains(self, rules: Codes) -> Counts:
        """The first half of their tables, which is counted once for each set of columns."""
        columns = np.sort(self._test.data.column_of[rules])
        _, firsts, places = np.unique(columns, return_index=True, return_inverse=True, axis=0)
        return self._test.against_target(rules[firsts])[places, :2]

    def finish_size(self) -> None:
        parts, self._contenders, self.nbytes = self._contenders, [], 0
        if parts:
            rules, values = map(np.concatenate, zip(*parts, strict=True))
            self._selection.add(rules, values)
