import math
from datetime import date, datetime
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from oracles.retail import difference_p, profile_z

import itemsift
from itemsift.design.periods import periods_of
from itemsift.miners.compare import kernels
from itemsift.miners.compare.contrasts import ContrastTest, summaries_of
from itemsift.miners.compare.screen import ContrastScreen
from itemsift.miners.designed import checked_design

RATES = np.geomspace(0.25, 0.03, 16)


def read(cells, **columns):
    frame = pl.DataFrame(cells, schema=[f"i{item:02}" for item in range(cells.shape[1])])
    frame = frame.with_columns(**{name: pl.Series(values) for name, values in columns.items()})
    return itemsift.read(frame, layout="onehot", exclude=list(columns))


def shop(rng, n, scale=1.0, tastes=1.0):
    """Uneven baskets, in which items 2 and 3, and 14 and 15, go together."""
    odds = RATES * scale * tastes * rng.lognormal(0, 0.6, (n, 1))
    cells = rng.random((n, len(RATES))) < odds / (1 + odds)
    for y, z in (2, 3), (14, 15):
        cells[:, z] |= cells[:, y] & (rng.random(n) < 0.5)
    return cells


@pytest.mark.parametrize("n_groups", [2, 3])
@pytest.mark.parametrize("allowing", ["", "given", "given cluster", "given cluster weight"])
@pytest.mark.parametrize("blanks", [0, 90])
def test_matches_the_oracle(n_groups, allowing, blanks):
    rng, n = np.random.default_rng(n_groups), 1500
    groups, stores = rng.integers(n_groups, size=n), rng.integers(3, size=n)
    stores[(groups == 0) & (rng.random(n) < 0.4)] = 0
    cards, weights = rng.integers(300, size=n), rng.integers(4, 9, size=n) / 4
    y, z = rng.random((2, n)) < 0.2 + 0.1 * stores
    z = np.where((groups == 0) & (rng.random(n) < 0.6), y, z)
    answers = {"y": np.where(y, "yes", "no"), "z": np.where(z, "yes", "no")}
    answers["y"][:blanks] = ""
    frame = pl.DataFrame(
        {**answers, "group": groups, "given": stores, "cluster": cards, "weight": weights}
    )
    data = itemsift.read(frame, layout="table", columns=["y", "z"])
    (row,) = itemsift.compare(data, by="group", **{name: name for name in allowing.split()})
    assert (row.items, row.group, row.direction) == (("y=yes", "z=yes"), "0", "stronger")
    stores, weights = stores * ("given" in allowing), weights ** ("weight" in allowing)
    y, z, groups, stores, cards, weights = (
        x[blanks:] for x in (y, z, groups, stores, cards, weights)
    )
    right = difference_p(y, z, groups, stores, 0, weights, cards if "cluster" in allowing else None)
    # The mix of strata is that of all the records, blanks included, which the oracle never sees.
    assert math.log(row.p_value) == pytest.approx(math.log(right), rel=0.02 if blanks else 1e-4)
    for name, (count, expected, lift) in row.groups.items():
        own = [(groups == int(name)) & (stores == store) for store in set(stores)]
        chance = sum((weights @ (y & t)) * (weights @ (z & t)) / (weights @ t) for t in own)
        assert count == (y & z & (groups == int(name))).sum()
        assert lift == pytest.approx(weights @ (y & z & (groups == int(name))) / chance)
        assert expected == pytest.approx(count / lift)


def test_the_likelihood_ratio_matches_a_general_optimiser():
    rng = np.random.default_rng(0)
    for _ in range(25):
        tables = np.rint(rng.lognormal(3, 1.5, (2, 4)) * [[1, 1, 1, 3], [4, 4, 4, 1]]) + 1
        excess = (tables[:, 0] * tables[:, 3] - tables[:, 1] * tables[:, 2]) / tables.sum(1)
        kernels.score_contrasts(np.column_stack([tables, excess])[None], 0.0, z := np.zeros((1, 4)))
        both = [cells[::-1].reshape(2, 2) for cells in tables]
        right = max(profile_z(*both, 1), profile_z(*both[::-1], 1))
        assert abs(z[0, 3]) == pytest.approx(right, abs=1e-3)


