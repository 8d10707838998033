"""What is allowed for, and how a result says so."""

import json
import pickle

import numpy as np
import polars as pl
import pytest
from design.shops import baskets, read, survey
from selfsufficient.cases import rows_of

import itemsift
from itemsift import InputError
from itemsift.cli import main
from itemsift.design.resolve import with_design
from itemsift.features import ItemsetFeatures


def rng(seed=0):
    return np.random.default_rng(seed)


def used(found):
    return found.run.options["given"], found.run.options["cluster"]


def order_lines(n=120, **columns):
    """Two items an order. Each column is a function of the order and the line."""
    return pl.DataFrame(
        {"order": order, "item": f"i{order % 4}{line}"}
        | {name: value(order, line) for name, value in columns.items()}
        for order in range(n)
        for line in range(2)
    )


@pytest.fixture(scope="module")
def shop():
    return baskets(rng(), sizes=True, customers=200, planted=0.05)


def test_both_are_added_and_named(shop):
    found = itemsift.mine(shop)
    assert used(found) == (["size"], "CustomerID")
    assert "allowing for basket size and repeat customers (CustomerID)" in str(found)
    named = itemsift.mine(shop, given="size", cluster="customerid", adjust=False)
    assert rows_of(named) == rows_of(found) and "--no-adjust" not in str(named)
    assert rows_of(itemsift.mine(found.data)) == rows_of(found)
    plain = itemsift.mine(shop, adjust=False)
    assert used(plain) == (None, None) and "allowing" not in str(plain)
    assert rows_of(itemsift.mine(found.data, adjust=False)) == rows_of(plain)


def test_the_design_is_kept_for_the_next_search(shop):
    assert itemsift.mine(shop).data is itemsift.mine(shop, measure="lift").data
    assert rows_of(itemsift.mine(pickle.loads(pickle.dumps(shop)))) == rows_of(itemsift.mine(shop))


def test_two_bundles_in_ten_lines():
    found = itemsift.mine([["a", "b"]] * 5 + [["c", "d"]] * 5)
    assert found["items"] == [("a", "b"), ("c", "d")]


@pytest.mark.parametrize(("n_items", "n_kits"), [(10, 150), (14, 150), (14, 30)])
def test_a_kit_that_alone_makes_its_baskets_big(n_items, n_kits):
    cells = rng().random((3000, 40)) < 0.05
    cells[:n_kits, :n_items] = True
    found = itemsift.mine(cells, max_size=2)
    assert used(found) == (None, None) and len(found) == n_items * (n_items - 1) // 2


@pytest.mark.parametrize("n_following", [13, 16])
def test_a_size_effect_on_part_of_the_items(n_following):
    draws, scale = rng(1).random((8000, 30)), np.ones((8000, 30))
    scale[:, :n_following] = rng(2).lognormal(0, 0.8, (8000, 1))
    cells = draws < 1 - np.exp(-0.12 * scale)
    cells[:250, 28:] = True
    assert len(itemsift.mine(cells, max_size=2, adjust=False)) > 50
    assert itemsift.mine(cells, max_size=2)["items"] == [(28, 29)]


def test_a_table_has_no_basket_size():
    cells = rng().random((2000, 10)) < rng(1).random((2000, 1))
    ticks = pl.DataFrame(np.where(cells, "x", ""), orient="row")
    assert used(itemsift.mine(cells, max_size=2))[0] == ["size"]
    assert used(itemsift.mine(ticks, layout="table", max_size=2))[0] is None


@pytest.mark.parametrize(
    ("options", "obstacle"),
    [
        ({"negate": "i00"}, "negate"),
        ({"measure": lambda x, y, z: x - y * z}, "a measure of your own"),
    ],
)
def test_what_cannot_go_with_size_still_works(shop, options, obstacle):
    found = itemsift.mine(shop, max_size=2, **options)
    assert used(found) == (None, "CustomerID") and len(found)
    assert "Not allowed for: basket size" in str(found) and obstacle in str(found)
    assert used(found.validate(shop)) == used(found)


