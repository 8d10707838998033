"""Spark allows for the same things as the local engine, with the same result."""

import numpy as np
import pyarrow as pa
from design.shops import weighted_shop
from polars.testing import assert_frame_equal
from retail.test_substitutes import shop
from spark.samples import baskets, on_spark

import itemsift


def both_engines(spark, table, **reading):
    return [itemsift.read(source, **reading) for source in (table, on_spark(spark, table))]


def test_order_lines_with_basket_sizes_and_customers(spark):
    rng, lines = np.random.default_rng(0), []
    for order, basket in enumerate(baskets(900, 5)):
        extras = np.flatnonzero(rng.random(28) < rng.choice([0.15, 0.6]))
        customer = None if order % 9 == 0 else f"c{rng.integers(300)}"
        for item in [*sorted(basket), *(f"x{extra}" for extra in extras)]:
            known = rng.random() < 0.9  # some of an order's lines lack its customer
            lines.append((order, item, customer if known else None, f"u{rng.integers(99)}"))
    table = pa.table(list(zip(*lines, strict=True)), ["order", "item", "CustomerID", "user"])
    local, remote = (
        itemsift.mine(data, k=8, max_size=3)
        for data in both_engines(spark, table, id="order", item="item")
    )
    assert "basket size and repeat customers (CustomerID)" in str(remote) and len(remote.rejected)
    assert remote.to_json() == local.to_json()
    assert remote.explain(["x0", "x1"]) == local.explain(["x0", "x1"])
    assert remote.rules().to_json() == local.rules().to_json()
    assert sorted(remote.data.records(["a", "b"])) == local.data.records(["a", "b"])


def test_substitutes_with_sizes_customers_and_a_blank_covariate(spark):
    stores = "north", "south", None
    lines = [
        (order, item, f"c{order // 2}", stores[order % 3])
        for order, basket in enumerate(shop(n=3000))
        for item in basket
    ]
    table = pa.table(list(zip(*lines, strict=True)), ["order", "item", "CustomerID", "store"])
    local, remote = (
        itemsift.substitutes(data, given="store")
        for data in both_engines(spark, table, id="order", item="item")
    )
    assert len(remote) == 3 and "repeat customers" in str(remote)
    assert_frame_equal(remote.to_polars(), local.to_polars())


def test_a_survey_with_clusters_unknowns_and_blank_decimal_ages(spark):
    rng, records = np.random.default_rng(1), baskets(800, 6)
    columns = {item: ["yes" if item in record else "no" for record in records] for item in "abde"}
    columns["a"] = [None if rng.random() < 0.1 else answer for answer in columns["a"]]
    columns["age"] = [rng.uniform(18, 90) if row % 5 else None for row in range(800)]  # also row 0
    columns["school"] = rng.integers(60, size=800).tolist()
    local, remote = (
        itemsift.mine(data, given="age", cluster="school", max_size=2)
        for data in both_engines(spark, pa.table(columns), layout="table")
    )
    assert len(remote) and "160 records with a blank age" in str(remote)
    assert remote.to_json() == local.to_json()


def test_a_survey_with_weights_and_design_strata(spark):
    rng, records = np.random.default_rng(2), baskets(800, 6)
    columns = {item: ["yes" if item in record else "no" for record in records] for item in "abde"}
    columns["a"] = [None if rng.random() < 0.1 else answer for answer in columns["a"]]
    columns["w"] = rng.lognormal(0, 0.4, 800) * (rng.random(800) < 0.95)
    columns |= {name: rng.integers(n, size=800) for name, n in [("psu", 5), ("region", 20)]}
    design = {"weight": "w", "cluster": "psu", "design_strata": "region"}
    local, remote = (
        itemsift.mine(data, k=4, max_size=3, **design)
        for data in both_engines(spark, pa.table(columns), layout="table")
    )
    assert len(remote) and "with a weight of 0" in str(remote)
    assert remote.to_json() == local.to_json()
    ours, theirs = (found.rules().to_polars() for found in (local, remote))
    assert_frame_equal(ours, theirs, rel_tol=1e-10, abs_tol=0)


def test_weighted_baskets_in_strata(spark):
    lines = weighted_shop(2000, np.random.default_rng(0)).to_arrow()
    local, remote = (
        itemsift.mine(data, k=15, max_size=3, weight="w", given="size")
        for data in both_engines(spark, lines, id="basket", item="item")
    )
    assert len(remote) and remote.to_json() == local.to_json()
