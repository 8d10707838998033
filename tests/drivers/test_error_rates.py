"""How often `drivers` reports something false, and how often it finds what is there."""

import numpy as np
import polars as pl
import pytest
from drivers.samples import answers, blanked

import itemsift


def found_in(columns, **options):
    return itemsift.drivers(pl.DataFrame(columns), layout="table", target="y=yes", **options)


def skipping(chance, n=600):
    """Those who skip questions are also the ones with the outcome."""
    skips = chance.random(n) < 0.4
    columns = {f"q{i}": chance.integers(0, 3, n) for i in range(8)}
    columns |= {f"x{i}": chance.lognormal(size=n).round(2) for i in range(3)}
    columns = {name: blanked(chance, cells, 0.05 + 0.7 * skips) for name, cells in columns.items()}
    return columns | {"y": answers(chance.random(n) < 0.15 + 0.4 * skips)}, {}


def confounded(chance, n=600):
    age = chance.integers(0, 5, n)
    columns = {f"q{i}": answers(chance.random(n) < 0.1 + 0.2 * age) for i in range(8)}
    columns |= {"x": (age + chance.normal(size=n)).round(1), "age": age}
    return columns | {"y": answers(chance.random(n) < 0.1 + 0.15 * age)}, {"given": "age"}


def clustered(chance, n=900):
    school = chance.integers(0, 60, n)
    names = [*(f"q{i}" for i in range(8)), "y"]
    columns = {name: answers(chance.random(n) < chance.beta(1, 1, 60)[school]) for name in names}
    return columns | {"school": school}, {"cluster": "school"}


def weighted(chance, n=900):
    """The sample has too many who have both an answer and the outcome."""
    columns = {name: chance.random(4 * n) < 0.4 for name in ("q0", "q1", "q2", "y")}
    weight = np.where(columns["q0"] & columns["y"], 1, 5)
    drawn = chance.random(4 * n) < 1 / weight
    columns = {name: answers(cells[drawn]) for name, cells in columns.items()}
    return columns | {"w": weight[drawn]}, {"weight": "w"}


@pytest.mark.parametrize("null", [skipping, confounded, clustered, weighted])
def test_at_most_one_null_run_in_twenty_reports_anything(null):
    samples = [null(np.random.default_rng(seed)) for seed in range(40)]
    assert sum(len(found_in(columns, **design)) > 0 for columns, design in samples) <= 2
    careless = (
        found_in(columns, **({} if design else {"missing": "item"}))
        for columns, design in samples[:5]
    )
    assert all(map(len, careless))


def test_a_cause_is_reported_without_its_copies():
    alone, n = 0, 2000
    for seed in range(20):
        chance = np.random.default_rng(seed)
        cause = chance.random(n) < 0.4
        columns = {f"copy{i}": answers(cause ^ (chance.random(n) < 0.1)) for i in range(3)}
        columns |= {"cause": answers(cause), "y": answers(chance.random(n) < 0.1 + 0.15 * cause)}
        alone += found_in(columns)["conditions"] == [("cause=yes",)]
    assert alone >= 18


def test_a_finding_with_many_blanks_explains_nothing_by_their_loss():
    chance, n = np.random.default_rng(0), 4000
    strong, weak = chance.random((2, n)) < 0.5
    asked = chance.random(n) < 0.2
    y = chance.random(n) < 0.1 + 0.7 * strong * asked + 0.06 * weak
    columns = {"strong": blanked(chance, answers(strong), ~asked), "weak": answers(weak)}
    found = found_in(columns | {"y": answers(y)})
    assert found["conditions"] == [("strong=yes",), ("weak=yes",)]


def test_a_risk_that_doubles_at_the_median():
    hits, n = 0, 1200
    for seed in range(20):
        chance = np.random.default_rng(seed)
        columns = {f"x{i}": chance.normal(size=n).round(2) for i in range(5)}
        columns["y"] = answers(chance.random(n) < 0.12 + 0.12 * (columns["x0"] >= 0))
        hits += any(
            rule[0].startswith("x0>=") for rule in found_in(columns, max_size=2)["conditions"]
        )
    assert hits >= 17


def test_an_odds_ratio_of_three_among_a_hundred_questions():
    hits, n = 0, 500
    for seed in range(20):
        chance = np.random.default_rng(seed)
        held = chance.random((100, n)) < 0.5
        columns = {f"q{i}": answers(cells) for i, cells in enumerate(held)}
        columns["y"] = answers(chance.random(n) < np.where(held[0], 3 / 7, 1 / 5))
        hits += ("q0=yes",) in found_in(columns, max_size=2)["conditions"]
    assert hits >= 16
