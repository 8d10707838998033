"""Descriptions for item codes, and hierarchies as shops keep them."""

import json
import pickle

import pandas as pd
import pytest

import itemsift
from itemsift.cli import main

BASKETS = [[1, 2]] * 30 + [[3, 4]] * 30 + [[5], [1, 5], [6]] * 5
NAMES = {1: "TEA", 2: "MUG", 3: "MUG", 4: "BEER, DARK", 5: "1"}
SHOWN = {"TEA": 35, "MUG (2)": 30, "MUG (3)": 30, "BEER, DARK": 30, "1 (5)": 10, "6": 5}
PRODUCTS = pd.DataFrame(
    [
        (1, "MISC", "DRINKS", "FOOD"),
        (2, "MISC", "KITCHEN", "HOME"),
        (3, "KITCHEN", "KITCHEN", "HOME"),
        (4, None, "DRINKS", "FOOD"),
        (5, None, None, None),
        (6, "OTHER", None, "FOOD"),
    ],
    columns=["product", "type", "category", "department"],
)


def lines():
    rows = [(order, x, NAMES.get(x)) for order, basket in enumerate(BASKETS) for x in basket]
    rows[0] = (0, 1, "damaged")
    return pd.DataFrame(rows, columns=["order", "product", "description"]).merge(PRODUCTS)


def counts(data):
    return dict(zip(map(str, data.labels), data.counts.tolist(), strict=True))


def test_every_way_to_give_the_labels(tmp_path):
    lines().to_csv(path := tmp_path / "lines.csv", index=False)
    pd.Series(NAMES, name="name").to_csv(names := tmp_path / "names.csv", index_label="code")
    for source in lines(), lines()[::-1], path:
        for labels in "description", NAMES, names, str(names), pd.DataFrame(NAMES.items()):
            data = itemsift.read(source, id="order", item="product", labels=labels)
            assert counts(data) == SHOWN
    assert counts(itemsift.read(BASKETS, labels=names)) == SHOWN
    guessed = itemsift.read(lines().iloc[:, :3], labels="description")
    assert counts(guessed) == SHOWN and "No description: 6." in guessed.summary


@pytest.mark.parametrize(("tea", "mug"), [(1, 2), ("TEA", "MUG (2)")])
def test_items_go_by_either_name(tea, mug):
    data, pair = itemsift.read(BASKETS, labels=NAMES), ("MUG (2)", "TEA")
    found = itemsift.mine(data, including=tea)
    assert found["items"] == [pair] and "including TEA" in found.run.method
    assert data.count([tea, mug]) == 30 and found.explain([tea, mug]).items == pair
    assert pair not in itemsift.mine(data, excluding=mug)["items"]
    assert pair not in itemsift.mine(data, across={tea: 0, mug: 0})["items"]
    assert itemsift.mine(data, hierarchy={tea: "hot"}, level=1).data.count("hot") == 35
    assert itemsift.mine(data, negate=tea).data.count(f"not {tea}") == 40
    assert found.rules(consequent=mug)["antecedents"] == [("TEA",)]
    assert list(found.rules().recommend([tea])["item"]) == ["MUG (2)"]
    assert "TEA" not in itemsift.read(BASKETS, labels=NAMES, exclude=tea).items
    assert json.loads(found.to_json())["codes"] == {"MUG (2)": 2, "TEA": 1}


def test_other_data_gets_the_same_names():
    found, other = itemsift.mine(BASKETS, labels=NAMES), BASKETS[:30] + BASKETS[60:]
    for source in other, itemsift.read(other), itemsift.read(other, labels=NAMES):
        assert sorted(found.validate(source)["count"]) == [0, 30]


def test_a_stored_transformer_keeps_the_names():
    features = pytest.importorskip("itemsift.features")
    fitted = features.ItemsetFeatures(reading={"labels": NAMES}).fit(BASKETS)
    stored = pickle.loads(pickle.dumps(fitted))
    assert list(stored.get_feature_names_out()) == ["BEER, DARK & MUG (3)", "MUG (2) & TEA"]
    assert stored.transform([[1, 2], [3, 1]]).toarray().tolist() == [[0, 1], [0, 0]]


def test_the_command(tmp_path, capsys):
    lines().to_csv(path := tmp_path / "lines.csv", index=False)
    words = ["mine", str(path), "--id", "order", "--item", "product"]
    assert main([*words, "--labels", "description", "--including", "1,4"]) == 0
    assert "{MUG (2), TEA}" in capsys.readouterr().out
    assert main([*words, "--hierarchy", "type,category", "--level", "1"]) == 0
    assert "{MISC (DRINKS), MISC (KITCHEN)}" in capsys.readouterr().out


