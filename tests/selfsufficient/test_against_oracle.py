"""`mine` equals the brute-force oracle in order, figures and verdicts."""

import os
import random
from itertools import pairwise

import pytest
from selfsufficient.cases import KINDS, Case, baskets, random_case, random_options, rows_of

SEEDS = range(int(os.environ.get("ITEMSIFT_TEST_SEEDS", 10)))  # raise it for a longer hunt


def floating(function):
    """The oracle passes fractions; with floats on both sides, ties fall alike."""
    return lambda *supports: function(*map(float, supports))


MEASURES = {
    "jaccard": floating(lambda x, y, z: x / (y + z - x)),
    "cosine": floating(lambda x, y, z: x / (y * z) ** 0.5),
    "confidence": floating(lambda x, y, z: x / y),
    "support": floating(lambda x, y, z: x),
    "negative": floating(lambda x, y, z: x - y * z - 5),
    "constant": floating(lambda x, y, z: 1.0),
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", SEEDS)
def test_any_mixture_of_options(kind, seed):
    case, rng = random_case(seed, **KINDS[kind]), random.Random(f"{kind} {seed}")
    case.check()
    for _ in range(8):
        case.check(**random_options(rng, case))


@pytest.mark.parametrize("measure", ["leverage", "lift"])
@pytest.mark.parametrize("kind", ["plain", "blanks", "stores"])
def test_k_can_cut_through_any_tie(kind, measure):
    cuts = 0
    for seed in SEEDS:
        case = random_case(seed, **KINDS[kind])
        values = [score.value(measure) for score in case.oracle().top(None, measure)]
        tied = [k for k, (a, b) in enumerate(pairwise(values), 1) if a == b]
        for k in tied[:6]:
            case.check(k=k, measure=measure)
            cuts += 1
    assert cuts >= 5


def test_the_random_cases_are_rich_enough_to_prove_something():
    for kind, longest in {"plain": 5, "blanks": 5, "stores": 4}.items():
        seen = {
            (len(score.items), verdict)
            for seed in SEEDS
            for score, verdict in random_case(seed, **KINDS[kind]).oracle().mine(None)
        }
        assert {(size, "self-sufficient") for size in range(2, longest + 1)} <= seen
        assert {(size, "not-independently-productive") for size in range(2, longest)} <= seen


@pytest.mark.parametrize("name", MEASURES)
def test_a_measure_of_ones_own(name):
    for seed in SEEDS:
        case, rng = random_case(seed), random.Random(f"{name} {seed}")
        case.check(k=3, measure=MEASURES[name])
        case.check(**random_options(rng, case) | {"measure": MEASURES[name]})


@pytest.mark.parametrize("kind", KINDS)
def test_row_order_and_threads_change_nothing(kind):
    for seed in SEEDS[:4]:
        case = random_case(seed, **KINDS[kind])
        for options in {"k": 4}, {"k": 4, "measure": "lift"}, {"k": None, "correction": False}:
            wanted = rows_of(case.mine(threads=1, **options))
            for threads in 2, 5:
                assert rows_of(case.shuffled(threads).mine(threads=threads, **options)) == wanted


@pytest.mark.parametrize("blanks", [False, True])
@pytest.mark.parametrize("stores", [False, True])
def test_a_handful_of_records(blanks, stores):
    """Empty domains, strata of one record, full covers and p = 1 all turn up here."""
    n_found = 0
    for seed in range(8 * len(SEEDS)):
        rng = random.Random(seed)
        n = rng.randint(1, 12)
        unknown = {item: {r for r in range(n) if rng.random() < 0.2} for item in "ab" if blanks}
        records = [
            {i for i in "abcde" if rng.random() < 0.6 and r not in unknown.get(i, ())}
            for r in range(n)
        ]
        case = Case(records, unknown, [rng.randrange(3) for _ in records] if stores else None)
        if len(case.items) == 5:
            lenient = {"correction": False, "alpha": rng.choice([0.2, 0.5, 0.9])}
            n_found += len(case.check(**random_options(rng, case) | lenient)[0])
    assert n_found > 20


@pytest.mark.parametrize("size", [3, 4, 5, 6])
def test_an_association_that_no_subset_shows(size):
    """With even parity, any proper subset of the items is exactly independent."""
    items = "abcdef"[:size]
    records = [
        {item for place, item in enumerate(items) if mask >> place & 1}
        for mask in range(1 << size)
        if (size - mask.bit_count()) % 2 == 0
    ]
    for measure in "leverage", "lift":
        found, *_ = Case(records * 30).check(k=1, measure=measure)
        assert [row.items for row in found] == [tuple(items)]


@pytest.mark.parametrize(
    ("records", "options"),
    [
        (baskets(ab=3, _=3), {"correction": False}),  # 1/20
        (baskets(ab=1, _=19), {"correction": False}),
        (baskets(ab=1, _=39), {}),  # 1/40, with two items
        (baskets(ab=1, c=1, _=118), {}),  # 1/120, with three
        (baskets(ab=1, c=1, d=1, e=1, _=396), {}),
        (baskets(ab=1, a=1, _=198), {"correction": False, "alpha": 0.01}),
    ],
)
def test_a_p_equal_to_the_critical_value_passes(records, options):
    found, oracle, _ = Case(records).check(**options)
    assert oracle.score(("a", "b")).p == oracle.critical(2)
    assert [row.items for row in found] == [("a", "b")]
    assert "within the critical value" in str(found.explain(["a", "b"]))
    assert len(Case(records).check(**options, including="a")[0]) == 1
    assert len(Case(records[:-1]).check(**options)[0]) == 0


def test_a_stratified_p_equal_to_the_critical_value_passes():
    case = Case(baskets(ab=1, _=4) + baskets(ab=1, _=7), stores=[0] * 5 + [1] * 8)
    found, oracle, _ = case.check()
    assert oracle.score(("a", "b")).p == oracle.critical(2)
    assert len(found) == 1


def test_three_identical_items_give_three_pairs_and_no_triple():
    case = Case(baskets(abc=20, _=30))
    assert [row.items for row in case.check()[0]] == [("a", "b"), ("a", "c"), ("b", "c")]
    assert ("a", "b", "c") in [row.items for row in case.check(redundancy=False)[0]]


def test_numbers_tie_in_numeric_order():
    case = Case([{10, 11}] * 9 + [{9, 100}] * 9 + [{2, 300}] * 9 + [set()] * 20)
    assert [row.items for row in case.check(k=2)[0]] == [(2, 300), (9, 100)]
