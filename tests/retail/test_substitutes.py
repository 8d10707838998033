import math
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from design.shops import NULLS
from design.shops import baskets as null_shop
from oracles import retail as oracle
from retail.shuffles import shuffled

import itemsift
from itemsift.miners.substitutes import search

FILES = {
    "wild/groceries.csv": {},
    "wild/grocery_members.csv": {"id": ["Member_number", "Date"], "item": "itemDescription"},
    "wild/bakery.csv": {"id": "Transaction", "item": "Item"},
    "wild/list_in_cell.csv": {},
    "benchmark/retail.dat.gz": {},
}


def shop(seed=0, n=1500, kept=0.1):
    """Items 0 and 1, 2 and 5, and 3 and 4 are substitutes; the last two never meet."""
    rng = np.random.default_rng(seed)
    cells = rng.random((n, 10)) < np.geomspace(0.4, 0.15, 10) * rng.lognormal(0, 0.5, (n, 1))
    for y, z, share in (0, 1, kept), (2, 5, 3 * kept), (3, 4, 0):
        rows = np.flatnonzero(cells[:, y] & cells[:, z] & (rng.random(n) >= share))
        cells[rows, rng.choice([y, z], len(rows))] = False
    return [{f"i{item}" for item in np.flatnonzero(row)} for row in cells if row.any()]


def as_lines(baskets, **columns):
    frame = pl.DataFrame(
        {"order": range(len(baskets)), "item": list(map(sorted, baskets)), **columns}
    )
    return itemsift.read(frame.explode("item"), layout="long", id="order", item="item")


def assert_same(found, right):
    assert found["items"] == [row[0] for row in right]
    for name, place in ("count", 1), ("expected", 2), ("p_value", 3):
        assert list(found[name]) == pytest.approx([row[place] for row in right], rel=1e-7, abs=0)


@pytest.mark.parametrize("adjust", [True, False])
@pytest.mark.parametrize("given", [None, "store"])
@pytest.mark.parametrize("n", [400, 1500])
def test_matches_the_oracle(n, given, adjust, monkeypatch):
    monkeypatch.setattr(search, "_PAIRS_AT_ONCE", 4)
    baskets = shop(n, n)
    stores = [["a", "b", "a", "c", None][row % 5] for row in range(len(baskets))]
    right = oracle.substitutes(baskets, 0.5, given and stores, adjust)
    data, options = (
        as_lines(baskets, store=stores),
        {"given": given, "adjust": adjust, "alpha": 0.5},
    )
    assert right
    for k in None, 1, 2:
        assert_same(itemsift.substitutes(data, k=k, **options), right[:k])


def test_clusters_scale_p_as_the_oracle_does():
    baskets = sorted(shop(n=4000), key=lambda basket: "i0" in basket)
    cards = [row // 4 for row in range(len(baskets))]
    plain = {row.items: row.p_value for row in itemsift.substitutes(baskets)}
    found = itemsift.substitutes(as_lines(baskets, card=cards), cluster="card")
    assert found[0].p_value > 1e6 * plain[found[0].items]
    for row in found:
        right = oracle.scaled_by_cluster(baskets, cards, *row.items, plain[row.items])
        assert math.log(row.p_value) == pytest.approx(math.log(right))


def test_a_table_is_judged_where_its_columns_are_known():
    rng = np.random.default_rng(0)
    a, b = rng.choice(["x", "y", "z"], (2, 900))
    b[(a == "x") & (b == "y")] = rng.choice(["x", "z"], ((a == "x") & (b == "y")).sum())
    a[:100], b[100:400] = "", ""
    found = itemsift.substitutes(pl.DataFrame({"a": a, "b": b}), layout="table")
    known = [{f"a={x}", f"b={y}"} for x, y in zip(a[400:], b[400:], strict=True)]
    right = oracle.substitutes(known, by_size=False)
    assert_same(found, [row for row in right if row[0][0][0] != row[0][1][0]])
    assert found[0].items == ("a=x", "b=y")


@pytest.mark.parametrize("name", FILES)
def test_a_shuffle_that_keeps_the_margins_has_none(name, shared):
    data = itemsift.read(shared / "data" / name, **FILES[name])
    assert not len(itemsift.substitutes(shuffled(data)))


@pytest.mark.parametrize("name", NULLS)
def test_null_data_has_none(name):
    nulls = (NULLS[name](np.random.default_rng(seed)) for seed in range(20))
    assert sum(bool(len(itemsift.substitutes(data, **options))) for data, options in nulls) <= 1


def test_customers_own_tastes_would_pass_without_clusters():
    data = null_shop(np.random.default_rng(0), customers=40)
    assert len(itemsift.substitutes(data, adjust=False)) > 5
    assert not len(itemsift.substitutes(data))


def test_power():
    for seed in range(10):
        found = itemsift.substitutes(shop(seed, n=4000))
        assert set(found["items"]) == {("i0", "i1"), ("i2", "i5"), ("i3", "i4")}


def test_groceries_and_the_lottery(shared):
    data = itemsift.read(shared / "data/wild/groceries.csv")
    best = itemsift.substitutes(data)[0]
    assert (best.items, best.count) == (("UHT-milk", "whole milk"), 39)
    told = itemsift.explain(data, best.items, max_size=2)
    assert "significantly rarer than chance" in str(told) and told.verdict == "not-productive"
    assert (told.deficit.expected, told.deficit.log10_p) == pytest.approx(
        (best.expected, best.log10_p)
    )
    assert itemsift.explain(data, ["soda", "whole milk"], max_size=2).deficit is None
    draws = pl.read_csv(shared / "data/wild/lotto649.csv")[:, 4:].rows()
    assert "same size" in str(none := itemsift.substitutes(draws, layout="baskets")) and not len(
        none
    )


def test_within_keeps_pairs_of_one_group_with_the_same_p():
    baskets, groups = shop(n=4000), {"i0": "a", "i1": "b", "i2": "a", "i5": "a", "i9": "b"}
    (row,) = found = itemsift.substitutes(baskets, within=groups, k=1)
    assert row in list(itemsift.substitutes(baskets)) and row.items == ("i2", "i5")
    assert "5 items in no group" in str(found)


def test_a_stopped_search_says_so(monkeypatch):
    def interrupt(progress):
        raise KeyboardInterrupt

    monkeypatch.setattr(search, "_PAIRS_AT_ONCE", 1)
    with pytest.warns(itemsift.PartialResultWarning):
        found = itemsift.substitutes(shop(), progress=interrupt, threads=1)
    assert not found.complete and found["items"] == [("i2", "i5")] and "Partial" in str(found)


@pytest.mark.parametrize("baskets", [[["a"]], [["a", "b"]] * 9, [["a"], ["b"]] * 99])
def test_data_that_can_show_nothing(baskets):
    assert "Nothing was found" in str(itemsift.substitutes(baskets, layout="baskets"))


def test_the_command(run):
    Path("shop.csv").write_text("".join(",".join(basket) + "\n" for basket in shop(n=4000)))
    Path("groups.csv").write_text("item,group\ni3,tea\ni4,tea\ni0,jam\n")
    found = run("substitutes shop.csv --within groups.csv", True)
    assert [(row["items"], row["count"]) for row in found["pairs"]] == [(["i3", "i4"], 0)]
    assert found["options"]["given"] == ["size"]
    assert run("substitutes shop.csv --within groups.csv -o groups.csv")[0] == 2
    assert run("substitutes shop.csv -o pairs.html")[0] == 0
