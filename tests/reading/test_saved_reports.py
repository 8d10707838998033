"""Pivots, reports and sorted files, as programs export them, give the clean file's records."""

import io
import random

import pandas as pd
import pytest
from oracles.reading import held_by

from itemsift import InputError, read, sniff

WORDS = ["tea", "jam", "rye", "oil", "egg", "ham", "cod", "fig", "nut", "pea", "soy", "yam", "kale"]
_rng = random.Random(5)
BASKETS = [_rng.sample(WORDS, _rng.randint(1, 5)) for _ in range(120)]
NUMBERS = [[str(100 + WORDS.index(item)) for item in basket] for basket in BASKETS]
LINES = pd.DataFrame(
    [(1000 + i, item, _rng.randint(1, 30)) for i, basket in enumerate(BASKETS) for item in basket],
    columns=["Order", "Product", "Qty"],
)
FEW_LINES = LINES[LINES.Order < 1030].set_axis(["Beleg", "Ware", "Menge"], axis=1)
PIVOT = LINES.pivot_table("Qty", "Order", "Product", "sum")
MARGINS = LINES.pivot_table("Qty", "Order", "Product", "sum", margins=True, margins_name="Total")
PEOPLE = pd.DataFrame(
    [(_rng.randint(18, 80), _rng.choice("MF"), 100 * _rng.randint(10, 99)) for _ in BASKETS],
    columns=["age", "sex", "pay"],
)
TABLE, PAY = PEOPLE.to_csv(index=False), PEOPLE.pay.sum()
TICKS = pd.DataFrame(
    [["x" * (item in basket) for item in WORDS] for basket in BASKETS], None, WORDS
)


def covers(content):
    data = read(io.StringIO(content) if isinstance(content, str) else content)
    return data.n_records, sorted(held_by(data).values())


def joined(rows, sep=","):
    return "".join(sep.join(map(str, row)) + "\n" for row in rows)


def paged(content):
    header, *rows = content.splitlines(keepends=True)
    pages = ("".join(rows[start : start + 40]) for start in range(0, len(rows), 40))
    return "".join(f"Report\n{header}{page}Page {i + 1} of 9\n" for i, page in enumerate(pages))


def padded(rows):
    return pd.DataFrame(dict(enumerate(row)) for row in rows)


def workbook(rows):
    stream = io.BytesIO()
    padded(rows).to_excel(stream, header=False, index=False, engine="xlsxwriter")
    return io.BytesIO(stream.getvalue())


OF_BASKETS = {
    "a pivot with its margins": "Sum of Qty,Column Labels\n" + MARGINS.to_csv(),
    "a pivot by item number": PIVOT.set_axis(range(1, 14), axis=1).fillna(0).to_csv(),
    "a pivot by numbered code": PIVOT.set_axis([f"SKU{i}" for i in range(13)], axis=1).to_csv(),
    "a pivot with ids of words": PIVOT.rename(index="C{}".format).rename_axis("Beleg").to_csv(),
    "ticks and their counts": TICKS.to_csv(index=False) + joined([(TICKS == "x").sum()]),
    "ticks and a note": TICKS.to_csv(index=False) + "Made by the front desk" + "," * 12 + "\n",
    "ticks and a far note": TICKS.to_csv(index=False) + ("," * 12 + "\n") * 99 + "Sam" + "," * 12,
    "ticks and a stray cell": workbook([WORDS, *TICKS.to_numpy(), *[[]] * 99, [""] * 15 + [1]]),
    "lists in a worksheet's one column": workbook([["Basket"], *([", ".join(x)] for x in BASKETS)]),
    "lines with no header and a spare comma": "".join(
        f"{order},{product},\n" for order, product, _ in LINES.to_numpy()
    ),
    "pages of lines": paged(LINES.to_csv(index=False)),
    "a total in each order": "Order,Product\n"
    + joined((i, item) for i, basket in enumerate(BASKETS) for item in [*basket, "Total"]),
    "a stamp below baskets": joined(BASKETS) + "Generated on 3 May 2024 by admin\n",
    "a bare Total below named baskets": "items\n" + joined(BASKETS) + "Total\n",
    "padded numbers": padded(NUMBERS).to_csv(index=False),
    "numbers after ids": joined([(7 * i % 120, *x) for i, x in enumerate(NUMBERS)], " "),
    "a worksheet of the same": workbook([(7 * i % 120, *x) for i, x in enumerate(NUMBERS)]),
}


@pytest.mark.parametrize("name", OF_BASKETS)
def test_exports_of_baskets(name):
    assert covers(OF_BASKETS[name]) == covers(BASKETS)


OF_TABLE = {
    "a total with no label": f"{TABLE},,{PAY}\n",
    "a total and a mean": f"{TABLE}Total (n=120),,{PAY}\nAverage,,{PAY / 120}\n",
    "a total first": TABLE.replace("\n", f"\nTotal,,{PAY}\n", 1),
    "a title of two cells": "Report,May 2024,\n,,\n" + TABLE,
    "pages": paged(TABLE),
    "units and pages": paged(TABLE).replace("pay\n", "pay\nyears,,EUR\n", 1),
}


@pytest.mark.parametrize("name", OF_TABLE)
def test_exports_of_a_table(name):
    assert covers(OF_TABLE[name]) == covers(TABLE)


@pytest.mark.parametrize("first", [",,\n", "tea,jam,rye\n"])
def test_ticks_sorted_so_that_the_first_rows_are_all_alike(first):
    data = read(io.StringIO("tea,jam,rye\n" + first * 1500 + "tea,,rye\n,jam,\n" * 50))
    assert (data.n_records, data.n_items) == (1600, 3)


