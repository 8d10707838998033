"""What the walk does with each batch when it is looking for the top k."""

import math
from functools import cache

import numpy as np

from itemsift.arrays import Flags, Ints
from itemsift.counting.backend import with_prefixes
from itemsift.miners.selfsufficient.bounds import Bounds
from itemsift.miners.selfsufficient.pool import Entries, Pool
from itemsift.miners.selfsufficient.question import Question
from itemsift.miners.selfsufficient.screening import Screen, Screened, screen
from itemsift.runtime.budget import Budget
from itemsift.search.levelwise import Batch
from itemsift.search.trie import new_links
from itemsift.stats.margins import Margins, screen_margins
from itemsift.stats.scores import are_redundant, count_together, full_tables, score, table_batches
from itemsift.stats.scoring import OTHER, Demands, Scores

_SCORED_AT_ONCE = 1 << 19  # counts of subsets, when they come from the trie


class TopMiner:
    """Implements `Miner` for plain data, where the trie has every count that a test needs."""

    plain = True

    def __init__(self, question: Question, order: Ints, pool: Pool, budget: Budget) -> None:
        self._question, self._order, self._pool, self._budget = question, order, pool, budget
        self._data = question.data
        self._bounds = Bounds(question, order)

    @property
    def nbytes(self) -> int:
        return self._pool.nbytes

    @property
    def status(self) -> str:
        value = self._pool.kth_value
        shown = f"{value:.4g}" if value > -math.inf else "not yet set"
        return f"k-th {self._question.measure.name} {shown}"

    def min_counts(self, first_items: Ints, size: int) -> Ints:
        return self._bounds.min_counts(first_items, size, self._pool.bar)

    def judge(self, batch: Batch) -> Flags:
        keep, promise = self._screen(batch)
        rows = np.flatnonzero(promise > -math.inf)
        if self._pool.k is not None:  # the best first, to raise the bar for the rest
            rows = rows[np.argsort(-promise[rows])]
        while len(rows):
            self._budget.check(self.nbytes)
            step = self._step(batch.size)
            self._offer(batch, rows[:step])
            rows = rows[step:]
            if len(rows) and self._pool.k is not None:
                rows = rows[promise[rows] >= self._demands(batch.size).value]
        return keep

    def _demands(self, size: int) -> Demands:
        code = self._question.measure.code
        value = -math.inf if code == OTHER else self._pool.bar
        return Demands(code, value, self._question.critical.passing(size))

    def _screen(self, batch: Batch) -> Screened:
        question, n = self._question, len(batch.counted.items)
        screened = Screened(np.empty(n, bool), np.empty(n))
        ahead = self._bounds.goal(batch.size + 1, self._pool.bar_ahead)
        rules = Screen(self._demands(batch.size), ahead, question.redundancy, self.plain)
        scratch = new_links(batch.size - 1), np.empty((2, batch.size), np.int64)
        itemsets = batch.parents, batch.parent_nodes, batch.counted
        screen(batch.trie, self._bounds.facts, *itemsets, rules, *scratch, screened)
        if len(question.constraints.conflicts):
            barred = question.constraints.in_conflict(self._order[batch.itemsets(np.arange(n))])
            screened.keep[barred], screened.promise[barred] = False, -math.inf
        return screened

    def _step(self, size: int) -> int:
        """How many contenders to score before looking at the bar again."""
        return max(min(_SCORED_AT_ONCE >> size, max(self._pool.k or _SCORED_AT_ONCE, 256)), 1)

    def _tables(self, batch: Batch, rows: Ints) -> tuple[Ints, Ints]:
        """Those of the rows that may still pass, and their tables."""
        return batch.tables(rows, self._data.n_records, self._demands(batch.size))

    def _admissible(self, codes: Ints) -> Flags | slice:
        return slice(None)

    def _offer(self, batch: Batch, rows: Ints) -> None:
        """Score contenders on all their partitions, and pass those that hold up to the pool."""
        rows, tables = self._tables(batch, np.sort(rows))  # neighbours share their look-ups
        scores = score(tables, self._data.n_records, self._demands(batch.size))
        passed = np.flatnonzero(scores.log_p < math.inf)
        if not len(passed):
            return
        rows = rows[passed]
        codes, counts = self._order[batch.itemsets(rows)], batch.counted.counts[rows]
        scores = Scores(*(column[passed] for column in scores))
        values = self._question.measure.values(scores, tables[passed])
        admitted = self._admissible(codes)
        self._pool.offer(
            Entries(codes[admitted], np.column_stack([values, counts, *scores])[admitted])
        )


class TabulatingMiner(TopMiner):
    """For unknown values, strata or required items, where tests need counts from the records."""

    plain = False

    def _screen(self, batch: Batch) -> Screened:
        keep, promise = screened = super()._screen(batch)
        backend, size = self._data.backend, batch.size
        subsets, alone, rest = _margin_subsets(size)
        alive = np.flatnonzero(promise > -math.inf)
        for part in table_batches(backend, len(alive), len(subsets)):
            self._budget.check()
            rows = alive[part]
            ranks = batch.itemsets(rows)
            tables = backend.subset_counts(self._order[ranks], subsets)
            sure = self._bounds.sure[ranks] if self._data.has_unknowns else tables.take(alone, 1)
            seen = Screened(np.empty(len(rows), bool), np.empty(len(rows)))
            ahead = self._bounds.demands(size + 1, self._pool.bar_ahead)
            margins = Margins(tables, alone, rest, sure)
            screen_margins(margins, backend.n_records, self._demands(size), ahead, seen)
            keep[rows] &= seen.keep
            promise[rows] = seen.promise
            if self._lacks_subsets and size > 2:
                if self._data.has_unknowns:
                    without_first = count_together(backend, self._order[ranks[:, 1:]])
                else:
                    without_first = tables[:, rest[0]].sum(1)
                keep[rows] &= without_first > batch.counted.counts[rows]
        return screened

    @property
    def _lacks_subsets(self) -> bool:
        """Whether redundancy can hide in subsets that hold no required item, and so no branch."""
        return self._question.redundancy and self._question.constraints.required is not None

    def _step(self, size: int) -> int:
        backend = self._data.backend
        most = next(table_batches(backend, 1 << 30, 1 << size)).stop
        return min(most, super()._step(size)) if backend.limits.concurrent else most

    def _tables(self, batch: Batch, rows: Ints) -> tuple[Ints, Ints]:
        return rows, full_tables(self._data.backend, self._order[batch.itemsets(rows)])

    def _admissible(self, codes: Ints) -> Flags | slice:
        return ~are_redundant(self._data.backend, codes) if self._lacks_subsets else slice(None)


@cache
def _margin_subsets(size: int) -> tuple[Ints, Ints, Ints]:
    """The masks to tabulate for `Margins`, and where each item and each rest stands among them."""
    whole, alone = (1 << size) - 1, 1 << np.arange(size)
    rest = whole - alone
    subsets = with_prefixes(np.concatenate([alone, rest, [whole]]), size)
    return subsets, subsets.searchsorted(alone), subsets.searchsorted(rest)
