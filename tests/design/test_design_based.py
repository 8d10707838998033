"""The design-based test against its oracle."""

import math
import random
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from oracles.design import ClusterOracle, design_log_p
from oracles.opus import exact_log10
from selfsufficient.cases import KINDS, random_case, record_column

import itemsift
from itemsift.counting.backend import ExclusiveDomain, Sampling
from itemsift.counting.local import LocalBackend
from itemsift.counting.sampling import clusters as cluster_index
from itemsift.kernels.csr import CSR
from itemsift.stats.design_based import scaled_tests


def close(value):
    return pytest.approx(value, rel=1e-6, abs=1e-7)


@pytest.mark.parametrize("seed", range(24))
def test_weights_design_strata_and_domains(seed):
    rng = np.random.default_rng(seed)
    n, n_strata, n_design = rng.choice([63, 64, 200, 512, 513]), rng.choice([1, 5]), 1 + seed % 4
    clusters = rng.integers(-1, rng.choice([3, 20, n]), n) * rng.choice([1, 10**15])
    clusters = np.maximum(clusters, -1) if seed % 7 > 1 else np.full(n, -1)
    cells = rng.random((n, 6)) < rng.choice([0.05, 0.4])
    cells[rng.random(n) < 0.2, :3] = True
    strata, design_strata = rng.integers(n_strata, size=n), rng.integers(n_design, size=n)
    weights = rng.choice([0.0, 2, 4, 29], n, p=[0.05, 0.35, 0.3, 0.3]) if seed % 2 else None
    if n_design > 1:
        design_strata[design_strata == 1], design_strata[0] = 0, 1  # one with a lone cluster
    sampling = Sampling(clusters, weights, design_strata if n_design > 1 else None, n_design)
    covers = CSR.from_lengths(cells.sum(0), np.nonzero(cells.T)[1])
    backend = LocalBackend(n, covers, strata, sampling=sampling)
    inside = ~(cells[:, 3] & cells[:, 4]) & ~cells[:, 5]
    without = ExclusiveDomain(np.array([0, 2]), CSR.from_lists([[3, 4], [5]]))

    for left, right in ([0], [1, 2]), ([0, 2], [1]):
        y, z = cells[:, left].all(1), cells[:, right].all(1)
        parts = [inside, inside & y, inside & z, inside & y & z]
        pairs, weighted = (
            np.array([[[np.bincount(strata, part * w, n_strata) for part in parts]]])
            for w in (1, 1 if weights is None else weights)
        )
        lefts, log_p = np.array([[sum(1 << i for i in left)]]), -rng.choice([0.1, 4.0, 30.0])
        scaled = scaled_tests(
            backend, np.array([[0, 1, 2]]), lefts, pairs, np.array([[log_p]]), without, weighted
        )
        rows, ys, zs = (set(np.flatnonzero(flags).tolist()) for flags in (inside, y, z))
        labels = [None if cluster < 0 else cluster for cluster in clusters.tolist()]
        drawn = None if weights is None else weights.tolist(), design_strata.tolist()
        assert scaled.log_p.item() == close(
            design_log_p(log_p, rows, ys, zs, strata, labels, *drawn)
        )


