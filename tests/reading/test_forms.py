"""The same baskets, held or saved in every way, are the same data."""

import bz2
import gzip
import io
import json
import lzma
import pickle
import random
import zipfile

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse
import xlsxwriter
from oracles.reading import covers_of, held_by

from itemsift import InputError, read
from itemsift.reading.sources import files, frames

NAMES = ["whole milk", "crème, fraîche", "00123", '7" plate', "tea", "jam", "rye", "oil", "egg"]
NAMES += ["ham", "cod", "fig"]
_rng = random.Random(1)
BASKETS = [_rng.sample(NAMES, _rng.randint(1, 4)) for _ in range(80)]
EXPECTED = covers_of(BASKETS)

LONG = pd.DataFrame(
    [(1000 + i, item) for i, basket in enumerate(BASKETS) for item in basket],
    columns=["OrderID", "Product"],
)
ROWS = pd.DataFrame([basket + [None] * (4 - len(basket)) for basket in BASKETS])
ONEHOT = pd.DataFrame([{name: name in basket for name in NAMES} for basket in BASKETS])
PADDED = ROWS.rename(columns=lambda place: f"Item {place + 1}")
FRAMES = {
    "long": LONG,
    "long, other names": LONG.set_axis(["Beleg", "Ware"], axis=1),
    "long, more columns": LONG.assign(Store="x", Price=np.arange(len(LONG)) / 4),
    "booleans": ONEHOT,
    "ones": ONEHOT.astype(int),
    "ones with ids": ONEHOT.astype(int).rename_axis("tid").reset_index(),
    "counts": ONEHOT * np.arange(1, len(NAMES) + 1),
    "counts and blanks": (ONEHOT * 2).where(ONEHOT),
    "yes and no": ONEHOT.map({True: "Yes", False: "No"}.get),
    "padded": PADDED,
    "split": pd.DataFrame({"tid": range(80), "items": ["|".join(basket) for basket in BASKETS]}),
}
LISTS = pd.DataFrame({"tid": range(80), "items": BASKETS})


def written(write):
    stream = io.BytesIO()
    write(stream)
    return io.BytesIO(stream.getvalue())


def as_csv(frame, encoding="utf-8", change=str, **options):
    return io.BytesIO(change(frame.to_csv(**{"index": False} | options)).encode(encoding))


def zipped(frame):
    def write(stream):
        with zipfile.ZipFile(stream, "w") as archive:
            archive.writestr("data.csv", as_csv(frame).read())

    return written(write)


