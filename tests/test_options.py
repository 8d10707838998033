"""Whatever value an option is given, the call works or raises one `InputError`."""

import inspect
import math
import os
import warnings
from decimal import Decimal
from fractions import Fraction
from functools import cache, partial

import numpy as np
import pandas as pd
import pytest

import itemsift
from itemsift import synthetic
from itemsift.reading.options import ReadOptions

SHOP = [["a", "b"]] * 20 + [["c", "d"]] * 20 + [["a", "c", "e"]] * 5
TABLE = pd.DataFrame({"x": np.arange(40.0), "y": np.arange(40) // 20})
ODD = {
    "2**31": 2**31,
    "2**63-1": 2**63 - 1,
    "2**63": 2**63,
    "10**400": 10**400,
    "-10**400": -(10**400),
    "negative": -1,
    "nan": math.nan,
    "inf": math.inf,
    "fraction": Fraction(1, 3),
    "tiny fraction": Fraction(1, 10**400),
    "decimal": Decimal("0.25"),
    "decimal nan": Decimal("NaN"),
    "float32": np.float32(0.25),
    "uint8": np.uint8(255),
    "complex": 1j,
    "text": "x\ud800",
    "array": np.array([0.25, 0.5]),
    "list": [[1], 10**400],
    "object": object(),
}


@cache
def calls():
    """By name, a function with the arguments that it needs."""
    data = itemsift.read(SHOP)
    found, model = itemsift.mine(data), itemsift.ranges(data, edges=[0.1])
    drivers = itemsift.drivers(data, target="a")
    rules, small = found.rules(), {"n_records": 30}
    offers = itemsift.recommender(data)
    return {
        "mine": partial(itemsift.mine, data),
        "drivers": partial(itemsift.drivers, data, target="a"),
        "explain driver": partial(drivers.explain, conditions=["b"]),
        "validate drivers": partial(drivers.validate, data),
        "frequent": partial(itemsift.frequent, data, min_count=2),
        "frequent by support": partial(itemsift.frequent, data, min_support=0.1, kind="closed"),
        "ranges": partial(itemsift.ranges, data, edges=[0.1]),
        "krimp": partial(itemsift.summarize, data, method="krimp"),
        "mtv": partial(itemsift.summarize, data, method="mtv"),
        "rules": partial(found.rules),
        "explain": partial(found.explain, items=["a", "b"]),
        "validate": partial(found.validate, data),
        "sorted": partial(rules.sorted),
        "recommend": partial(rules.recommend, basket=["a"]),
        "recommend_many": partial(rules.recommend_many, SHOP),
        "recommender": partial(itemsift.recommender, data),
        "offer": partial(offers.recommend, basket=["a"]),
        "offer_many": partial(offers.recommend_many, SHOP),
        "evaluate": partial(offers.evaluate, SHOP),
        "substitutes": partial(itemsift.substitutes, data),
        "compare": partial(itemsift.compare, itemsift.read(TABLE, layout="table"), by="y"),
        "bounds": partial(model.bounds, items=["a"]),
        "verdict": partial(model.verdict, items=["a"], min_support=0.1),
        "count_frequent": partial(model.count_frequent, min_support=0.1),
        "list_frequent": partial(model.list_frequent, min_support=0.1),
        "verify": partial(model.verify, itemsets=[["a"]]),
        "bands": partial(model.bands),
        "save": partial(found.save, os.devnull, format="csv"),
        "independent": partial(synthetic.independent, **small),
        "planted": partial(synthetic.planted, **small),
        "bayes_net": partial(synthetic.bayes_net, **small, n_items=10, n_edges=9),
        "quest": partial(synthetic.quest, **small, n_itemsets=9),
        "skewed": partial(synthetic.skewed, **small, n_items=900, n_itemsets=2, n_rare=2),
        "read": partial(itemsift.read, TABLE),
        "read baskets": partial(itemsift.read, SHOP),
    }


@pytest.mark.parametrize("name", calls())
def test_odd_values(name):
    call, failures = calls()[name], []
    parameters = inspect.signature(call).parameters.values()
    options = [option.name for option in parameters if option.kind != option.VAR_KEYWORD]
    options = options or ReadOptions.__annotations__.keys() - {"spark"}
    for option in options:
        for kind, value in ODD.items():
            try:
                with warnings.catch_warnings(action="ignore"):
                    result = call(**{option: value})
                    str(result)
                    getattr(result, "to_json", str)()
            except itemsift.InputError:
                pass
            except Exception as error:
                failures.append(f"{option}={kind}: {error!r:.90}")
    assert not failures, "\n".join(failures)


@pytest.mark.parametrize("option", ["k", "alpha", "time_limit", "memory_limit", "threads"])
def test_a_number_too_long_to_spell(option):
    with pytest.raises(itemsift.InputError, match=f"{option} .*thousands of digits"):
        itemsift.mine(SHOP, **{option: -(10**5000)})


def test_a_fraction_is_the_number_that_it_stands_for():
    found = itemsift.mine(SHOP, alpha=Fraction(1, 4))
    assert found.to_json() == itemsift.mine(SHOP, alpha=0.25).to_json()
    assert str(found.validate(SHOP, alpha=Decimal("0.5"))) == str(found.validate(SHOP, alpha=0.5))


@pytest.mark.parametrize("name", ["a.csv", "a.json", "a.parquet", "a.html", "a.txt"])
def test_a_lone_surrogate_is_escaped_or_refused_and_the_old_file_stays(name, tmp_path):
    found, path = itemsift.mine([["a", "b\ud800"]] * 20 + [["c"]] * 20), tmp_path / name
    for result in found, found.rules().recommend(["a"]):
        path.write_text("old")
        try:
            result.save(path)
            assert "\\ud800" in path.read_text("utf-8")
        except itemsift.InputError as error:
            assert "lone surrogate" in str(error) and path.read_text() == "old"
        assert list(tmp_path.iterdir()) == [path]
        for export in result.to_polars, result.to_arrow:
            with pytest.raises(itemsift.InputError, match="lone surrogate"):
                export()
