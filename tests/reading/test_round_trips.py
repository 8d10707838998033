"""Random data, saved in a random order and dialect, is read back exactly or refused."""

import csv
import gzip
import io
import random
from collections import Counter
from typing import NamedTuple

import pytest
from oracles.reading import covers_of, held_by

from itemsift import InputError, read, sniff

WORDS = [
    "tea",
    "jam",
    "rye",
    "oil",
    "egg",
    "ham",
    "cod",
    "fig",
    "nut",
    "pea",
    "soy",
    "yam",
    "kale",
    "leek",
    "lime",
    "plum",
    "rice",
    "salt",
]
NAMES = [
    *WORDS[:8],
    "whole milk",
    "crème, fraîche",
    '7" plate',
    "salt; coarse",
    "00123",
    "# 10 nib",
]
FIELDS = ["region", "plan", "# of kids", "colour", "size", "Q1", "Q2", "smoker", "age, years"]
ANSWERS = [["yes", "no", "maybe"], list("12345"), ["north", "south", "far east"], WORDS[:6]]


class Case(NamedTuple):
    layout: str
    header: list
    rows: list
    records: list
    is_sparse: bool = False  # whether a row of empty cells could be a record


def baskets(rng, n):
    pool = rng.choice([WORDS, NAMES, list(map(str, range(1, 40))), [f"SKU{i}" for i in range(25)]])
    most = rng.randint(2, 7)
    return [rng.sample(pool, rng.randint(1, most)) for _ in range(n)]


def basket_lines(rng, n):
    records = baskets(rng, n)
    width = rng.choice([0, 0, 7])
    header = [f"Item {i + 1}" for i in range(width)] * rng.randint(0, 1)
    return Case("baskets", header, [b + [""] * (width - len(b)) for b in records], records)


def order_lines(rng, n):
    records, key = baskets(rng, n), rng.choice(["{}", "T{}", "#10{}"])
    rows = [
        [key.format(i), item, str(rng.randint(1, 4))] for i, b in enumerate(records) for item in b
    ]
    header = [rng.choice(["order_id", "Invoice", "tid"]), rng.choice(["item", "Product"]), "qty"]
    width = rng.randint(2, 3)
    return Case("long", header[:width], [row[:width] for row in rows], records)


def table(rng, n):
    header, gaps = rng.sample(FIELDS, rng.randint(2, 6)), rng.choice([0, 0, 0.1])
    kinds = [rng.choice(ANSWERS) for _ in header]
    rows = [[rng.choice(kind) for kind in kinds] for _ in range(n)]
    rows = [[row[0], *("" if rng.random() < gaps else cell for cell in row[1:])] for row in rows]
    records = [[f"{a}={b}" for a, b in zip(header, row, strict=True) if b] for row in rows]
    return Case("table", header, rows, records)


def tick_boxes(rng, n):
    header, chance = rng.sample(NAMES[:11], rng.randint(2, 6)), rng.choice([0.2, 0.5, 0.8])
    records = [[name for name in header if rng.random() < chance] for _ in range(n)]
    yes, no = rng.choice([(None, ""), ("x", ""), ("1", "0"), ("TRUE", "FALSE"), ("1", "")])
    rows = [[(yes or name) if name in record else no for name in header] for record in records]
    if yes is None:
        records = [[f"{name}={name}" for name in record] for record in records]
    if rng.random() < 0.3:
        header, rows = ["id", *header], [[str(100 + i), *row] for i, row in enumerate(rows)]
    return Case("onehot" if yes else "table", header, rows, records, is_sparse=not no)


def numbered_baskets(rng, n):
    records, key, step = baskets(rng, n), rng.choice(["{}", "T{}"]), rng.choice([1, 3])
    rows = [[key.format(1000 + step * i), *basket] for i, basket in enumerate(records)]
    return Case("baskets", [], rows, records)


def lines_of_other_names(rng, n):
    case = order_lines(rng, n)
    header = rng.choice([["Beleg", "Ware"], ["Name", "Product"], []])
    return case._replace(header=header, rows=[row[:2] for row in case.rows])


def table_with_ids(rng, n):
    """Its ids have no telling name, and its amounts are all distinct too."""
    case, step, amounts = table(rng, n), rng.choice([1, 2, 10]), rng.sample(range(10**7), n)
    rows = [[str(500 + step * i), *row, str(amounts[i])] for i, row in enumerate(case.rows)]
    return case._replace(header=["Lfd", *case.header, "pay"], rows=rows)