@pytest.mark.parametrize(
    ("name", "value", "is_cluster"),
    [
        ("Patient ID", lambda order, line: order % 5, True),
        ("household", lambda order, line: f"h{order % 40}", True),
        ("member_number", lambda order, line: order % 40 if line else None, True),
        ("customer", lambda order, line: order, False),  # it never repeats
        ("CustomerID", lambda order, line: 7, False),
        ("member", lambda order, line: ["yes", "no"][order % 2], False),
        ("members", lambda order, line: order % 40, False),
        ("store", lambda order, line: order % 40, False),
    ],
)
def test_which_columns_name_a_customer(name, value, is_cluster):
    found = itemsift.mine(order_lines(**{name: value}), id="order", item="item")
    assert used(found)[1] == (name if is_cluster else None)


def test_the_widest_owner_wins():
    lines = order_lines(member=lambda order, _: order % 60, household=lambda order, _: order % 30)
    assert used(itemsift.mine(lines, id="order", item="item"))[1] == "household"


def test_an_owner_that_varies_within_a_record():
    data = itemsift.read(order_lines(user=lambda order, line: line), id="order", item="item")
    assert "Not allowed for: user, as it has several values" in str(itemsift.mine(data))
    with pytest.raises(InputError, match="several values"):
        itemsift.mine(data, cluster="user")


def test_a_cluster_yields_no_items():
    table = pl.DataFrame({"patient": [f"p{row % 20}" for row in range(400)], "a": ["x", "y"] * 200})
    assert itemsift.mine(table, layout="table", excluding="patient").data.items == ["a=x", "a=y"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cluster": "nobody"}, "cluster='nobody' is not a column"),
        ({"cluster": ["one", "order"]}, "takes one column"),
        ({"cluster": "one"}, "only one value"),
        ({"adjust": "no"}, "True or False"),
        ({"given": "none"}, "blank in all"),
        ({"given": ["early", "late"]}, "No record has a value in each of early and late"),
    ],
)
def test_bad_options(options, message):
    lines = order_lines(
        one=lambda *_: 1,
        none=lambda *_: None,
        early=lambda order, _: order if order < 2 else None,
        late=lambda order, _: order if 2 <= order < 4 else None,
    )
    with pytest.raises(InputError, match=message):
        itemsift.mine(lines, id="order", item="item", **options)


def test_a_column_named_size_is_not_basket_size():
    cells = rng().random((2000, 10)) < rng(1).random((2000, 1))
    frame = pl.DataFrame(cells, orient="row").with_columns(size=pl.Series(["S", "M"] * 1000))
    data = itemsift.read(frame, layout="onehot", exclude="size")
    found = itemsift.mine(data)
    assert used(found)[0] == ["basket size"] and not found
    assert used(itemsift.mine(data, given="size"))[0] == ["size", "basket size"]


def test_blank_covariates_are_left_out_and_counted():
    table = survey(rng(), blank=0.2, odds_ratio=9)
    found = itemsift.mine(read(table), given="age")
    known = itemsift.mine(read(table.drop_nulls()), given="age")
    assert f"{table['age'].null_count()} records with a blank age" in str(found)
    assert found.data.n_records == len(table) and len(found) == 2
    for column in "count", "lift", "log10_p":
        assert list(found[column]) == pytest.approx(list(known[column]))
    for column in "count", "confidence", "odds_ratio_low", "log10_p":
        assert list(found.rules()[column]) == pytest.approx(list(known.rules()[column]))


def test_a_tick_box_has_no_blanks():
    cells = rng().random((600, 3)) < 0.5
    ticks = pl.DataFrame(np.where(cells, "x", ""), schema=["promo", "a", "b"], orient="row")
    data = with_design(itemsift.read(ticks, layout="onehot"), given=["promo"])
    assert data.items == ["a", "b"] and data.strata_found.sizes.sum() == 600


