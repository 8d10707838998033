"""`explain` gives the oracle's verdict and figures for every itemset."""

import random
from itertools import combinations

import pytest
from oracles.opus import exact_log10
from selfsufficient.cases import (
    KINDS,
    Case,
    assert_figures,
    baskets,
    near,
    random_case,
    random_options,
)

import itemsift


def check_explanation(found, oracle, mined, items, redundancy):
    said, score = found.explain(items[::-1]), oracle.score(items)
    assert said.items == items
    assert said.verdict in oracle.verdicts(items, mined, redundancy=redundancy), items
    assert_figures(said, score)
    assert said.log10_critical_value == near(exact_log10(oracle.critical(len(items))))

    sufficient = [other.items for other, verdict in mined if verdict == "self-sufficient"]
    if said.verdict == "not-independently-productive":
        score = oracle.score(items, oracle.claimed(items, sufficient))
    if said.verdict in ("self-sufficient", "not-independently-productive"):
        assert set(said.supersets) == {other for other in sufficient if set(other) > set(items)}
    if said.verdict == "redundant":
        implying = tuple(sorted({*said.subsumed, said.subsuming_item}))
        assert set(said.subsumed) < set(implying) < set(items)
        assert oracle.cover(implying) == oracle.cover(said.subsumed)

    named = {said.partition.left, said.partition.right}
    (split,) = (split for split in score.splits if {split.left, split.right} == named)
    assert (said.count, said.partition.n_records) == (score.count, score.n_domain)
    assert said.expected == near(split.expected)
    assert said.log10_p == near(exact_log10(split.p))
    assert said.log10_p == near(exact_log10(score.p))
    within = score.p <= oracle.critical(len(items))
    assert f"{'within' if within else 'above'} the critical value" in str(said)
    return said.verdict


@pytest.mark.parametrize("kind", ["plain", "blanks", "stores", "blanks and stores"])
def test_every_itemset(kind):
    verdicts = set()
    for seed in range(5):
        case = random_case(seed, **KINDS[kind])
        options = random_options(random.Random(seed), case) if seed % 2 else {"k": 12}
        options.pop("filter", None)
        found, oracle, mined = case.check(**options)
        for size in range(2, len(case.items) + 1):
            for items in combinations(sorted(case.items), size):
                redundancy = options.get("redundancy", True)
                verdicts.add(check_explanation(found, oracle, mined, items, redundancy))
    assert len(verdicts) == 5


def test_skipping_the_filter_leaves_the_verdicts_as_they_are():
    case = random_case(2)
    unfiltered = case.mine(k=None, filter=False)
    mined = case.oracle().mine(None)
    assert len({verdict for _, verdict in mined}) == 2
    for score, verdict in mined:
        assert unfiltered.explain(score.items).verdict == verdict


def test_a_single_item_is_not_productive():
    said = itemsift.explain(baskets(ab=9, a=2, _=20), ["a"])
    assert (said.verdict, said.count) == ("not-productive", 11)


def test_items_that_never_meet():
    said = itemsift.explain(baskets(a=10, b=20, _=10), ["a", "b"])
    assert (said.verdict, said.count, said.expected, said.p_value) == ("not-productive", 0, 5, 1)


def test_columns_that_are_never_known_together():
    blanks = {"a": set(range(10, 20)), "b": set(range(10))}
    said = Case(baskets(a=5, c=5, b=5, _=5), blanks).mine().explain(["a", "b"])
    assert (said.verdict, said.partition.n_records, said.p_value) == ("not-productive", 0, 1)


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"k": 1}, "not in the top 1"),
        ({"excluding": "c"}, "excluded"),
        ({"including": "a"}, "none of the items"),
    ],
)
def test_it_says_why_a_productive_itemset_is_out(options, reason):
    said = itemsift.explain(baskets(ab=30, cd=20, _=50), ["c", "d"], **options)
    assert said.verdict == "outside-top-k"
    assert reason in str(said)


def test_the_sentence_has_the_numbers():
    sentence = str(itemsift.explain(baskets(ab=30, a=10, b=20, _=140), ["a", "b"]))
    for part in "{a, b}", "self-sufficient", "30 records", "10.0 would be expected", "0.025":
        assert part in sentence


def test_an_explanation_says_when_its_search_was_stopped():
    records = [["a", "b", "c"]] * 40 + [["a"], ["b"], ["c"], ["d"]] * 40
    with pytest.warns(itemsift.PartialResultWarning):
        said = itemsift.explain(records, ["a", "b"], time_limit=1e-9)
    assert (said.complete, said.stopped_by) == (False, "time_limit")
    assert "Partial result: the time limit" in str(said)
    assert said.to_dict()["complete"] is False

    said = itemsift.explain(records, ["a", "b"])
    assert said.complete and "Partial" not in str(said)
