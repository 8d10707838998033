"""The odds ratio of an itemset, against a sum over every stratum and record."""

from itertools import combinations

import numpy as np
import polars as pl
import pytest

import itemsift


def naive_odds_ratio(records, left, right):
    known = [r for r in records if all(r[item] is not None for item in (*left, *right))]
    top = bottom = 0.0
    for stratum in {r["site"] for r in known} - {None}:
        cells = np.zeros((2, 2))
        for r in known:
            if r["site"] == stratum:
                cells[int(all(r[i] for i in left)), int(all(r[i] for i in right))] += r["w"]
        top += cells[1, 1] * cells[0, 0] / cells.sum()
        bottom += cells[1, 0] * cells[0, 1] / cells.sum()
    return top / bottom


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("blank", [0, 0.1])
def test_the_least_over_partitions_where_many_strata_lack_an_item(blank, weighted):
    draw, n = np.random.default_rng(3), 2400
    cause = draw.random(n) < 0.15
    columns = {name: draw.random(n) < np.where(cause, 0.7, 0.05) for name in "abc"}
    answers = {
        name: [None if draw.random() < blank else int(x) for x in ticks]
        for name, ticks in columns.items()
    }
    design = {
        "site": [f"s{site}" if site % 20 else None for site in draw.integers(n // 6, size=n)],
        "w": draw.integers(1, 5 if weighted else 2, size=n),
    }
    frame = pl.DataFrame(answers | design)
    data = itemsift.read(frame, layout="onehot", exclude=list(design))
    found = itemsift.mine(data, given="site", weight="w" if weighted else None, adjust=False)
    assert {len(row.items) for row in found} == {2, 3}
    for row in found:
        lefts = (left for size in (1, 2) for left in combinations(row.items, size))
        splits = [(left, set(row.items) - set(left)) for left in lefts]
        wanted = min(naive_odds_ratio(frame.to_dicts(), *split) for split in splits if split[1])
        assert row.odds_ratio == pytest.approx(wanted, rel=1e-6)
