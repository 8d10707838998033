"""A few long records have far more pairs than their share of the data suggests."""

import tracemalloc

import pytest
from oracles import frequent as oracle

import itemsift
from itemsift.miners.frequent import equals

SHORT = [[-1, -2]] * 100
BINARY = [[item for item in range(12) if row >> item & 1] for row in range(4096)]
LONG = {
    "no two items alike": SHORT + [list(range(8000))] + [[item] for item in range(8000)],
    "nested": [list(range(n)) for n in range(1, 1500)],
    "alike items in every itemset": [row + list(range(100, 2100)) for row in BINARY[::2]] + SHORT,
    "nested items in every itemset": [row + list(range(100, 400)) for row in BINARY]
    + [list(range(100, stop)) for stop in range(100, 400)],
}


@pytest.mark.parametrize("kind", ["closed", "maximal"])
def test_a_record_of_its_own_items_is_one_itemset(kind):
    records = [*SHORT, list(range(30000))]
    found = itemsift.frequent(records, min_count=1, kind=kind, memory_limit="200MB")
    assert found.complete
    assert [(row.items, row.count) for row in found] == [((-2, -1), 100), (tuple(range(30000)), 1)]


@pytest.mark.parametrize("kind", ["closed", "maximal"])
@pytest.mark.parametrize("max_size", [None, 3])
def test_merging_equal_items_changes_no_itemset(kind, max_size, monkeypatch):
    monkeypatch.setattr(equals, "_WORTH_MERGING", 2)
    for step in range(90, 600, 37):
        rows = [[item for item in row if item < 6] for row in BINARY[1::step]]
        records = [
            row + [item + 10 for item in row if item < 2] + [20] * (0 in row) for row in rows
        ]
        found = itemsift.frequent(records, min_count=2, kind=kind, max_size=max_size)
        expected = oracle.frequent(records, 2, kind, max_size)
        assert {frozenset(row.items): row.count for row in found} == expected
        assert list(map(len, found["items"])) == sorted(map(len, expected))


@pytest.mark.filterwarnings("ignore::itemsift.PartialResultWarning")
@pytest.mark.parametrize("kind", ["all", "closed", "maximal", "generators"])
@pytest.mark.parametrize("shape", LONG)
def test_the_memory_limit_holds(kind, shape, monkeypatch):
    monkeypatch.setattr("itemsift.search.store._LARGE", 0)  # reserve no more than the limit
    itemsift.frequent(SHORT + BINARY[:200], min_count=1, kind=kind)  # compile
    data = itemsift.read(LONG[shape])
    tracemalloc.start()
    try:
        itemsift.frequent(data, min_count=1, kind=kind, memory_limit="10MB", threads=1)
        assert tracemalloc.get_traced_memory()[1] < 60e6
    finally:
        tracemalloc.stop()
