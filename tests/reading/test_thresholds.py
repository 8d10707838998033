"""For each threshold of the guess, data on one side of it and data on the other.

A large change to a threshold, up or down, must change how some of its data is read.
"""

import io
import random
import re
import sys

import numpy as np
import pytest

from itemsift import InputError, read
from itemsift.reading import thresholds
from itemsift.reading.context import ReadContext
from itemsift.reading.profiles import profiles, some_rows
from itemsift.reading.refusals import Fences
from itemsift.reading.sniff.source import sniff_source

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
    return csv("Ort,Beleg,Ware", lambda r, i: f"a,{int(i / n_lines)},w{r.randrange(900)}", n)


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


def owners(n_in_1000):
    """So many lines name another customer than their invoice's."""

    def row(rng, i):
        return f"{i // 5},{i // 20 + (i % 5 == 0 and i < 5 * n_in_1000)},{rng.choice(WORDS)}"

    return csv("invoice,customer,item", row, 1000)


def ids(n_twice):
    return csv("order,item", lambda r, i: f"{i % (200 - n_twice)},{WORDS[i % 11]}", 200)


def far_columns(n_before, n_between):
    """Order lines of unknown names, with columns of fractions before the id and the items."""
    names = [*"abcdefghij"[:n_before], "Beleg", *"klmnopqrstuvwxyz"[:n_between], "Ware"]
    cells = {"Beleg": lambda i: i // 3, "Ware": lambda i: f"w{i % 17}"}
    return csv(
        ",".join(names),
        lambda r, i: ",".join(str(cells[x](i) if x in cells else r.random()) for x in names),
        90,
    )


def spaced(n, room):
    """So many distinct whole numbers among so many."""
    return column([0, 1, room - 1, *random.Random(0).sample(range(2, room - 1), n - 3)])


def sized(n_ids):
    def row(rng, i):
        items = rng.sample(WORDS, 1 + i % 4)
        return ",".join([*["7"] * n_ids, str(len(items)), *items])

    return csv("", row, 40)


def titled(title):
    return csv(f"{title}/", lambda r, i: ",".join(r.sample(WORDS, 1 + i % 4)), 40)


def noted(note):
    return csv("k,x", lambda r, i: f"{'ab'[i % 2]},{i % 3}", 40) + note + "\n"


def totalled(total):
    return csv("brand,n", lambda r, i: f"{'ab'[i % 2]},{250 * (i % 3)}", 41) + f"All,{total}\n"


def phrases(length):
    names = [f"{a * length} {b * length}" for a, b in ("ab", "cd", "ef", "gh")]
    return csv("", lambda r, i: r.choice(names), 40)


def footnote(length):
    return (
        csv("", lambda r, i: ",".join(r.sample(WORDS, 1 + i % 3)), 3000)
        + f"Source: {'x' * length}\n"
    )


def sampled(measure):
    """How much of a long column is looked at, in hundreds."""
    context = ReadContext.of({"layout": "table"})
    sheet, _ = sniff_source(io.StringIO(column([f"w{i}" for i in range(6000)])), context)
    return f"{round(len(measure(profiles(sheet, [0, 1], context.options))) / 100)} hundred"


def codes(*numbers, among=None):
    found = np.array(among or numbers, float)
    found = found[Fences.of(np.array(numbers, float)).are_codes(found)]
    return str(found.astype(int).tolist() or "none")


SIDES = {
    "SAMPLE_ROWS": [(lambda: sampled(some_rows), "^2 hundred")],
    "SAMPLE_VALUES": [(lambda: sampled(lambda columns: columns[1].cells), "^(9|10|11) hundred")],
    "SAMPLE_BYTES": [(footnote(3000), "3,000 records"), (footnote(5000), "3,001 records")],
    "ALL_BUT_SLIPS": [(owners(6), "id: invoice"), (owners(15), "perhaps invoice, customer")],
    "SUM_ERROR": [(totalled(10_007), "41 records"), (totalled(10_020), "42 records")],
    "LEAST_ROWS": [("T1,a,b\nT2,b\nT3,c\n", "its id"), ("T1,a,b\nT2,b\n", "from baskets.$")],
    "SOME_ROWS": [
        ('"a,b"\nc\n"b,c"\n"a,c"\n' + last, n) for last, n in (("b\n", "3 items"), ("", "4 items"))
    ],
    "EXPECTED_REPEATS": [(spaced(100, 450), "row ids: x"), (spaced(100, 550), "Binned: x")],
    "CODE_GAP": [
        (lambda: codes(*range(18, 81), 99), "99"),
        (lambda: codes(*range(18, 91), 99), "none"),
    ],
    "CODE_STEPS": [
        (lambda: codes(*range(0, 61, 10), 99), "99"),
        (lambda: codes(*range(0, 61, 15), 99), "none"),
    ],
    "CODE_SPANS": [(lambda: codes(10, 35, 99), "99"), (lambda: codes(10, 45, 99), "none")],
    "LONE_CODE_GAP": [(lambda: codes(1, 2, 3, 7), "7"), (lambda: codes(1, 2, 3, 4, 7), "none")],
    "CODE_ROOM": [(lambda: codes(*range(10, 91), among=[777, 999]), r"\[999")],
    "LARGE_AMOUNT": [
        (lambda: codes(-1, *range(121)), "-1"),
        (lambda: codes(-1, *range(61)), "none"),
    ],
    "DISTINCT_IDS": [(ids(6), "from a table"), (ids(14), "from long data")],
    "KEY_COLUMNS": [(far_columns(3, 0), "seems to be long"), (far_columns(4, 0), "from a table")],
    "ITEM_COLUMNS": [
        (far_columns(0, 10), "seems to be long"),
        (far_columns(0, 11), "from a table"),
    ],
    "LEADING_CELLS": [(sized(2), "its id and size"), (sized(3), "from baskets.$")],
    "TITLE_CELLS": [
        (titled("May sales,Leeds"), "40 records"),
        (titled("May sales,Leeds,UK"), "41 records"),
    ],
    "NAME_WORDS": [(titled("Sales " * 15), "40 records"), (titled("Sales " * 25), "41 records")],
    "SHORTEST_WORD": [(phrases(3), "as one name"), (phrases(2), "8 items")],
    "SENTENCE_WORDS": [
        (noted("For internal use only,"), "40 records"),
        (noted("Not sure yet,"), "41 records"),
    ],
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
    "LEAST_LINES": [(lines(1.1), "from a table"), (lines(1.3), "seems to be long")],
    "MOST_LINES": [(lines(50), "seems to be long"), (lines(75), "from a table")],
    "MOST_ATTRIBUTES": [(attributes(3), "seems to be long"), (attributes(4), "from a table")],
}


def outcome(content):
    try:
        return content() if callable(content) else read(io.StringIO(content)).summary
    except InputError as error:
        return str(error)


def changed(value, is_raised):
    """Three times the odds of a share, or twice a count; or the reverse."""
    if value < 1:
        odds = value / (1 - value) * (3 if is_raised else 1 / 3)
        return odds / (1 + odds)
    return type(value)(value * (2 if is_raised else 1 / 2))


@pytest.mark.parametrize("name", SIDES)
def test_each_side(name, monkeypatch):
    for content, expected in SIDES[name]:
        assert re.search(expected, outcome(content)), outcome(content)
    value = getattr(thresholds, name)
    modules = [x for key, x in sys.modules.items() if key.startswith("itemsift.reading.")]
    for other in changed(value, True), changed(value, False):
        for module in modules:
            if hasattr(module, name):
                monkeypatch.setattr(module, name, other)
        assert not all(re.search(expected, outcome(x)) for x, expected in SIDES[name]), other


def test_every_threshold_has_its_sides():
    assert {name for name in vars(thresholds) if name.isupper()} == SIDES.keys()
