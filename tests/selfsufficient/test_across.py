import itertools
import json

import numpy as np
import pandas as pd
import pytest
from oracles.derived import with_categories
from oracles.shop import RetailOracle

import itemsift
from itemsift.cli import main
from itemsift.design.repeats import repeating_columns

GROUPS = {"a": "x", "b": "x", "c": "x", "d": "y", "e": "y"}


def baskets(seed, n=200):
    rng = np.random.default_rng(seed)
    chances = rng.choice([0.05, 0.3, 0.9], (4, 7))[rng.integers(4, size=n)]
    return [np.array([*"abcdefg"])[row].tolist() for row in rng.random((n, 7)) < chances]


def survey(n=1500):
    rng = np.random.default_rng(0)
    race, pressure, family = rng.integers(9, size=n), rng.normal(size=n), rng.integers(1, 7, n)
    smokes = rng.random(n) < 0.4
    frame = pd.DataFrame(
        {
            "race": np.array([*"abcdefghi"])[race],
            "race3": np.array([*"xyz"])[race // 3],
            **{f"BP{i}": 120 + 15 * pressure + 4 * rng.normal(size=n) for i in (1, 2, 3)},
            "family": family,
            "household": family + (rng.random(n) < 0.1),
            "smokes": np.where(smokes, "yes", "no"),
            "coughs": np.where(smokes ^ (rng.random(n) < 0.15), "yes", "no"),
            "region": rng.choice([*"nesw"], n),
        }
    )
    return frame.mask(rng.random(frame.shape) < 0.05)


def assert_agrees(found, mined):
    for rows, wanted in (found, True), (found.rejected, False):
        scores = [s for s, verdict in mined if (verdict == "self-sufficient") == wanted]
        assert rows["items"] == [score.items for score in scores]


@pytest.mark.parametrize("given", [None, "size"])
@pytest.mark.parametrize(
    "options", [{"k": 5}, {"k": None}, {"k": 8, "measure": "lift"}, {"k": 4, "including": ["a"]}]
)
def test_baskets_equal_the_oracle(given, options):
    n_changed = 0
    for seed in range(4):
        rows, fixed = baskets(seed), {"correction": False, "given": given, "max_size": 4}
        found = itemsift.mine(rows, across=GROUPS, **fixed, **options)
        strata = given and map(len, rows)
        oracle = RetailOracle(rows, groups=GROUPS, strata=strata, correction=False)
        assert_agrees(found, oracle.mine(max_size=4, **options))
        n_changed += found["items"] != itemsift.mine(rows, **fixed, **options)["items"]
    assert n_changed


def test_a_level_of_the_hierarchy():
    rows, parents = baskets(3), GROUPS | {"f": "z", "x": "top", "y": "top", "z": "other"}
    for level, across, groups in (0, 1, GROUPS), (1, 2, {"x": 1, "y": 1}):
        options = {"hierarchy": parents, "level": level, "across": across, "correction": False}
        oracle = RetailOracle(
            with_categories(rows, parents, level), groups=groups, correction=False
        )
        assert_agrees(itemsift.mine(rows, k=6, **options), oracle.mine(6))


def test_every_way_to_give_the_groups(tmp_path, capsys):
    rows = [row for row in baskets(3) if row] + [["a", "b"], ["d", "e"]] * 60
    lines = pd.DataFrame(
        [(i, x, GROUPS.get(x)) for i, row in enumerate(rows) for x in row],
        columns=["order", "item", "aisle"],
    )
    lines.to_csv(path := tmp_path / "lines.csv", index=False)
    (tmp_path / "groups.csv").write_text("item,aisle\na,x\nb,x\nc,x\nd,y\ne,y\nf,NA\ng,NA\nq,y\n")
    data = itemsift.read(path)
    found = itemsift.mine(data, across=GROUPS)
    assert len(found) > 0 and found["items"] != itemsift.mine(data)["items"]
    by_group = {"x": [*"abc"], "y": [*"de"]}
    ways = "AISLE", tmp_path / "groups.csv", pd.Series(GROUPS), [*GROUPS.items()], by_group
    for across in *ways, ["[abc]", "d,e"], [*by_group.values()]:
        assert itemsift.mine(data, across=across)["items"] == found["items"]
    for typed in ["aisle"], [str(tmp_path / "groups.csv")], ["a,b,c", "d,e"]:
        assert main(["mine", str(path), "--format", "json", "--across", *typed]) == 0
        listed = json.loads(capsys.readouterr().out)["itemsets"]
        assert [tuple(row["items"]) for row in listed] == found["items"]
    within = next(x for x in itemsift.mine(data)["items"] if {*x} <= {*"abc"} or {*x} == {*"de"})
    assert "all lie in one group" in str(found.explain(within))


def test_a_negation_is_in_the_group_of_its_item():
    rows = [["a", "c"]] * 40 + [["b"]] * 40
    found = itemsift.mine(rows, negate="b", across={"a": 1, "b": 1}, max_size=2)
    assert found["items"] == [("a", "c"), ("c", "not b")]


def test_columns_equal_the_oracle():
    frame = survey(250)[["race3", "BP1", "BP2", "smokes", "coughs"]]
    data = itemsift.read(frame, bins=2)
    covers = {item: set(data.records([item])) for item in data.items}
    rows = [[item for item in covers if row in covers[item]] for row in range(len(frame))]
    unknown = {x: set(np.flatnonzero(frame[x.split("=")[0]].isna())) for x in covers}
    groups = {item: "BP" for item in covers if item.startswith("BP")}
    mined = RetailOracle(rows, groups=groups, unknown=unknown).mine(2, max_size=3)
    assert len(mined) == 2
    ways = "bp*", {"BP1": 0, "BP2": 0}, {"BP?": 0}, {"all": "BP*"}, [["BP1", "BP2"]], "BP1,BP2"
    for across in ways:
        assert_agrees(itemsift.mine(data, k=2, max_size=3, across=across), mined)


def test_columns_that_nearly_repeat_each_other():
    data = itemsift.read(survey())
    named = "race, race3; BP1, BP2, BP3; family, household"
    plain, auto = itemsift.mine(data, max_size=2), itemsift.mine(data, max_size=2, across="auto")
    assert str(plain).count(named) == str(auto).count(named) == 1
    assert auto["items"] == [("coughs=no", "smokes=no"), ("coughs=yes", "smokes=yes")]


def test_findings_on_the_same_columns_fold_in_print_only(tmp_path, capsys):
    survey().to_csv(path := tmp_path / "survey.csv", index=False)
    found, by_columns = itemsift.mine(path, k=40), {}
    for items in found["items"]:
        by_columns.setdefault(frozenset(x.split("=")[0] for x in items), []).append(items)
    folded = found.folded()
    assert folded["items"] == [alike[0] for alike in by_columns.values()]
    assert folded["folded"].tolist() == [len(alike) - 1 for alike in by_columns.values()]
    assert len(folded) < len(found) == len(found.to_polars()) == found.to_text().count("\n{")
    assert str(found).startswith(f"{len(found)} itemsets") and str(found).count("\n{") == len(
        folded
    )
    for flags, n_rows in ([], len(folded)), (["--no-fold"], len(found)):
        assert main(["mine", str(path), "-k", "40", *flags]) == 0
        assert capsys.readouterr().out.count("\n{") == n_rows


def test_repeats_equal_those_from_crosstabs():
    def entropy(counts):
        shares = counts[counts > 0] / counts.sum()
        return -(shares * np.log(shares)).sum()

    rng, verdicts = np.random.default_rng(0), set()
    for noise, numeric in itertools.product(np.linspace(0.02, 0.5, 12), (False, True)):
        a = rng.integers(6, size=600)
        b = np.where(rng.random(600) < noise, a + rng.integers(-3, 4, 600), a).clip(0, 5)
        frame = pd.DataFrame({"a": a, "b": b}).map(int if numeric else "v{}".format)
        frame = frame.mask(rng.random(frame.shape) < 0.1)
        table = pd.crosstab(frame.a, frame.b).to_numpy()
        both = entropy(table.sum(0)) + entropy(table.sum(1))
        expected = both - entropy(table.ravel()) >= 0.35 * both
        expected |= numeric and frame.dropna().rank().corr().a.b > 0.8
        assert bool(repeating_columns(itemsift.read(frame, layout="table"))) == expected
        verdicts.add((numeric, bool(expected)))
    assert len(verdicts) == 4


def test_unrelated_columns_never_repeat_each_other():
    rng = np.random.default_rng(0)
    for n in 8, 30, 300:
        columns = {f"c{i}": rng.zipf(rng.uniform(1.5, 6), n).clip(1, 9) for i in range(100)}
        frame = pd.DataFrame(columns).mask(rng.random((n, 100)) < rng.random(100) * 0.9)
        assert not repeating_columns(itemsift.read(frame, layout="table"))


def test_tick_boxes_that_repeat_each_other():
    cells = np.random.default_rng(0).random((300, 3)) < 0.3
    frame = pd.DataFrame(cells, columns=[*"abc"]).assign(d=cells[:, 0])
    assert repeating_columns(itemsift.read(frame)) == [["a", "d"]]


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (False, {"across": "auto"}, "columns of a table"),
        (False, {"across": 1}, "level of a hierarchy"),
        (False, {"across": 2, "hierarchy": GROUPS}, "from 1 to 1"),
        (False, {"across": 1, "hierarchy": GROUPS, "level": 1}, "above level=1"),
        (False, {"across": {"q": 1}}, "none of the data's items"),
        (False, {"across": [["a", "b", "c"], ["c", "d"]]}, "'c' is in two groups"),
        (False, {"across": "nowhere.csv"}, "nowhere.csv"),
        (False, {"across": pd.DataFrame([[*"axy"]])}, "two columns"),
        (True, {"across": "XY*"}, "fits no column"),
        (True, {"across": {"BP0": 1, "BP1": 1}}, "'BP0' fits no column"),
        (True, {"across": ["BP1", "BP2"]}, "a group by itself"),
    ],
)
def test_bad_groups(table, options, message):
    with pytest.raises(itemsift.InputError, match=message):
        itemsift.mine(survey(100) if table else baskets(0), **options)


def test_an_empty_narrowed_search_claims_no_more_than_it_tried():
    rows = [["a", "b"]] * 30 + [["c"]] * 30
    assert "no itemset of those asked for" in str(itemsift.mine(rows, including="c"))
    many = itemsift.mine([[f"i{i}"] for i in range(200)], including=[f"i{i}" for i in range(200)])
    assert "i4 or 195 more" in many.run.method
