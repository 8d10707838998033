"""From an itemset result to its rules."""

import heapq
import math
from bisect import bisect_left
from collections.abc import Callable, Iterable
from dataclasses import replace
from operator import itemgetter

import numpy as np

from itemsift.arrays import Ints
from itemsift.data.dataset import Dataset
from itemsift.errors import InputError
from itemsift.kernels.csr import CSR
from itemsift.results.run import Run
from itemsift.results.vocabulary import Vocabulary
from itemsift.rules.options import RuleOptions
from itemsift.rules.rule_generation import Splits, Wanted
from itemsift.rules.splits import MOST_ITEMS, Fields, Task, by_look_up, from_records, most_splits
from itemsift.rules.table import Rules, sort_key
from itemsift.runtime.budget import Budget
from itemsift.runtime.memory import SURELY_FITS, available_memory
from itemsift.runtime.threads import run_in_order, thread_count

Subsets = tuple[CSR, Ints] | None  # every subset of the itemsets, with its count, if at hand
Sift = Callable[[CSR, Fields], Fields]
_MEMORY_SHARE = 0.3  # the rest is for the columns, and for sorting
_BYTES_TO_RECOMMEND = 250  # at the peak, for each rule
_ROWS_A_SECOND = 3e6  # about, in the steps that cannot be stopped: indexing and sorting


def generate(
    data: Dataset,
    itemsets: CSR,
    family: Subsets,
    run: Run,
    asked: RuleOptions,
    budget: Budget,
    threads: int | None,
) -> Rules:
    run, threads = asked.describe(run, data), thread_count(threads)

    def sift(itemsets: CSR, piece: Fields) -> Fields:
        """Keep the rules that are strong enough, with what they will be sorted by."""
        if asked.min_lift:
            kept = np.flatnonzero(Rules(data, itemsets, piece, run)["lift"] >= asked.min_lift)
            piece = {name: field[kept] for name, field in piece.items()}
        if key := asked.sort_by and sort_key(asked.sort_by):
            piece = piece | {key: Rules(data, itemsets, piece, run)[key]}
        return piece

    store = _Store(budget, will_sort=bool(asked.sort_by))
    itemsets, size = _split(data, itemsets, family, asked.wanted(data), sift, store, threads)
    if budget.stopped_by:
        run = rules_cut_short(run, budget.stopped_by, size)
    rules = Rules(data, itemsets, store.finished(itemsets, size), run)
    return rules.sorted(asked.sort_by) if asked.sort_by else rules


def affordable(budget: Budget, row_bytes: float, rate: float = _ROWS_A_SECOND) -> tuple[float, str]:
    """The most rows that the given limits allow in a step that cannot check, and which limit."""
    by_memory = budget.memory_limit / row_bytes if budget.asked_memory else math.inf
    by_time = rate * (budget.time_to_finish() or math.inf)
    return min((by_memory, "memory_limit"), (by_time, "time_limit"))


def indexable(rules: Rules, budget: Budget) -> Rules:
    """The rules of as many sizes as a recommender can index within the given limits."""
    most, cause = affordable(budget, _BYTES_TO_RECOMMEND, _ROWS_A_SECOND / 3)
    if len(rules) <= most:
        return rules
    sizes = rules.sizes()
    size = int(np.bincount(sizes).cumsum().searchsorted(most, "right")) - 1
    part = rules[sizes <= size]
    part.run = rules_cut_short(rules.run, cause, size)
    return part


def rules_cut_short(run: Run, cause: str, size: int) -> Run:
    if run.stopped_step.endswith("the rules"):  # cut before, at a larger size
        return replace(run, stopped_by=cause, exact_up_to=size)
    return run.cut_short("the rules", cause, size, "The larger itemsets have no rules here.")


