"""Weighted searches against their oracle, and what bad weights are told."""

import random
from dataclasses import replace
from itertools import permutations, product

import numpy as np
import polars as pl
import pytest
from design.shops import weighted_shop
from design.surveys import NULLS, survey
from oracles.design import WeightedOracle
from oracles.opus import exact_log10
from selfsufficient.cases import (
    KINDS,
    ORACLE_OPTIONS,
    assert_figures,
    random_case,
    record_column,
    rows_of,
)

import itemsift
from itemsift.cli import main
from itemsift.counting import tables as tables_module
from itemsift.counting.sampling import weights as weights_module
from itemsift.counting.sampling.brackets import UNIT_BITS, bracketed_tables, high_ends, low_ends
from itemsift.design.resolve import with_design
from itemsift.errors import InputError
from itemsift.stats.odds import two_by_two
from itemsift.stats.pruning.weighted import _lower_estimates
from itemsift.stats.pruning.weighted_bounds import ItemWeights, WeightsByStratum
from itemsift.stats.scores import ANY_SCORE


def close(value):
    return pytest.approx(value, rel=1e-6, abs=1e-7)


def weighted(case, seed):
    """The weights depend on the items, so that they change the ranking. Some tie, or are 0."""
    rng, n = random.Random(seed), len(case.records)
    heavy, choices = rng.choice(case.items), rng.choice([[1], [0, 1, 1, 2, 3], [0.25, 1, 1.5, 4]])
    weights = [rng.choice(choices) * (3 if heavy in record else 1) for record in case.records]
    clusters = [row // 2 if seed % 3 == 1 else None for row in range(n)]
    regions = [row * 3 // n if seed % 2 else None for row in range(n)]
    columns = {"w": weights, "psu": clusters, "region": regions}
    lookups = {name: lambda cells=cells: record_column(cells) for name, cells in columns.items()}
    data = replace(case.data, record_columns={**case.data.record_columns, **lookups})
    strata = [
        (case.stores and case.stores[row], case.by_size and len(record))
        for row, record in enumerate(case.records)
    ]
    options = {"alpha": 0.3, "correction": False}
    oracle = WeightedOracle(
        case.records,
        weights=weights,
        clusters=clusters,
        design_strata=regions,
        strata=strata,
        unknown=case.blanks,
        **options,
    )
    options |= {"given": case.given, "weight": "w", "adjust": False}
    options |= {"cluster": "psu"} if seed % 3 == 1 else {}
    return data, oracle, options | ({"design_strata": "region"} if seed % 2 else {})


@pytest.mark.parametrize(("seed", "kind"), list(zip([1, 2, 3, 4, 5, 13], KINDS, strict=True)))
def test_the_top_k_is_exact(seed, kind):
    data, oracle, options = weighted(random_case(seed, items="abcde", **KINDS[kind]), seed)
    asked = [{"k": k, "measure": m} for k in (1, 3, None) for m in ("leverage", "lift")]
    for more in *asked, {"k": 2, "including": ["b"]}:
        found = itemsift.mine(data, **more, **options)
        wanted = oracle.mine(**{name: more[name] for name in ORACLE_OPTIONS if name in more})
        assert wanted or "including" in more
        for table, passed in (found, True), (found.rejected, False):
            scores = [s for s, verdict in wanted if (verdict == "self-sufficient") == passed]
            assert table["items"] == [score.items for score in scores]
            for row, score in zip(table, scores, strict=True):
                assert row.count == len(oracle.cover(row.items) & oracle.domain(row.items))
                assert row.support == float(score.count / score.n_records)
                assert_figures(row, score)
                assert row.log10_p == close(exact_log10(score.p))

    found, wanted = itemsift.mine(data, k=6, **options), oracle.mine(6)
    for items in ("a", "b"), ("c", "d", "e"), ("a", "b", "d", "e"):
        explanation, score = found.explain(items), oracle.score(items)
        assert explanation.verdict in oracle.verdicts(items, wanted)
        assert explanation.partitions[0].log10_p == close(exact_log10(score.p))
        assert explanation.leverage == close(float(score.leverage))
    validated = found.validate(data)
    for name in "count", "support", "lift", "log10_p":
        assert list(validated[name]) == close(list(found[name]))
    rules = found.rules()
    for rule in rules:
        score = oracle.score(tuple(sorted(rule.antecedents + rule.consequents)))
        (split,) = (s for s in score.splits if rule.antecedents in (s.left, s.right))
        domain = oracle.domain(score.items)
        confidence = score.count / oracle.weight(oracle.cover(rule.antecedents) & domain)
        assert rule.confidence == float(confidence)
        assert rule.count == len(oracle.cover(score.items) & domain)
        assert rule.lift == close(float(score.count / split.expected))
        assert rule.leverage == close(float((score.count - split.expected) / oracle.weight(domain)))
        assert rule.log10_p == close(exact_log10(split.p))
    assert len(found.rules(0.7)) == np.count_nonzero(rules["confidence"] >= 0.7)


@pytest.mark.parametrize("kind", KINDS)
def test_the_bounds_lose_nothing(kind):
    """With `k=None` there is no k-th value, so nothing is ruled out by its weight."""
    for seed in range(8):
        data, _, options = weighted(random_case(seed, **KINDS[kind]), seed)
        for measure in "leverage", "lift":
            options |= {"measure": measure, "filter": False}
            every = rows_of(itemsift.mine(data, k=None, **options))[0]
            for k in 1, 4, 15:
                assert rows_of(itemsift.mine(data, k=k, **options))[0] == every[:k]


def oversampled(seed, n=6000):
    """Unrelated answers, drawn four times as often where `a` and `b` are both yes."""
    rng = np.random.default_rng(seed)
    answers = rng.random((n * 3, 6)) < 0.35
    chance = np.where(answers[:, 0] & answers[:, 1], 0.8, 0.2)
    drawn = rng.random(len(answers)) < chance
    cells = np.where(answers[drawn], "yes", "no")
    return pl.DataFrame(dict(zip("abcdef", cells.T, strict=True)) | {"w": 1 / chance[drawn]})


def test_oversampling_gives_no_finding_once_weighted():
    plain = itemsift.mine(oversampled(0), exclude=["w"], layout="table")
    assert ("a=yes", "b=yes") in plain["items"]
    results = [itemsift.mine(oversampled(seed), weight="w", layout="table") for seed in range(20)]
    assert sum(map(bool, results)) <= 1
    why = str(results[0].explain(["a=yes", "b=yes"]))
    assert "comes from records that have low weights" in why and "weights (w)" in why


def related(seed=0):
    frame = oversampled(seed, 2000)
    rng, n = np.random.default_rng(seed), len(frame)
    return frame.with_columns(
        d=pl.when(pl.Series(rng.random(n) < 0.3)).then("c").otherwise("d"),
        w=pl.col("w") * rng.lognormal(0, 0.5, n),
        psu=rng.integers(4, size=n),
        region=rng.integers(12, size=n),
    )


DESIGN = {"weight": "w", "cluster": "psu", "design_strata": "region", "layout": "table"}


def test_a_real_association_is_kept_whatever_the_order_scale_or_threads():
    frame = related()
    found = itemsift.mine(frame, **DESIGN)
    assert {item[0] for items in found["items"] for item in items} == {"c", "d"}
    assert "weights (w), clusters by psu and design strata (region)" in found.run.method
    assert "48 clusters in 12 design strata: 36 degrees of freedom" in str(found)
    assert [found.run.options[name] for name in list(DESIGN)[:3]] == ["w", "psu", "region"]
    other = frame.sample(fraction=1, shuffle=True, seed=1).with_columns(w=pl.col("w") * 2.0**600)
    assert rows_of(itemsift.mine(other, threads=3, **DESIGN)) == rows_of(found)


def test_the_command_and_the_transformer(tmp_path, capsys):
    from itemsift.features import ItemsetFeatures

    related().write_csv(path := tmp_path / "survey.csv")
    found = itemsift.mine(path, **DESIGN)
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in DESIGN.items()]
    assert main(["mine", str(path), *flags, "--format", "csv"]) == 0
    assert capsys.readouterr().out == found.to_csv()
    options = {name: value for name, value in DESIGN.items() if name != "layout"}
    features = ItemsetFeatures(**options, reading={"layout": "table"}).fit(related())
    assert list(features.itemsets_) == found["items"]


@pytest.mark.parametrize(
    ("first", "message"),
    [
        (None, "blank in 1 record"),
        ("NA", "blank in 1 record"),
        ("-9", "negative in 1 record, such as '-9'"),
        ("heavy", "not a finite number in 1 record, such as 'heavy'"),
        ("inf", "not a finite number"),
        ("1e300", "too wide"),
    ],
)
def test_bad_weights(first, message):
    frame = related().with_columns(w=pl.col("w").cast(pl.String))
    frame[0, "w"] = first
    with pytest.raises(InputError, match=message):
        itemsift.mine(frame, **DESIGN)


def test_other_refusals():
    frame = related()
    lonely = frame.filter((pl.col("region") != 7) | (pl.col("psu") == 0))
    blank = frame.with_columns(pl.col("region").replace(3, None))
    for data, options, message in [
        (frame.with_columns(w=0), {}, "is 0 in every record"),
        (frame, {"weight": "a"}, "not a finite number"),
        (frame, {"weight": "wt"}, "'wt'"),
        (frame, {"weight": ["w", "psu"]}, "one column"),
        (frame, {"measure": lambda x, y, z: x - y * z}, "cannot go with weight"),
        (lonely, {}, "the stratum 7 has only one cluster of psu"),
        (blank, {}, "design_strata='region' is blank"),
    ]:
        with pytest.raises(InputError, match=message):
            itemsift.mine(data, **DESIGN | options)
    with pytest.raises(InputError, match="'w'"):
        itemsift.mine(frame, **DESIGN).validate(frame.drop("w"))


def test_records_of_no_weight_are_left_out():
    frame = related().with_columns(w=pl.when(pl.int_range(pl.len()) < 100).then(0).otherwise("w"))
    found, without = (itemsift.mine(one, **DESIGN) for one in (frame, frame[100:]))
    assert "Left out of the tests: 100 records with a weight of 0." in found.run.notes
    assert found["items"] == without["items"]
    for name in "count", "support", "lift", "log10_p":
        assert list(found[name]) == close(list(without[name]))


@pytest.mark.parametrize("kind", NULLS)
def test_false_findings_are_rare(kind):
    samples = (survey(np.random.default_rng(seed), **NULLS[kind]) for seed in range(20))
    assert sum(bool(itemsift.mine(data, max_size=3, **design)) for data, design in samples) <= 2


def test_power():
    samples = (survey(np.random.default_rng(seed), units=200, planted=0.2) for seed in range(10))
    results = (itemsift.mine(data, max_size=2, **design) for data, design in samples)
    assert sum(("q0=yes", "q1=yes") in found["items"] for found in results) >= 9


@pytest.mark.parametrize("given", [None, "q7"])
@pytest.mark.parametrize("size", [2, 3])
@pytest.mark.parametrize("stripe", [16, 512])
def test_sums_of_weights_and_their_brackets(stripe, size, given, monkeypatch):
    """With enough records for most words to be even."""
    monkeypatch.setattr(weights_module, "_STRIPE", stripe)
    read, _ = survey(np.random.default_rng(0), n=9000)
    data = with_design(read, weight="w", given=given and [given])
    held = np.zeros((data.n_items, data.n_records), bool)
    known = np.ones_like(held)
    for code in range(data.n_items):
        held[code, data.covers.row(code)] = True
        known[code, data.unknown.row(data.column_of[code])] = False
    strata = data.strata if given else np.zeros(data.n_records, int)
    rows = np.array(list(permutations(range(data.n_items), size)), np.int32)[:: size**2 - 3][:400]
    rest, last, domain = held[rows[:, :-1]].all(1), held[rows[:, -1]], known[rows].all(1)
    cells = np.stack([domain, domain & rest, domain & last, rest & last], 1)
    wanted = (cells * data.sampling.weights) @ (strata[:, None] == np.unique(strata))
    assert np.array_equal(data.backend.weigh_last_against_rest(rows), wanted)
    assert np.array_equal(data.backend.itemset_weights(rows), wanted[:, 3].sum(1))
    for tables in (
        data.backend.weigh_last_against_rest(rows, True),
        bracketed_tables(wanted.astype(int)),
    ):
        (n, y, z, both), (a, b, c, d) = tables.swapaxes(0, 1), two_by_two(wanted)
        for found, exact in [
            (data.backend.itemset_weights(rows, True), a.sum(1)),
            *zip((both, y - both, z - both, n - y - z + both), (a, b, c, d), strict=True),
        ]:
            assert np.all((low_ends(found) <= exact) & (exact <= high_ends(found)))
            assert high_ends(found).sum() < 1.25 * low_ends(found).sum()


def test_rough_sums_lose_nothing():
    data, design = survey(np.random.default_rng(0), n=9000, oversampled=True, planted=0.3)
    options = design | {"alpha": 0.5, "correction": False, "filter": False, "max_size": 3}
    for more in {}, {"measure": "lift"}, {"given": "q2"}:
        every = rows_of(itemsift.mine(data, k=None, **options, **more))[0]
        for k in 2, 9, 25:
            assert rows_of(itemsift.mine(data, k=k, **options, **more))[0] == every[:k]


@pytest.mark.parametrize("measure", ["leverage", "lift"])
def test_bounds_by_stratum_lose_nothing(measure):
    data = itemsift.read(weighted_shop(4000, np.random.default_rng(0)), id="basket", item="item")
    options = {"weight": "w", "given": "size", "measure": measure, "filter": False, "max_size": 3}
    every = itemsift.mine(data, k=None, **options, alpha=0.01, correction=False)
    assert any(len(items) == 3 for items in every["items"][:60])
    for k in 3, 20, 60:
        found = itemsift.mine(data, k=k, **options, alpha=0.01, correction=False)
        assert rows_of(found)[0] == rows_of(every)[0][:k]

    designed, exact = every.data, ItemWeights.of(every.data)
    by_stratum = WeightsByStratum.of(designed)
    for code, (held, lacking, rate) in enumerate(zip(*by_stratum.item_weights(), strict=True)):
        cover = designed.covers.row(code)
        cover = cover[designed.strata[cover] >= 0]
        units = np.ceil(designed.sampling.weights[cover] / 2**UNIT_BITS)
        wanted = np.bincount(designed.strata[cover], units)
        _, strata, weights = by_stratum.items.take(np.array([code]))
        assert np.array_equal(np.bincount(strata, weights), wanted)
        assert (
            exact.held[code] <= held <= 1.01 * exact.held[code] and exact.lacking[code] <= lacking
        )
        assert 0.99 * exact.least_rates[code] <= rate <= exact.least_rates[code]


def test_estimates_from_rough_tables_are_never_too_low():
    rng = np.random.default_rng(0)
    low = rng.integers(0, rng.choice([3, 1000], (4, 2000, 1)), (4, 2000, 2))
    high = low + rng.integers(0, 2 + low // 4)
    a, b, c, d = low + (high << 32)
    leverage, lift = np.full((2, 2000), np.inf)
    _lower_estimates(np.stack([a + b + c + d, a + b, a + c, a], 1), 1e4, ANY_SCORE, leverage, lift)
    for shares in product([0.001, 0.5, 1], repeat=4):
        a, b, c, d = low + (high - low) * np.reshape(shares, (4, 1, 1))
        expected = ((a + b) * (a + c) / (a + b + c + d).clip(1e-9)).sum(1)
        assert np.all(leverage >= (a.sum(1) - expected) / 1e4)
        assert np.all(lift >= a.sum(1) / expected.clip(1e-99))
    assert np.median(lift * expected.clip(1e-9) / a.sum(1).clip(1)) < 1.3


def test_design_sums_in_small_batches(monkeypatch):
    data, _, options = weighted(random_case(1), 1)
    whole = itemsift.mine(data, **options)
    rules = whole.rules().to_json()
    monkeypatch.setattr(tables_module, "_DESIGN_CELLS", 7)
    found = itemsift.mine(data, **options)
    assert len(found.rejected) and rows_of(found) == rows_of(whole)
    assert found.rules().to_json() == rules