def clustered(case, seed):
    """Like records tend to share a customer, and some have none."""
    rng, n = random.Random(seed), len(case.records)
    alike = sorted(range(n), key=lambda row: sorted(case.records[row]))
    customers = [None] * n
    for place, row in enumerate(alike):
        customers[row] = rng.choice([None, place // 4, place // 4, rng.randrange(n // 4)])
    columns = {**case.data.record_columns, "who": lambda: record_column(customers)}
    strata = [
        (case.stores and case.stores[row], case.by_size and len(record))
        for row, record in enumerate(case.records)
    ]
    options = {"alpha": 0.3, "correction": False}
    data = replace(case.data, record_columns=columns)
    oracle = ClusterOracle(
        case.records, clusters=customers, strata=strata, unknown=case.blanks, **options
    )
    return data, oracle, options | {"given": case.given, "cluster": "who", "adjust": False}


@pytest.mark.parametrize(("seed", "kind"), list(zip([1, 2, 3, 12, 5, 13], KINDS, strict=True)))
def test_mine_explain_rules_and_validate(seed, kind):
    data, oracle, options = clustered(random_case(seed, items="abcde", **KINDS[kind]), seed)
    for k, measure in (None, "leverage"), (3, "lift"):
        found, wanted = (
            itemsift.mine(data, k=k, measure=measure, **options),
            oracle.mine(k, measure),
        )
        assert wanted
        for table, passed in (found, True), (found.rejected, False):
            scores = [s for s, verdict in wanted if (verdict == "self-sufficient") == passed]
            assert table["items"] == [score.items for score in scores]
            assert list(table["log10_p"]) == close([exact_log10(score.p) for score in scores])
    for items in ("a", "b"), ("c", "d", "e"), ("a", "b", "d", "e"):
        explanation = found.explain(items)
        assert explanation.verdict in oracle.verdicts(items, wanted)
        assert explanation.partitions[0].log10_p == close(exact_log10(oracle.score(items).p))
    assert list(found.validate(data)["log10_p"]) == close(list(found["log10_p"]))
    for rule in found.rules():
        splits = oracle.score(tuple(sorted(rule.antecedents + rule.consequents))).splits
        (split,) = (s for s in splits if rule.antecedents in (s.left, s.right))
        assert rule.log10_p == close(exact_log10(split.p))


@pytest.mark.parametrize("plain", [False, True])
@pytest.mark.parametrize(("n_clusters", "heaviest"), [(1, 1), (2, 8), (40, 8), (900, 8)])
def test_sums_by_cluster(n_clusters, heaviest, plain, monkeypatch):
    """Of more partitions than a block has lanes, with clusters that span several words."""
    monkeypatch.setattr(cluster_index, "_RECORDS_AT_ONCE", 9 * 3 * 2048)
    rng, n = np.random.default_rng(n_clusters), 2000
    cells, strata = rng.random((n, 7)) < np.linspace(0.03, 0.99, 7), rng.integers(-1, 3, n)
    clusters, drawn_in = rng.integers(n_clusters, size=n), rng.choice([0, 1, 3], n)
    sampling = Sampling(clusters, 3.0 * rng.integers(1, heaviest + 1, n), drawn_in, 4)
    covers = CSR.from_lengths(cells.sum(0), np.nonzero(cells.T)[1])
    backend = LocalBackend(n, covers, strata, sampling=sampling)
    itemsets, scores = np.array(list(combinations(range(6), 3))), rng.normal(size=(20, 3, 4, 3))
    without = ExclusiveDomain(np.arange(21), CSR.from_lists([[6], [0]] * 10))
    found = backend.design_sums(itemsets, np.tile([1, 2, 4], (20, 1)), scores, without, plain)
    units, weights = (np.arange(n), 1) if plain else (clusters, sampling.weights)
    for row, part, h in np.ndindex(found.shape[:3]):
        y, z = cells[:, itemsets[row, part]], cells[:, np.delete(itemsets[row], part)].all(1)
        inside = (strata >= 0) & (drawn_in == h) & ~cells[:, 0 if row % 2 else 6]
        summed = np.bincount(units, inside * weights * scores[row, part, 3 - 2 * y - z, strata])
        present, holding = (len(set(units[flags])) for flags in (inside, inside & y & z))
        assert list(found[row, part, h]) == close([present, summed.sum(), summed @ summed, holding])


def test_row_order_and_threads_change_no_bit():
    rng = np.random.default_rng(0)
    lines = [
        (order, order % 300, item)
        for order in range(3000)
        for item in {*rng.choice(12, rng.integers(1, 6)).tolist(), *[20, 21][: order % 7]}
    ]

    def mined(threads):
        rows = [dict(zip(["order", "customer", "item"], line, strict=True)) for line in lines]
        return itemsift.mine(rows, id="order", item="item", given="size", threads=threads)

    first = mined(1)
    random.Random(1).shuffle(lines)
    assert len(first) and first.run.options["cluster"] == "customer"
    assert mined(3).to_json() == first.to_json()


def repeated(times, **options):
    """200 customers, who each buy the same basket so many times."""
    baskets = [["a", "b"]] * 70 + [["a"]] * 30 + [["b"]] * 30 + [["c"]] * 70
    rows = [{"customer": who, "items": basket} for who, basket in enumerate(baskets)] * times
    return itemsift.mine(rows, item="items", **options).rules()[0]


def test_repeating_every_basket_adds_no_evidence():
    once, often, naive = repeated(1), repeated(20), repeated(20, adjust=False)
    assert naive.log10_p < -100 and once.log10_p < often.log10_p < once.log10_p + 1.5
    assert often.odds_ratio == pytest.approx(once.odds_ratio)
    for end in "odds_ratio_low", "odds_ratio_high":
        assert getattr(often, end) == pytest.approx(getattr(once, end), 0.01)


@pytest.mark.parametrize(("n_customers", "is_found"), [(6, False), (200, True)])
@pytest.mark.parametrize("uneven", [0, 1])
def test_a_perfect_pair_in_half_the_records(n_customers, is_found, uneven):
    """Every record has the same score there, so the plain variance is nothing."""
    rows = [
        {"who": who, "items": ["a", "b"] if who % 2 else ["c"]}
        for who in range(n_customers)
        for _ in range(10 + uneven * (who // 2 % 9))
    ]
    found = itemsift.mine(rows, item="items", cluster="who")
    assert bool(found) == is_found and math.isfinite(found.explain(["a", "b"]).log10_p)
