import json
from collections import Counter
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from oracles.derived import ancestors, with_categories
from oracles.shop import RetailOracle

import itemsift
from itemsift.cli import main

READING = {"id": "order", "item": "item", "value": ["quantity", "price"]}
PARENTS = {"a": "AB", "b": "AB", "c": "CD", "d": "CD", "e": "E", "f": "F"}


def shop(seed, n=200, returns=0.05):
    """Shuffled order lines, with repeats and returns. Prices are far from even."""
    rng = np.random.default_rng(seed)
    chances = rng.choice([0.03, 0.3, 0.9], (4, 7))[rng.integers(4, size=n)]
    orders, items = np.nonzero(rng.random((n, 7)) < chances)
    again = rng.integers(len(orders), size=n // 4)
    orders, items = np.append(orders, orders[again]), np.append(items, items[again])
    cents = rng.lognormal(5, 2, 7)[items] * rng.lognormal(0, 0.5, len(items))
    quantity = np.where(rng.random(len(items)) < returns, -1, rng.integers(1, 4, len(items)))
    columns = orders, np.array([*"abcdefg"])[items], quantity, cents.round() / 100
    lines = pd.DataFrame(dict(zip(["order", "item", "quantity", "price"], columns, strict=True)))
    return lines.sample(frac=1, random_state=seed)


def oracle_for(lines, given=None, parents=None, level=None, **options):
    money = {order: Counter() for order in lines.order}
    for order, item, quantity, price in lines.itertuples(index=False):
        for name in item, *ancestors(item, parents or {}):
            money[order][name] += quantity * Fraction(str(price))
    records = [[item for item in own if item.islower()] for own in money.values()]
    strata = given and list(map(len, records))
    records = with_categories(records, parents or {}, level)
    return RetailOracle(records, money=list(money.values()), strata=strata, **options)


def assert_agrees(found, oracle, *arguments, **options):
    mined = oracle.mine(*arguments, **options)
    for rows, wanted in (found, True), (found.rejected, False):
        scores = [s for s, verdict in mined if (verdict == "self-sufficient") == wanted]
        assert rows["items"] == [score.items for score in scores]
        assert rows["revenue"].tolist() == [float(oracle.revenue(x.items)) for x in scores]
        excess = [float(oracle.excess_revenue(score)) for score in scores]
        assert rows["excess_revenue"] == pytest.approx(excess, rel=1e-12)
    return len(mined)


@pytest.mark.parametrize("given", [None, "size"])
@pytest.mark.parametrize("seed", range(8))
def test_equals_the_oracle(seed, given):
    lines = shop(seed, returns=0.6 if seed == 7 else 0.05)
    data, oracle = itemsift.read(lines, **READING), oracle_for(lines, given, correction=False)
    searches = [(1, {}), (3, {"max_size": 2}), (6, {}), (None, {}), (2, {"including": ["c"]})]
    for k, options in searches:
        for measure in "value", "leverage":
            found = itemsift.mine(
                data, k=k, measure=measure, given=given, correction=False, **options
            )
            assert_agrees(found, oracle, k, measure, **options)
    assert given or oracle.mine()


@pytest.mark.parametrize("seed", range(3))
def test_with_blank_covariates_and_customers(seed):
    lines = shop(seed, n=400)
    more = {"store": (lines.order % 3).replace(0, None), "customer_id": lines.order // 3}
    data = itemsift.read(lines.assign(**more), **READING)
    everything = itemsift.mine(data, k=None, filter=False, given="store")
    oracle, best = oracle_for(lines), np.argsort(-everything["excess_revenue"], kind="stable")[:3]
    assert everything["revenue"].tolist() == [float(oracle.revenue(x)) for x in everything["items"]]
    found = itemsift.mine(data, k=3, measure="value", filter=False, given="store")
    assert found["items"] == everything[best]["items"] != [] and found.run.options["cluster"]


def test_a_rare_dear_triple_is_not_pruned():
    """Its pairs are cheap, and far below the k-th value."""
    rows = [[*"ab"], [*"cd"]] * 150 + [[*"xyz"]] * 12 + [[*"xy"], [*"xz"], [*"yz"]] * 2
    rows += [["x"], ["y"], ["z"]] * 30
    price = {"a": 1, "b": 1, "c": 2, "d": 2, "x": 0.01, "y": 0.01, "z": 0.01}
    lines = pd.DataFrame(
        [
            (order, item, 1, 40 if len(row) == 3 else price[item])
            for order, row in enumerate(rows)
            for item in row
        ],
        columns=["order", "item", "quantity", "price"],
    )
    found = itemsift.mine(lines, k=1, measure="value", correction=False, **READING)
    assert found["items"] == [("x", "y", "z")]
    assert_agrees(found, oracle_for(lines, correction=False), 1, "value")


@pytest.mark.parametrize("seed", range(3))
def test_a_category_has_the_money_of_its_items(seed):
    lines, groups = shop(seed), {"AB": 0, "E": 0}
    oracle = oracle_for(lines, parents=PARENTS, level=1, groups=groups, correction=False)
    options = {"hierarchy": PARENTS, "level": 1, "across": groups, "correction": False}
    found = itemsift.mine(lines, k=4, measure="value", **options, **READING)
    assert assert_agrees(found, oracle, 4, "value")


def test_a_negation_has_no_money_and_dropped_items_take_theirs_along():
    lines = shop(0)
    found = itemsift.mine(lines, negate="a", exclude="b", max_size=2, **READING)
    negative = [row for row in found if "not a" in row.items]
    assert negative
    for row in negative:
        own = lines[lines.item.isin(row.items) & ~lines.order.isin(lines.order[lines.item == "a"])]
        assert row.revenue == pytest.approx((own.quantity * own.price).sum())


def test_the_bound_changes_nothing_on_long_covers():
    data = itemsift.read(shop(1, n=20_000), **READING)
    everything = itemsift.mine(data, k=None, filter=False)
    best = everything[np.argsort(-everything["excess_revenue"], kind="stable")[:5]]
    assert itemsift.mine(data, k=5, measure="value", filter=False)["items"] == best["items"]


def test_files_as_they_are_saved_and_the_command(tmp_path, capsys):
    lines = shop(2)
    found = itemsift.mine(lines, measure="value", **READING)
    amounts = (lines.quantity * lines.price).map("{:,.2f} €".format)
    saved = lines.assign(amount=amounts.str.translate(str.maketrans(",.", ".,")))
    saved[::-1].to_csv(path := tmp_path / "lines.csv", sep=";", decimal=",", index=False)
    for value in ["amount"], ["quantity", "price"], ["quantity,price"]:
        assert main(["mine", str(path), "--measure=value", "--format=json", "--value", *value]) == 0
        rows = json.loads(capsys.readouterr().out)["itemsets"]
        assert [row["revenue"] for row in rows] == found["revenue"].tolist() != []


def test_other_data_has_its_own_money():
    found, other = itemsift.mine(shop(3), measure="value", **READING), shop(4)
    revenues = [float(oracle_for(other).revenue(items)) for items in found["items"]]
    assert found.validate(other)["revenue"].tolist() == revenues
    assert "revenue" not in found.validate(other[["order", "item"]]).columns
    assert "extra revenue" in found.to_html() and f"{found[0].revenue:,.2f}" in str(found)


def test_a_blank_amount_counts_nothing_and_says_so():
    lines = pd.DataFrame({"order": [1, 1, 2], "item": [*"aba"], "paid": [1.5, None, 2]})
    data = itemsift.read(lines, id="order", item="item", value="paid")
    assert data.warnings == ("Counted no money for 1 line with a blank in paid.",)
    assert data.count(["a", "b"]) == 1


@pytest.mark.parametrize(
    ("changes", "options", "message"),
    [
        ({}, {"value": None, "measure": "value"}, "takes money"),
        ({}, {"value": "cost"}, "no column 'cost'"),
        ({}, {"value": ["price", "price", "quantity"]}, "two to multiply"),
        ({}, {"split": ","}, "one item each"),
        ({}, {"layout": "table", "item": None}, "value= is for layout 'long'"),
        ({}, {"spark": "local"}, "not on Spark"),
        ({}, {"measure": "value", "alpha": 0.9}, "alpha up to"),
        ({"w": 2}, {"weight": "w"}, "cannot go with weight"),
        ({"price": "free"}, {}, "holds 'free', which is not a number"),
        ({"price": np.inf}, {}, "not a number"),
        ({"price": 1e300, "quantity": 1e300}, {}, "the limit"),
    ],
)
def test_bad_money(changes, options, message):
    with pytest.raises(itemsift.InputError, match=message):
        itemsift.mine(shop(0).assign(**changes), **READING | options)
