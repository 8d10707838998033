"""The walk offers a miner every itemset that it could want, however the work is cut."""

import math
from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from counting.matrices import naive_counter, random_cells, spy, transactions

from itemsift.counting.support import LocalSupportCounter
from itemsift.runtime.budget import Budget
from itemsift.search.levelwise import LevelwiseSearch


class PickyMiner:
    """Keeps the frequent itemsets whose subsets it kept, but for an arbitrary few."""

    nbytes, status = 0, ""

    def __init__(self, least, n_items):
        self.least, self.seen = least, []
        self.kept = {(item,) for item in range(n_items)}

    def min_counts(self, first_items, size):
        return np.full(len(first_items), self.least)

    def evaluate(self, batch):
        itemsets = list(map(tuple, batch.itemsets(np.arange(len(batch.counted.items))).tolist()))
        self.seen += zip(itemsets, batch.counted.counts.tolist(), strict=True)
        return np.array([self.keeps(itemset) for itemset in itemsets])

    def keeps(self, itemset):
        if hash(itemset) % 7 and self.has_subsets(itemset):
            self.kept.add(itemset)
        return itemset in self.kept

    def has_subsets(self, itemset):
        return self.kept.issuperset(combinations(itemset, len(itemset) - 1))


def walk_and_check(cells, least, threads, **limits):
    cells = cells[np.argsort(-cells.sum(1))]
    data, count, n_items = transactions(cells), naive_counter(cells), len(cells)
    data.backend.limits = data.backend.limits._replace(**limits)
    miner, branches = PickyMiner(least, n_items), np.random.default_rng(0).permutation(n_items)
    walk = LevelwiseSearch(data, np.arange(n_items, dtype=np.int32), Budget(), threads, branches)
    while not walk.exhausted:
        walk.grow(miner)

    seen = dict(miner.seen)
    assert len(seen) == len(miner.seen)
    assert all(least <= its_count == count(itemset) for itemset, its_count in seen.items())
    longer = ((*kept, item) for kept in miner.kept for item in range(kept[-1] + 1, n_items))
    assert {x for x in longer if miner.has_subsets(x) and count(x) >= least} <= seen.keys()
    assert walk.size >= 5
    return miner.kept


@pytest.mark.parametrize(
    ("threads", "limits"),
    [
        (1, {}),
        (3, {"least_work": 1, "most_work": 1}),  # one parent a batch
        (3, {"least_work": 900, "most_work": 900, "branches": 3}),
        (1, {"least_work": 1e12, "most_work": 1e12}),
    ],
)
def test_batches_of_any_size(method, threads, limits):
    walk_and_check(random_cells(0, 700, np.linspace(0.1, 0.75, 20)), 60, threads, **limits)


@pytest.mark.parametrize("n_records", [600, 60_000], ids=["short", "long"])
@pytest.mark.parametrize("most_work", [2000, 4e7])
def test_tails_are_sieved(monkeypatch, n_records, most_work):
    def n_candidates(_, candidates):
        return (candidates.stops - candidates.starts).sum() * (candidates.parents.shape[1] > 1)

    counted = spy(monkeypatch, LocalSupportCounter, "__call__", n_candidates)
    cells = random_cells(0, n_records, [0.8] * 8 + [0.45] * 8 + [0.25] * 30)
    kept = walk_and_check(cells, n_records // 7, 2, least_work=most_work, most_work=most_work)
    families = Counter(itemset[:-1] for itemset in kept if len(itemset) > 1)
    assert sum(counted) < 0.9 * sum(math.comb(size, 2) for size in families.values())
