"""What both methods share: verdicts, thresholds, limits, bad input and the command."""

import json
import signal

import numpy as np
import pytest

import itemsift
from itemsift import InputError, PartialResultWarning, synthetic
from itemsift.cli import main
from itemsift.miners.summaries import candidates, verdicts

both_methods = pytest.mark.parametrize("method", ["krimp", "mtv"])


@pytest.fixture(scope="module")
def planted():
    return synthetic.planted(3000, n_items=24, n_itemsets=6, sizes=(2, 5), pool=20)


def assert_verdicts_are_those_of_explain(summary, everything):
    assert summary["verdict"].tolist() == [everything.explain(x).verdict for x in summary["items"]]


@pytest.mark.parametrize("options", [{}, {"method": "mtv", "max_group": 8}])
@pytest.mark.parametrize("screened_from", [3, 9])
def test_verdicts_are_those_of_a_whole_search(planted, options, screened_from, monkeypatch):
    monkeypatch.setattr(verdicts, "_SCREENED_FROM", screened_from)
    found = itemsift.summarize(planted, min_count=10, among=None, **options)
    assert_verdicts_are_those_of_explain(found, itemsift.mine(planted, k=None))
    assert "self-sufficient" in found["verdict"] and len(set(found["verdict"])) > 1


@pytest.mark.parametrize("screened_from", [3, 9])
def test_verdicts_allow_for_unknown_values(shared, screened_from, monkeypatch):
    monkeypatch.setattr(verdicts, "_SCREENED_FROM", screened_from)
    data = itemsift.read(shared / "data/wild/vote.arff")
    found = itemsift.summarize(data, min_count=20, among=None)
    assert_verdicts_are_those_of_explain(found, itemsift.mine(data, k=None))
    assert data.has_unknowns and {"redundant", "not-productive"} <= set(found["verdict"])


@pytest.mark.parametrize("budget", [50, 400])
def test_the_default_threshold_is_the_lowest_within_the_budget(planted, budget, monkeypatch):
    monkeypatch.setattr(candidates, "_MOST", budget)
    found = itemsift.summarize(planted, among=0)
    least = found.run.options["min_count"]
    at, below = (itemsift.frequent(planted, min_count=c, kind="closed") for c in (least, least - 1))
    assert np.sum(at.codes.lengths > 1) <= budget < np.sum(below.codes.lengths > 1)
    assert list(found) == list(itemsift.summarize(planted, min_count=least, among=0))
    assert f"at least {least} records" in str(found)


@both_methods
def test_ctrl_c_keeps_the_summary_so_far(planted, method, monkeypatch):
    monkeypatch.setattr("itemsift.runtime.budget._LOOK_EVERY", 0)

    def press(progress):
        if progress.status == "3 kept":
            signal.raise_signal(signal.SIGINT)

    with pytest.warns(PartialResultWarning, match="Ctrl-C"):
        found = itemsift.summarize(planted, method=method, min_count=10, progress=press)
    assert not found.complete and 3 <= len(found) <= 4 and found.ratio < 1
    assert "self-sufficient" not in found["verdict"]


@both_methods
@pytest.mark.parametrize("limit", [{"time_limit": 1e-6}, {"memory_limit": 100}])
@pytest.mark.parametrize("min_count", [None, 2])
def test_a_limit_marks_the_result(planted, method, limit, min_count):
    with pytest.warns(PartialResultWarning) as warned:
        found = itemsift.summarize(planted, method=method, min_count=min_count, **limit)
    assert len(warned) == 1 and found.run.stopped_by in limit


@both_methods
@pytest.mark.parametrize("records", [[["a"]], [["a"], ["b"], []], [["a"]] * 5])
def test_data_without_itemsets_gives_an_empty_summary(method, records):
    found = itemsift.summarize(records, method=method)
    assert len(found) == 0 and found.ratio == 1
    assert json.loads(found.to_json())["itemsets"] == []


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"method": "slim"}, "method must be"),
        ({"k": 5}, "k does not apply"),
        ({"method": "mtv", "candidates": "all"}, "candidates does not apply"),
        ({"method": "mtv", "max_group": 11}, "max_group"),
        ({"method": "mtv", "penalty": "aic"}, "penalty"),
        ({"min_support": 20}, "min_support"),
        ({"min_support": 0.1, "min_count": 2}, "one threshold"),
        ({"among": -1}, "among"),
        ({"alpha": 2}, "alpha"),
    ],
)
def test_bad_options_are_named(planted, options, cause):
    with pytest.raises(InputError, match=cause):
        itemsift.summarize(planted, **options)


@both_methods
def test_the_command_gives_what_the_function_gives(planted, method, tmp_path, capsys):
    planted.write(path := tmp_path / "baskets.txt")
    words = ["summarize", str(path), "--method", method, "--min-support", "0.02", "--among", "all"]
    assert main([*words, "--format", "json"]) == 0
    found = itemsift.summarize(path, method=method, min_support=0.02, among=None)
    assert json.loads(capsys.readouterr().out) == json.loads(found.to_json())
    assert main([*words, "--time-limit", "0.000001"]) == 3
