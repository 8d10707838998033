"""Awkward data for both engines, with its records worked out by hand for the oracle."""

import random
from dataclasses import dataclass, field
from itertools import pairwise

import pyarrow as pa


@dataclass
class Sample:
    table: pa.Table
    options: dict
    records: dict  # by id or row number, its set of items
    stores: dict = field(default_factory=dict)
    unknown: dict = field(default_factory=dict)  # by item, the rows where it is unknown


def on_spark(spark, table):
    """In six partitions: two empty, one with a single row, and one with most of the rows."""
    rows, n = [tuple(row.values()) for row in table.to_pylist()], len(table)
    stops = [0, 0, 1, n - n // 10, n - n // 10, n - n // 20, n]
    parts = [rows[start:stop] for start, stop in pairwise(stops)]
    schema = spark.createDataFrame(table.slice(0, 1)).schema
    return spark.createDataFrame(spark.sparkContext.parallelize(parts, 6).flatMap(iter), schema)


def baskets(n_records, seed):
    draw = random.Random(seed).random
    chances = {"ab": 0.2, "abc": 0.15, "de": 0.15, "cf": 0.1} | dict.fromkeys("abcdefg", 0.15)
    return [
        {item for items, chance in chances.items() if draw() < chance for item in items}
        for _ in range(n_records)
    ]


def order_lines():
    """Shuffled, with repeated lines, stray spaces, and blanks for ids and items."""
    rng = random.Random(1)
    records = {f"o{number}": basket for number, basket in enumerate(baskets(600, 1))}
    records["o0"].add("only once")
    stores = {order: rng.choice(["north", "south", None]) for order in records} | {"o1": "tiny"}
    lines = [(None, "a", "north"), (" ", "never", "south")]
    for order, basket in records.items():
        items = [*sorted(basket), *sorted(basket)[:1], rng.choice([None, ""])]
        lines += [(order + rng.choice(["", " ", "\t"]), item, stores[order]) for item in items]
    rng.shuffle(lines)
    table = pa.table(list(zip(*lines, strict=True)), names=["order.id", "product", "store"])
    return Sample(table, {"id": "order.id", "item": "product"}, records, stores)


def arrays():
    """Whole numbers, with repeats, null items, empty lists and null lists."""
    records = [set(map(ord, basket)) for basket in baskets(500, 2)]
    cells = [
        [*basket, None, *basket] if basket else [[], None][row % 2]
        for row, basket in enumerate(records)
    ]
    return Sample(pa.table({"items": cells}), {"item": "items"}, dict(enumerate(records)))


def survey():
    """Unknown cells, a tick box, amounts to bin, and a store that only the last rows have."""
    rng, rows, records, blank = random.Random(3), [], {}, set()
    for row, basket in enumerate(baskets(700, 3)):
        smokes = rng.choice([None, "?"]) if rng.random() < 0.2 else "yes" if "a" in basket else "no"
        age = rng.randrange(20, 50) + 30 * ("b" in basket)
        store = "new" if row > 680 else "city" if "c" in basket else "town"
        rows.append((smokes, age, "x" if "d" in basket else None, "e" in basket, store))
        age_band = "age=under 50" if age < 50 else "age=50 and over"
        records[row] = {age_band, f"car={'e' in basket}", f"store={store}"}
        records[row] |= {"member=x"} if "d" in basket else set()
        if smokes in ("yes", "no"):
            records[row].add(f"smokes={smokes}")
        else:
            blank.add(row)
    table = pa.table(list(zip(*rows, strict=True)), ["smokes", "age", "member", "car", "store"])
    stores = {number: row[-1] for number, row in enumerate(rows)}
    unknown = {"smokes=yes": blank, "smokes=no": blank}
    return Sample(table, {"layout": "table", "bins": {"age": [50]}}, records, stores, unknown)


def flags():
    """Only the first rows of `a` say no outright, which makes its blanks unknown everywhere."""
    records = baskets(500, 4)
    columns = {item: [int(item in basket) for basket in records] for item in "abcdefg"}
    blank = {row for row, held in enumerate(columns["a"]) if not held and row > 400}
    columns["a"] = [None if row in blank else held for row, held in enumerate(columns["a"])]
    columns["b"] = [held or None for held in columns["b"]]
    return Sample(pa.table(columns), {}, dict(enumerate(records)), unknown={"a": blank})


SAMPLES = {make.__name__: make() for make in (order_lines, arrays, survey, flags)}
