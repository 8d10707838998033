"""`drivers` as it is used."""

import json
import pickle

import numpy as np
import polars as pl
import pytest
from drivers.samples import answers, health

import itemsift
from itemsift.miners import options


def drivers(frame=None, **more):
    frame = health(0) if frame is None else frame
    return itemsift.drivers(frame, **{"target": "diabetes=yes", "layout": "table"} | more)


@pytest.fixture(scope="module")
def found():
    return drivers(bins={"bmi": [25, 30], "age": [35, 50, 65]})


def test_main_effects_stay_and_a_proxy_is_explained(found):
    assert sorted(found["conditions"]) == [("age>=50",), ("bmi>=30",)]
    glasses = found.explain("glasses=yes")
    assert (glasses.verdict, glasses.explained_by) == ("explained", ("age>=50",))
    assert "optimistic" in str(found) and "Fisher's exact test" in found.methods()
    assert json.loads(found.to_json())["rejected"][0]["explained_by"]
    assert str(pickle.loads(pickle.dumps(found))) == str(found)


@pytest.mark.parametrize(
    ("rule", "verdict", "words"),
    [
        ("bmi>=30", "finding", "critical value"),
        ("BMI >= 25", "thresholds", "{bmi>=30}"),
        ("age<50", "not-significant", "It does not raise"),
        (["bmi>=30", "sex=f"], "not-significant", "with {bmi>=30}, {sex=f} does not"),
        ("bmi>30.5", "not-searched", "not among the conditions"),
        ("bmi=30 and over", "not-searched", "not among the conditions"),
        ("bmi>=99", "not-significant", "No record"),
    ],
)
def test_explains_any_rule(found, rule, verdict, words):
    explanation = found.explain(rule)
    assert explanation.verdict == explanation.to_dict()["verdict"] == verdict
    assert words in str(explanation)


def test_explains_what_the_options_kept_out():
    bins = {"bmi": [30], "age": [50]}
    assert drivers(k=1, bins=bins).explain("age>=50").verdict == "outside-top-k"
    assert "left out" in drivers(excluding="age", bins=bins).explain("age>=50").reason
    assert "1 condition" in drivers(max_size=1, bins=bins).explain(["age>=50", "bmi>=30"]).reason


def test_thresholds_are_the_deciles_and_words_are_unknown():
    amounts = [str(number) for number in range(100, 300, 2)] * 3
    frame = pl.DataFrame({"x": [*amounts, *["refused"] * 60], "gain": [0] * 335 + [*range(1, 26)]})
    frame = frame.with_columns(diabetes=answers(np.arange(360) % 100 >= 50))
    found = drivers(frame)
    lower = [label for label in found.data.labels if ">=" in label]
    assert lower == [*(f"x>={edge}" for edge in range(120, 300, 20)), "gain>=1"]
    assert "x=refused" in found.data.labels
    assert (found[0].conditions, found[0].rate, found[0].base_rate) == (("x>=200",), 1, 0.5)


def test_a_threshold_as_the_target_takes_its_column_away():
    found = drivers(target="age > 49")
    assert found[0].conditions == ("glasses=yes",) and found.run.options["target"] == "age>49"
    assert [label for label in found.data.labels if label.startswith("age")] == ["age>49"]


@pytest.mark.parametrize("target", ["diabetes=yes", "diabetes=no"])
@pytest.mark.parametrize("missing", ["unknown", "absent", "item"])
def test_follow_up_questions_are_left_out(target, missing):
    frame, chance = health(0), np.random.default_rng(0)
    is_ill = pl.col("diabetes") == "yes"
    frame = frame.with_columns(
        insulin=pl.when(is_ill).then(pl.Series(answers(chance.random(3000) < 0.3))),
        onset=pl.when(is_ill).then(pl.Series(chance.integers(20, 60, 3000))),
        family=pl.when(~is_ill & pl.Series(chance.random(3000) < 0.3)).then(pl.lit("x")),
        rare=pl.when(~is_ill & (pl.int_range(3000) < 4)).then(pl.lit("x")),
    )
    found = drivers(frame, target=target, missing=missing, negate="family", max_size=2)
    assert "target: family, insulin, onset. follow_ups=True" in str(found)
    assert not any(name in str(found["conditions"]) for name in ("family", "insulin", "onset"))
    kept = drivers(
        frame, target=target, missing=missing, negate="family", follow_ups=True, max_size=1
    )
    assert any(name in str(kept["conditions"]) for name in ("family", "insulin", "onset"))


