"""CSV, JSON and Parquet, written a piece at a time."""

from __future__ import annotations

import io
import re
from typing import TYPE_CHECKING, Any, BinaryIO

import polars as pl
from polars.io.plugins import register_io_source

from itemsift.results.frames import label_series, metadata, polars_pieces
from itemsift.results.plain import json_text

if TYPE_CHECKING:
    from itemsift.results.table import Table


def write_csv(table: Table[Any], file: BinaryIO) -> None:
    """Item lists are JSON arrays, which lose nothing and which no spreadsheet runs as formulas."""
    labels = [_defused(json_text(label)) for label in table.vocabulary.labels]
    for number, piece in enumerate(polars_pieces(table, pl.Series(labels, dtype=pl.String))):
        lists = [name for name, kind in piece.schema.items() if kind == pl.List]
        texts = pl.col(pl.String).str.replace(r"^([=+\-@\t\r])", "'$1")
        piece = piece.with_columns(texts).with_columns(_json_array(name) for name in lists)
        buffer = io.BytesIO()
        piece.write_csv(buffer, include_header=number == 0)
        file.write(buffer.getbuffer())


def _defused(label: str) -> str:
    """Escape a formula after a semicolon, where spreadsheets in some languages start a cell."""
    return re.sub(r";(?= *[=+\-@\\])", r"\\u003b", label) if ";" in label else label


def write_json(table: Table[Any], file: BinaryIO) -> None:
    """One object: how the result was made, and then its rows, one a line."""
    file.write(json_text(table.about()).removesuffix("}").encode())
    for key, rows in {f"{table.noun}s": table, **table.appendices()}.items():
        file.write(f",\n{json_text(key)}: [".encode())
        if len(rows):
            _write_json_rows(rows, file)
        file.write(b"]")
    file.write(b"}\n")


def _write_json_rows(table: Table[Any], file: BinaryIO) -> None:
    labels = pl.Series(list(map(json_text, table.vocabulary.labels)), dtype=pl.String)
    for number, piece in enumerate(polars_pieces(table, labels)):
        parts: list[pl.Expr] = []
        for name in table.columns:
            opening = ", " if parts else ",\n{"
            parts += [pl.lit(f"{opening}{json_text(name)}: "), _json_value(piece[name])]
        buffer = io.BytesIO()
        rows = piece.select(pl.concat_str(parts))
        rows.write_csv(buffer, include_header=False, quote_style="never", line_terminator="}")
        file.write(buffer.getbuffer()[number == 0 :])  # no comma before the first row


def _json_value(column: pl.Series) -> pl.Expr:
    if column.dtype == pl.List:
        return _json_array(column.name)
    if column.dtype == pl.String:
        return pl.lit(pl.Series(list(map(json_text, column))))
    text = pl.col(column.name).cast(pl.String)
    if column.dtype.is_float() and not column.is_finite().all():
        return text.replace({name: json_text(float(name)) for name in ("inf", "-inf", "NaN")})
    return text


def _json_array(name: str) -> pl.Expr:
    return pl.concat_str(pl.lit("["), pl.col(name).list.join(", "), pl.lit("]")).alias(name)


def write_parquet(table: Table[Any], file: BinaryIO) -> None:
    labels = label_series(table.vocabulary.labels)
    schema = next(polars_pieces(table, labels)).schema
    rows = register_io_source(lambda *_: polars_pieces(table, labels), schema=schema)
    rows.sink_parquet(file, metadata=metadata(table))
