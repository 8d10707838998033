import math
import pickle
import random
from itertools import islice

from hypothesis import given, settings
from hypothesis import strategies as st
from oracles.bands import Model
from oracles.frequent import all_counts

import itemsift

tenths = st.integers(1, 10).map(lambda tenth: tenth / 10)
edges = st.sets(tenths, min_size=1, max_size=4).map(sorted)


@st.composite
def dense_records(draw):
    rng = random.Random(draw(st.integers(0, 10**6)))
    chances = [rng.choice([0.2, 0.5, 0.7, 0.8, 0.9, 1]) for _ in range(rng.randint(2, 7))]
    records = [
        [i for i, p in enumerate(chances) if rng.random() < p] for _ in range(rng.randrange(30))
    ]
    return [*records, [0, 1]]


@given(dense_records(), edges, tenths)
def test_bounds_follow_the_definition_and_hold(records, edges, mine_below):
    model = itemsift.ranges(records, edges=edges, mine_below=mine_below)
    oracle = Model(records, edges, mine_below)
    for x, count in oracle.counts.items():
        low, high = bounds = model.bounds(x)
        assert low <= count <= high
        if x:
            assert (bounds, bounds.verified) == (oracle.bounds(x), oracle.is_verified(x))


@given(dense_records(), edges, tenths, tenths)
def test_the_certainly_frequent_are_counted_and_listed(records, edges, mine_below, support):
    model = itemsift.ranges(records, edges=edges, mine_below=mine_below)
    listed = list(model.iter_frequent(support))
    expected = Model(records, edges, mine_below).certainly_frequent(support)
    assert sorted(listed) == sorted(tuple(sorted(x)) for x in expected)
    assert model.count_frequent(support) == len(listed)


@settings(max_examples=60)
@given(dense_records(), edges, tenths, st.none() | st.integers(1, 3), st.randoms())
def test_confidences_and_verdicts_hold_at_any_depth(records, edges, support, max_size, rng):
    model = itemsift.ranges(records, edges=edges, mine_below=1, max_size=max_size)
    counts = all_counts(records)
    assert model.count_frequent(support) == sum(1 for _ in model.iter_frequent(support))
    for xy, count in islice(counts.items(), 1, None):
        frequent = count / len(records) >= support
        assert model.verdict(xy, support) in ("unknown", "frequent" if frequent else "infrequent")
        assert model.bounds(xy).low <= count <= model.bounds(xy).high
        x = frozenset(rng.sample(sorted(xy), rng.randrange(len(xy))))
        low, high = bounds = model.confidence(x, xy - x)
        assert 0 <= low <= high <= 1
        if counts[x]:
            assert low <= count / counts[x] <= high
        assert low == high or not bounds.verified


EXAMPLE = [["a", "c"], ["a", "d"], ["a", "c"], ["b", "d"]]


def test_example_1_of_the_paper():
    model = itemsift.ranges(EXAMPLE, edges=[0.1, 0.5, 0.6])
    assert sorted(map("".join, model.iter_frequent(0.1))) == ["a", "ac", "ad", "b", "c", "d"]
    assert str(model.bounds(["c", "a"])).splitlines() == [
        "{a, c}: count 1 to 2 (inferred).",
        "  At least 1: of 4 records, 2 lack {c}, 1 lack {a}.",
        "  At most 2: that is the count of {c}.",
    ]
    assert "did not reach the lower edge of band [0.5, 0.6)" in str(model.bounds(["c", "d"]))
    verdicts = [model.verdict(list(x), 0.5) for x in ("a", "ac", "cd")]
    assert verdicts == ["frequent", "unknown", "infrequent"]
    assert model.confidence("c", "a") == (0.5, 1.0)


def items_at_90_percent(n_items):
    return [[item for item in range(n_items) if item % 10 != record] for record in range(10)]


def test_the_44_items_of_the_paper():
    model = itemsift.ranges(items_at_90_percent(44))
    assert model.count_frequent(0.1) == 932_778_748
    assert len(list(islice(model.iter_frequent(0.1), 50))) == 50


def test_counts_stay_exact_beyond_64_bits():
    records = [[*record, *range(-70, 0)] for record in items_at_90_percent(900)]
    chosen = sum(math.comb(900, size) for size in range(10))
    assert itemsift.ranges(records).count_frequent(0.1) == chosen * 2**70 - 1


def test_confidence_uses_the_records_that_lack_the_consequent():
    records = [["a", "b", "c"]] * 8 + [["a"], ["b", "c"]]
    low, _ = itemsift.ranges(records, mine_below=0).confidence(["a", "b"], ["c"])
    assert low == 7 / 8  # the counts' own bounds give only 7 / 9


def test_queries_do_not_need_the_records():
    model = itemsift.ranges(EXAMPLE, edges=[0.1, 0.5, 0.6])
    vars(model.data).update(covers=None, backend=None)
    assert (model.bounds(["a", "d"]), model.count_frequent(0.25)) == ((1, 2), 6)
    assert pickle.loads(pickle.dumps(model.bounds("a"))).verified