@pytest.mark.parametrize(
    ("cells", "bins", "n_strata"),
    [
        (np.arange(2000) / 7, None, 88),
        (np.arange(2000) / 7, 4, 4),
        (np.arange(2000) / 7, {"x": [10, 20]}, 3),
        (np.arange(2000) / 7, {"x": None}, 2000),
        (np.arange(2000) % 5 / 7, None, 5),
        (np.arange(2000) % 400 * 3, None, 400),  # they may be codes
        (np.arange(2000) * 3, None, 88),
        ([f"{row / 7:.2f}" if row % 9 else "90+" for row in range(2000)], 4, 5),
    ],
)
@pytest.mark.parametrize("layout", ["table", "long"])
def test_numeric_covariates(cells, bins, n_strata, layout):
    frame = pl.DataFrame({"id": range(2000), "x": cells, "a": ["p", "q"] * 1000})
    roles = {"id": "id", "item": "a"} if layout == "long" else {}
    found = itemsift.mine(frame, layout=layout, bins=bins, given="x", **roles)
    assert found.data.backend.n_strata == n_strata and f"{n_strata:,} strata" in str(found)
    assert found.validate(frame).data.backend.n_strata == n_strata


def test_tiny_strata_bring_the_odds_ratio():
    draw, n = rng(), 6000
    first = draw.random(n) < 0.1
    second = draw.random(n) < np.where(first, 0.5, 0.05)
    noise = [f"v{value}" for value in draw.integers(n // 3, size=n)]
    frame = pl.DataFrame({"a": first, "b": second, "noise": noise})
    data = itemsift.read(frame, layout="onehot", exclude="noise")
    plain, found = itemsift.mine(data), itemsift.mine(data, given="noise")
    assert "odds_ratio" not in plain.columns and found[0].lift < 0.6 * plain[0].lift
    assert found[0].odds_ratio == pytest.approx(plain.rules()[0].odds_ratio, 0.25)
    alone = (frame["noise"].value_counts()["count"] == 1).sum() / n
    assert f"{alone:.0%} of the records are alone" in str(found) and "odds_ratio" in str(found)


def test_explain_names_basket_size():
    data = baskets(rng(), sizes=True)
    explanation = itemsift.explain(data, ["i00", "i01"])
    plain = itemsift.explain(data, ["i00", "i01"], adjust=False, max_size=2)
    assert explanation.cause.expected == pytest.approx(plain.expected)
    for words in "big baskets", f"{explanation.expected:.1f}", f"{plain.expected:.1f}":
        assert words in str(explanation)
    assert explanation.to_dict()["cause"]["name"] == "basket size"


def test_explain_names_a_few_customers():
    rows = [{"customer": row % 50, "items": ["c", f"d{row % 7}"]} for row in range(1000)]
    for row in rows:
        row["items"] += ["a", "b"] * (row["customer"] < 1)
    explanation = itemsift.explain(rows, ["a", "b"], item="items")
    assert "few customers, as its 20 records belong to 1 customer." in str(explanation)
    assert itemsift.explain(rows, ["a", "c"], item="items").cause is None


def test_explain_names_a_covariate():
    explanation = itemsift.explain(read(survey(rng())), ["a=yes", "b=yes"], given="age")
    assert "both depend on age" in str(explanation)


def test_validate_does_not_confirm_what_size_explains():
    first, second = (baskets(rng(seed), sizes=True) for seed in (1, 2))
    assert len(itemsift.mine(first, adjust=False, max_size=2).validate(second).confirmed) > 20
    planted = itemsift.mine(baskets(rng(), sizes=True, planted=0.05))
    assert len(planted) and not planted.validate(second).confirmed
    assert "allowing for basket size" in str(planted.validate(baskets(rng())))


def test_features(shop):
    assert ItemsetFeatures().fit(shop).itemsets_ == [("i18", "i19")]
    plain = ItemsetFeatures(adjust=False).fit(shop)
    assert len(plain.itemsets_) > len(plain.set_params(cluster="CustomerID").fit(shop).itemsets_)


def test_the_command(tmp_path, capsys):
    path = tmp_path / "lines.csv"
    order_lines(card=lambda order, _: order % 37, customer=lambda order, _: order % 41).write_csv(
        path
    )
    for flags, cluster in (
        ([], "customer"),
        (["--no-adjust"], None),
        (["--cluster", "card"], "card"),
    ):
        main(["mine", str(path), "--id", "order", "--item", "item", "--format", "json", *flags])
        assert f'"cluster": {json.dumps(cluster)}' in json.dumps(
            json.loads(capsys.readouterr().out)
        )
