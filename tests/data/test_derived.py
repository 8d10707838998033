import pickle

import numpy as np
import pandas as pd
import pytest
from oracles.derived import DerivedOracle, with_categories, with_negations

import itemsift
from itemsift.data.derivation import Translator

PARENTS = {"a": "AB", "b": "AB", "c": "CD", "d": "CD", "AB": "TOP"}


def baskets(seed, n=120):
    rng = np.random.default_rng(seed)
    chances = rng.choice([0.05, 0.3, 0.8], (3, 5))[rng.integers(3, size=n)]
    return [np.array([*"abcde"])[row].tolist() for row in rng.random((n, 5)) < chances]


def survey(seed, n=150):
    rng = np.random.default_rng(seed)
    kind = rng.integers(3, size=n)

    def column(values, blank):
        chosen = np.where(rng.random(n) < 0.7, kind, rng.integers(3, size=n)) % len(values)
        return [None if rng.random() < blank else values[i] for i in chosen]

    answers = {"p": column("xyz", 0.2), "q": column("uv", 0.1), "r": column("kl", 0)}
    return pd.DataFrame({**answers, "site": rng.choice(["north", "south"], n)})


def assert_agrees(found, oracle, k):
    expected = oracle.mine(k, max_size=4)
    assert found.data.items == oracle.items
    for rows, wanted in (found, True), (found.rejected, False):
        scores = [s for s, verdict in expected if (verdict == "self-sufficient") == wanted]
        assert rows["items"] == [score.items for score in scores]
        assert rows["p_value"] == pytest.approx([float(score.p) for score in scores])
    return len(expected)


@pytest.mark.parametrize(
    ("parents", "level", "negated", "given"),
    [
        ({}, None, "abcde", None),
        (PARENTS, None, [], None),
        (PARENTS, None, [], "size"),
        (PARENTS, 1, [], None),
        (PARENTS, None, ["a", "CD"], None),
        (PARENTS, 2, ["CD"], None),
    ],
)
def test_baskets_equal_the_oracle(parents, level, negated, given):
    n_found = 0
    for seed in range(4):
        rows = baskets(seed)
        records = with_negations(with_categories(rows, parents, level), negated, {})
        strata = given and list(map(len, rows))
        found = itemsift.mine(
            rows,
            **{"k": 12, "max_size": 4, "correction": False, "given": given, "level": level},
            negate=True if negated == "abcde" else negated,
            hierarchy=parents or None,
        )
        oracle = DerivedOracle(records, parents, strata=strata, correction=False)
        n_found += assert_agrees(found, oracle, 12)
    assert n_found


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("negate", "negated"), [(True, "p=x p=y p=z"), ("q", "q=u q=v")])
def test_tables_equal_the_oracle(seed, negate, negated):
    frame = survey(seed)
    cells = frame.drop(columns="site").to_dict("records")
    rows = [{f"{name}={x}" for name, x in row.items() if pd.notna(x)} for row in cells]
    unknown = {
        prefix + item: set(np.flatnonzero(frame[item[0]].isna()).tolist())
        for item in set().union(*rows)
        for prefix in ("", "not ")
    }
    records = with_negations(rows, negated.split(), unknown)
    oracle = DerivedOracle(records, {}, strata=frame["site"], unknown=unknown)
    found = itemsift.mine(frame, k=15, max_size=4, given="site", negate=negate)
    assert assert_agrees(found, oracle, 15)


def test_at_most_5_percent_of_null_data_sets_yield_a_finding():
    rng, misled = np.random.default_rng(0), 0
    for _ in range(1000):
        cells = rng.random((200, 5)) < rng.uniform(0.2, 0.7, 5)
        data = itemsift.read(cells, layout="onehot", names=[*"abcde"])
        misled += len(itemsift.mine(data, negate=True, hierarchy=PARENTS, threads=1)) > 0
    print(f"{misled} of 1,000")
    assert misled <= 50


def test_negations_alone_are_not_candidates():
    found = itemsift.mine([["a", "b"]] * 40 + [["c"]] * 40, negate=["a", "b"])
    assert "only negations" in str(found.explain(["not a", "not b"]))


