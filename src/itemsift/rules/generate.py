"""From an itemset result to its rules."""

from collections.abc import Callable
from itertools import chain

import numpy as np

from itemsift.arrays import Ints
from itemsift.data.dataset import Dataset
from itemsift.errors import InputError
from itemsift.kernels.csr import CSR
from itemsift.results.run import Run
from itemsift.results.vocabulary import Vocabulary
from itemsift.rules.options import RuleOptions
from itemsift.rules.rule_generation import Splits, Wanted
from itemsift.rules.splits import MOST_ITEMS, Fields, by_look_up, from_records, most_splits
from itemsift.rules.table import Rules
from itemsift.runtime.memory import SURELY_FITS, available_memory
from itemsift.runtime.threads import run_in_order, thread_count

Subsets = tuple[CSR, Ints] | None  # every subset of the itemsets, with its count, if at hand
Sift = Callable[[CSR, Fields], Fields]
_MEMORY_SHARE = 0.3  # the rest is for the columns


def generate(
    data: Dataset, itemsets: CSR, family: Subsets, run: Run, asked: RuleOptions, threads: int | None
) -> Rules:
    run, threads = asked.describe(run), thread_count(threads)

    def strong_enough(itemsets: CSR, piece: Fields) -> Fields:
        if not asked.min_lift:
            return piece
        kept = np.flatnonzero(Rules(data, itemsets, piece, run)["lift"] >= asked.min_lift)
        return {name: field[kept] for name, field in piece.items()}

    itemsets, fields = _split(data, itemsets, family, asked.wanted(data), strong_enough, threads)
    rules = Rules(data, itemsets, fields, run)
    return rules.sorted(asked.sort_by) if asked.sort_by else rules


def _split(
    data: Dataset, itemsets: CSR, family: Subsets, wanted: Wanted, sift: Sift, threads: int
) -> tuple[CSR, Fields]:
    sizes = itemsets.lengths
    if sizes.max(initial=0) > MOST_ITEMS:
        raise InputError(
            f"Rules come from itemsets of at most {MOST_ITEMS} items, and one has {sizes.max()}. "
            "Mine with a smaller max_size."
        )
    splittable = sizes > 1
    if not splittable.any():
        return itemsets, Splits.with_room(0)._asdict()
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
    tasks = from_records(data, itemsets, tabulated, wanted)
    if family is not None and len(looked_up):
        tasks = chain(tasks, by_look_up(data, itemsets, looked_up, wanted, family))
    if len(tabulated):
        threads = data.backend.limits.usable(threads)
    store = _Store(int(most_splits(sizes, wanted).sum(dtype=float)))
    run_in_order(tasks, lambda task: sift(itemsets, task()), store.add, threads)
    fields = store.finished()
    if len(tabulated):
        order = np.argsort(fields["rows"], kind="stable")
        fields = {name: field[order] for name, field in fields.items()}
    return itemsets, fields


def _by_label(data: Dataset, itemsets: CSR) -> CSR:
    """Each itemset in the order of its labels, which makes the order of its rules repeatable."""
    vocabulary = Vocabulary(data.labels, [itemsets])
    return CSR(itemsets.indptr, vocabulary.codes[vocabulary.places(itemsets).indices])


class _Store:
    """The rules found so far. Room that is never written takes no memory."""

    def __init__(self, most_rules: int) -> None:
        self._room, self._n_rules = most_rules, 0
        self._fields: Fields = {}

    def add(self, piece: Fields) -> None:
        if not self._fields:
            rule_bytes = sum(field.itemsize for field in piece.values())
            if self._room * rule_bytes > SURELY_FITS:
                self._room = min(self._room, int(_MEMORY_SHARE * available_memory()) // rule_bytes)
            self._fields = {name: np.empty(self._room, f.dtype) for name, f in piece.items()}
        start, self._n_rules = self._n_rules, self._n_rules + len(piece["rows"])
        if self._n_rules > self._room:
            raise InputError(
                f"There are more than {self._room:,} rules, too many for the memory. Raise "
                "min_confidence, name a consequent, or use max_consequent=1."
            )
        for name, field in self._fields.items():
            field[start : self._n_rules] = piece[name]

    def finished(self) -> Fields:
        for field in self._fields.values():
            field.resize(self._n_rules, refcheck=False)
        return self._fields
