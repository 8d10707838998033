import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles.reading import held_by

from itemsift import InputError, read
from itemsift.reading.bins import bins_for


def table(columns, /, **options):
    return read(pd.DataFrame(columns), layout="table", **options)


def counts(data):
    return dict(zip(data.labels, data.counts.tolist(), strict=True))


GAPS = {"a": ["x", "?", "y", None, "N/A", "skip"], "tick": ["on", "", None, "on", "", ""]}


def test_blanks_are_unknown_except_in_a_presence_flag():
    data = table(GAPS, na_values="skip")
    assert held_by(data) == {"a=x": [0], "a=y": [2], "tick=on": [0, 3]}
    assert data.unknown.to_lists() == [[1, 3, 4, 5], []]
    assert data.columns.n_unknown.tolist() == [4, 0]
    assert [data.columns.names[column] for column in data.columns.of_item] == ["a", "a", "tick"]


def test_the_other_meanings_of_a_blank():
    assert not table(GAPS, missing="absent").has_unknowns
    data = table(GAPS, missing="item")
    assert (data.records(["a=missing"]), data.has_unknowns) == ([1, 3, 4], False)


def test_one_hot_gaps_are_unknown_beside_an_outright_no():
    data = read(pd.DataFrame({"a": [1, 0, None], "b": [1, None, None]}), layout="onehot")
    assert data.unknown.to_lists() == [[2], []]
    assert read(pd.DataFrame({"a": [None], "b": [1]}), like=data).unknown.to_lists() == [[0], []]
    assert not read(pd.DataFrame({"counts": [3, 0, None]}), layout="onehot").has_unknowns


def test_bins_by_frequency():
    assert counts(table({"age": list(range(100)) * 2}, bins=4)) == {
        "age=under 25": 50,
        "age=25 to 49": 50,
        "age=50 to 74": 50,
        "age=75 and over": 50,
    }


def test_a_heavy_tie_gets_a_bin_of_its_own():
    data = table({"gain": [0] * 900 + list(range(1000, 1100)) + [None]}, bins=3)
    assert counts(data) == {"gain=0": 900, "gain=1 to 1049": 50, "gain=1050 and over": 50}


def test_given_bins():
    numbers = {"x": [-1, 0, 1, 10, 11, 100, 100.5]}
    assert list(counts(table(numbers, bins={"X": [0, 11]})).items()) == [
        ("x=under 0", 1),
        ("x=0 to under 11", 3),
        ("x=11 and over", 3),
    ]
    assert table(numbers, bins={"x": "log"}).records(["x=over 10 to 100"]) == [4, 5]
    assert table({"x": list(range(30)) * 3}, bins={"x": None}).n_items == 30


@given(
    st.dictionaries(
        st.floats(allow_nan=False) | st.integers(-9, 9), st.integers(1, 99), min_size=1
    ),
    st.integers(2, 6),
)
def test_bins_are_never_empty_or_too_many(value_counts, n_bins):
    numbers, weights = np.array(list(value_counts), float), np.array(list(value_counts.values()))
    bins = bins_for(numbers, weights, n_bins, "x")
    assert len(set(bins.labels)) == len(bins.labels) <= n_bins
    assert set(bins.of(numbers).tolist()) == set(range(len(bins.labels)))


@pytest.mark.parametrize(
    ("sep", "spell"),
    [
        (";", lambda x: f"{x:.2f}".replace(".", ",")),
        (";", lambda x: f"{x:,.2f}".translate(str.maketrans(".,", ",."))),
        (";", lambda x: f"{x:,.2f} €".translate(str.maketrans(".,", ", "))),
        (",", lambda x: f'"${x:,.2f}"'),
        (",", lambda x: f"({-x})" if x < 0 else x),
    ],
)
def test_numbers_however_they_are_spelled(saved, sep, spell):
    numbers = [i * 123.25 for i in range(-5, 40)]
    text = f"k{sep}x\n" + "".join(f"a{sep}{spell(x)}\n" for x in numbers)
    assert held_by(read(saved(text))) == held_by(table({"k": "a", "x": numbers}))


def test_an_ambiguous_point_is_asked_about(saved):
    path = saved("k;x\n" + "".join(f"a;{x}\n" for x in ["950", "1.234", "2.500"]))
    with pytest.raises(InputError, match=r"1\.234.*decimal="):
        read(path, bins={"x": [1000]})
    assert read(path, bins={"x": [1000]}, decimal=",").count(["x=1000 and over"]) == 2


def test_ids_and_free_text_are_left_out_unless_chosen():
    columns = {"n": range(30), "note": [f"text {i}" for i in range(30)], "zip": ["01", "2"] * 15}
    data = table(columns)
    assert data.items == ["zip=01", "zip=2"]
    assert "row ids: n." in data.summary and "ids: note." in data.summary
    assert table(columns, columns=["NOTE"]).n_items == 30
    assert table(columns, id="note").records(["zip=2"])[0] == "text 1"


def test_excluded_columns_can_still_be_looked_up():
    data = table({"a": list("xyxy"), "site": ["n", "?", "s", None]}, exclude=["Site", "a=y"])
    assert data.items == ["a=x"]
    north, marked, south, blank = data.record_columns["site"]().codes
    assert marked == blank and len({north, south, blank}) == 3


def test_other_data_is_read_into_the_same_items(saved):
    data = table({"age": list(range(100)) * 2, "tick": ["y", None] * 100, "k": list("ab") * 100})
    other = read(saved("tick,age,k\n,250,a\n"), like=data)
    assert (other.items, other.has_unknowns) == (["age=80 and over", "k=a"], False)
    assert read([["k=b"]], like=data).items == ["k=b"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bins": {"n": [3, 1]}}, "rising edges"),
        ({"bins": {"a": 3}}, "no numbers"),
        ({"bins": 1}, "at least 2"),
        ({"columns": ["b"]}, "no column 'b'.*a, n"),
        ({"exclude": ["a", "n"]}, "No column is left"),
        ({"missing": "drop"}, "missing must be"),
        ({"item": "a"}, "item= is for layout 'long'"),
        ({"colums": ["a"]}, "no option 'colums'"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        table({"a": ["x", "y"], "n": [1, 2]}, **options)
