import gzip
from functools import cache

import pytest

import itemsift


@cache
def baskets(shared, name):
    with gzip.open(shared / "data/benchmark" / f"{name}.dat.gz", "rt") as lines:
        return [list(map(int, line.split())) for line in lines]


def counts(found):
    return dict(zip(found["items"], found["count"].tolist(), strict=True))


@pytest.mark.parametrize(
    ("name", "support", "expected"),
    [
        ("mushroom", 0.1, 574_431),
        ("chess", 0.6, 254_944),
        ("retail", 0.0005, 19_242),
        ("T10I4D100K", 0.0005, 53_385),
    ],
)
def test_known_numbers(shared, name, support, expected):
    assert len(itemsift.frequent(baskets(shared, name), min_support=support)) == expected


@pytest.mark.parametrize("kind", ["all", "closed", "maximal", "generators"])
@pytest.mark.parametrize(
    ("name", "dense_count", "count"),
    [
        ("chess", 2300, 2000),
        ("mushroom", 1700, 150),
        ("connect", 61_000, 52_000),
        ("retail", 35, 35),
        ("T10I4D100K", 80, 80),
    ],
)
def test_equals_pyfim(shared, name, dense_count, count, kind):
    fim = pytest.importorskip("fim")
    records, count = baskets(shared, name), dense_count if kind == "all" else count
    theirs = fim.eclat(records, target=kind[0], supp=-count, report="a")
    found = itemsift.frequent(records, min_count=count, kind=kind)
    found = found[found["support"] < 1]  # pyfim leaves out what is in every record
    assert counts(found) == {tuple(sorted(items)): n for items, n in theirs}


@pytest.mark.parametrize(("kind", "miner"), [("all", "fpgrowth"), ("maximal", "fpmax")])
@pytest.mark.parametrize(("name", "support"), [("chess", 0.85), ("mushroom", 0.35)])
def test_equals_mlxtend(shared, name, support, kind, miner):
    import pandas as pd
    from mlxtend import frequent_patterns, preprocessing

    encoder = preprocessing.TransactionEncoder()
    onehot = pd.DataFrame(encoder.fit_transform(baskets(shared, name)))
    theirs = getattr(frequent_patterns, miner)(onehot, min_support=support)
    ours = itemsift.frequent(baskets(shared, name), min_support=support, kind=kind).to_mlxtend()
    named = [frozenset(encoder.columns_[i] for i in items) for items in theirs.itemsets]
    expected = dict(zip(named, theirs.support, strict=True))
    assert dict(zip(ours.itemsets, ours.support, strict=True)) == pytest.approx(expected)