def pivot(rng, n):
    records = baskets(rng, n)
    names, zero = sorted({item for record in records for item in record}), rng.choice(["0", ""])
    counts = [[rng.randint(1, 3) * (name in record) for name in names] for record in records]
    rows = [[f"R{i}", *(str(x or zero) for x in [*row, sum(row)])] for i, row in enumerate(counts)]
    return Case("onehot", ["Row Labels", *names, "Grand Total"], rows, records)


def reordered(rng, case):
    """The rows shuffled, or sorted by their last cells or their length."""
    key = rng.choice([lambda row: rng.random(), lambda row: row[::-1], lambda x: len("".join(x))])
    return case._replace(rows=sorted(case.rows, key=key, reverse=rng.random() < 0.5))


def contents(n_records, covers):
    """The records, in no order."""
    records = [[] for _ in range(n_records)]
    for item in sorted(covers):
        for record in covers[item]:
            records[record].append(item)
    return Counter(map(tuple, records))


def saved_somehow(rng, case):
    header, rows = [case.header] * bool(case.header), list(case.rows)
    width, above = len(case.header), []
    if header and rng.random() < 0.2:
        above = [["Report for May"], []][: rng.randint(1, 2)]
    if header and rng.random() < 0.2 and case.records[0] != [f"{x}={x}" for x in case.header]:
        is_tick_row = any(
            cell and cell == name
            for row in rows
            for cell, name in zip(row, case.header, strict=True)
        )
        rows[len(rows) // 2 : len(rows) // 2] = [] if is_tick_row else header
    for _ in range(rng.choice([0, 0, 3])):
        empty = [""] * width if not case.is_sparse and rng.random() < 0.5 else []
        rows.insert(rng.randint(1, len(rows)), empty)
    if header and rng.random() < 0.2:
        rows.append(["Source: the till"])
    text = io.StringIO()
    csv.writer(
        text,
        delimiter=rng.choice(",;\t|"),
        quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        lineterminator=rng.choice(["\n", "\r\n"]),
    ).writerows([*above, *header, *rows])
    content = text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    return gzip.compress(content) if rng.random() < 0.1 else content


def round_trip(make, seed):
    """Whether the file was read. It fails if it was misread, or its plan reads it otherwise."""
    rng = random.Random(seed)
    case = make(rng, rng.choice([30, 80, 300]))
    content, options = saved_somehow(rng, case), rng.choice([{}, {"layout": case.layout}])
    try:
        data = read(io.BytesIO(content), **options)
    except InputError:
        return False
    expected = len(case.records), covers_of(case.records)
    assert (data.n_records, held_by(data)) == expected, (seed, options, content[:300])
    again = read(io.BytesIO(content), **sniff(io.BytesIO(content), **options).options)
    assert (again.n_records, held_by(again)) == expected, (seed, options, content[:300])
    return True


MAKERS = [basket_lines, order_lines, table, tick_boxes]


@pytest.mark.parametrize(
    ("make", "seed"),
    [(basket_lines, 1063), (basket_lines, 2222), (table, 604), (table, 2391), (tick_boxes, 1022)],
)
def test_hard_files(make, seed):
    assert round_trip(make, seed) or seed == 2391  # which could be pairs, and is refused


@pytest.mark.parametrize("make", MAKERS)
def test_files_are_read_exactly_or_refused(make):
    assert sum(round_trip(make, seed) for seed in range(80)) >= 76


@pytest.mark.parametrize(
    "make", [*MAKERS, numbered_baskets, lines_of_other_names, table_with_ids, pivot]
)
def test_the_order_of_the_rows_changes_no_record(make):
    n_read = 0
    for seed in range(12):
        rng = random.Random(seed)
        case, found = make(rng, rng.choice([40, 150, 900])), []
        for saved in case, reordered(rng, case), reordered(rng, case):
            try:
                data = read(io.BytesIO(saved_somehow(rng, saved)))
            except InputError:
                continue
            found.append(contents(data.n_records, held_by(data)))
        n_read += len(found)
        assert all(records == found[0] for records in found), seed
        if found and make is table_with_ids:
            assert {item.partition("=")[0] for item in data.items} == {*case.header} - {"Lfd"}
        elif found:
            assert found[0] == contents(len(case.records), covers_of(case.records)), seed
    assert n_read >= (18 if make is lines_of_other_names else 34)
