"""`drivers` against brute force."""

import math

import numpy as np
import polars as pl
import pytest
from oracles.drivers import Condition, DriverOracle, conditions_of

import itemsift

CUTS = {"x": [20, 45, 70], "z": [30, 60]}
N = 260


def sample(seed, blanks):
    chance = np.random.default_rng(seed)
    x, z = chance.integers(0, 100, (2, N))
    a, b, group = chance.integers(0, 2, N), chance.integers(0, 3, N), chance.integers(0, 3, N)
    copy = np.where(chance.random(N) < 0.9, a, 1 - a)
    causes = [a == 1, (x >= 45) & (b > 0), (x >= 20) & (x < 70) & (z < 60), (z >= 30) & (a == 1)]
    odds = chance.choice([0, 3, 6], 4) @ np.array(causes) + group / 2
    y = chance.random(N) < 1 / (1 + np.exp(np.median(odds) + 1 - odds))
    table = {"x": x.tolist(), "z": z.tolist()}
    for name, cells in {"a": a, "b": b, "copy": copy, "group": group, "y": y * 1}.items():
        table[name] = [f"v{cell}" for cell in cells]
    for name, cells in table.items():
        share = blanks * (3 if name == "a" else 1)
        table[name] = [None if chance.random() < share else cell for cell in cells]
    return table


def both(table, target="y=v1", given=None, clusters=None, weights=None, **options):
    drawn = {"cluster": clusters, "weight": weights}
    drawn = {name: cells for name, cells in drawn.items() if cells}
    found = itemsift.drivers(
        pl.DataFrame(table | drawn),
        layout="table",
        bins=CUTS,
        target=target,
        given=given,
        **{name: name for name in drawn},
        **options,
    )
    conditions = conditions_of(table, CUTS)
    (goal,) = (one for one in conditions if one.label == target)
    conditions = [one for one in conditions if one.column not in (goal.column, given)]
    return found, DriverOracle(conditions, goal, N, table.get(given), clusters, weights)


def assert_same(found, expected, measure="leverage"):
    assert found["conditions"] == [labels for labels, _, _ in expected]
    assert found[measure] == pytest.approx([value for _, value, _ in expected], rel=1e-9)
    assert found["log10_p"] * math.log(10) == pytest.approx([p for *_, p in expected], rel=1e-6)


@pytest.mark.parametrize("given", [None, "group"])
@pytest.mark.parametrize("blanks", [0, 0.08])
@pytest.mark.parametrize("seed", range(3))
def test_equal_to_brute_force(seed, blanks, given):
    table = sample(seed, blanks)
    for k, measure, filtered in (None, "leverage", True), (2, "leverage", True), (6, "lift", False):
        options = {"k": k, "measure": measure, "max_size": 3, "alpha": 0.5}
        found, oracle = both(table, given=given, filter=filtered, **options)
        expected, rejected = oracle.drivers(**options, filtered=filtered)
        assert expected
        assert_same(found, expected, measure)
        assert {rule.conditions: rule.reason for rule in found.rejected} == rejected
        for rule in found.rejected[::4]:
            explanation = found.explain(rule.conditions)
            assert (explanation.verdict, explanation.explained_by) == (
                rule.reason,
                rule.explained_by,
            )


def test_a_threshold_as_the_target():
    found, oracle = both(sample(4, 0.02), target="x>=45", max_size=2, alpha=0.9, filter=False)
    assert len(found)
    assert_same(found, oracle.drivers(20, 2, 0.9, filtered=False)[0])


@pytest.mark.parametrize(("seed", "weighted"), [(0, False), (0, True), (2, True)])
@pytest.mark.parametrize("each", [1, 3])
def test_clusters_and_weights(seed, weighted, each):
    table, chance = sample(seed, 0.03), np.random.default_rng(seed)
    clusters = [f"c{place // each}" for place in np.argsort(np.argsort(list(map(str, table["a"]))))]
    clusters = None if weighted and each == 1 else clusters
    weights = chance.integers(2, 6, N).tolist() if weighted else None
    options = {"k": 6, "max_size": 2, "alpha": 0.5}
    found, oracle = both(table, "y=v1", "group", clusters, weights, filter=False, **options)
    assert max(map(len, found["conditions"])) == 2
    assert_same(found, oracle.drivers(**options, filtered=False)[0])


def test_baskets_with_negations_and_ties():
    chance = np.random.default_rng(5)
    held = chance.random((N, 4)) < 0.5
    bought = chance.random(N) < np.where(
        held[:, 0] & ~held[:, 1] | held[:, 2] & held[:, 3], 0.9, 0.05
    )
    columns = dict(zip("abcde", [*held.T, held[:, 0]], strict=True)) | {"t": bought}
    everyone = frozenset(range(N))
    items = [
        Condition(x, x, frozenset(np.flatnonzero(on).tolist()), everyone)
        for x, on in columns.items()
    ]
    goal = items.pop()
    items += [x._replace(label=f"not {x.label}", holds=everyone - x.holds) for x in items]
    baskets = [[name for name, on in columns.items() if on[row]] for row in range(N)]
    for k, filtered in (1, False), (3, False), (20, True):
        found = itemsift.drivers(baskets, target="t", negate=True, k=k, filter=filtered)
        assert_same(found, DriverOracle(items, goal, N).drivers(k, 5, filtered=filtered)[0])


def test_the_critical_values_count_the_possible_rules():
    found, oracle = both(sample(0, 0), max_size=1)
    possible = [1, *(len(oracle.rules(size)) for size in range(1, 5))]
    assert found._config.conditions.n_rules(4) == possible
