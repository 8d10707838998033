"""A wrong option gets one message that names its cause."""

import math

import pytest
from selfsufficient.cases import Case, baskets

import itemsift

DATA = [["milk", "bread"]] * 20 + [["tea"]] * 20


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        *(({"k": k}, "k must be") for k in (0, -1, 2.5, "10", True)),
        *(({"alpha": alpha}, "alpha") for alpha in (0, 1, -0.1, math.nan, "0.05", None)),
        *(({"measure": measure}, "measure") for measure in ("support", None, 3, ["lift"])),
        *(({"max_size": size}, "max_size") for size in (0, 1, 2.5, "2")),
        *(({"threads": threads}, "threads") for threads in (0, -1, 1.5)),
        *(({"time_limit": limit}, "time_limit") for limit in (0, -1, math.nan, "1s")),
        *(({"memory_limit": limit}, "memory_limit") for limit in (0, -5, "lots", "2XB", "")),
        *(({"memory_limit": limit}, "memory_limit") for limit in (0.5, "1e999")),
        ({"progress": "yes"}, "progress must be"),
        ({"including": "mlk"}, "no item 'mlk'. Did you mean 'milk'"),
        ({"excluding": ["milk", "eggs"]}, "no item 'eggs'"),
        ({"including": []}, "including is empty"),
        ({"including": [["milk"]]}, "not a list"),
        ({"including": "milk", "excluding": "milk"}, "both included and excluded"),
        ({"given": "store"}, "'store' is not a column"),
        ({"measure": lambda x: x}, "measure failed"),
        ({"measure": lambda x, y, z: 1 / 0}, "measure failed"),
        ({"measure": lambda x, y, z: None}, "measure failed"),
        ({"measure": lambda x, y, z: math.nan}, "NaN"),
        ({"measure": lambda x, y, z: x, "given": "size"}, "given"),
    ],
    ids=lambda value: ",".join(value) if isinstance(value, dict) else "",
)
def test_options(options, cause):
    with pytest.raises(itemsift.InputError, match=cause):
        itemsift.mine(DATA, **options)


@pytest.mark.parametrize(("items", "cause"), [(["milk", "eggs"], "no item 'eggs'"), ([], "items")])
def test_items_to_explain(items, cause):
    with pytest.raises(itemsift.InputError, match=cause):
        itemsift.explain(DATA, items)


def test_an_itemset_too_long_to_explain():
    items = list(range(40))
    with pytest.raises(itemsift.InputError, match="not 40"):
        itemsift.explain([items, [0]], items)


@pytest.mark.parametrize(
    "records", [baskets(a=1), baskets(a=5, _=5), baskets(abc=9), baskets(a=3, b=3)], ids=len
)
@pytest.mark.parametrize("options", [{}, {"k": None, "measure": "lift", "closures": True}])
@pytest.mark.parametrize("by_size", [False, True])
def test_data_with_nothing_to_find_gives_an_empty_table_and_its_reason(records, options, by_size):
    found = Case(records, by_size=by_size).mine(**options)
    assert (len(found), len(found.rejected), found.complete) == (0, 0, True)
    assert "Nothing was found" in str(found)


@pytest.mark.parametrize(
    "options",
    [
        {"k": 10**30},
        {"max_size": 10**30},
        {"threads": 10**6},
        {"time_limit": math.inf},
        {"memory_limit": "900TB"},
        {"alpha": 1e-6},
    ],
    ids=str,
)
def test_extreme_options_that_are_not_wrong(options):
    assert [row.items for row in itemsift.mine(DATA, **options)] == [("bread", "milk")]


def test_excluding_everything():
    assert len(itemsift.mine(DATA, excluding=["milk", "bread", "tea"])) == 0


def test_miners_take_reading_options(tmp_path):
    path = tmp_path / "lines.csv"
    lines = [(order, item) for order in range(60) for item in ["ab", "c"][order % 2]]
    path.write_text("order,item\n" + "".join(f"{order},{item}\n" for order, item in lines))
    long = {"id": "order", "item": "item"}
    assert itemsift.mine(path, **long)["items"] == [("a", "b")]
    assert itemsift.explain(path, ["a", "b"], k=1, **long).verdict == "self-sufficient"
    assert len(itemsift.frequent(path, min_count=30, **long)) == 4
    with pytest.raises(itemsift.InputError, match="no option 'mesure'"):
        itemsift.mine(path, mesure="lift")
