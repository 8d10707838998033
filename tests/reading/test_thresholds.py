"""For each threshold of the guess, data on one side of it and data on the other."""

import io
import random
import re

import pytest

from itemsift import InputError, read
from itemsift.reading import thresholds

WORDS = ["tea", "jam", "rye", "oil", "egg", "ham", "cod", "fig", "nut", "pea", "soy", "yam"]


def csv(header, make, n):
    rng = random.Random(0)
    return "\n".join([*header.split("/"), *(make(rng, i) for i in range(n))]).lstrip("\n") + "\n"


def column(cells):
    return csv("k,x", lambda r, i: f"{'ab'[i % 2]},{cells[i]}", len(cells))


def zeros(n_in_20):
    def row(_, i):
        return ",".join(str(((i + 5 * j) % 20 >= n_in_20) * (1 + i % 3)) for j in range(4))

    return csv("a,b,c,d", row, 100)


def lines(n_lines, n=1000):
    return csv("Beleg,Ware,Ort", lambda r, i: f"{int(i / n_lines)},w{i % 97},a", n)


def attributes(n):
    header = "Beleg,Ware" + "".join(f",{name}" for name in "pqrstuv"[:n])
    return csv(header, lambda r, i: f"{i // 3},w{i % 17}" + ",a" * n, 120)


def shuffled(n_ids):
    return csv("Beleg,Ware", lambda r, i: f"{r.randrange(n_ids)},{r.choice(WORDS)}", 1000)


def repeats(n_in_20):
    def row(rng, i):
        items = rng.sample(WORDS, 3)
        return ",".join([items[0], *items[:2]] if i % 20 < n_in_20 else items)

    return csv("", row, 100)


def new_cells(n_once):
    """So many rows in 100 have words that occur once."""
    return csv(
        "who,what",
        lambda r, i: "x" * (9 + i) + "," + "y" * (9 + i) if 9 <= i < 9 + n_once else "a,b",
        100,
    )


def labels(n):
    return (
        "a,b\n"
        + "".join(f"why{'?' * i},how{'?' * i}\n" for i in range(1, n + 1))
        + "x,u\ny,v\n" * 30
    )


def numbered(n):
    return csv("", lambda r, i: ",".join(map(str, [i, *r.sample(range(50, 60), 1 + i % 3)])), n)


def draws(n):
    return csv("n1,n2,n3", lambda r, i: ",".join(map(str, r.sample(range(1, 12), 3))), n)


def lists(n_in_20):
    return csv(
        "tid,what",
        lambda r, i: f"{i}," + "|".join(r.sample(WORDS[:4], 1 + (i % 20 < n_in_20))),
        100,
    )


def commas(n_in_20):
    return csv("", lambda r, i: f"{i % 7} 8" + ",9" * (i % 20 < n_in_20), 100)


def short_rows(n_in_20):
    return csv(
        "colour,size", lambda r, i: "red" if i % 20 < n_in_20 else f"blue,{'SM'[i % 2]}", 100
    )


def named(n):
    names = [*"abcdefghij"[:n], *[""] * (10 - n)]
    return csv(",".join(names), lambda r, i: ",".join(r.choices("12345", k=10)), 50)


def title(n):
    return csv("Report/" * n + "kids,region", lambda r, i: f"{i % 3},{'ns'[i % 2]}", 60)


def new_row(n):
    return csv(
        "region,tenure/Everywhere,Whichever", lambda r, i: f"{'ns'[i % 2]},{'uvw'[i % 3]}", n
    )


SIDES = {
    "NEARLY_ALL": [(short_rows(1), "a table"), (short_rows(3), "from baskets")],
    "MOST": [
        (column([f"w{i % 45}" for i in range(100)]), "47 items"),
        (column([f"w{i % 55}" for i in range(100)]), "free text"),
    ],
    "SOME": [(repeats(5), "from baskets"), (repeats(7), "Cannot tell")],
    "FEW": [(commas(1), "sep='space'"), (commas(3), "from baskets")],
    "NAMED_COLUMNS": [(named(7), "3 columns have no name"), (named(5), "no header")],
    "ENOUGH_ROWS": [(numbered(10), "start with its id"), (numbered(8), "from baskets.$")],
    "MANY_ROWS": [(draws(30), "from baskets"), (draws(25), "a table")],
    "TITLE_ROWS": [(title(19), "Read 60 records"), (title(24), "Read 85 records")],
    "HEADING_ROWS": [(labels(3), "Read 60 records"), (labels(4), "Read 6[14] records")],
    "HEADER_CHANCE": [(new_cells(45), "Read 100 records"), (new_cells(60), "Read 101 records")],
    "CLEAR_CHANCE": [
        (new_cells(7), "from a table.$"),
        (new_cells(12), "Took this row as the header"),
    ],
    "SURE_CHANCE": [(new_row(85), "Took this row as a record"), (new_row(125), "Cannot tell")],
    "ONEHOT_ZEROS": [(zeros(13), "from one-hot"), (zeros(11), "Cannot tell")],
    "TABLE_ZEROS": [(zeros(9), "Cannot tell"), (zeros(7), "from a table")],
    "MOST_CATEGORIES": [
        (column([*range(12)] * 9), "14 items"),
        (column([*range(13)] * 9), "Binned"),
    ],
    "MANY_VALUES": [
        (column([f"w{i % 20}" for i in range(30)]), "22 items"),
        (column([f"w{i % 22}" for i in range(30)]), "free text"),
    ],
    "MOST_ANSWERS": [(shuffled(115), "from a table"), (shuffled(150), "from long data")],
    "STRAY_WORDS": [
        (column([*range(17), *WORDS[:3]] * 9), "Binned"),
        (column([*range(15), *WORDS[:5]] * 9), "22 items"),
    ],
    "LINES_A_RECORD": [
        (lines(1.1), "from a table"),
        (lines(1.3), "seems to be long"),
        (lines(50), "seems to be long"),
        (lines(75), "from a table"),
    ],
    "MOST_ATTRIBUTES": [(attributes(3), "seems to be long"), (attributes(4), "from a table")],
    "LIST_CELLS": [(lists(5), "from long data"), (lists(3), "from a table")],
}


def outcome(content):
    try:
        return read(io.StringIO(content)).summary
    except InputError as error:
        return str(error)


@pytest.mark.parametrize("name", SIDES)
def test_each_side(name):
    for content, expected in SIDES[name]:
        assert re.search(expected, outcome(content)), outcome(content)


def test_every_threshold_has_its_sides():
    assert {name for name in vars(thresholds) if name.isupper()} == SIDES.keys()
