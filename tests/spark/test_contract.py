"""One contract for both engines: each must equal the oracle, and Spark must equal the local one."""

from functools import cache

import pytest
from oracles import frequent as frequent_oracle
from oracles.opus import Oracle
from spark.samples import SAMPLES, on_spark

import itemsift


@pytest.fixture(scope="module", params=["local", "spark"])
def read(request):
    """Reads a sample, once, on the engine under test."""

    @cache
    def on_engine(name):
        if request.param == "local":
            return local(name)
        frame = on_spark(request.getfixturevalue("spark"), SAMPLES[name].table)
        return itemsift.read(frame, **SAMPLES[name].options)

    return on_engine


@cache
def local(name):
    return itemsift.read(SAMPLES[name].table, **SAMPLES[name].options)


def oracle_for(sample, given):
    records = [
        {item for item in record if "store" not in given or not str(item).startswith("store=")}
        for record in sample.records.values()
    ]
    strata = [
        ("store" in given and sample.stores[key], "size" in given and len(record))
        for key, record in zip(sample.records, records, strict=True)
    ]
    strata = [None if store is None else (store, size) for store, size in strata]
    return Oracle(records, strata=strata, unknown=sample.unknown)


@pytest.mark.parametrize("name", SAMPLES)
def test_reading(read, name):
    data, records = read(name), SAMPLES[name].records
    assert data.n_records == len(records)
    assert data.items == sorted(set().union(*records.values()))
    for items in [], data.items[:1], data.items[1:4:2]:
        assert data.count(items) == sum(set(items) <= record for record in records.values())
    holders = [key for key, record in records.items() if set(items) <= record]
    assert holders and sorted(data.records(items)) == sorted(holders)
    assert data.summary.replace(" on Spark", "") == local(name).summary


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("order_lines", {"k": None}),
        ("order_lines", {"given": ["store", "size"]}),
        ("order_lines", {"including": ["c"], "excluding": ["f"], "max_size": 3}),
        ("arrays", {"k": 4, "measure": "lift"}),
        ("arrays", {"given": ["size"], "filter": False}),
        ("survey", {}),
        ("survey", {"given": ["store"], "measure": "lift"}),
        ("flags", {}),
    ],
    ids=str,
)
def test_mine(read, name, options):
    found = itemsift.mine(read(name), **options)
    oracle = oracle_for(SAMPLES[name], options.get("given", []))
    wanted = oracle.mine(**{key: value for key, value in options.items() if key != "given"})
    assert len(found) > 0
    for rows, passed in (found, True), (found.rejected, False):
        scores = [score for score, verdict in wanted if (verdict == "self-sufficient") == passed]
        assert [(row.items, row.count) for row in rows] == [(s.items, s.count) for s in scores]
    assert found.to_json() == itemsift.mine(local(name), **options).to_json()


def test_explanations_closures_and_rules(read):
    found, wanted = (itemsift.mine(d("order_lines"), closures=True) for d in (read, local))
    assert found.to_json() == wanted.to_json()
    assert len(found.rejected) > 0
    for items in found[0].items, found.rejected[0].items, ["a", "g"]:
        assert found.explain(items) == wanted.explain(items)
    assert found.rules().to_json() == wanted.rules().to_json()


def test_negations_and_hierarchies(read):
    options = {"negate": ["a"], "hierarchy": {"d": "dairy", "f": "dairy"}, "max_size": 2}
    found = itemsift.mine(read("order_lines"), **options)
    assert any("dairy" in row.items for row in found)
    assert found.to_json() == itemsift.mine(local("order_lines"), **options).to_json()


def test_columns_that_describe_items(spark):
    sample = SAMPLES["order_lines"]
    products = [item or "" for item in sample.table["product"].to_pylist()]
    table = sample.table.append_column("name", [[item.upper()[:1] for item in products]])
    table = table.append_column("aisle", [["xy"[item > "b"] for item in products]])
    reading = sample.options | {"labels": "name"}
    here, there = (itemsift.read(source, **reading) for source in (table, on_spark(spark, table)))
    for options in {"across": "aisle"}, {"hierarchy": "aisle", "including": "d", "max_size": 2}:
        found = itemsift.mine(there, **options)
        assert len(found) and found.to_json() == itemsift.mine(here, **options).to_json()


@pytest.mark.parametrize("kind", ["all", "closed", "maximal", "generators", "nonderivable"])
def test_frequent(read, kind):
    found = itemsift.frequent(read("arrays"), min_count=25, kind=kind)
    wanted = frequent_oracle.frequent(list(SAMPLES["arrays"].records.values()), 25, kind)
    assert {frozenset(row.items): row.count for row in found} == {
        frozenset(items): count for items, count in dict(wanted).items()
    }
    assert found.to_json() == itemsift.frequent(local("arrays"), min_count=25, kind=kind).to_json()


def test_ranges(read):
    model, wanted = (itemsift.ranges(d("order_lines"), edges=[0.1, 0.3]) for d in (read, local))
    assert model.verified.to_json() == wanted.verified.to_json()
    low, high = model.bounds(["a", "b", "d"])
    assert low <= sum({*"abd"} <= r for r in SAMPLES["order_lines"].records.values()) <= high
    assert model.verify([["a", "b", "d"]]).to_json() == wanted.verify([["a", "b", "d"]]).to_json()
