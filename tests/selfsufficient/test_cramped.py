"""The paths that only large searches take, forced on small ones. No answer may change."""

import random
from dataclasses import replace

import numpy as np
import pytest
from counting.matrices import random_cells, spy, transactions
from selfsufficient.cases import KINDS, Case, baskets, random_case, random_options, rows_of

import itemsift
from itemsift.counting import window
from itemsift.counting.local import LocalBackend
from itemsift.miners.selfsufficient import closures, miner, search, topk
from itemsift.stats import supersets
from itemsift.stats.pruning import screens


@pytest.fixture
def cramp(monkeypatch):
    """A function after which every batch is as small as it can be."""
    create = LocalBackend.__init__

    def create_cramped(backend, *arguments):
        create(backend, *arguments)
        tiny = {"least_work": 1, "most_work": 150, "table_counts": 40, "branches": 2}
        backend.limits = backend.limits._replace(**tiny)

    def cramp():
        monkeypatch.setattr(LocalBackend, "__init__", create_cramped)
        monkeypatch.setattr(screens, "_SPARSE_FROM", 0)
        monkeypatch.setattr(screens, "_LOOK_AHEAD_FROM", 0)
        monkeypatch.setattr(screens, "_LOOK_FROM", 1)
        monkeypatch.setattr(screens, "_NODES_AT_ONCE", 2)
        monkeypatch.setattr(screens, "_LOOKED_UP_AT_ONCE", 40)
        monkeypatch.setattr(window, "_PIECE", 1)
        monkeypatch.setattr(topk, "_SPARE", 0)
        monkeypatch.setattr(miner, "_LEAST_STEP", 1)
        monkeypatch.setattr(search, "_QUICK_FILTER", 0)
        monkeypatch.setattr(supersets, "_LOOKS_AT_ONCE", 1)
        monkeypatch.setattr(closures, "_CANDIDATES_AT_ONCE", 9)

    return cramp


@pytest.mark.parametrize("kind", KINDS)
def test_tiny_batches_equal_the_oracle(cramp, kind):
    cramp()
    for seed in range(100, 104):
        case, rng = random_case(seed, **KINDS[kind]), random.Random(f"{kind} {seed}")
        for _ in range(5):
            case.check(**random_options(rng, case) | {"threads": rng.choice([1, 4])})
        assert case.data.backend.limits.branches == 2


@pytest.mark.parametrize("k", [1, 2, 5])
def test_the_top_k_drops_ties_by_their_labels(cramp, monkeypatch, k):
    cramp()
    gathered = spy(monkeypatch, topk.TopK, "_gather")
    case = Case([{item} for item in "zyxmdcba"] + baskets(mxyzabcd=20, _=30))  # every pair ties
    for measure in "leverage", "lift":
        gathered.clear()
        case.check(k=k, measure=measure, max_size=2, threads=1)
        assert len(gathered) > 1


def test_ties_among_long_itemsets_of_many_items():
    """Their labels do not fit in one sort key."""
    groups = [[f"{place}{group:03}" for place in range(8)] for group in range(40)]
    groups = [["0", "1", "2", "3", "4", "5", *group[6:]] for group in groups]
    groups += [[f"{place}{group}" for place in "stuvwxyz"] for group in range(30)]
    random.Random(0).shuffle(groups)
    found = itemsift.mine(
        groups * 30,
        k=None,
        redundancy=False,
        filter=False,
        correction=False,
        measure="lift",
        adjust=False,
    )
    keys = [(-row.lift, len(row.items), row.items) for row in found]
    assert keys == sorted(keys)
    assert sum(len(row.items) == 8 for row in found) == 70


def wide_cells(seed, n_records, n_items):
    """Weak associations among the frequent items, and strong ones among the rare."""
    rng = np.random.default_rng(seed)
    cells = random_cells(seed, n_records, 0.5 / np.arange(1, n_items + 1) ** 0.7)
    for most in [12, 12, 40, 40, n_items, n_items]:
        planted = rng.permutation(min(most, n_items))[: rng.integers(2, 6)]
        cells[planted] |= rng.random(n_records) < rng.uniform(0.02, 0.06)
    return cells


@pytest.mark.parametrize("given", [None, "size"])
def test_the_pilot_search(monkeypatch, given):
    bars = spy(monkeypatch, search, "_viable", lambda _, top_k, __: top_k.min_value)
    for seed in range(4):
        data = transactions(wide_cells(seed, 3000, 600))
        for options in {"k": 1}, {"k": 6}, {"k": 3, "excluding": [0, 1]}, {"k": 2, "including": 3}:
            answers = []
            for occurrences in 10**18, 0:
                monkeypatch.setattr(search, "_PILOT_FROM", occurrences)
                found = itemsift.mine(data, given=given, adjust=False, max_size=3, **options)
                answers.append(rows_of(found))
            assert answers[0] == answers[1]
    assert sum(bar > 0 for bar in bars) >= 8


@pytest.mark.parametrize("n_records", [2000, 40_000])
def test_wide_data_in_tiny_batches_and_without_bounds(cramp, n_records):
    data = transactions(wide_cells(0, n_records, 26))
    runs = [{"k": 30}, {"k": 30, "measure": "lift"}, {"k": 10, "including": [2, 20]}]
    runs = [options | {"max_size": 4, "adjust": False} for options in runs]
    wanted = [rows_of(itemsift.mine(data, **options)) for options in runs]
    unbounded = {"value_bound": False, "fisher_bound": False}
    assert [rows_of(itemsift.mine(data, **options, **unbounded)) for options in runs] == wanted
    cramp()
    assert [rows_of(itemsift.mine(replace(data), **options)) for options in runs] == wanted
