import numpy as np
import pandas as pd
import pytest
from oracles.derived import with_categories, with_negations
from oracles.opus import Oracle

import itemsift


def baskets(seed, n):
    rng = np.random.default_rng(seed)
    chances = np.array([[1, 1, 1, 7, 7], [7, 7, 7, 2, 2], [6, 6, 1, 6, 1]])[rng.integers(3, size=n)]
    return [np.array([*"abcde"])[row].tolist() for row in rng.random((n, 5)) < chances / 8]


def patients(seed, n, oldest):
    rng = np.random.default_rng(seed)
    age = rng.integers(18, oldest, n)
    ill = np.where(rng.random(n) < (age > 60) * 0.7 + 0.1, "yes", "no")
    site = rng.choice(["north", "south"], n)
    return pd.DataFrame({"age": age, "ill": np.where(rng.random(n) < 0.2, None, ill), "site": site})


def holm(ps, alpha):
    ranked = sorted(range(len(ps)), key=ps.__getitem__)
    passed = [ps[row] * (len(ps) - place) <= alpha for place, row in enumerate(ranked)]
    return [all(passed[: ranked.index(row) + 1]) for row in range(len(ps))]


@pytest.mark.parametrize("given", [None, "size"])
@pytest.mark.parametrize("derived", [False, True])
def test_validation_equals_the_oracle(given, derived):
    parents, negated = (
        ({"a": "AB", "b": "AB", "new": "AB"}, [] if given else ["c"]) if derived else ({}, [])
    )
    options = {"given": given, "hierarchy": parents or None, "negate": negated}
    found, verdicts = itemsift.mine(baskets(0, 3000), filter=False, **options), set()
    for seed in 1, 2, 3:
        other = [*baskets(seed, 30 * seed), ["new", "c"]]
        records = with_negations(with_categories(other, parents), negated, {})
        oracle = Oracle(records, strata=given and map(len, other))
        scores = list(map(oracle.score, found["items"]))
        checked = found.validate(other)
        assert checked["items"] == found["items"]
        assert checked["count"].tolist() == [score.count for score in scores]
        assert checked["p_value"] == pytest.approx([float(score.p) for score in scores])
        assert checked["leverage"] == pytest.approx([float(score.leverage) for score in scores])
        assert checked["confirmed"].tolist() == holm([score.p for score in scores], 0.05)
        assert len(checked.confirmed) == (checked["p_adjusted"] <= 0.05).sum()
        verdicts |= set(checked["confirmed"])
    assert verdicts == {True, False}


def test_a_table_keeps_its_bins_strata_and_unknowns():
    found = itemsift.mine(patients(0, 2000, 80), given="site")
    other = patients(1, 400, 110)
    row = next(r for r in found.validate(other) if r.items[0].endswith("and over"))
    old = other["age"] >= int(row.items[0].split("=")[1].split()[0])
    records = [{"old"} if x else set() for x in old]
    records = [r | {"ill"} if x == "yes" else r for r, x in zip(records, other["ill"], strict=True)]
    blank = set(np.flatnonzero(other["ill"].isna()).tolist())
    score = Oracle(records, strata=other["site"], unknown={"ill": blank}).score(("ill", "old"))
    assert (row.count, row.confirmed) == (score.count, True)
    assert row.lift == pytest.approx(float(score.lift))
    with pytest.raises(itemsift.InputError, match="'age' was binned differently"):
        found.validate(itemsift.read(other))
    assert len(found.validate(itemsift.read(other, like=found.data)).confirmed)


@pytest.mark.parametrize("given", [None, "size"])
def test_absent_items_are_not_confirmed(given):
    shop = [["a", "b"]] * 40 + [["c", "d"]] * 40
    checked = itemsift.mine(shop, given=given).validate([["a", "b"]] * 40 + [["c", "e"]] * 40)
    assert [(row.count, row.confirmed) for row in checked] == [(40, True), (0, False)]
    assert checked[1].p_value == 1 and "lacks these items" in repr(checked)


def test_nothing_found_is_nothing_to_confirm():
    assert len(itemsift.mine([["a"], ["b"]]).validate([["c"]])) == 0


def test_holm_stops_at_the_first_failure():
    """The larger p would pass by itself, as the last of two."""
    shop = [["a", "b"]] * 40 + [["c", "d"]] * 40
    other = [["a", "b"], ["c", "d"], ["a"], ["c"]] * 2 + [["c"]] + [["e"]] * 13
    checked = itemsift.mine(shop).validate(other)
    least, greatest = 6 / 231, 10 / 231
    assert checked["p_value"] == pytest.approx([least, greatest])
    assert greatest < 0.05 < 2 * least
    assert not checked["confirmed"].any()
    assert checked["p_adjusted"] == pytest.approx([2 * least] * 2)
