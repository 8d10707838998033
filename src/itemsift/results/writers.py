"""CSV, JSON and Parquet, written a piece at a time."""

import io
import re
import shutil
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import polars as pl

from itemsift.results.columnar import Columnar
from itemsift.results.frames import label_series, metadata, polars_frame
from itemsift.results.plain import json_text
from itemsift.runtime.threads import map_in_threads, run_in_order, thread_count
from itemsift.text import printable


def write_csv(table: Columnar[Any], file: BinaryIO) -> None:
    """Item lists are JSON arrays, which lose nothing and which no spreadsheet runs as formulas."""

    def render(rows: pl.DataFrame, first: bool) -> memoryview:
        texts = pl.col(pl.String).str.replace(r"^([=+\-@\t\r])", "'$1")
        texts = texts.str.replace_all(r';([ "]*[=+\-@])', ";'$1")
        if file.isatty():
            texts = texts.map_elements(printable, pl.String)
        arrays = [_json_array(name) for name, kind in rows.schema.items() if kind == pl.List]
        return _lines(rows.with_columns(texts, *arrays), include_header=first)

    _stream(table, [_defused(json_text(label)) for label in table.vocabulary.labels], render, file)


def _defused(label: str) -> str:
    """Escape a formula after a semicolon, where spreadsheets in some languages start a cell."""
    return re.sub(r";(?= *[=+\-@\\])", r"\\u003b", label) if ";" in label else label


def write_json(table: Columnar[Any], file: BinaryIO) -> None:
    """One object: how the result was made, and then its rows, one a line."""
    file.write(json_text(table.about()).removesuffix("}").encode())
    for key, rows in {f"{table.noun}s": table, **table.appendices()}.items():
        file.write(f",\n{json_text(key)}: [".encode())
        if len(rows):
            _write_json_rows(rows, file)
        file.write(b"]")
    file.write(b"}\n")


def _write_json_rows(table: Columnar[Any], file: BinaryIO) -> None:
    def render(rows: pl.DataFrame, first: bool) -> memoryview:
        parts: list[pl.Expr] = []
        for name in table.columns:
            opening = ", " if parts else ",\n{"
            parts += [pl.lit(f"{opening}{json_text(name)}: "), _json_value(rows[name])]
        objects = rows.select(pl.concat_str(parts))
        text = _lines(objects, include_header=False, quote_style="never", line_terminator="}")
        return text[1:] if first else text  # no comma before the first row

    _stream(table, list(map(json_text, table.vocabulary.labels)), render, file)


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


def _lines(rows: pl.DataFrame, **options: Any) -> memoryview:
    buffer = io.BytesIO()
    rows.write_csv(buffer, **options)
    return memoryview(buffer.getvalue())


def _stream(
    table: Columnar[Any],
    labels: list[str],
    render: Callable[[pl.DataFrame, bool], memoryview],
    file: BinaryIO,
) -> None:
    """Write what `render(rows, first)` makes of each piece, with `labels` for its vocabulary."""
    names = pl.Series(labels, dtype=pl.String)

    def work(task: tuple[int, Columnar[Any]]) -> memoryview:
        number, piece = task
        return render(polars_frame(piece, names), number == 0)

    def commit(text: memoryview) -> None:
        file.write(text)

    run_in_order(enumerate(table.pieces()), work, commit, _threads())


def write_parquet(table: Columnar[Any], file: BinaryIO) -> None:
    """Polars joins the pieces from temporary files.

    Given a Python generator or file instead, its threads outlive an error and crash the exit.
    """
    labels = label_series(table.vocabulary.labels)
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:

        def spill(task: tuple[int, Columnar[Any]]) -> Path:
            path = Path(folder, f"{task[0]}.arrow")
            polars_frame(task[1], labels).write_ipc(path, compression="lz4")
            return path

        whole = Path(folder, "whole.parquet")
        try:
            pieces = map_in_threads(spill, enumerate(table.pieces()), _threads())
            pl.scan_ipc(pieces, glob=False).sink_parquet(whole, metadata=metadata(table))
        except pl.exceptions.ComputeError as error:  # how Polars reports a full disk
            raise OSError(str(error)) from error
        with whole.open("rb") as source:
            shutil.copyfileobj(source, file)


def _threads() -> int:
    return min(thread_count(None), 4)  # enough to outrun a disk


WRITERS = {"csv": write_csv, "json": write_json, "parquet": write_parquet}
