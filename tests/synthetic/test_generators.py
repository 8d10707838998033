"""Each generator's records are checked against the model that it says they came from."""

import json
from itertools import combinations

import numpy as np
import pytest

import itemsift
from itemsift import InputError, synthetic
from itemsift.cli import build_parser, main

MODELS = ["independent", "planted", "bayes_net", "quest", "skewed"]


def matrix(data, n_items):
    held = np.zeros((data.n_records, n_items + 1), bool)
    for item in data.items:
        held[data.records([item]), item] = True
    return held


def assert_like_chance(outcomes, chance):
    spread = (len(outcomes) * chance * (1 - chance)) ** 0.5
    assert abs(outcomes.sum() - len(outcomes) * chance) <= 5 * spread + 3


@pytest.mark.parametrize("model", MODELS)
def test_a_seed_fixes_the_records_and_the_model_at_any_size(model):
    make = getattr(synthetic, model)
    first, again, other = (b"".join(make(300, seed=seed).basket_text()) for seed in (1, 1, 2))
    assert first == again != other
    assert make(10, seed=1).truth.to_dict() == make(300, seed=1).truth.to_dict() != {}


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("n_records", [1, 700])
def test_the_file_holds_the_records(model, n_records, tmp_path):
    data = getattr(synthetic, model)(n_records)
    data.write(tmp_path / "baskets.txt")
    baskets = [[] for _ in range(n_records)]
    for item in data.items:
        records = data.records([item])
        assert records and records == sorted(set(records))
        for record in records:
            baskets[record].append(str(item))
    assert (tmp_path / "baskets.txt").read_text() == "".join(" ".join(b) + "\n" for b in baskets)
    assert data.n_empty == baskets.count([])


def test_a_file_of_many_pieces_is_whole():
    data = synthetic.independent(150_000)
    text = b"".join(data.basket_text())
    assert text.count(b"\n") == 150_000
    assert text.count(b" ") == data.counts.sum() - (150_000 - data.n_empty)


def test_independent_items_pair_up_by_chance():
    data = synthetic.independent(40_000, n_items=12)
    held, chances = matrix(data, 12)[:, 1:], data.truth.frequencies
    assert ((chances >= 0.05) & (chances <= 0.25)).all()
    for a, b in combinations(range(12), 2):
        assert_like_chance(held[:, a] & held[:, b], chances[a] * chances[b])


def test_planted_items_have_the_support_of_their_itemsets_and_the_noise():
    data = synthetic.planted(40_000)
    held, planted = matrix(data, 100), data.truth.itemsets
    assert len(planted) == 15
    for itemset, chance in planted.items():
        assert 3 <= len(itemset) <= 7 and max(itemset) <= 50 and 0.01 <= chance <= 0.2
        assert held[:, itemset].all(1).mean() > 0.8 * chance * 0.98 ** len(itemset)
    for item in range(1, 101):
        absent = np.prod([1 - chance for itemset, chance in planted.items() if item in itemset])
        assert_like_chance(held[:, item], 0.98 * (1 - absent) + 0.02 * absent)


def test_a_bayes_net_follows_its_tables():
    data = synthetic.bayes_net(30_000)
    held, network = matrix(data, 100), data.truth.network
    assert sum(len(node.parents) for node in network.values()) == 250
    for item, (parents, chances) in network.items():
        assert len(parents) <= 5 and all(parent < item for parent in parents)
        state = held[:, parents] @ (1 << np.arange(len(parents)))
        for index, chance in enumerate(chances):
            assert_like_chance(held[state == index, item], chance)


def test_quest_baskets_have_their_length_and_their_itemsets():
    data = synthetic.quest(30_000, mean_length=12)
    assert data.counts.sum() / data.n_records == pytest.approx(12, rel=0.05)
    long = [itemset for itemset in data.truth.itemsets if len(itemset) == 4]
    heaviest = max(long, key=data.truth.itemsets.get)
    assert data.count(heaviest) > 30  # by chance alone, far less than one