FORMS = {
    "pandas": lambda frame: frame,
    "categories": lambda frame: frame.astype("category"),
    "nullable": lambda frame: frame.convert_dtypes(),
    "polars": pl.from_pandas,
    "lazy": lambda frame: pl.from_pandas(frame).lazy(),
    "arrow": lambda frame: pl.from_pandas(frame).to_arrow(),
    "duckdb": duckdb.from_df,
    "dicts": lambda frame: frame.to_dict("records"),
    "csv": as_csv,
    "index": lambda frame: as_csv(frame, index=True),
    "tsv": lambda frame: as_csv(frame, sep="\t"),
    "semicolons": lambda frame: as_csv(frame, "cp1252", sep=";", decimal=","),
    "bom": lambda frame: as_csv(frame, "utf-8-sig", lineterminator="\r\n"),
    "utf-16": lambda frame: as_csv(frame, "utf-16", sep="\t"),
    "old mac": lambda frame: as_csv(frame, lineterminator="\r"),
    "no last line end": lambda frame: as_csv(frame, change=str.rstrip),
    "title": lambda frame: as_csv(frame, change="Sales\nMay 2024\n\n".__add__),
    "empty rows": lambda frame: as_csv(frame, change=lambda text: text.replace("\n", "\n,\n", 9)),
    "gzip": lambda frame: io.BytesIO(gzip.compress(as_csv(frame).read())),
    "bzip2": lambda frame: io.BytesIO(bz2.compress(as_csv(frame).read())),
    "xz": lambda frame: io.BytesIO(lzma.compress(as_csv(frame).read())),
    "zip": zipped,
    "parquet": lambda frame: written(frame.to_parquet),
    "json lines": lambda frame: io.StringIO(frame.to_json(orient="records", lines=True)),
    "excel": lambda frame: written(lambda to: frame.to_excel(to, index=False, engine="xlsxwriter")),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_layout_in_every_form(form):
    for name, frame in FRAMES.items():
        data = read(FORMS[form](frame))
        assert (data.n_records, held_by(data)) == (80, EXPECTED), name


@pytest.mark.parametrize("form", ["pandas", "polars", "arrow", "parquet", "json lines", "csv"])
def test_a_column_of_lists(form):
    assert held_by(read(FORMS[form](LISTS))) == EXPECTED


@pytest.mark.parametrize(
    "make",
    [
        lambda: read(LISTS["items"]),
        lambda: read(pl.Series(BASKETS)),
        lambda: read(iter(map(iter, BASKETS))),
        lambda: read(ROWS),
        lambda: read(ROWS.to_numpy()),
        lambda: read(as_csv(PADDED, header=False)),
        lambda: read(as_csv(PADDED, header=False, na_rep="NA")),
        lambda: read(as_csv(PADDED, na_rep="NA")),
        lambda: read(as_csv(ROWS, index=True)),
        lambda: read(as_csv(LONG, header=False)),
        lambda: read(LONG.set_index("OrderID")),
        lambda: read(LONG.to_dict("list"), id="orderid", item="product"),
        lambda: read(LONG.to_numpy().tolist(), id=0, item=1),
        lambda: read(pd.crosstab(LONG.OrderID, LONG.Product)),
        lambda: read(ONEHOT.astype(pd.SparseDtype(bool, False))),
        lambda: read(ONEHOT.to_numpy(), names=NAMES),
        lambda: read(ONEHOT.to_numpy(float), names=NAMES),
        lambda: read(scipy.sparse.coo_array(ONEHOT.to_numpy(int)), names=NAMES),
        lambda: read(io.StringIO("\n".join(map(json.dumps, BASKETS)))),
        lambda: read(io.StringIO(json.dumps(BASKETS, indent=1))),
        lambda: read(io.StringIO(json.dumps(dict(enumerate(BASKETS))))),
        lambda: pickle.loads(pickle.dumps(read(as_csv(LONG)))),
    ],
)
def test_other_forms(make):
    assert held_by(make()) == EXPECTED


@pytest.mark.parametrize("form", ["csv", "polars"])
def test_sheets_in_pieces(form, saved, monkeypatch):
    monkeypatch.setattr(files, "PIECE_BYTES", 900)
    monkeypatch.setattr(frames, "_CELLS_AT_ONCE", 150)
    for name in "long", "ones", "padded":
        assert held_by(read(FORMS[form](FRAMES[name]))) == EXPECTED


def test_a_sparse_matrix_stays_sparse():
    matrix = scipy.sparse.csr_array(([1, 0, 2], ([0, 1, 999_999], [5, 6, 999_999])))
    assert held_by(read(matrix)) == {5: [0], 999_999: [999_999]}


def workbook(**sheets):
    def write(stream):
        with xlsxwriter.Workbook(stream) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for number, row in enumerate(rows):
                    sheet.write_row(number, 0, row)

    return written(write)


def test_workbooks():
    lines = [["order", "item"], *([1, 85123], [1, "00123"], [2, 1.5]) * 3]
    assert read(workbook(Notes=[["Hello"]], Lines=lines)).items == ["00123", "1.5", "85123"]
    with pytest.raises(InputError, match=r"sheet=.*May, June"):
        read(workbook(May=lines, June=lines))
    assert read(workbook(May=lines, June=lines[:3]), sheet="june").n_records == 1


def test_arff(saved):
    head = "% note\n@RELATION r\n@attribute 'a b' {no,'x, y'}\n@attribute t {t}\n"
    head += "@attribute n numeric\n@data\n"
    data = read(saved(head + "no,t,1\n'x, y',?,?\n{0 'x, y', 2 1}\n{}\n"))
    assert held_by(data) == {
        "a b=no": [0, 3],
        "a b=x, y": [1, 2],
        "t=t": [0, 2, 3],
        "n=1": [0, 2],
        "n=0": [3],
    }
    with pytest.raises(InputError, match=r"Row 2 .* 3 attributes"):
        read(saved(head + "no,t,1\nno,t\n"))


def test_other_encodings_are_named(saved):
    path = saved("яйцо,щи\nщи\n".encode("cp1251"))
    assert read(path, encoding="cp1251").items == ["щи", "яйцо"]
    with pytest.raises(InputError, match=r"Cannot tell the encoding.* cp1251 for 'яйцо щи', or"):
        read(path)
    with pytest.raises(InputError, match="not valid utf-8"):
        read(path, encoding="utf-8")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16-le", "utf-16-be"])
def test_the_first_accent_may_come_late(saved, encoding):
    text = "tea,jam\n" * 40_959 + "tea,jamé\n"  # in UTF-8 the accent straddles 320 KiB
    assert read(saved(text.encode(encoding))).items == ["jam", "jamé", "tea"]
