"""Rows and columns around the data: units, titles, totals and footnotes."""

import pandas as pd
import pytest

from itemsift import InputError, read

SURVEY = "".join(f"{20 + i},{'MF'[i % 2]},{60 + i % 7}\n" for i in range(40))
ORDERS = [(i // 3, "abcdefghijkl"[i % 12], 1 + i % 2) for i in range(60)]
LINES = pd.DataFrame(ORDERS, columns=["order", "item", "qty"])


def counts(data):
    return data.n_records, {item: data.count([item]) for item in data.items}


@pytest.mark.parametrize(
    "labels",
    ["years,,kg\n", "-,,\n", "18-99,M/F,(kg)\n", "How old?,Your sex?,Weight?\nQID1,QID2,QID3\n"],
)
def test_units_below_the_header_are_skipped_aloud(saved, capsys, labels):
    clean = read(saved("age,sex,weight\n" + SURVEY), layout="table")
    data = read(saved("age,sex,weight\n" + labels + SURVEY), layout="table")
    assert counts(data) == counts(clean)
    assert "of units or labels below the header" in capsys.readouterr().err


@pytest.mark.parametrize("first", ["refused,M,refused", "refused,X,71", "NA,NA,NA", ",X,"])
def test_an_odd_first_record_is_kept(saved, first):
    assert read(saved(f"age,sex,weight\n{first}\n{SURVEY}")).n_records == 41


def test_a_possible_title_is_kept_and_pointed_out(saved, capsys):
    path = saved("Sales in May\n" + "tea,jam\njam\nrye,tea,jam\n" * 9)
    assert read(path, layout="baskets").n_records == 28
    assert "if it is a title: Sales in May" in capsys.readouterr().err
    assert read(path, layout="baskets", header=True).n_records == 27


@pytest.mark.parametrize("footer", ["(60 rows)", "Source: the till"])
def test_a_footnote_is_no_record(saved, footer):
    assert counts(read(saved(f"{LINES.to_csv(index=False)}\n{footer}\n"))) == counts(read(LINES))


def test_subtotals_are_no_records(saved):
    subtotals = "".join(f"{order} Total,,4\n" for order in range(20))
    assert counts(read(saved(LINES.to_csv(index=False) + subtotals))) == counts(read(LINES))


def test_the_margins_of_a_pivot_table():
    pivot = pd.crosstab(LINES["order"], LINES["item"], margins=True)
    assert counts(read(pivot[:-1])) == counts(read(LINES))
    with pytest.raises(InputError, match="last row holds the totals"):
        read(pivot)


def test_returns_and_lists_are_pointed_out():
    assert "quantity= drops, in: qty" in read(LINES.assign(qty=-1)).summary
    survey = pd.DataFrame({"sex": list("MFM") * 9, "owns": ["car;bus", "bus", "bus;van;car"] * 9})
    assert "each of a cell's answers, in: owns" in read(survey).summary


def test_cells_that_are_pandas_arrays():
    assert counts(read(LINES.groupby("order")["item"].unique())) == counts(read(LINES))
