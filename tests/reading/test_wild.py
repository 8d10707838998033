"""Public files, as they are published."""

import pytest
from oracles.reading import held_by

from itemsift import InputError, mine, read

DRAWN = [*(f"number drawn {i}" for i in range(1, 7)), "bonus number"]
SHAPES = [
    ("groceries.csv", {}, (9835, 169, 43367)),
    ("groceries_shuffled.csv", {}, (9835, 169, 43367)),
    ("grocery_members.csv", {"id": ["Member_number", "Date"]}, (14963, 167, 38006)),
    ("bakery.csv", {}, (9531, 95, 19640)),
    ("online_retail.csv.gz", {}, (25900, 4070, 531225)),
    ("list_in_cell.csv", {}, (7501, 118, 29270)),
    ("lotto649.csv", {"columns": DRAWN}, (4256, 49, 29792)),
    ("mushrooms.csv", {}, (8124, 118, 184372)),
    ("adult.data.gz", {}, (32561,)),
    ("titanic.csv", {}, (891,)),
    ("vote.arff", {}, (435, 34)),
    ("census_pums_2019.csv.gz", {"na_values": "N"}, (27253,)),
]


@pytest.fixture
def wild(shared):
    return shared / "data/wild"


@pytest.mark.parametrize(("name", "options", "shape"), SHAPES)
def test_shape(wild, name, options, shape):
    data = read(wild / name, **options)
    assert (data.n_records, data.n_items, data.counts.sum())[: len(shape)] == shape


@pytest.mark.parametrize("name", ["groceries_padded.csv", "groceries_onehot.csv.gz"])
def test_groceries_in_other_layouts(wild, name):
    """The publishers spell a few names differently, so items are matched by their records."""
    expected = sorted(held_by(read(wild / "groceries.csv")).values())
    assert sorted(held_by(read(wild / name)).values()) == expected


@pytest.mark.parametrize("name", ["grocery_members.csv", "lotto649.csv"])
def test_ambiguous_files_ask(wild, name):
    with pytest.raises(InputError, match="Pass"):
        read(wild / name)


def test_a_workbook_spells_codes_as_the_csv_does(wild):
    options = {"id": "InvoiceNo", "item": "StockCode"}
    sample = read(wild / "online_retail_sample.xlsx", **options)
    whole = read(wild / "online_retail.csv.gz", **options)
    assert set(sample.items) < set(whole.items)
    assert set(sample.records(["22423"])) < set(whole.records(["22423"]))


def test_nothing_is_found_in_the_lottery(wild):
    assert not list(mine(read(wild / "lotto649.csv", columns=DRAWN)))
