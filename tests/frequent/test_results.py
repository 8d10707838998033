import json
import pickle
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from oracles import frequent as oracle

import itemsift
from itemsift.cli import main

TIGHT = [["A", "B"]] * 7 + [["C"]] * 18
SMALL = [list(text) for text in ["abcde", "abcd", "abce", "acde", "bd", "abe", "c"]]
DENSE = np.random.default_rng(0).random((400, 45)) < 0.8  # billions of frequent itemsets


def counts(found):
    return {frozenset(row.items): row.count for row in found}


@pytest.mark.parametrize("share", [0.28, np.float32(0.28), Decimal("0.28"), Fraction(7, 25)])
def test_a_threshold_is_the_decimal_that_was_typed(share):
    found = itemsift.frequent(TIGHT, min_support=share)
    assert sorted(found["items"]) == [("A",), ("A", "B"), ("B",), ("C",)]


def test_thresholds_at_the_edge():
    assert len(itemsift.frequent(TIGHT, min_support=0.2800000000000001)) == 1
    assert len(itemsift.frequent(TIGHT, min_support=0.1, max_support=0.28)) == 0
    assert len(itemsift.frequent([["a"]] * 5 + [["b"]], min_support=5 / 6)) == 1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "one threshold"),
        ({"min_support": 0.1, "min_count": 2}, "one threshold"),
        ({"min_support": 5}, "0.05 for 5%"),
        ({"min_support": 0}, "above 0"),
        ({"min_support": float("nan")}, "min_support"),
        ({"min_support": "0.1"}, "min_support"),
        ({"min_count": 0.5}, "whole number"),
        ({"min_support": 0.5, "max_support": 0.5}, "must exceed"),
        ({"min_count": 1, "kind": "free"}, "generators"),
        ({"min_count": 1, "max_size": 0}, "max_size"),
    ],
)
def test_bad_options(options, cause):
    with pytest.raises(itemsift.InputError, match=cause):
        itemsift.frequent(TIGHT, **options)


@pytest.mark.parametrize("kind", ["all", "closed", "maximal", "generators", "nonderivable"])
def test_an_empty_result_says_why(kind):
    found = itemsift.frequent(TIGHT, min_count=19, kind=kind)
    assert json.loads(found.to_json())["itemsets"] == []
    assert "The commonest is in 18 records" in repr(found)
    assert len(found.rules()) == len(found.to_mlxtend()) == 0


@pytest.mark.parametrize("kind", ["all", "closed"])
def test_rows_can_be_picked_before_they_are_made(kind):
    found = itemsift.frequent(SMALL, min_count=1, kind=kind)
    rows = list(found)
    for key in slice(3, 9), slice(None, None, -2), slice(5, 2), slice(-3, None):
        assert list(found[key]) == rows[key]
        assert list(found[2:][key][1:]) == rows[2:][key][1:]
    assert list(found[[7, 0, 7, -1]]) == [rows[7], rows[0], rows[7], rows[-1]]
    assert list(found[found["count"] == 2]) == [row for row in rows if row.count == 2]
    assert found["support"].tolist() == [row.count / 7 for row in rows]
    assert pickle.loads(pickle.dumps(found[3])) == rows[3]


@pytest.mark.parametrize("format", ["table", "csv", "json", "parquet"])
def test_saving_does_not_make_whole_columns(format, tmp_path):
    found = itemsift.frequent(SMALL, min_count=1)
    found.save(tmp_path / "out", format=format)
    assert not found.columns._made


def test_columns_that_cannot_fit_are_refused(monkeypatch):
    found = itemsift.frequent([range(20)], min_count=1)
    monkeypatch.setattr("itemsift.miners.frequent.result.available_memory", lambda: 1 << 20)
    with pytest.raises(itemsift.InputError, match="1,048,575 itemsets would not fit"):
        found["items"]
    assert found[-1].items == tuple(range(20))


@pytest.mark.parametrize("kind", ["all", "closed", "maximal", "generators", "nonderivable"])
def test_the_memory_limit_leaves_the_result_for_a_smaller_size(kind):
    records = [np.flatnonzero(row).tolist() for row in DENSE] + [[50, 51]] * 20
    with pytest.warns(itemsift.PartialResultWarning, match="memory limit.*`ranges`.*`mine`"):
        found = itemsift.frequent(records, min_count=20, kind=kind, memory_limit="2MB")
    assert not found.complete
    smaller = itemsift.frequent(records, min_count=20, kind=kind, max_size=found.exact_up_to)
    assert len(found)
    assert found.to_polars().drop("partial").equals(smaller.to_polars())


@pytest.mark.parametrize("kind", ["all", "closed", "closed from the records", "maximal"])
@pytest.mark.parametrize("checks", range(28))
def test_a_stop_at_any_point_is_exact_up_to_its_size(kind, checks, monkeypatch, recwarn):
    kind, _, from_records = kind.partition(" ")
    monkeypatch.setattr("itemsift.miners.frequent.search.is_quicker", lambda *_: from_records)
    check, calls = itemsift.runtime.budget.Budget.check, iter(range(1000))

    def interrupted(budget, held=0):
        if next(calls) == checks:
            budget.stop("interrupt")
        check(budget, held)

    monkeypatch.setattr("itemsift.runtime.budget.Budget.check", interrupted)
    found = itemsift.frequent([*SMALL, ["x"], ["x"]], min_count=2, kind=kind)
    whole = oracle.frequent([*SMALL, ["x"], ["x"]], 2, kind)
    size = 5 if found.complete else found.exact_up_to
    assert counts(found) == {x: count for x, count in whole.items() if len(x) <= size}
    assert len(recwarn) == (not found.complete)


def test_mlxtend_makes_its_rules_from_our_frame():
    import pandas as pd
    from mlxtend.frequent_patterns import apriori, association_rules

    onehot = pd.DataFrame([{item: item in record for item in "abcde"} for record in SMALL])
    ours = itemsift.frequent(onehot, min_support=0.25).to_mlxtend()
    theirs = apriori(onehot, min_support=0.25, use_colnames=True)
    assert list(ours.columns) == list(theirs.columns)

    def rules(frame):
        made = association_rules(frame, len(onehot), min_threshold=0.6)
        return set(zip(made.antecedents, made.consequents, made.confidence, strict=True))

    assert rules(ours) == rules(theirs) != set()


def test_the_command(tmp_path, capsys):
    path = tmp_path / "baskets.txt"
    path.write_text("".join(" ".join(record) + "\n" for record in SMALL))

    def run(arguments, status=0):
        assert main(["frequent", str(path), "--format", "json", *arguments.split()]) == status
        out, err = capsys.readouterr()
        return json.loads(out) if out else err

    rows = run("--min-support 0.4 --kind closed --max-size 2")["itemsets"]
    assert {frozenset(r["items"]): r["count"] for r in rows} == oracle.frequent(
        SMALL, 3, "closed", 2
    )
    levels = run("--min-count 2 --max-support 0.7")["levels"]
    assert levels[-1] == {"size": 2, "candidates": 1, "frequent": 1}
    assert "--min-support" in run("", status=2)
    assert run("--min-count 1 --time-limit 1e-9", status=3)["complete"] is False
