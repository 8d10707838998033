"""Running one search, from the usable items to the result of the wanted kind."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from itemsift.arrays import Ints
from itemsift.data.dataset import Dataset
from itemsift.data.transactions import Transactions
from itemsift.kernels.csr import CSR
from itemsift.miners.frequent.closures import Closer
from itemsift.miners.frequent.equals import EqualItems
from itemsift.miners.frequent.family import ItemsetFamily, rarest_first
from itemsift.miners.frequent.kernels.generators import Implications
from itemsift.miners.frequent.maximal import maximal_itemsets
from itemsift.miners.frequent.miners import (
    FrequentMiner,
    GeneratorMiner,
    InferringMiner,
    LookaheadMiner,
    NonderivableMiner,
)
from itemsift.miners.frequent.result import Frequent, FrequentFamily
from itemsift.miners.frequent.small_closures import SmallCloser, is_quicker
from itemsift.results.run import Run
from itemsift.runtime.budget import Budget
from itemsift.text import plural

Condensed = tuple[CSR, Ints, str | None, int | None]  # rows, counts, any stop, and the most items

KINDS = {
    "all": "All frequent itemsets",
    "closed": "Closed frequent itemsets",
    "maximal": "Maximal frequent itemsets",
    "generators": "Frequent generators",
    "nonderivable": "Non-derivable frequent itemsets",
}
_MINERS = {"all": InferringMiner, "generators": GeneratorMiner, "nonderivable": NonderivableMiner}
_GRACE = 1.0  # seconds for finding closures after the search was stopped
_QUICK_NODES = 3_000_000  # of a stopped search for maximal itemsets, to finish in about that time
_TOO_MANY = (
    "This threshold gives more itemsets than fit in memory. Raise it, or use `ranges`, which "
    "infers them without listing them, or `mine`, which finds the few that really go together."
)


@dataclass
class FrequentSearch:
    data: Dataset
    codes: Ints  # the items to use
    options: dict[str, Any]
    budget: Budget
    threads: int

    def __post_init__(self) -> None:
        self.least, self.max_size = self.options["min_count"], self.options["max_size"]

    def result(self) -> Frequent:
        kind, data, codes = self.options["kind"], self.data, self.codes
        if kind in ("closed", "maximal"):
            equal = EqualItems(data, codes)
            find = self._closed if kind == "closed" else self._maximal
            rows, counts, stopped_by, size = find(equal.codes)
            fitting = equal.size_that_fits(rows, self.budget)
            if fitting is not None and (size is None or fitting < size):
                stopped_by, size = stopped_by or "memory_limit", fitting
            restored = equal.restored(rows, counts, size)
            return Frequent.counted(data, *restored, self._run(stopped_by, size))
        if kind == "generators":  # an item that is in every record is no rarer than no item
            codes = codes[data.counts[codes] < data.n_records]
        miner = _MINERS[kind](self.least, data.n_records, self.budget)
        family = self._mine(miner, codes, self.max_size)
        return FrequentFamily(data, family, self._run(self.budget.stopped_by, family.depth))

    def _closed(self, codes: Ints) -> Condensed:
        """What a generator implies shows one size later."""
        implied: list[Implications] = []
        miner = GeneratorMiner(self.least, self.data.n_records, self.budget, implications=implied)
        generators = self._mine(miner, codes, self.max_size and self.max_size + 1)
        stopped_by, closer = self.budget.stopped_by, Closer(generators, implied)
        budget = Budget(_GRACE, self.budget.asked_memory, False) if stopped_by else self.budget
        can_switch, is_switching = isinstance(self.data, Transactions) and not stopped_by, False
        with budget:
            while closer.size < generators.depth - (not generators.whole):
                closer.close_next_size(budget)
                if is_switching := can_switch and is_quicker(closer, generators):
                    break
        if is_switching and isinstance(self.data, Transactions):
            small = SmallCloser(self.data, generators.order, budget, self.threads)
            del closer, generators, implied[:]
            small.run(self.least, self.max_size)
            size = small.size if budget.stopped_by else self.max_size
            return *small.closures(size), budget.stopped_by, size
        stopped_by = stopped_by or budget.stopped_by
        size = min(closer.size, self.max_size or closer.size) if stopped_by else self.max_size
        return *closer.closures(size), stopped_by, size

    def _maximal(self, codes: Ints) -> Condensed:
        """Whether an itemset is maximal shows one size later."""
        miner = LookaheadMiner(self.least, self.data.n_records, self.budget)
        family = self._mine(miner, codes, self.max_size and self.max_size + 1)
        threads = self.data.backend.limits.usable(self.threads)
        budget, size, rows = self.budget, self.max_size, None
        if not budget.stopped_by:
            with budget:
                rows = maximal_itemsets(family, miner, family.depth, size, budget.check, threads)
        if rows is None:  # stopped, so finish as many sizes as can be finished at once
            quick = int(family.sizes(np.array(_QUICK_NODES))) - 1
            for size in range(min(max(quick, 2), family.depth) - 1, 0, -1):
                with Budget(None, budget.asked_memory, False) as last:
                    rows = maximal_itemsets(family, miner, size + 1, size, last.check, threads)
                    return *rows, budget.stopped_by, size
            return CSR.from_lists([]), np.empty(0, np.int64), budget.stopped_by, 0
        return *rows, budget.stopped_by, size

    def _mine(self, miner: FrequentMiner, codes: Ints, max_size: int | None) -> ItemsetFamily:
        order = rarest_first(self.data, codes)
        return ItemsetFamily.mine(self.data, order, miner, max_size, self.budget, self.threads)

    def _run(self, stopped_by: str | None, size: int | None) -> Run:
        options, notes = self.options, []
        method = f"{KINDS[options['kind']]}, in at least {plural(self.least, 'record')}"
        if options["max_support"] is not None:
            method += f", of items with support below {options['max_support']:g}"
        if self.max_size is not None:
            method += f", with at most {plural(self.max_size, 'item')}"
        if stopped_by == "memory_limit":
            notes.append(_TOO_MANY)
        if not len(self.codes):
            best = plural(int(self.data.counts.max(initial=0)), "record")
            notes.append(f"No item meets the thresholds. The commonest is in {best}.")
        return Run(f"{method}.", options, tuple(notes), stopped_by, size if stopped_by else None)