def test_a_table_keeps_the_amounts_that_it_is_sorted_by():
    frame = PEOPLE.assign(pay=sorted(random.Random(0).sample(range(20_000, 90_000), 120)))
    assert "Binned: age, pay" in read(frame).summary


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ((PIVOT * 1.25).to_csv(), "amounts of items"),
        (joined([(97 * i * i + 200, *x) for i, x in enumerate(NUMBERS)], " "), "id=0"),
        (joined([(i, " ".join(x)) for i, x in enumerate(NUMBERS)], "\t"), "sep='space'"),
        (LINES.set_axis([*"abc"], axis=1).sample(frac=1, random_state=0), "long data.*perhaps a"),
        ("order,item\n" + "1,\n1,\n2,\n" * 20, "blank in every row"),
        (FEW_LINES.sample(frac=1, random_state=0), "long data.*perhaps Beleg"),
        (
            joined((i, WORDS.index(x)) for i, own in enumerate(BASKETS) for x in own),
            "pair of items",
        ),
    ],
    ids=["money", "far ids", "ids and a tab", "shuffled", "no items", "few", "numbers"],
)
def test_what_is_not_plain_is_asked_about(content, message):
    with pytest.raises(InputError, match=message):
        covers(content)


def test_a_table_sorted_by_a_few_groups_is_no_order_lines():
    frame = PEOPLE.assign(arm=sorted("abc" * 40))
    assert read(frame).n_records == 120


def test_whole_numbers_with_no_header_are_a_table_if_their_columns_differ():
    rows = [
        (age, 1 + i % 5, pay, 1 + i % 31 // 10 * 4) for i, (age, _, pay) in enumerate(PEOPLE.values)
    ]
    assert "column2=5" in read(io.StringIO(joined([(*row[:3], row[3] + 4) for row in rows]))).items


def test_margins_are_found_where_an_item_was_bought_once():
    with pytest.raises(InputError, match="holds the totals"):
        read(MARGINS.assign(Total=[1, *[0] * 119, 1]).rename(columns={"Total": "caviar"}))


def test_a_last_row_that_happens_to_be_a_sum_is_a_record():
    content = "a,b,c\n" + "1,,\n,1,\n" * 20 + ",,1\n,,1\n,,2\n"
    assert read(io.StringIO(content), layout="onehot").n_records == 43


def test_a_box_that_no_one_ticked():
    assert read(io.StringIO("tea,jam,rye\n" + "tea,,\n,,rye\n,,\n" * 9)).n_records == 27
    with pytest.raises(InputError, match="header=True"):
        read(io.StringIO("tea,jam\n" + "tea,\n,\n" * 20))


def test_a_total_below_a_row_with_every_tick():
    content = "tea,jam\n" + "tea,\n,jam\ntea,jam\n" * 9 + "Grand Total,\n"
    assert read(io.StringIO(content)).n_records == 27


@pytest.mark.parametrize(
    ("header", "key", "n"), [("", "{}", 3), ("", "visit_{}", 15), ("Beleg,Ware\n", "{}", 3)]
)
def test_a_few_orders_in_two_columns(header, key, n):
    rows = ((key.format(i), item) for i, basket in enumerate(BASKETS[:n]) for item in basket)
    assert covers(header + joined(rows)) == covers(BASKETS[:n])


def test_lists_that_all_differ_are_no_ids():
    baskets = [WORDS[i : i + 2 + i % 3] for i in range(8)]
    assert covers(pd.DataFrame({"TID": range(8), "Basket": map(";".join, baskets)})) == covers(
        baskets
    )


def test_two_columns_that_repeat_as_chance_would_are_a_table():
    rng = random.Random(0)
    frame = pd.DataFrame(
        {"km": rng.choices(range(18, 70), k=120), "job": rng.choices(WORDS, k=120)}
    )
    assert read(frame).n_records == 120


def test_ages_beside_products_are_no_orders():
    assert read(PEOPLE.assign(product=[basket[0] for basket in BASKETS])).n_records == 120


@pytest.mark.parametrize("items", [[*WORDS, "milk", "beer"], range(15)])
def test_a_few_pairs_that_seldom_change_places_are_baskets(items):
    places = [(5 * i % 13, 13 + i % 2) for i in range(16)] + [(1, 2)]
    pairs = [(items[a], items[b]) for a, b in places]
    assert covers(joined(pairs)) == covers(pairs)


def test_a_short_basket_above_a_long_one_is_no_title():
    baskets = [WORDS[:3], [*WORDS[3:8], "tea"], WORDS[8:11], ["tea"], ["tea", "nut", "soy", "yam"]]
    assert covers(workbook(baskets)) == covers(baskets)


def test_sorted_pairs_of_numbers_are_baskets():
    rng = random.Random(0)
    pairs = sorted(sorted(rng.sample(range(12), 2)) for _ in range(40))
    assert read(io.StringIO(joined(pairs))).n_records == 40


def test_the_only_tick_of_a_box_is_no_stray_cell():
    assert read(io.StringIO("a,b,c\n" + "x,,\n,x,\n" * 9 + ",,\n" * 40 + ",,x\n")).n_records == 59


@pytest.mark.parametrize("sep", ", ")
@pytest.mark.parametrize("page", [30, 110])
def test_a_title_on_each_page_of_baskets(saved, sep, page):
    path = saved(
        "".join(f"Sales in May\n\n{joined(x, sep)}" for x in (BASKETS[:page], BASKETS[page:]))
    )
    assert covers(path) == covers(BASKETS)
    assert read(path, **sniff(path).options).n_records == len(BASKETS)
    assert read(path, skip_rows=0).n_records == len(BASKETS) + 2


def test_a_repeated_first_basket_is_no_title():
    assert covers("tea jam\n\ntea jam\n" + joined(BASKETS, " "))[0] == len(BASKETS) + 2
