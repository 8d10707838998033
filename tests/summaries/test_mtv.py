from math import log, log2

import numpy as np
import pytest
from oracles import summaries as oracle

import itemsift
from itemsift import synthetic
from itemsift.miners.summaries import mtv as mtv_module


def mtv(data, **options):
    return itemsift.summarize(data, method="mtv", among=0, **options)


def tangled_records(seed):
    data = synthetic.bayes_net(
        700, n_items=7, n_edges=10, max_parents=3, chances=(0.05, 0.95), seed=seed
    )
    return [set(map(int, line.split())) for line in b"".join(data.basket_text()).splitlines()]


@pytest.mark.parametrize("seed", range(12))
def test_each_step_takes_the_most_surprising_itemset(seed, monkeypatch):
    if seed % 2:  # pause often, and keep hardly any counts
        monkeypatch.setattr(mtv_module, "_WORK_PER_CALL", 1)
        monkeypatch.setattr(mtv_module, "_MOST_KEPT_NODES", 10)
    records, n = tangled_records(seed), 700
    min_count, max_group, max_size = [5, 100][seed // 6], 2 + seed % 5, [7, 7, 3][seed % 3]
    penalty = "bic" if seed % 4 == 3 else "mdl"
    options = {"min_count": min_count, "max_group": max_group, "max_size": max_size}
    found = mtv(list(map(list, records)), penalty=penalty, **options)
    item_cost = 0 if penalty == "bic" else log(7)
    fixed_bits = log2(n) / 2 if penalty == "bic" else log2(n) + 7 * log2(8 / 7) + 1
    frequent = [x for x in oracle.itemsets(records, min_count) if len(x) <= max_size]

    summary, model = [], oracle.MaxEnt(records, [])
    assert found.baseline_bits == pytest.approx(n * model.bits_per_record())
    for row in [*found, None]:
        scores = {
            x: surprise - item_cost * len(x)
            for x in frequent
            if oracle.group_size(summary, x) <= max_group
            and (surprise := oracle.surprise(records, x, model.probability(x))) > 0.01
        }
        if row is None and not scores:
            break
        best = max(scores, key=scores.get) if row is None else row.items
        assert scores[best] == pytest.approx(max(scores.values()), abs=1e-3)
        better = oracle.MaxEnt(records, [*summary, best])
        saved = n * (model.bits_per_record() - better.bits_per_record())
        saved -= fixed_bits + item_cost * len(best) / log(2)
        if row is None:
            assert saved < 0
        else:
            assert row.bits_saved == pytest.approx(saved, abs=0.01)
            assert row.expected == pytest.approx(n * model.probability(best), rel=1e-3)
            summary, model = [*summary, best], better
    for itemset in frequent:
        assert found.probability(itemset) == pytest.approx(model.probability(itemset), abs=1e-5)


def assert_reproduces_supports(found):
    data = found.data
    for items in [*found["items"], *([item] for item in data.items)]:
        assert found.probability(items) * data.n_records == pytest.approx(
            data.count(items), abs=1e-3
        )


@pytest.mark.parametrize("seed", range(40))
def test_supports_are_reproduced_where_items_imply_or_complement_each_other(seed):
    random = np.random.default_rng(seed)
    kinds = random.random((random.integers(2, 9), 9)) < random.uniform(0.3, 0.9)
    records = [np.flatnonzero(kind).tolist() for kind in random.choice(kinds, 500)]
    assert_reproduces_supports(mtv(records, min_count=1, max_group=8))


def test_supports_are_reproduced_on_real_data(shared):
    found = mtv(shared / "data/benchmark/mushroom.dat.gz", min_support=0.1, max_group=7)
    assert len(found) > 7
    assert_reproduces_supports(found)


def test_planted_itemsets_come_first():
    data = synthetic.planted(5000, n_itemsets=5, supports=(0.05, 0.15), pool=100, noise=0.005)
    assert set(mtv(data, k=5, min_support=0.01)["items"]) == set(data.truth.itemsets)


def test_a_rare_itemset_is_found_among_many_records():
    records = [["a", "b", "c"] if i % 999 == 0 else [str(i % 7)] for i in range(20_000)]
    assert mtv(records, k=1, min_count=21)["items"] == [("a", "b", "c")]
    assert all("a" not in items for items in mtv(records, min_count=22)["items"])


def test_a_long_block_of_items_is_one_itemset():
    block = tuple(range(70))
    records = [[*block, 100 + i % 3] if i % 4 == 0 else [100 + i % 3] for i in range(600)]
    found = mtv(records, k=1, min_count=100)
    assert (found[0].items, found[0].verdict) == (block, "redundant")
    assert_reproduces_supports(found)


def test_nothing_is_found_in_independent_items():
    found = mtv(synthetic.independent(3000, n_items=30), min_count=5)
    assert len(found) == 0 and found.ratio == 1 and found.complete


def test_nips_starts_as_in_table_x_of_webb_and_vreeken(shared):
    found = mtv(shared / "data/benchmark/nips.dat.gz", k=4, min_support=0.2, penalty="bic")
    assert list(map(" ".join, found["items"])) == [
        "abstract error hidden input network neural output trained training unit",
        "abstract advances kaufmann morgan neural processing system",
        "hidden input layer learning network neural problem set training weight",
        "abstract data number performance result set test trained training",
    ]