def test_a_holdout_takes_whole_clusters_and_gives_the_figures():
    frame = health(0).with_columns(home=np.arange(3000) // 10)
    found = drivers(frame, cluster="home", holdout=0.3, bins={"bmi": [30], "age": [50]})
    sizes = np.bincount(found.data.sampling.clusters)
    assert found.data.n_records == 900 and set(sizes) == {0, 10}
    held = frame.filter(
        pl.col("home").is_in(
            [
                int(x)
                for x in found.data.record_column("home").values.gather(
                    found.data.record_column("home").codes
                )
            ]
        )
    )
    again = found.validate(held)
    assert len(found.confirmed) == 2 and "optimistic" not in str(found)
    for name in "coverage", "leverage", "odds_ratio_low", "p_adjusted":
        assert found[name] == pytest.approx(again[name])
    assert found.explain(found[0].conditions).odds_ratio == found[0].odds_ratio
    assert (
        drivers(frame, holdout=0.3, seed=1)["count"][0] != drivers(frame, holdout=0.3)["count"][0]
    )


def test_a_holdout_in_a_survey_with_two_clusters_a_stratum():
    rows = np.arange(3000)
    frame = health(0).with_columns(w=1 + rows % 3, psu=rows % 2, h=rows // 100)
    found = drivers(frame, weight="w", cluster="psu", design_strata="h", holdout=0.3)
    assert found.data.n_records == 900 and "Not allowed for: the design strata" in str(found)
    assert found.data.total_weight == found.data.sampling.weights.sum()
    assert 1 < found[0].odds_ratio_low < found[0].odds_ratio_high < 20


def test_validation_keeps_the_thresholds_and_drops_what_does_not_hold(found):
    other = health(1).with_columns(pl.col("age").shuffle(0))
    tested = found.validate(other)
    assert tested["conditions"] == found["conditions"]
    assert tested.confirmed["conditions"] == [("bmi>=30",)]
    assert tested.confirmed[0].coverage == (other["bmi"] >= 30).sum()
    with pytest.raises(itemsift.InputError, match="no column 'age'"):
        found.validate(other.drop("age"))
    with pytest.raises(itemsift.InputError, match="No record of the other data has 'diabetes=yes'"):
        found.validate(other.drop("diabetes"))
    assert "the other data has bmi>=30." in str(found.validate(other.filter(pl.col("bmi") < 30)))


def test_no_result_depends_on_row_order_or_threads():
    frame = health(3)
    first = drivers(frame, given="sex", threads=1)
    assert drivers(frame.reverse(), given="sex", threads=3).to_json() == first.to_json()


def test_auto_stops_before_much_work_and_says_so(monkeypatch):
    data = np.random.default_rng(0).random((4000, 300)) < 0.5
    data[:, 1] = data[:, 0]
    monkeypatch.setattr(options, "WORK_BUDGET", 1e8)
    monkeypatch.setattr("itemsift.search.work._SLIGHT", 1e8 / 20)
    found = itemsift.drivers(data, target=0, follow_ups=True)
    assert found.complete and found.run.options["max_size"] == 2 and "max_size=3" in str(found)

    def interrupt(progress):
        if progress.size > 1:
            raise KeyboardInterrupt

    with pytest.warns(itemsift.PartialResultWarning):
        stopped = itemsift.drivers(
            data, target=0, follow_ups=True, max_size=None, progress=interrupt
        )
    assert stopped.exact_up_to >= 1 and stopped["conditions"] == found["conditions"] == [(1,)]


def test_progress_counts_the_conditions(monkeypatch):
    monkeypatch.setattr("itemsift.runtime.budget._LOOK_EVERY", 0)
    data, seen = np.random.default_rng(0).random((500, 8)) < 0.5, []
    itemsift.drivers(data, target=0, max_size=2, progress=seen.append)
    assert {progress.size for progress in seen} == {1, 2}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"target": "diabetes"}, "is a column. Name one of its items"),
        ({"target": "diabetes=yse"}, "Did you mean 'diabetes=yes'"),
        ({"target": "sex>=1"}, "holds no amounts"),
        ({"target": "weight>=80"}, "no column 'weight'"),
        ({"target": "bmi>=99"}, "No record that can be tested has the target"),
        ({"target": "age>=50", "given": "age"}, "the tests allow for age"),
        ({"target": ["sex=f", "sex=m"]}, "takes one name"),
        ({"excluding": "glases"}, "no item 'glases'"),
        ({"excluding": "age>=3"}, "not a condition that is tried"),
        ({"holdout": 0.0001}, "too few"),
    ],
)
def test_bad_input_is_named(given, message):
    with pytest.raises(itemsift.InputError, match=message):
        drivers(**given)


def test_a_target_with_nothing_else():
    assert "Nothing was found" in str(drivers(health(0).select("diabetes")))


def test_the_forest_plot(found, tmp_path):
    axes = found.plot(tmp_path / "forest.png").axes[0]
    assert [label.get_text() for label in axes.get_yticklabels()] == [
        x for (x,) in found["conditions"]
    ]
    intervals = [tuple(line[:, 0]) for line in axes.collections[0].get_segments()]
    assert intervals == [(rule.odds_ratio_low, rule.odds_ratio_high) for rule in found]
    assert found.plot(effect="risk_difference").axes[0].get_xscale() == "linear"
    assert "Nothing" in found[:0].plot().axes[0].get_title("left")