def test_the_screen_and_the_top_k_lose_nothing(monkeypatch):
    rng = np.random.default_rng(0)
    cells, groups = shop(rng, 9000), rng.choice(["a", "b", "c", None], 9000).tolist()
    for y, share in (4, 0.1), (6, 0.2), (8, 0.3), (10, 0.4), (12, 0.5):
        cells[:, y + 1] |= (
            cells[:, y] & (np.array(groups) == "a") & (rng.random(9000) < share + 0.2)
        )
    found = itemsift.compare(data := read(cells, group=groups), by="group", k=None)
    assert len(found) >= 4 and "with a blank group" in str(found)
    assert itemsift.compare(data, by="group", k=2).to_csv() == found[:2].to_csv()
    monkeypatch.setattr(ContrastScreen, "may_differ", lambda *_: True)
    assert itemsift.compare(data, by="group", k=None).to_json() == found.to_json()


@pytest.mark.parametrize("n_groups", [2, 3, 12])
def test_the_screen_sums_what_the_tables_do(n_groups):
    rng = np.random.default_rng(n_groups)
    groups, stores = rng.geometric(0.4, 700).clip(max=n_groups), rng.integers(5, size=700)
    data = read(shop(rng, 700), group=[f"g{n}" for n in groups], store=stores)
    test = ContrastTest(checked_design(data, given=["group", "store", "size"], adjust=False))
    pairs = np.argwhere(~np.eye(data.n_items, dtype=bool)).astype(np.int32, order="C")
    tables = 1.0 * test.data.backend.subset_counts(pairs, np.arange(4))
    right = test.sides.sums(tables).reshape(-1, 2, kernels.N_SUMS)
    sums, places = ContrastScreen(test).sums(pairs, np.full(len(pairs), 700))
    assert places.tolist() == np.flatnonzero(right[:, :, 1:3].all((1, 2))).tolist()
    assert sums == pytest.approx(right[places], abs=1e-9)
    assert not test.contrast_z(summaries_of(np.delete(right, places, 0)), -3.0).any()


def null(name, rng, n=12_000):
    group = rng.random(n) < (0.02 if name == "a small group" else 0.5)
    if name == "halves of the customers":
        who = rng.choice(150, n, p=rng.dirichlet(np.full(150, 0.7)))
        cells = shop(rng, n, tastes=rng.gamma(0.2, 5, (150, len(RATES)))[who])
        return read(cells, group=(rng.random(150) < 0.5)[who], CustomerID=who)
    cells = shop(rng, n, np.where(group, 2, 1)[:, None] if name == "bigger baskets" else 1)
    if name == "an item half stocked":
        cells[:, [2, 15]] &= group[:, None] | (rng.random((n, 2)) < 0.4)
    elif name == "an item on offer":
        cells[:, [2, 15]] |= group[:, None] & (rng.random((n, 2)) < 0.2)
    elif name == "a habit that is commoner":
        cells[:, 10:12] = (rng.random(n) < np.where(group, 0.15, 0.03))[:, None]
    return read(cells, group=group)


NULLS = "a small group", "halves of the customers", "bigger baskets", "an item half stocked"
NULLS += "an item on offer", "a habit that is commoner"


@pytest.mark.parametrize("name", NULLS)
def test_no_difference_is_invented(name):
    nulls = (null(name, np.random.default_rng(seed)) for seed in range(20))
    assert sum(bool(len(itemsift.compare(data, by="group"))) for data in nulls) <= 1


def test_customers_would_make_differences_without_clusters():
    data = null("halves of the customers", np.random.default_rng(0))
    assert len(itemsift.compare(data, by="group", adjust=False)) > 5


