import csv
import datetime
import gzip
import io
import json
import math
import re

import numpy as np
import polars as pl
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from itemsift.kernels.csr import CSR
from itemsift.miners.itemsets import Itemsets
from itemsift.results.columnar import ROWS_PER_PIECE

NAMES = st.text(max_size=5) | st.text('=;,"\\ \n+', max_size=5)
ROWS = st.lists(st.tuples(st.lists(NAMES, unique=True, max_size=3), st.floats(-1e300, 1e300)))


def strict_json(text):
    return json.loads(text, parse_constant=pytest.fail)


def csv_rows(text, **dialect):
    return list(csv.reader(io.StringIO(text, newline=""), **dialect))


@settings(max_examples=40)
@given(ROWS)
def test_every_format_gives_back_every_name_and_digit(itemsets, tmp_path_factory, rows):
    found = itemsets([items for items, _ in rows], lift=[lift for _, lift in rows])
    expected = [
        {"items": sorted(items), "count": number, "lift": lift}
        for number, (items, lift) in enumerate(rows, 1)
    ]
    header, *lines = csv_rows(found.to_csv())
    path = tmp_path_factory.getbasetemp() / "round_trip.parquet"
    found.to_parquet(path)
    from_pandas = found.to_pandas().to_dict("records")

    assert [dict(zip(header, map(json.loads, line), strict=True)) for line in lines] == expected
    assert strict_json(found.to_json())["itemsets"] == expected
    assert found.to_polars().to_dicts() == expected
    assert found.to_arrow().to_pylist() == expected
    assert pq.read_table(path).to_pylist() == expected
    assert [row | {"items": list(row["items"])} for row in from_pandas] == expected


def test_pieces_join_up(itemsets, tmp_path):
    n = 2 * ROWS_PER_PIECE + 1
    small = itemsets([["a", "b", "c"]])
    codes = np.arange(n) % 3 + 1
    found = Itemsets(
        small.data, CSR.from_matrix(codes[:, None]), {"count": np.arange(n)}, small.run
    )
    expected = pl.DataFrame({"items": [["abc"[row % 3]] for row in range(n)], "count": range(n)})
    for name in "a.csv", "a.json", "a.parquet":
        found.save(tmp_path / name)
    decoded = pl.col("items").str.json_decode(pl.List(pl.String))

    assert pl.read_csv(tmp_path / "a.csv").with_columns(decoded).equals(expected)
    assert json.loads((tmp_path / "a.json").read_text())["itemsets"] == expected.to_dicts()
    assert pl.read_parquet(tmp_path / "a.parquet").equals(expected)
    assert len(found.to_text().splitlines()) == n + 4


@pytest.mark.parametrize(
    "labels", [[1, 2], [0.5, 2.5], [datetime.date(2020, 1, 2)], [np.int64(4)], [b"x"]]
)
def test_labels_of_one_type_keep_it(itemsets, labels):
    found = itemsets([labels])
    assert found.to_polars()["items"].to_list() == [labels]
    assert found.to_pandas()["items"].tolist() == [tuple(labels)]


@pytest.mark.parametrize("labels", [[1, "1", [2, "b"]], [2**70]])
def test_labels_that_no_column_type_holds_stay_distinct(itemsets, labels):
    found = itemsets([[tuple(label) if isinstance(label, list) else label for label in labels]])
    assert list(map(json.loads, found.to_polars()["items"][0])) == labels
    assert strict_json(found.to_json())["itemsets"][0]["items"] == labels


def test_json_is_strict_about_infinity_and_nan(itemsets):
    found = itemsets([["a"]] * 4, odds=[math.inf, -math.inf, math.nan, 2.0])
    odds = [row["odds"] for row in strict_json(found.to_json())["itemsets"]]
    assert odds == ["Infinity", "-Infinity", None, 2.0]


def test_other_kinds_of_column(itemsets):
    closure = CSR.from_lists([[], [2, 1]])
    found = itemsets([["a"], ["b"]], sure=[True, False], why=['"so"', ""], closure=closure)
    assert strict_json(found.to_json())["itemsets"] == [
        {"items": ["a"], "count": 1, "sure": True, "why": '"so"', "closure": []},
        {"items": ["b"], "count": 2, "sure": False, "why": "", "closure": ["a", "b"]},
    ]


def test_json_holds_appendices_in_full(itemsets):
    class WithRejected(Itemsets):
        def appendices(self):
            return {"rejected": itemsets([["b", "a"]]), "none": itemsets([])}

    document = strict_json(itemsets([["x"]], kind=WithRejected).to_json())
    assert (document["rejected"], document["none"]) == ([{"items": ["a", "b"], "count": 1}], [])


@pytest.mark.parametrize("delimiter", ",;\t")
def test_no_csv_cell_is_a_formula(itemsets, delimiter):
    names = ["=1+1", "+x", "-x", "@x", "a,=1", "a;=1", "a; @x", "a\t=1", "a\n=1"]
    second_list = CSR.from_lists([[code] for code in range(1, len(names) + 1)])
    found = itemsets([[name] for name in names], closure=second_list, why=["=2+2"] * len(names))
    cells = [cell for line in csv_rows(found.to_csv(), delimiter=delimiter) for cell in line]
    assert [cell for cell in cells if re.match(r"\s*[=+\-@]", cell)] == []


@pytest.mark.parametrize("rows", [[], [["a", "b"]]])
@pytest.mark.parametrize("stopped_by", [None, "interrupt"])
def test_every_format_says_whether_it_is_partial(itemsets, tmp_path, rows, stopped_by):
    found = itemsets(rows, stopped_by=stopped_by)
    found.save(tmp_path / "a.parquet")
    parquet = pq.ParquetFile(tmp_path / "a.parquet")

    for text in str(found), found.to_text(), found._repr_html_():
        assert ("Partial result" in text) == bool(stopped_by)
    for columns in (
        csv_rows(found.to_csv())[0],
        found.to_pandas().columns,
        found.to_polars().columns,
        found.to_arrow().column_names,
        parquet.schema_arrow.names,
    ):
        assert ("partial" in columns) == bool(stopped_by)
    for about in (
        strict_json(found.to_json()),
        found.to_pandas().attrs,
        json.loads(found.to_arrow().schema.metadata[b"itemsift"]),
        json.loads(parquet.metadata.metadata[b"itemsift"]),
    ):
        assert (about["complete"], about["stopped_by"]) == (not stopped_by, stopped_by)
        assert (about["method"], about["options"]) == ("Made for a test.", {"k": 7})


def test_gzip(itemsets, tmp_path):
    found = itemsets([["é"]])
    found.save(tmp_path / "a.CSV.gz")
    assert gzip.decompress((tmp_path / "a.CSV.gz").read_bytes()).decode() == found.to_csv()
