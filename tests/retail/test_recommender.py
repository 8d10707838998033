import pickle
from collections import Counter
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from oracles.retail import offer_scores

import itemsift
from itemsift.miners.recommender import fitting


def shop(seed=0, n=600):
    rng = np.random.default_rng(seed)
    cells = rng.random((n, 14)) < np.geomspace(0.4, 0.04, 14) * rng.lognormal(0, 0.5, (n, 1))
    cells[:, 12] |= cells[:, 11] & (rng.random(n) < 0.7)
    cells[: n // 2, 3:5] |= rng.random((n // 2, 2)) < 0.4
    return [{f"i{item:02}" for item in np.flatnonzero(row)} for row in cells if row.any()]


def as_lines(baskets, **columns):
    frame = pl.DataFrame(
        {"order": range(len(baskets)), "item": list(map(sorted, baskets)), **columns}
    )
    return itemsift.read(frame.explode("item"), layout="long", id="order", item="item")


@pytest.mark.parametrize("head", [14, 6])
@pytest.mark.parametrize("allowing", ["nothing", "size", "card", "store"])
def test_scores_match_the_oracle(head, allowing, monkeypatch):
    monkeypatch.setattr(fitting, "HEAD", head)
    monkeypatch.setattr(fitting, "_PAIRS_AT_ONCE", 5)
    baskets = shop()
    cards, stores = ([int(row**power) for row in range(len(baskets))] for power in (0.5, 0.12))
    weights = {
        "size": [max(len(basket), 2) ** -0.5 for basket in baskets],
        "card": [cards.count(card) ** -0.25 for card in cards],
    }.get(allowing, [1] * len(baskets))
    options = {"nothing": {}, "card": {"cluster": "card"}}.get(allowing, {"given": allowing})
    model = itemsift.recommender(
        as_lines(baskets, card=cards, store=stores), adjust=False, **options
    )
    for basket in [], ["i11"], ["i00", "i03", "i13"]:
        right = offer_scores(
            baskets, weights, basket, head, stores if allowing == "store" else None
        )
        offers = model.recommend(basket, n=99)
        assert dict(zip(offers["item"], offers["score"], strict=True)) == pytest.approx(right)
        assert list(model.recommend(basket, 3)["item"]) == sorted(right, key=right.get)[:-4:-1]


def test_only_the_heaviest_links_are_kept(monkeypatch):
    monkeypatch.setattr(fitting, "HEAD", 1)
    data = itemsift.read(shop())
    every = fitting.Fit(data).links()
    monkeypatch.setattr(fitting, "MOST_LINKS", 2)
    kept = fitting.Fit(data).links()
    for item in range(data.n_items):
        heaviest = sorted(every.weights[every.sources == item])[-2:]
        assert sorted(kept.weights[kept.sources == item]) == heaviest


def test_every_reason_is_true():
    baskets = shop()
    offers = itemsift.recommender(baskets, adjust=False).recommend_many(baskets[:80], n=4)
    assert set(Counter(offers["basket"]).values()) == {4}
    assert {"popular", "bought with i11"} <= set(offers["reason"])
    for offer in offers:
        basket, holders = baskets[offer.basket], [b for b in baskets if b >= {*offer.antecedents}]
        assert offer.item not in basket and basket >= {*offer.antecedents}
        assert offer.count == sum(offer.item in b for b in holders)
        assert offer.confidence == pytest.approx(offer.count / len(holders))
        assert offer.lift == pytest.approx(
            offer.confidence / np.mean([offer.item in b for b in baskets])
        )


def test_unrelated_items_are_offered_as_popular():
    rng = np.random.default_rng(0)
    cells = rng.random((20_000, 30)) < 0.1 * rng.lognormal(0, 0.6, (20_000, 1))
    model = itemsift.recommender([np.flatnonzero(row).tolist() for row in cells])
    assert "basket size" in str(model) and len(model) < 5


def test_the_order_of_records_and_the_threads_change_nothing():
    baskets = shop(n=5000)
    first = itemsift.recommender(baskets).recommend_many(baskets, threads=1)
    model = pickle.loads(pickle.dumps(itemsift.recommender(baskets[::-1])))
    second = model.recommend_many(baskets, threads=2)
    assert list(first["item"]) == list(second["item"])
    assert first["score"] == pytest.approx(second["score"])


def test_a_table_gets_one_value_for_each_open_column():
    rng = np.random.default_rng(0)
    table = pl.DataFrame({name: rng.choice(["x", "y", "z"], 300) for name in "abc"})
    offers = itemsift.recommender(table, layout="table").recommend(["a=x"], n=5)
    assert sorted(item[0] for item in offers["item"]) == ["b", "c"]


def test_unknown_items_are_named_and_still_get_offers():
    with pytest.warns(itemsift.UnknownItemWarning, match="model knows nothing of 1 item: kelp"):
        offers = itemsift.recommender(shop()).recommend(["kelp"])
    assert offers.unknown == ("kelp",) and list(offers["reason"]) == ["popular"] * 5


def test_evaluate_counts_hits_and_new_items():
    model = itemsift.recommender([["a", "b"]] * 50 + [["c"]] * 200)
    tried = model.evaluate([["a", "b"]] * 30 + [["c"]] * 7 + [["new", "newer"]] * 10, n=1)
    assert (tried[0].baskets, tried.hit_rate, tried.popularity_hit_rate) == (40, 0.75, 0)
    assert "10 hidden items new" in str(tried)
    with pytest.raises(itemsift.InputError, match="No basket has two items"):
        model.evaluate([["a"]])


def test_it_beats_cosine_and_popularity_on_groceries(shared):
    lines = (shared / "data/wild/groceries.csv").read_text().splitlines()
    baskets = [[item.strip() for item in line.split(",")] for line in lines]
    items = sorted({item for basket in baskets[:8000] for item in basket})
    x = np.array([[item in basket for item in items] for basket in baskets], float)
    together = x[:8000].T @ x[:8000]
    cosine = together / np.sqrt(np.outer(together.diagonal(), together.diagonal()))
    later = x[8000:][x[8000:].sum(1) > 1]
    rows, hidden = np.nonzero(later)
    rest, shares = later[rows] - np.eye(len(items))[hidden], 1 / later.sum(1)[rows]
    scores = rest @ cosine - 1e9 * rest
    hits = (scores > scores[np.arange(len(rows)), hidden][:, None]).sum(1) < 10
    tried = itemsift.recommender(baskets[:8000]).evaluate(baskets[8000:] * 10)
    assert tried.hit_rate > max(np.average(hits, weights=shares), tried.popularity_hit_rate)


def test_limits_and_spark_are_refused_clearly():
    data = itemsift.read([[item, item + 1] for item in range(3000)])
    with pytest.raises(itemsift.LimitError, match="memory limit stopped the fitting"):
        itemsift.recommender(data, memory_limit="20MB")
    with pytest.raises(itemsift.InputError, match="does not run on Spark"):
        itemsift.recommender("orders.parquet", spark="local")


def test_the_command_uses_the_model_unless_rules_are_asked_for(run):
    Path("shop.csv").write_text("bread,butter\n" * 40 + "tea,lemon\n" * 30 + "tea\n" * 10)
    rows = run("recommend shop.csv --basket tea --no-adjust", True)["recommendations"]
    assert [row["reason"] for row in rows] == ["bought with tea", "popular", "popular"]
    for option in "--rules", "-k 100", "--by lift", "--min-support 0.1", "--max-size auto":
        (row,) = run(f"recommend shop.csv --basket tea {option}", True)["recommendations"]
        assert row["item"] == "lemon" and "rule" in row
    (row,) = run("recommend shop.csv --evaluate shop.csv -n 1", True)["evaluations"]
    assert row["hit_rate"] == 1 > row["popularity_hit_rate"]
    assert run("recommend shop.csv --evaluate shop.csv --rules")[0] == 2


@pytest.mark.parametrize("n", [1, 128, 129, 601])
def test_the_inverse_by_blocks_is_the_inverse(n):
    baskets = 1.0 * (np.random.default_rng(n).random((300, n)) < 0.3)
    gram = baskets.T @ baskets + 100 * np.eye(n)
    fitting.invert(inverse := gram.copy())
    assert np.abs(inverse @ gram - np.eye(n)).max() < 1e-11