def test_it_finds_what_only_a_small_group_has_or_lacks():
    for seed in range(10):
        rng, n = np.random.default_rng(seed), 20_000
        cells, group = shop(rng, n), rng.choice(["a", "b", "c", "few"], n, p=[0.4, 0.37, 0.2, 0.03])
        cells[(group == "few") & (rng.random(n) < 0.15), 10:12] = True
        cells[group == "c", 3] = shop(rng, (group == "c").sum())[:, 3]
        data = read(cells, group=group, CustomerID=np.arange(n) // 3)
        found = {
            (*row.items, row.group, row.direction) for row in itemsift.compare(data, by="group")
        }
        assert found == {("i10", "i11", "few", "stronger"), ("i02", "i03", "c", "weaker")}


@pytest.mark.parametrize(
    "dates",
    [
        ["2024-03-31 23:59:59", "2023-12-01T08:00:00Z"],
        ["31/03/2024", "1/12/2023 8:26"],
        ["3/31/24 1:00 PM", "12/1/23"],
        ["31.03.2024", "01.12.2023"],
        ["20240331", "20231201"],
        ["31-Mar-2024", "1 December 2023"],
        ["March 31, 2024", "Dec 1, 2023"],
        ["2024-03", "2023-12"],
    ],
)
def test_dates_as_people_write_them(dates):
    right = {"month": ["2024-03", "2023-12"], "quarter": ["2024-Q1", "2023-Q4"]}
    for period, names in (
        right | {"half-year": ["2024-H1", "2023-H2"], "year": ["2024", "2023"]}
    ).items():
        assert periods_of("day", period, pl.Series([*dates, None])).to_list() == [*names, None]


@pytest.mark.parametrize("kind", [date, datetime])
def test_an_orders_lines_may_differ_in_time(kind):
    days = [kind(2024, month, day) for month, day in [(1, 1), (1, 2), (4, 1), (4, 1)] * 2]
    lines = pl.DataFrame({"order": [1, 1, 2, 2, 3, 3, 4, 4], "item": ["a", "b"] * 4, "day": days})
    data = itemsift.read(lines, id="order", item="item")
    assert itemsift.compare(data, by="day", period="quarter").sizes == {"2024-Q1": 2, "2024-Q2": 2}
    with pytest.raises(itemsift.InputError, match="give it a period"):
        itemsift.compare(data, by="day")


def test_numbers_in_bins_are_named_by_their_span():
    table = pl.DataFrame(
        {"age": [9, 10, 25, 40, 41, 100] * 5, "a": ["x", "y"] * 15, "b": ["u"] * 30}
    )
    assert itemsift.compare(table, by="age", bins={"age": [40]}).groups == ["9 to 25", "40 to 100"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "nowhere"}, "by='nowhere' is not a column"),
        ({"by": "same"}, "only the group|several records"),
        ({"by": "many"}, "150 groups"),
        ({"by": "half", "given": "HALF"}, "both `by` and `given`"),
        ({"by": "half", "given": "many"}, "No two groups of 'half'"),
        ({"by": "half", "period": "month"}, "needs dates, but 'half' holds 'x'"),
        ({"by": "day", "period": "month"}, "the day or the month first"),
        ({"by": "day", "period": "week"}, "period must be"),
        ({"by": "half", "spark": "local"}, "does not run on Spark"),
    ],
)
def test_what_cannot_be_compared_is_refused(options, message):
    columns = {"half": ["x", "y"] * 150, "many": [f"s{row % 150}" for row in range(300)]}
    columns |= {"same": ["x"] * 300, "day": ["01/02/2024", "01/03/2024"] * 150}
    with pytest.raises(itemsift.InputError, match=message):
        itemsift.compare(read(shop(np.random.default_rng(0), 300), **columns), **options)


def test_the_command(run):
    assert run("demo --files")[0] == 0
    found = run("compare orders.csv --by store", True)
    (row,) = found["pairs"]
    assert (row["items"], row["group"]) == (["beer", "crisps"], "station")
    assert row["lift_station"] == row["lift"] > 1.5 > row["lift_centre"]
    assert found["options"]["given"] == ["size"] and found["options"]["cluster"] == "customer"
    assert not run("compare orders.csv --by date --period month", True)["pairs"]
    for name in "a.html", "a.csv", "a.parquet":
        assert run(f"compare orders.csv --by store -o {name}")[0] == 0 and Path(name).stat().st_size