def test_a_hint_starts_with_what_was_typed():
    data = itemsift.read([["BEEF", "BEERS/ALES AND OTHER MALT DRINKS"]])
    with pytest.raises(itemsift.InputError, match=r"Did you mean 'BEERS/ALES .*' or 'BEEF'"):
        data.count("BEER")


@pytest.mark.parametrize(
    ("labels", "message"),
    [({9: "x"}, "none of the data's"), ("name", "no column 'name'"), ({1: [2]}, "one value")],
)
def test_bad_labels(labels, message):
    with pytest.raises(itemsift.InputError, match=message):
        itemsift.read(BASKETS, labels=labels)


@pytest.mark.parametrize(
    ("level", "expected", "n_left_out"),
    [
        (1, {"MISC (DRINKS)": 35, "MISC (KITCHEN)": 30, "KITCHEN": 30, "OTHER": 5}, "2 items"),
        (2, {"DRINKS": 65, "KITCHEN": 60}, "2 items"),
        (3, {"FOOD": 70, "HOME": 60}, "1 item"),
    ],
)
def test_a_product_table(level, expected, n_left_out, tmp_path):
    PRODUCTS.to_csv(path := tmp_path / "products.csv", index=False, na_rep="NA")
    for labels in None, NAMES:
        data = itemsift.read(lines(), id="order", item="product", labels=labels)
        for hierarchy in PRODUCTS, path, ["type", "category", "department"]:
            found = itemsift.mine(data, hierarchy=hierarchy, level=level)
            assert counts(found.data) == expected and found.data.n_records == len(BASKETS)
            assert f"Left out {n_left_out} with no category at level {level}" in str(found)


def test_all_levels_at_once_are_stored_and_found_again():
    features = pytest.importorskip("itemsift.features")
    found = itemsift.mine(BASKETS, hierarchy=PRODUCTS, max_size=2)
    assert found.data.n_items == len(set(found.data.labels)) == 6 + 4 + 2 + 2
    assert not any({"HOME", 2} == set(items) for items in found["items"])
    stored = pickle.loads(pickle.dumps(features.ItemsetFeatures.from_result(found)))
    assert stored.transform(BASKETS).toarray().sum(0).tolist() == found["count"].tolist()


def test_a_wider_category_need_be_given_only_once():
    rows = [("a", "x", "top"), ("b", "x", None), ("c", "y", "top")]
    data = itemsift.mine([["a"], ["b"], ["y"]], hierarchy=rows, level=2).data
    assert counts(data) == {"top": 3}


@pytest.mark.parametrize("labels", [None, NAMES])
def test_category_5_is_not_product_5(labels):
    aisles, data = {1: 2, 2: 3, 3: 1, 4: 5, 5: 6, 6: 4}, itemsift.read(BASKETS, labels=labels)
    found = itemsift.mine(data, hierarchy=aisles, level=1, across={2: 0, 3: 0})
    assert counts(found.data) == {"1": 30, "2": 35, "3": 30, "4": 5, "5": 30, "6": 10}
    assert set(found["items"]) == {(2, 3), (1, 5)}


def test_new_products_in_other_order_lines_have_their_categories():
    options = {"id": "order", "item": "product", "hierarchy": "category", "level": 1}
    found = itemsift.mine(lines(), **options)
    checked = found.validate(lines().assign(product=lambda frame: frame["product"] + 100))
    assert checked["count"].tolist() == found["count"].tolist() == [60]


def test_side_files_as_other_programs_save_them(tmp_path):
    text = "item,kind\n1.0,Cr\u00e8me\u00a0x\n2.0,Cre\u0300me x\n3.0,Food\n4.0,FOOD\n"
    (path := tmp_path / "kinds.csv").write_text(text, "utf-8")
    assert "Cr\u00e8me x (2)" in itemsift.read(BASKETS, labels=path).items
    found = itemsift.mine(BASKETS, hierarchy=path, level=1)
    assert counts(found.data) == {"Cr\u00e8me x": 35, "Food": 30, "FOOD": 30}
    assert "spelled nearly alike: FOOD / Food." in str(found)


def test_columns_that_cannot_serve():
    data = itemsift.read(lines(), id="order", item="product")
    with pytest.raises(itemsift.InputError, match="one value an item, but 1 has"):
        itemsift.mine(data, hierarchy="description")
    with pytest.raises(itemsift.InputError, match="'kind' is no file or column"):
        itemsift.mine(data, hierarchy=["type", "kind"])
    with pytest.raises(itemsift.InputError, match=r"Choose from 'size', 'order', 'type'\.$"):
        itemsift.mine(data, given="store")
