"""Each bound, directly: it lets through every superset that the oracle knows, and no more."""

import math
from itertools import combinations

import numpy as np
import pytest
from oracles.opus import exact_log10
from selfsufficient.cases import KINDS, Case, baskets, random_case

from itemsift.stats.pruning.screens import ItemMargins
from itemsift.stats.pruning.strata_margins import keep_promising
from itemsift.stats.scores import Thresholds


def own_thresholds(score, factor=1.0):
    """What the itemset just reaches, one figure at a time; or `factor` times as much."""
    log_p = exact_log10(score.p) * math.log(10)
    return {
        "leverage": Thresholds(min_leverage=factor * float(score.leverage), max_log_p=0.0),
        "lift": Thresholds(min_lift=factor * float(score.lift), max_log_p=0.0),
        "p": Thresholds(max_log_p=min(factor * log_p + 1e-12, 0.0)),
    }


class Bounded:
    def __init__(self, case):
        self.test = case.mine(max_size=2).config.test
        self.data = self.test.data
        self.bounds = self.test.screen(np.arange(self.data.n_items, dtype=np.int32)).bounds

    def least_count(self, items, thresholds):
        return self.bounds.min_counts(self.data.encode(items), thresholds).max()

    def may_extend(self, items, thresholds):
        """By the bound of a node with its counts by stratum, from its first item."""
        codes, (sizes, by_item, *_) = self.data.encode(items), ItemMargins.of(self.data)
        found = self.data.backend.stratum_counts(codes[None], self.data.counts[codes[:1]])
        keep, sizes, n = np.empty(1, bool), sizes.astype(float), self.data.n_records
        keep_promising(found, codes[:1], by_item, sizes, n, thresholds, 0 * sizes, keep)
        return keep[0]


def scores_of(case, most_items):
    oracle = case.oracle()
    itemsets = (x for size in range(2, most_items + 1) for x in combinations(oracle.items, size))
    return [score for x in itemsets if oracle.cover(x) and (score := oracle.score(x)).count]


@pytest.mark.parametrize("kind", KINDS)
def test_no_itemset_is_below_the_least_count_for_its_own_figures(kind):
    for seed in range(8):
        case = random_case(seed, **KINDS[kind])
        bounded = Bounded(case)
        for score in scores_of(case, 4):
            for thresholds in own_thresholds(score).values():
                assert bounded.least_count(score.items, thresholds) <= score.count, score.items


@pytest.mark.parametrize("kind", ["stores", "size", "stores and size"])
def test_no_node_is_dropped_that_has_a_good_enough_superset(kind):
    for seed in range(6):
        case = random_case(seed, **KINDS[kind])
        bounded = Bounded(case)
        for score in scores_of(case, 3):
            for pair in combinations(score.items, 2):
                for thresholds in own_thresholds(score).values():
                    assert bounded.may_extend(pair, thresholds), (score.items, pair)
                    assert bounded.may_extend(pair[::-1], thresholds), (score.items, pair)


def in_stores(*stores):
    labels = [number for number, records in enumerate(stores) for _ in records]
    return Case([record for records in stores for record in records], stores=labels)


BEST_CASES = {  # b and c never occur without a, nor without each other
    "plain": (Case(baskets(abc=40, a=110, _=350)), "leverage lift p"),
    "unknowns": (Case(baskets(abc=40, a=60, _=300), {"b": set(range(40, 100))}), "leverage p"),
    "equal rates": (
        in_stores(baskets(abc=40, a=20, _=140), baskets(abc=9, a=21, _=70)),
        "leverage",
    ),
    "the rarer store": (in_stores(baskets(abc=30, a=20, _=200), baskets(a=60, _=40)), "lift"),
    "tiny strata": (in_stores(*[baskets(abc=1, _=5)] * 9, baskets(a=2, _=1)), "p"),
}


@pytest.mark.parametrize("name", BEST_CASES)
def test_the_least_count_is_that_of_the_best_case(name):
    case, figures = BEST_CASES[name]
    bounded, score = Bounded(case), case.oracle().score(("a", "b", "c"))
    for figure in figures.split():
        assert bounded.least_count("a", own_thresholds(score)[figure]) <= score.count
        assert bounded.least_count("a", own_thresholds(score, 1.001)[figure]) > score.count


@pytest.mark.parametrize(
    ("case", "figures"),
    [
        (in_stores(baskets(abc=12, a=30, _=50), baskets(abc=7, a=4, _=90)), "leverage p"),
        BEST_CASES["the rarer store"],
    ],
)
def test_the_bound_by_stratum_is_that_of_the_best_case(case, figures):
    bounded, score = Bounded(case), case.oracle().score(("a", "b", "c"))
    for figure in figures.split():
        assert bounded.may_extend(["a", "b"], own_thresholds(score)[figure])
        assert not bounded.may_extend(["a", "b"], own_thresholds(score, 1.001)[figure])
