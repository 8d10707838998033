import argparse

import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from itemsift import InputError, read
from itemsift.cli.options.source import add_source_arguments, read_source

LINES = """\
Order,Day,Item,Qty,Store
007,mon,tea,1,north
007,mon,tea ,2,north
007,mon,Tea,1,north
008,mon,,1,south
,mon,jam,1,south
009,tue,jam,-1,south
007,tue,NONE,1,north
010,tue,00123,"1,000",
Total,,,1005,
"""


def lines(saved, **options):
    return read(saved(LINES), **{"id": "order", "item": "ITEM"} | options)


def test_what_is_dropped_is_counted(saved):
    data = lines(saved)
    assert (data.n_records, data.items) == (4, ["00123", "NONE", "Tea", "jam", "tea"])
    assert data.records(["tea"]) == ["007"]
    for part in "1 line with no id", "1 blank item", "1 repeat", "Tea / tea", "totals":
        assert part in data.summary


def test_quantity_exclude_and_merge_case(saved):
    data = lines(saved, quantity="qty", exclude="NONE", merge_case=True)
    assert (data.n_records, data.items, data.counts.tolist()) == (3, ["00123", "Tea"], [1, 1])
    with pytest.raises(InputError, match="Did you mean 'NONE'"):
        lines(saved, exclude="none")
    with pytest.raises(InputError, match="holds 'mon'"):
        lines(saved, quantity="day")


def test_record_columns(saved):
    columns = lines(saved).record_columns
    assert columns["Store"]().codes.tolist() == [0, 1, 1, -1]
    with pytest.raises(InputError, match="several values"):
        columns["Day"]()


def test_split_with_and_without_ids():
    frame = pd.DataFrame({"who": ["a", "b", "a"], "what": ["x; y", None, "y;;z"]})
    assert read(frame, item="what", split=";").records(["y"]) == [0, 2]
    assert read(frame, id="who", item="what", split=";").records(["x", "z"]) == ["a"]


def test_commas_in_names_are_not_lists():
    frame = pd.DataFrame({"order": [1, 1, 2], "products": ["Milk, whole", "Tea, green", "Tea"]})
    assert read(frame).n_items == 3


def test_frames_keep_their_types():
    data = read(pd.DataFrame({"order": [1, 1, 2, 2], "item": [5, None, 6, 5]}))
    assert [(item, type(item)) for item in data.items] == [(5, int), (6, int)]
    assert read(pd.DataFrame({"order": [1, 1], "item": [5, "5A"]})).items == [5, "5A"]


@settings(max_examples=50)
@given(st.lists(st.tuples(*[st.sampled_from(["p", "q", "r", None])] * 3)))
def test_several_id_columns_against_a_dict(rows):
    rows = [("p", "p", "p"), *rows]
    baskets = {}
    for *key, item in rows:
        if None not in key:
            baskets.setdefault(tuple(key), set()).add(item)
    data = read(pl.DataFrame(rows, list("abc"), orient="row"), id=["a", "b"], item="c")
    assert data.n_records == len(baskets)
    for item in "pqr":
        expected = {key for key, basket in baskets.items() if item in basket}
        assert expected == (set(data.records([item])) if item in data.items else set())


def from_command(*arguments):
    parser = argparse.ArgumentParser()
    add_source_arguments(parser)
    return read_source(parser.parse_args(map(str, arguments)))


def test_the_command_line_twins(saved):
    path = saved(LINES)
    for ids in ["order", "day"], ["order,day"]:
        data = from_command(path, "--id", *ids, "--item", "item", "--exclude", "NONE,Tea")
        assert (data.n_records, data.n_items) == (5, 3)
    data = from_command(path, "--layout", "table", "--columns", "qty", "--bins", "qty=0,2")
    assert data.items == ["Qty=0 to 1", "Qty=2 and over", "Qty=under 0"]


def test_a_given_id_is_not_counted_through_for_a_guess(monkeypatch):
    """On Spark that would be a shuffle of the whole column."""
    monkeypatch.delattr("itemsift.reading.sheet.Sheet.distinct_share")
    lines = pl.DataFrame({"order": [i // 4 for i in range(4000)], "product": [*"abcde"] * 800})
    assert read(lines, id="order", item="product").n_records == 1000
