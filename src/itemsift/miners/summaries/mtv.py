"""MTV: keep adding the itemset that surprises the model most, while that pays for itself."""

import math
from typing import NamedTuple

import numpy as np

from itemsift.arrays import Ints, Rank
from itemsift.data.transactions import Transactions
from itemsift.kernels.csr import CSR
from itemsift.miners.summaries.bitsets import ItemBitsets
from itemsift.miners.summaries.kernels import mtv
from itemsift.miners.summaries.kernels.maxent import Chains
from itemsift.miners.summaries.maxent import MaxEntModel
from itemsift.results.columnar import Column
from itemsift.runtime.budget import Budget

_WORK_PER_CALL = 1 << 25
_MOST_KEPT_NODES = 1 << 24
_NODE_BYTES = 24
_CACHED_CHANCES = 1 << 17


class Costs(NamedTuple):
    """What a summary pays, in nats, for each itemset and for each item in one."""

    itemset: float
    item: float

    @classmethod
    def of(cls, data: Transactions, penalty: str) -> Costs:
        if penalty == "bic":
            return cls(math.log(data.n_records) / 2, 0.0)
        # An itemset's support, its items, a mark for its end, and a bit for whether more follow.
        n_items = max(data.n_items, 1)
        end = n_items * math.log1p(1 / n_items)
        return cls(math.log(2 * data.n_records) + end, math.log(n_items))


class Step(NamedTuple):
    codes: tuple[int, ...]
    expected: float  # its support by the model of the steps before
    saved: float  # nats, less its cost


class Mtv:
    """A summary that is whole after each step, so a search can stop between any two."""

    def __init__(self, data: Transactions, costs: Costs) -> None:
        self.data, self.costs = data, costs
        self.model = MaxEntModel(data.counts / data.n_records)
        self.steps: list[Step] = []

    def table(self) -> tuple[CSR, dict[str, Column]]:
        """The item codes of the itemsets in the order of their choice, and their figures."""
        return CSR.from_lists([step.codes for step in self.steps]), {
            "expected": np.array([step.expected for step in self.steps]) * self.data.n_records,
            "bits_saved": np.array([step.saved for step in self.steps]) / math.log(2),
        }

    def run(
        self, min_count: int, k: int | None, max_size: int | None, max_group: int, budget: Budget
    ) -> None:
        data = self.data
        varying = np.flatnonzero((data.counts >= min_count) & (data.counts < data.n_records))
        if len(varying) < 2:
            return
        bitsets = ItemBitsets.of(data, varying, budget)
        longest = min(int(np.bincount(data.covers.indices).max()), len(varying))
        max_size = min(max_size or longest, longest)
        params = mtv.MtvParams(data.n_records, min_count, max_size, max_group - 1, self.costs.item)
        tree = _new_tree(data, bitsets, max_size, budget)
        n_nodes = 1 + len(varying)
        while len(self.steps) != k:
            chains = _as_chains(self.model, bitsets.codes)
            path = mtv.new_path(tree, n_nodes, max_size, len(varying))
            while path.registers[mtv.DEPTH] >= 0:
                budget.check()
                mtv.search(params, chains, tree, path, _WORK_PER_CALL)
                share = len(self.steps) / k if k else 1 - path.child[0] / len(varying)
                budget.report(
                    int(path.registers[mtv.BEST_SIZE]), share, f"{len(self.steps):,} kept"
                )
            n_nodes = int(path.registers[mtv.N_NODES])
            best = np.sort(bitsets.codes[path.best_items[: path.registers[mtv.BEST_SIZE]]])
            if not len(best) or not self._add_if_it_pays(best):
                return

    def _add_if_it_pays(self, codes: Ints) -> bool:
        n_records, itemset = self.data.n_records, tuple(codes.tolist())
        model = self.model.with_itemset(itemset, len(self.data.cover(codes)) / n_records)
        saved = n_records * (model.entropy_saved - self.model.entropy_saved)
        saved -= self.costs.itemset + self.costs.item * len(itemset)
        if saved > 0:
            self.steps.append(Step(itemset, self.model.probability(itemset), saved))
            self.model = model
        return saved > 0


def _new_tree(
    data: Transactions, bitsets: ItemBitsets, max_size: int, budget: Budget
) -> mtv.CountTree:
    """The root and the single items. The rest of the arrays takes memory only once it is used."""
    n_items = len(bitsets.codes)
    spare = (budget.memory_limit - bitsets.bitmaps.nbytes) // (2 * _NODE_BYTES)
    kept = 1 + n_items + max(min(spare, _MOST_KEPT_NODES), 0)
    room = kept + n_items * (max_size + 1)
    item, (count, first_child, n_children) = np.empty(room, Rank), np.empty((3, room), np.int32)
    by_count = np.argsort(data.counts[bitsets.codes], kind="stable")
    count[0], first_child[0], n_children[0] = data.n_records, 1, n_items
    singles = slice(1, 1 + n_items)
    item[singles], count[singles] = by_count, data.counts[bitsets.codes[by_count]]
    first_child[singles] = mtv.UNCOUNTED
    bound = np.empty(room)
    return mtv.CountTree(
        bitsets.bitmaps, bitsets.width, kept, item, count, first_child, n_children, bound
    )


def _as_chains(model: MaxEntModel, codes: Ints) -> Chains:
    """The model on the items `codes`. After its groups come the loose items, one to a group."""
    n_items, n_states = len(codes), max((g.chances.shape[1] for g in model.groups), default=1)
    group_of, n_itemsets, spared = np.zeros((3, n_items), np.int64)
    chances = np.zeros((n_items, n_states))
    chances[:, 0] = model.item_supports[codes]
    by_code, members = np.argsort(codes), []
    for number, group in enumerate(model.groups):
        items = by_code[np.searchsorted(codes, group.items, sorter=by_code)]
        group_of[items], n_itemsets[number] = number, len(group.itemsets)
        spared[items], chances[items, : group.chances.shape[1]] = group.spared, group.chances
        members.append(items.tolist())
    chained = CSR.from_lists(members)
    loose = np.delete(np.arange(n_items), chained.indices)
    group_of[loose] = len(members) + np.arange(len(loose))
    return Chains(
        group_of=group_of,
        members=chained,
        n_itemsets=n_itemsets,
        spared=spared,
        chances=chances,
        item_keys=np.random.default_rng(0).integers(1, 2**63, n_items),
        given=np.zeros(n_items, bool),
        keys=np.zeros(n_items, np.int64),
        group_chances=np.ones(n_items),
        known_keys=np.zeros(_CACHED_CHANCES, np.int64),
        known_chances=np.empty(_CACHED_CHANCES),
        states=np.empty(n_states),
    )