def test_a_blank_is_no_negation_where_the_item_never_occurs():
    frame = pd.DataFrame({"a": [1, 0, None] * 30, "b": [0, 1, 1] * 30})
    checked = itemsift.mine(frame, negate="a").validate(frame[1:3])
    assert checked.data.records("not a") == [1]  # the index of the row with a 0


def test_a_negation_never_takes_a_real_label():
    data = itemsift.mine([["a", "not a"], ["not (a)"], [1], ["1"]], negate=["a", 1, "1"]).data
    assert data.n_items == len(set(data.labels)) == 8
    assert (data.records("not a"), data.records("not ((a))")) == ([0], [1, 2, 3])


def test_a_category_may_share_its_name_with_an_item():
    rows = [["sausage"], ["salami"], ["tea"]]
    parents = {"sausage": "sausage", "salami": "sausage"}
    across = itemsift.mine(rows, hierarchy=parents).data
    assert (across.records("sausage"), across.records("any sausage")) == ([0], [0, 1])
    level = itemsift.mine(rows, hierarchy=parents, level=1).data
    assert (level.items, level.records("sausage")) == (["sausage"], [0, 1])


def test_a_category_keeps_its_column_and_may_not_span_unknown_values():
    frame = survey(0)
    data = itemsift.mine(frame, hierarchy={"p=x": "low", "p=y": "low"}, negate="low").data
    assert data.count("not low") == (frame["p"] == "z").sum()
    with pytest.raises(itemsift.InputError, match="spans several columns"):
        itemsift.mine(frame, hierarchy={"p=x": "low", "r=k": "low"})


def test_a_recipe_gives_the_same_items_batch_by_batch():
    rows = baskets(1)
    whole = itemsift.mine(rows, hierarchy=PARENTS, negate=True).data
    translator = pickle.loads(pickle.dumps(Translator(whole.derivation, whole.labels)))
    counts = 0
    for batch in map(itemsift.read, (rows[:2], rows[2:])):
        recipe = pickle.loads(pickle.dumps(translator.recipe(batch.labels, batch.columns)))
        counts += recipe.apply(batch.covers, batch.unknown, batch.n_records).lengths
    assert counts.tolist() == whole.counts.tolist()


@pytest.mark.parametrize(
    "saved",
    [
        b"1,low\n2,low\n3,high\n4,\n",
        b"\xef\xbb\xbfitem;parent\r\n1;low\r\n\r\n2; low\r\n3;high",
        "1\tlow\tall\n2\tlow\tall\n3\thigh\tall\n".encode("utf-16"),
        pd.DataFrame({"item": [1, 2, 3, 4], "parent": ["low", "low", "high", None]}),
        pd.Series({1: "low", 2: "low", 3: "high"}),
    ],
)
def test_a_hierarchy_as_people_have_it(saved, tmp_path):
    if isinstance(saved, bytes):
        (tmp_path / "parents.csv").write_bytes(saved)
        saved = tmp_path / "parents.csv"
    data = itemsift.mine([[1, 2], [2, 3], [4]], hierarchy=saved, level=1).data
    assert dict(zip(data.labels, data.counts, strict=True)) == {"low": 2, "high": 1}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"level": 1}, "needs a hierarchy"),
        ({"hierarchy": PARENTS, "level": 3}, "from 0 .* to 2"),
        ({"hierarchy": {"a": "x", "x": "y", "y": "x"}}, "its own ancestor"),
        ({"hierarchy": [("a", "x"), ("a", "y")]}, "two parents"),
        ({"hierarchy": {"x": ["a", "b"]}}, "each item to one parent"),
        ({"hierarchy": {"z": "x"}}, "none of the data's items"),
        ({"hierarchy": 3}, "must be a mapping"),
        ({"hierarchy": "nowhere.csv"}, "nowhere.csv"),
        ({"negate": "a", "given": "size"}, "less room for the others"),
        ({"negate": "aa"}, "Did you mean 'a'"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(itemsift.InputError, match=message):
        itemsift.mine(baskets(0), **options)
