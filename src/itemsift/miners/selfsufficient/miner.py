"""OPUS Miner's branch and bound: what the search does with each batch to find the top k."""

import math

import numpy as np

from itemsift.arrays import Codes, Counts, Flags, Int64s, Rank, Ranks
from itemsift.counting.tables import Tables, count_together
from itemsift.kernels.csr import CSR
from itemsift.miners.selfsufficient.config import SearchConfig
from itemsift.miners.selfsufficient.topk import Entries, TopK
from itemsift.runtime.budget import Budget
from itemsift.search.levelwise import Batch, LevelwiseSearch
from itemsift.search.lookup import Margins
from itemsift.search.trie import new_links
from itemsift.search.work import estimated_work, is_worth_reckoning
from itemsift.stats.pruning.bounds import NEVER
from itemsift.stats.pruning.screening import Screened, screen
from itemsift.stats.redundancy import are_redundant
from itemsift.stats.scores import Scores

_LEAST_STEP = 64  # contenders to score before another look at the k-th value
_PREPARING_BYTES = 60  # a node, with the lists that pruning and storing it take


class TopKMiner:
    """Implements `Miner`."""

    def __init__(self, config: SearchConfig, order: Codes, top: TopK, budget: Budget) -> None:
        self._config, self._top, self._budget = config, top, budget
        self._test, self._options, self._order = config.test, config.options, order
        self._screen = config.test.screen(order)
        self.bounds = self._screen.bounds

    @property
    def nbytes(self) -> int:
        return self._top.nbytes + self._screen.nbytes

    @property
    def status(self) -> str:
        value = self._top.kth_value
        shown = f"{value:.4g}" if value > -math.inf else "not yet set"
        return f"k-th {self._options.measure.name} {shown}"

    def min_counts(self, first_items: Ranks, size: int) -> Counts:
        return self._min_counts(first_items, size, self._top.min_value)

    def _min_counts(self, items: Ranks, size: int, min_value: float) -> Counts:
        if size > (self._options.max_size or size):
            return np.full(len(items), NEVER)
        least = self.bounds.min_counts(items, self._config.pruning(size, min_value))
        if not self._options.value_bound:
            return least
        return self._options.measure.raised(least, items, self._order, self.bounds, min_value)

    def prepare(self, search: LevelwiseSearch, work_left: float) -> float:
        """Get ready for the next size, unless its work would be too much. Returns that work."""
        size, screen = search.size + 1, self._screen
        thresholds, cost = self._config.pruning(size, self._top.min_value), screen.cost(size)
        if size == 2:
            screen.store(search, np.empty(0, np.int64), thresholds)
            return 0.0
        is_reckoned = is_worth_reckoning(search, cost, work_left)
        if not (is_reckoned or screen.stores_margins):
            return 0.0
        self._budget.check(self.nbytes + _PREPARING_BYTES * search.store.n_nodes)
        least = self.min_counts(np.arange(len(search.store.trie.roots), dtype=Rank), size)
        nodes, counts = search.prune(least), search.store.trie.counts
        if (work := screen.storing_cost(counts[nodes].astype(np.int64))) > work_left:
            return work
        if is_reckoned and work > work_left / 20:  # then see first whether storing would be in vain
            share = screen.kept_share(search, nodes, thresholds) ** size  # each subset must be kept
            if share and work + share * estimated_work(search, nodes, least, cost) > work_left:
                return math.inf
        screen.store(search, nodes, thresholds)
        if is_reckoned:
            work += estimated_work(search, nodes[counts[nodes] > 0], least, cost)
        return work

    def evaluate(self, batch: Batch) -> Flags:
        thresholds = self._config.thresholds(batch.size, self._top.min_value)
        margins = self._screen.margins(batch, thresholds)
        screened = self._first_look(batch, self._screen.hopeless(batch, thresholds), margins)
        keep, rows, leverage, lift = self._screen.refine(batch, screened, thresholds)
        if not len(rows):
            return keep
        measure, k = self._options.measure, self._options.k
        values = measure.batch_estimates(batch, rows, leverage, lift, self._top.min_value)
        if k is not None:  # the best first, to raise the k-th value for the rest
            best_first = (-values).argsort()
            rows, values = rows[best_first], values[best_first]
        step = self._screen.tables_at_once(batch, rows)
        if k is not None and self._test.backend.limits.concurrent:
            step = min(step, max(k, _LEAST_STEP))
        for start in range(0, len(rows), step):
            self._budget.check(self.nbytes)
            part = slice(start, start + step)
            if not len(contenders := rows[part][values[part] >= self._top.min_value]):
                break
            self._offer(batch, np.sort(contenders), margins)  # neighbours share their look-ups
        return keep

    def _first_look(self, batch: Batch, hopeless: Flags, margins: Margins) -> Screened:
        config, top, size = self._config, self._top, batch.size
        least = self._min_counts(batch.parents[:, 0].copy(), size + 1, top.next_level_min_value)
        screened = Screened.empty(len(batch.counted.items))
        itemsets = batch.parents, batch.parent_nodes, least, batch.counted, hopeless
        scratch = new_links(size - 1), np.empty(size, np.int32)
        n = screen(batch.trie, *itemsets, margins, self._options.redundancy, *scratch, screened)
        screened = screened.among(slice(n))
        if len(config.constraints.conflicts):
            barred = config.constraints.in_conflict(batch.codes(np.arange(len(screened.keep))))
            screened.keep[barred] = False
            screened = screened.among(~barred[screened.rows])
        if config.constraints.groups is not None:  # the others stay, as a superset may span groups
            screened = screened.among(config.constraints.span_groups(batch.codes(screened.rows)))
        if self._redundancy_may_hide(batch) and len(kept := np.flatnonzero(screened.keep)):
            rests = CSR.from_matrix(batch.codes(kept)[:, 1:])
            rarer = count_together(self._test.backend, rests) > batch.counted.counts[kept]
            screened.keep[kept] = rarer
        return screened

    def _redundancy_may_hide(self, batch: Batch) -> bool:
        """In the subsets that hold no required item, and so are in no branch."""
        return self._options.redundancy and batch.size > 2 and not batch.trie.tracks_all

    def _offer(self, batch: Batch, rows: Int64s, margins: Margins) -> None:
        """Score contenders on all their partitions, and pass on those that hold up."""
        thresholds = self._config.thresholds(batch.size, self._top.min_value)
        tables = self._screen.tables(batch, rows, margins)
        scores = self._test.score(tables, thresholds)
        passed = (scores.log_p < math.inf).nonzero()[0]
        if len(passed) and self._redundancy_may_hide(batch):
            passed = passed[~are_redundant(self._test.backend, tables.itemsets[passed])]
        if len(passed):
            scores = Scores(*(column.take(passed) for column in scores))
            tables = Tables(tables.itemsets.take(passed, 0), tables.counts.take(passed, 0))
            values = self._options.measure.values(scores, tables)
            self._top.offer(Entries(tables.itemsets, np.array([values, *scores]).T))