def test_uncorrupted_quest_baskets_are_unions_of_whole_itemsets():
    data = synthetic.quest(500, n_itemsets=20, corruption=0)
    for row in matrix(data, 1000):
        basket = set(np.flatnonzero(row))
        assert basket == set().union(*(x for x in data.truth.itemsets if basket.issuperset(x)))


def test_skewed_items_keep_their_law_and_all_occur():
    data = synthetic.skewed(20_000, n_items=50_000, mean_length=9, n_itemsets=5)
    chances = data.truth.frequencies
    assert data.n_items == 50_000 and (data.counts <= 2).mean() > 0.8
    assert chances[0] == 0.8 and chances.sum() == pytest.approx(9, rel=1e-3)
    for item in range(1, 200):
        assert_like_chance(np.isin(range(20_000), data.records([item])), chances[item - 1])
    planted = {itemset: chance * 20_000 for itemset, chance in data.truth.itemsets.items()}
    assert len(planted) > 50 and min(planted.values()) < 8 < 100 < max(planted.values())
    for itemset, expected in planted.items():
        assert data.count(itemset) > expected - 4 * expected**0.5


@pytest.mark.parametrize(
    ("itemset", "expected"),
    [
        ({1, 2, 3}, "exact"),
        ({2, 3}, "intersection"),
        ({1, 2}, "subset"),
        ({1, 2, 4}, "union-subset"),
        ({1, 2, 7, 8}, "union-subset"),
        ({1, 2, 7}, "unrelated"),
        ({1, 2, 3, 99}, "unrelated"),
    ],
)
def test_recovery_classes(itemset, expected):
    assert synthetic.recovery_class(itemset, [(1, 2, 3), (2, 3, 4), (7, 8, 9)]) == expected


def test_mining_planted_data_finds_nothing_unrelated():
    data = synthetic.planted(5000)
    found = itemsift.mine(data)
    classes = synthetic.recovery(found, data.truth.itemsets)
    assert classes["exact"] > 0 == classes["unrelated"] and sum(classes.values()) == len(found)


@pytest.mark.parametrize(
    ("model", "options", "cause"),
    [
        ("independent", {"n_records": 0}, "n_records"),
        ("independent", {"n_records": 2**31 - 1, "n_items": 10**6}, "GiB"),
        ("independent", {"supports": (0.3, 0.1)}, "lowest value first"),
        ("independent", {"supports": 0.3}, "pair"),
        ("independent", {"seed": -1}, "seed"),
        ("planted", {"noise": float("nan")}, "noise"),
        ("planted", {"n_items": 6}, "pool"),
        ("planted", {"n_items": 6, "sizes": (3, 3)}, "too few items"),
        ("bayes_net", {"n_items": 5}, "10 edges"),
        ("quest", {"mean_length": 2000}, "mean_length"),
        ("skewed", {"n_items": 5}, "mean_length"),
    ],
)
def test_bad_options_are_named(model, options, cause):
    with pytest.raises(InputError, match=cause):
        getattr(synthetic, model)(**{"n_records": 10, **options})


@pytest.mark.parametrize("model", MODELS)
def test_the_command_has_every_option(model):
    for name, default in getattr(synthetic, model).__kwdefaults__.items():
        values = map(str, np.atleast_1d(7 if default is None else default))
        words = ["generate", model.replace("_", "-"), "5", f"--{name.replace('_', '-')}", *values]
        assert name in vars(build_parser().parse_args(words))


def test_the_command_writes_baskets_and_truth(tmp_path, capsys):
    baskets, truth = tmp_path / "baskets.txt", tmp_path / "truth.json"
    words = ["generate", "planted", "200", "--sizes", "2", "3", "-o", str(baskets)]
    assert main([*words, "--truth", str(truth)]) == 0
    data = synthetic.planted(200, sizes=(2, 3))
    assert baskets.read_bytes() == b"".join(data.basket_text())
    assert json.loads(truth.read_text()) == data.truth.to_dict()
    assert "--keep-empty" in capsys.readouterr().err
    assert main([*words, "--truth", str(baskets)]) == 2
    assert baskets.read_bytes() == b"".join(data.basket_text())