def _split(
    data: Dataset,
    itemsets: CSR,
    family: Subsets,
    wanted: Wanted,
    sift: Sift,
    store: _Store,
    threads: int,
) -> tuple[CSR, int]:
    """Fill the store, from the smallest itemsets up. Returns them, and the last finished size."""
    sizes = itemsets.lengths
    if sizes.max(initial=0) > MOST_ITEMS:
        raise InputError(
            f"Rules come from itemsets of at most {MOST_ITEMS} items, and one has {sizes.max()}. "
            "Mine with a smaller max_size."
        )
    splittable = sizes > 1
    if not splittable.any():
        return itemsets, MOST_ITEMS
    if family is None:
        itemsets, plain = _by_label(data, itemsets), np.zeros(len(sizes), bool)
    elif data.has_unknowns:
        uncertain = np.append(0, (data.n_known < data.n_records)[itemsets.indices].cumsum())
        plain = np.diff(uncertain[itemsets.indptr]) == 0
    else:
        plain = splittable
    looked_up, tabulated = (
        np.flatnonzero(splittable & chosen).astype(np.int32) for chosen in (plain, ~plain)
    )
    tasks: Iterable[Task] = from_records(data, itemsets, tabulated, wanted)
    if family is not None and len(looked_up):
        more = by_look_up(data, itemsets, looked_up, wanted, family)
        tasks = heapq.merge(tasks, more, key=itemgetter(0))
    if len(tabulated):
        threads = data.backend.limits.usable(threads)
    store.room = int(most_splits(sizes, wanted).sum(dtype=float))
    finished = 1

    def work(task: Task) -> tuple[int, Fields]:
        store.budget.check()
        return task[0], sift(itemsets, task[1]())

    def commit(outcome: tuple[int, Fields]) -> None:
        nonlocal finished
        finished = outcome[0] - 1
        store.add(outcome[1])

    with store.budget:
        run_in_order(iter(tasks), work, commit, threads)
        finished = MOST_ITEMS
    return itemsets, finished


def _by_label(data: Dataset, itemsets: CSR) -> CSR:
    """Each itemset in the order of its labels, which makes the order of its rules repeatable."""
    vocabulary = Vocabulary(data.labels, [itemsets])
    return CSR(itemsets.indptr, vocabulary.codes[vocabulary.places(itemsets).indices])


class _Store:
    """The rules found so far. Room that is never written takes no memory."""

    def __init__(self, budget: Budget, will_sort: bool) -> None:
        self.budget, self._will_sort = budget, will_sort
        self.room, self._n_rules = 0, 0
        self._limit: str | None = None  # the one that set the room
        self._fields: Fields = {}

    def add(self, piece: Fields) -> None:
        if not self._fields:
            self._make_room(piece)
        stop = self._n_rules + len(piece["rows"])
        if stop > self.room and self._limit:
            self.budget.stop(self._limit)
            self.budget.check()
        if stop > self.room:
            raise InputError(
                f"There are more than {self.room:,} rules, too many for the memory. Raise "
                "min_confidence, name a consequent, or use max_consequent=1."
            )
        for name, field in self._fields.items():
            field[self._n_rules : stop] = piece[name]
        self._n_rules = stop

    def _make_room(self, piece: Fields) -> None:
        rule_bytes = sum(field.itemsize for field in piece.values())
        rate = _ROWS_A_SECOND if self._will_sort else math.inf
        most, limit = affordable(self.budget, rule_bytes / _MEMORY_SHARE, rate)
        if most < self.room:
            self.room, self._limit = int(most), limit
        if self.room * rule_bytes > SURELY_FITS:
            self.room = min(self.room, int(_MEMORY_SHARE * available_memory()) // rule_bytes)
        self._fields = {name: np.empty(self.room, f.dtype) for name, f in piece.items()}

    def finished(self, itemsets: CSR, size: int) -> Fields:
        """The rules of the itemsets up to this size, in the order of those."""
        fields = self._fields or Splits.with_room(0)._asdict()
        rows, kept = fields["rows"][: self._n_rules], None
        if np.any(rows[1:] < rows[:-1]):
            kept = np.argsort(rows, kind="stable")
        is_wanted = itemsets.lengths <= size
        if kept is not None:
            kept = kept if is_wanted.all() else kept[is_wanted[rows[kept]]]
            return {name: fields.pop(name)[kept] for name in list(fields)}
        # In order already, so the unwanted are at the end, and need no copy to be cut off.
        n_rules = bisect_left(rows, True, key=lambda row: not is_wanted[row])
        del rows
        for field in self._fields.values():
            field.resize(n_rules, refcheck=False)
        return fields
