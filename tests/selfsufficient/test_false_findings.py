"""Chance, blanks and covariates make no findings."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from selfsufficient.cases import Case

import itemsift
from itemsift.data.columns import Columns, RecordColumn
from itemsift.data.transactions import Transactions
from itemsift.kernels.csr import CSR

N_RECORDS, N_ITEMS = 300, 5


def as_records(cells):
    return [set(np.flatnonzero(row).tolist()) for row in cells]


def by_column(cells):
    return CSR.from_lengths(cells.sum(0), np.nonzero(cells.T)[1])


def table(cells, blank=None, stores=None):
    details = {}
    if blank is not None:
        names = [f"q{column}" for column in range(N_ITEMS)]
        columns = Columns(names, np.arange(N_ITEMS, dtype=np.int32), blank.sum(0))
        cells, details = cells & ~blank, {"columns": columns, "unknown": by_column(blank)}
    if stores is not None:
        details["record_columns"] = {"store": lambda: RecordColumn(pl.Series(list("abc")), stores)}
    labels, covers = list(range(N_ITEMS)), by_column(cells)
    return Transactions(n_records=N_RECORDS, labels=labels, covers=covers, **details)


def null_data(rng, *, blanks=False, stores=False, sizes=False):
    """Items that are independent once the blanks, the store or the basket size is allowed for."""
    chances = rng.random((N_RECORDS, N_ITEMS))
    store = rng.integers(3, size=N_RECORDS) if stores else None
    rates = rng.uniform(0.5, 1, N_ITEMS) * (0.15 + 0.3 * store[:, None] if stores else 0.6)
    cells = chances < rates
    if sizes:
        cells = chances.argsort(1) < rng.integers(N_ITEMS + 1, size=(N_RECORDS, 1))
    skipping = rng.random((N_RECORDS, 1)) < 0.4
    blank = skipping & (rng.random(cells.shape) < 0.9) if blanks else None
    return table(cells, blank, store)


@pytest.mark.parametrize(
    ("kind", "given"),
    [
        ({}, None),
        ({"blanks": True}, None),
        ({"stores": True}, "store"),
        ({"sizes": True}, "size"),
        ({"blanks": True, "stores": True}, "store"),
    ],
    ids=str,
)
def test_at_most_5_percent_of_null_data_sets_yield_a_finding(kind, given):
    rng = np.random.default_rng(1)
    data_sets = [null_data(rng, **kind) for _ in range(1000)]
    misled = sum(len(itemsift.mine(data, given=given, threads=1)) > 0 for data in data_sets)
    print(f"{misled} of 1,000")
    assert misled <= 50
    if kind:  # the data does fool the plain test
        plain = [replace(data, columns=None, unknown=None) for data in data_sets[:20]]
        assert sum(len(itemsift.mine(data, adjust=False)) > 0 for data in plain) >= 18


def test_questions_that_the_same_people_skipped():
    rng = np.random.default_rng(0)
    skipped = rng.random(2000) < 0.3
    records = as_records((rng.random((2000, 2)) < 0.5) & ~skipped[:, None])
    blank = set(np.flatnonzero(skipped).tolist())
    assert len(Case(records).mine()) == 1
    found = Case(records, blanks={0: blank, 1: blank}).mine()
    assert len(found) == 0
    assert found.explain([0, 1]).lift == pytest.approx(1, abs=0.06)


def test_items_that_are_independent_within_each_of_two_stores():
    rng = np.random.default_rng(0)
    stores = rng.integers(2, size=2000)
    records = as_records(rng.random((2000, 2)) < 0.1 + 0.6 * stores[:, None])
    assert len(Case(records).mine()) == 1
    found = Case(records, stores=stores.tolist()).mine()
    assert len(found) == 0
    assert "same store" in str(found.explain([0, 1]))


def test_shuffled_groceries_have_only_their_sizes_to_show(shared):
    data = itemsift.read(shared / "data" / "wild" / "groceries_shuffled.csv")
    assert 150 <= len(itemsift.mine(data, k=None, filter=False, adjust=False)) <= 190
    assert len(itemsift.mine(data, given="size")) == 0


def test_groceries_given_size(shared):
    data = itemsift.read(shared / "data" / "wild" / "groceries.csv")
    found = itemsift.mine(data, given="size", filter=False)
    pairs = [row for row in found if len(row.items) == 2]
    assert len(pairs) == 22
    assert [
        (row.items, row.count, round(row.count / row.lift, 1), f"{row.p_value:.1e}")
        for row in pairs[:2]
    ] == [
        (("other vegetables", "root vegetables"), 466, 384.5, "1.3e-10"),
        (("rolls/buns", "sausage"), 301, 233.4, "1.6e-08"),
    ]
