import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import frequent as oracle

import itemsift

KINDS = ["all", "closed", "maximal", "generators", "nonderivable"]
records = st.lists(st.sets(st.integers(0, 6)).map(list), min_size=1, max_size=14).filter(any)


def counts(found):
    by_items = {frozenset(row.items): row.count for row in found}
    assert len(by_items) == len(found)
    return by_items


def entangled(seed):
    """Records whose items are ANDs and ORs of each other, so that implications abound."""
    rng = random.Random(seed)
    n = rng.randint(8, 40)
    covers = [{r for r in range(n) if rng.random() < 0.75} for _ in range(rng.randint(3, 6))]
    while len(covers) < 10:
        combine = rng.choice([set.intersection, set.union])
        covers.append(combine(*rng.sample(covers, rng.randint(1, 3))) ^ {rng.randrange(3 * n)})
    return [[item for item, cover in enumerate(covers) if r in cover] for r in range(n)]


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=60)
@given(records, st.integers(1, 4), st.none() | st.integers(1, 4))
def test_equals_the_definition(kind, records, min_count, max_size):
    found = itemsift.frequent(records, min_count=min_count, max_size=max_size, kind=kind)
    assert counts(found) == oracle.frequent(records, min_count, kind, max_size)
    assert found.complete
    sizes = list(map(len, found["items"]))
    assert sizes == sorted(sizes)


@pytest.mark.parametrize("kind", ["all", "closed", "maximal", "generators"])
def test_items_that_imply_each_other(kind):
    for seed in range(60):
        records, min_count, max_size = entangled(seed), 1 + seed % 7, [None, None, 5][seed % 3]
        found = itemsift.frequent(records, min_count=min_count, max_size=max_size, kind=kind)
        assert counts(found) == oracle.frequent(records, min_count, kind, max_size), seed


@pytest.mark.parametrize("n_copies", [1, 70])
def test_intersecting_records_gives_the_same_closed_itemsets(n_copies, monkeypatch):
    """Copies of the records fill several blocks, and items of their own several words."""
    for seed in range(40):
        records, min_count, max_size = entangled(seed), 1 + seed % 7, [None, None, 5][seed % 3]
        if n_copies > 1:
            records += [[item, item // 3 + 100] for item in range(10, 90)] * min_count
        options = {"min_count": n_copies * min_count, "max_size": max_size, "kind": "closed"}
        monkeypatch.setattr("itemsift.miners.frequent.search.is_quicker", lambda *_: False)
        exchanged = itemsift.frequent(records * n_copies, **options)
        monkeypatch.setattr("itemsift.miners.frequent.search.is_quicker", lambda *_: True)
        found = itemsift.frequent(records * n_copies, **options)
        assert list(found) == list(exchanged), seed
        if n_copies == 1:
            assert counts(found) == oracle.frequent(records, min_count, "closed", max_size), seed


@pytest.mark.parametrize("share", [0, 2])
def test_copying_counts_or_not_gives_the_same(share, monkeypatch):
    monkeypatch.setattr("itemsift.miners.frequent.miners._WORTH_COPYING", share)
    monkeypatch.setattr("itemsift.miners.frequent.miners._CELLS_AT_ONCE", 1)
    for seed in range(15):
        found = itemsift.frequent(entangled(seed), min_count=1 + seed % 7)
        assert counts(found) == oracle.frequent(entangled(seed), 1 + seed % 7), seed


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=25)
@given(records, st.integers(1, 3), st.integers(1, 10))
def test_a_band_uses_only_the_items_below_its_edge(kind, records, min_count, tenths):
    found = itemsift.frequent(records, min_count=min_count, max_support=tenths / 10, kind=kind)
    below = -(-tenths * len(records) // 10)
    assert counts(found) == oracle.frequent(records, min_count, kind, items_below=below)


@settings(max_examples=60)
@given(records, st.integers(1, 3))
def test_levels_are_those_of_apriori(records, min_count):
    found = itemsift.frequent(records, min_count=min_count)
    assert found.levels == oracle.apriori_levels(oracle.frequent(records, min_count))


@pytest.mark.parametrize("kind", KINDS)
def test_row_order_and_threads_do_not_matter(kind):
    records = entangled(3)
    forwards = itemsift.frequent(records, min_count=2, kind=kind, threads=1)
    backwards = itemsift.frequent([r[::-1] for r in records[::-1]], min_count=2, kind=kind)
    assert list(forwards) == list(backwards)
