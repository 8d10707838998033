import json

import pytest
from oracles import frequent as oracle

import itemsift
from itemsift.cli import main

RECORDS = [
    list(text) for text in ["abcx", "abcx", "abx", "acx", "dex", "dex", "dx", "ex", "fx", "b"]
]


@pytest.fixture
def model():
    return itemsift.ranges(RECORDS, edges=[0.2, 0.6])


def test_the_tables_of_bands_and_levels(model):
    rows = [tuple(vars(row).values()) for row in model.bands()]
    assert rows == [(0.2, 0.6, 5, True, 11, 5), (0.6, float("inf"), 1, False, 0, 0)]
    levels = oracle.apriori_levels(oracle.frequent(RECORDS, 2, items_below=6))[1:]
    assert [(row.size, row.candidates, row.frequent) for row in model.levels()] == levels
    assert "18, of which 11 verified and 7 inferred" in repr(model)


def test_verified_itemsets_and_their_rules(model):
    expected = oracle.frequent(RECORDS, 2, items_below=6) | {frozenset("x"): 9}
    assert {frozenset(row.items): row.count for row in model.verified} == expected
    certain = {(rule.antecedents, rule.consequents) for rule in model.rules(min_confidence=1)}
    assert certain == {(("c",), ("a",)), (("b", "c"), ("a",))}


def test_verify_sets_the_count_beside_the_bounds(model):
    rows = model.verify([["x", "a", "b"], ["d", "e"], "f"])
    assert [(row.items, row.count, row.low, row.high, row.status) for row in rows] == [
        (("a", "b", "x"), 3, 2, 3, "inferred"),
        (("d", "e"), 2, 2, 2, "verified"),
        (("f",), 1, 1, 1, "verified"),
    ]
    long = itemsift.ranges([range(70), range(60), range(50)]).verify([range(55), range(45)])
    assert long["count"].tolist() == [2, 3]


@pytest.mark.parametrize("edges", [[], [0.3, 0.2], [0.2, 0.2], [10, 20], [0], "0.1", [None]])
def test_bad_edges(edges):
    with pytest.raises(itemsift.InputError, match="edge"):
        itemsift.ranges(RECORDS, edges=edges)


def test_bad_queries(model):
    with pytest.raises(itemsift.InputError, match="no item 'z'"):
        model.bounds(["a", "z"])
    with pytest.raises(itemsift.InputError, match="consequent"):
        model.confidence(["a", "b"], ["b"])
    with pytest.raises(itemsift.InputError, match="min_support"):
        model.iter_frequent(10)


def test_a_stopped_model_says_so_and_its_bounds_hold():
    records = [range(40), range(40), [], [], [], [], [99]]
    with pytest.warns(itemsift.PartialResultWarning, match="memory"):
        model = itemsift.ranges(records, memory_limit="2MB")
    assert not model.complete
    assert model.bounds(range(model.exact_up_to)).verified
    assert model.bounds(range(40)) == (0, 2)
    assert "Add edges" in repr(model)


@pytest.fixture
def command(tmp_path, capsys):
    path = tmp_path / "baskets.txt"
    path.write_text("".join(" ".join(record) + "\n" for record in RECORDS))

    def run(arguments, status=0):
        options = ["--edges", "0.2,0.6", "--format", "json", *arguments.split()]
        assert main(["ranges", str(path), *options]) == status
        out, err = capsys.readouterr()
        return err if status else json.loads(out)

    return run


def test_command_tables(command):
    shown = command("")
    assert (shown["certainly_frequent"], len(shown["bands"]), len(shown["levels"])) == (18, 2, 2)
    assert command("--levels")["levels"] == shown["levels"]
    assert len(command("--verified")["itemsets"]) == 11
    assert len(command("--list 3")["itemsets"]) == 3
    assert all(row["low"] >= 3 for row in command("--list 99 --min-support 0.3")["itemsets"])


def test_command_queries(command):
    answer = command("--bounds a,b x --min-support 0.3 --verify")
    assert [answer[key] for key in ("low", "high", "verdict", "true_value")] == [2, 3, "unknown", 3]
    answer = command("--antecedent a --consequent x --verify")
    assert [answer[key] for key in ("low", "high", "true_value")] == [0.75, 1, 1]
    assert "both" in command("--antecedent a", status=2)
    assert "no item 'z'" in command("--bounds z", status=2)
