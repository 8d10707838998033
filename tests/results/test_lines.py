"""The compiled exports, against Python's own `sorted`, `csv` and `json`."""

import csv
import datetime
import io
import json
import pickle
import random
import sys

import numpy as np
import pytest

import itemsift
from itemsift.kernels.csr import CSR
from itemsift.results import display

LABELS = {
    "numbers": list(range(-5, 600)),
    "names": ["", "a, b", 'say "so"', "日本", "e\u0301", "x" * 500, *map("n{}".format, range(600))],
}


def random_rows(labels, n_rows=300):
    draw = random.Random(0)
    sizes = [*range(40), 255, 256, 257, 600, *(draw.randrange(4) for _ in range(n_rows))]
    draw.shuffle(sizes)
    return [draw.sample(labels, size) for size in sizes]


@pytest.mark.parametrize("kind", LABELS)
def test_tuples_are_sorted_at_every_length(itemsets, monkeypatch, kind):
    monkeypatch.setattr("itemsift.results.vocabulary._ROWS_AT_ONCE", 50)
    rows = random_rows(LABELS[kind]) + [[]] * 100 + [LABELS[kind][:3]] * 100
    assert itemsets(rows)["items"] == [tuple(sorted(row)) for row in rows]


def test_a_label_that_is_a_tuple_stays_one_item(itemsets):
    assert itemsets([[(1, 2)], [(3, 4), (1, 2)]])["items"] == [((1, 2),), ((1, 2), (3, 4))]


@pytest.mark.parametrize("kind", LABELS)
def test_csv_is_what_the_csv_module_writes(itemsets, kind):
    rows = random_rows(LABELS[kind])
    numbers = np.arange(len(rows))
    columns = {
        "count": numbers % 3,
        "lift": np.array([0.0, -0.0, 0.25, 1.5])[numbers % 4],
        "closure": CSR.from_lists([[]] * len(rows)),
        "why": np.array(['two\n"lines"', "a,b", "ends with a space "])[numbers % 3],
    }
    found = itemsets(rows, stopped_by="interrupt", **columns)
    expected = io.StringIO()
    writer = csv.writer(expected, lineterminator="\n")
    writer.writerow(["items", *columns, "partial"])
    for i, row in enumerate(rows):
        items = json.dumps(sorted(row), ensure_ascii=False)
        count, lift, why = (columns[name][i].item() for name in ("count", "lift", "why"))
        writer.writerow([items, count, lift, "[]", why, found.run.partial_mark])
    assert found.to_csv() == expected.getvalue()


def test_a_date_in_a_column_is_text_in_json(itemsets):
    found = itemsets([["a"]], item=[datetime.date(2020, 1, 2)])
    assert json.loads(found.to_json())["itemsets"][0]["item"] == "2020-01-02"


@pytest.mark.parametrize("kind", LABELS)
@pytest.mark.parametrize("last", ["count", "why", "closure"])
def test_long_and_short_results_are_laid_out_alike(itemsets, monkeypatch, kind, last):
    rows = sorted(random_rows(LABELS[kind]), key=len)
    numbers = np.arange(len(rows))
    columns = {
        "p_value": 10.0**-numbers,
        "log10_p": -1.0 * numbers,
        "why": np.array(["", "\x1b", "日本"])[numbers % 3],
        "closure": CSR.from_lists([[1, 2][: n % 3] for n in numbers]),
    }
    found = itemsets(rows, notes=("A note.",), **columns)
    found.printed = "items", "p_value", *({"count", "why", "closure"} - {last}), last
    monkeypatch.setattr(type(found).pieces, "__defaults__", (70,))
    short = found.to_text()
    monkeypatch.setattr(display, "_MANY_ROWS", 1)
    assert found.to_text() == short


def test_tuples_hold_their_labels_and_let_go_of_them(itemsets):
    label = "a label of its own " + str(random.random())
    found = itemsets([[label]] * 1000)
    assert len(found["items"]) == 1000
    before = sys.getrefcount(label)
    tuples = found["items"]
    assert sys.getrefcount(label) == before + 1000
    del tuples
    assert sys.getrefcount(label) == before
    copied = pickle.loads(pickle.dumps(found))
    assert copied["items"][0] == (label,)
    assert copied["items"][0][0] is not label


@pytest.mark.parametrize("n_labels", [63, 64, 65])
def test_many_rows_of_few_labels_are_sorted(itemsets, n_labels):
    draw = random.Random(0)
    rows = [draw.sample(range(n_labels), size % (n_labels + 1)) for size in range(1200)]
    assert itemsets(rows)["items"] == [tuple(sorted(row)) for row in rows]


@pytest.mark.parametrize("width", [1, 10, 11, 58, 59])  # around the sizes of the copies
@pytest.mark.parametrize("kind", ["all", "closed"])
def test_frequent_itemsets_are_written_as_their_rows_read(monkeypatch, width, kind):
    monkeypatch.setattr("itemsift.results.writers._LINES_AT_ONCE", 700)
    labels = [letter * width for letter in "qwertyuiopasdfghj"]
    draw = random.Random(0)
    records = [labels, *(draw.sample(labels, 13) for _ in range(15))]
    found = itemsift.frequent(records, min_support=1 / 16, kind=kind)
    assert found.lookup()
    parts = [found[-1500:], found[:1500], found[::-97], found[-18:-1]]  # the last has 17 items
    for part in parts:
        expected = io.StringIO()
        writer = csv.writer(expected, lineterminator="\n")
        writer.writerow(part.columns)
        writer.writerows([json.dumps(row.items), row.count, row.count / 16] for row in part)
        assert part.to_csv() == expected.getvalue()
        rows = [vars(row) | {"items": list(row.items)} for row in part]
        assert json.loads(part.to_json())["itemsets"] == rows
