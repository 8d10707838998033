"""With default options, data with nothing in it gives nothing, and a planted pair is found."""

import numpy as np
import pytest
from design.shops import NULLS, baskets, read, survey

import itemsift

RUNS = 40


@pytest.mark.parametrize("kind", NULLS)
def test_at_most_one_run_in_twenty_finds_anything(kind):
    fooled = fooled_plainly = 0
    for seed in range(RUNS):
        data, named = NULLS[kind](np.random.default_rng(seed))
        fooled += bool(itemsift.mine(data, max_size=3, **named))
        fooled_plainly += bool(itemsift.mine(data, max_size=2, adjust=False))
    assert fooled <= 0.05 * RUNS and fooled_plainly >= 0.8 * RUNS


@pytest.mark.parametrize(
    "shape",
    [{"sizes": True}, {"customers": 200}, {"sizes": True, "customers": 200, "uneven": True}],
    ids=str,
)
def test_a_planted_pair_is_found(shape):
    runs = (baskets(np.random.default_rng(seed), planted=0.03, **shape) for seed in range(10))
    assert sum(("i18", "i19") in itemsift.mine(data, max_size=2)["items"] for data in runs) >= 9


def test_a_rare_pair_is_found_among_repeat_customers():
    for seed in range(5):
        rng = np.random.default_rng(seed)
        rows = [{"customer": row % 500, "items": [f"i{rng.integers(30)}"]} for row in range(10_000)]
        for row in rng.choice(len(rows), 20, replace=False):
            rows[row]["items"] += ["x", "y"]
        found = itemsift.mine(rows, item="items")
        assert found.run.options["cluster"] == "customer" and found["items"] == [("x", "y")]


def test_an_odds_ratio_is_found_under_decimal_ages():
    tables = (survey(np.random.default_rng(s), decimals=True, odds_ratio=3.9) for s in range(10))
    results = [itemsift.mine(read(table), given="age") for table in tables]
    assert all(("a=yes", "b=yes") in found["items"] for found in results)
    assert np.mean([found[0].odds_ratio for found in results]) == pytest.approx(3.9, 0.1)


def test_groceries_with_its_items_shuffled(shared):
    data = itemsift.read(shared / "data/wild/groceries_shuffled.csv", layout="baskets")
    assert len(itemsift.mine(data, adjust=False)) == 80
    assert len(itemsift.mine(data)) == 0
