"""CSV, JSON and Parquet, written a piece at a time."""

import csv
import io
import re
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import numpy as np
import polars as pl
from numpy.typing import NDArray

from itemsift.arrays import Bytes
from itemsift.kernels.csr import CSR
from itemsift.results.columnar import Columnar
from itemsift.results.frames import label_series, metadata, partial_column, polars_frame, series
from itemsift.results.lines import Choice, Field, LineJoiner, distinct_rows
from itemsift.results.plain import json_text
from itemsift.runtime.threads import map_in_threads, run_in_order, thread_count
from itemsift.text import printable

_CONTROLS = {c: printable(c) for c in map(chr, [*range(32), *range(127, 160)]) if c not in "\t\n\r"}
_QUOTE, _NEWLINE = b'"\n'
_LINES_AT_ONCE = 1 << 15


def write_csv(table: Columnar[Any], file: BinaryIO) -> None:
    """Item lists are JSON arrays, which lose nothing and which no spreadsheet runs as formulas."""
    labels = [_defused(json_text(label)) for label in table.vocabulary.labels]
    needs_quotes = np.array(['"' in label or "," in label for label in labels], bool)
    marks = partial_column(table)
    names = [*table.columns, *marks]
    endings = dict.fromkeys(names, ",") | {names[-1]: "\n"}
    opening = Choice.of(["[", '"['])
    closings = {name: Choice.of(["]" + end, ']"' + end]) for name, end in endings.items()}

    def item_lists(name: str, places: CSR) -> list[Field]:
        lengths = places.lengths
        quoted, alone = lengths > 1, np.flatnonzero(lengths == 1)
        quoted[alone] = needs_quotes[places.indices[places.indptr[alone]]]
        return [opening._replace(picks=quoted), places, closings[name]._replace(picks=quoted)]

    def values(rows: pl.DataFrame) -> Choice:
        lines = _csv(rows.with_columns(_safe_texts(file)) if pl.String in rows.dtypes else rows)
        ends = np.flatnonzero(lines == _NEWLINE)
        if len(ends) > len(rows):  # some are within quotes
            ends = ends[np.flatnonzero(lines == _QUOTE).searchsorted(ends) % 2 == 0]
        lines[ends] = ord(endings[rows.columns[-1]])
        return Choice(lines.data, np.diff(ends, prepend=-1))

    joiner = LineJoiner(label.replace('"', '""') for label in labels)
    ending = [values(pl.DataFrame([marks]))] if marks else []
    csv.writer(header := io.StringIO()).writerow(names)
    file.write(header.getvalue().removesuffix("\r\n").encode() + b"\n")
    _stream(table, joiner, _fields(table, item_lists, values), ending, file.write)


def _safe_texts(file: BinaryIO) -> pl.Expr:
    """The text columns, with nothing that a spreadsheet or a terminal would act on."""
    texts = pl.col(pl.String).str.replace(r"^([=+\-@\t\r])", "'$1")
    texts = texts.str.replace_all(r';([ "]*[=+\-@])', ";'$1").str.replace_many(_CONTROLS)
    return texts.map_elements(printable, pl.String) if file.isatty() else texts


def _csv(rows: pl.DataFrame) -> Bytes:
    buffer = io.BytesIO()
    rows.write_csv(buffer, include_header=False)
    return np.frombuffer(buffer.getbuffer(), np.uint8)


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
    starts = [",\n{", *[", "] * len(table.columns)]
    keys = {name: f"{starts[i]}{json_text(name)}: " for i, name in enumerate(table.columns)}
    joiner, skipped = LineJoiner(map(json_text, table.vocabulary.labels)), iter([1])
    openings, closing = {name: Choice.of([keys[name] + "["]) for name in keys}, Choice.of(["]"])

    def item_lists(name: str, places: CSR) -> list[Field]:
        return [openings[name], places, closing]

    def values(rows: pl.DataFrame) -> Choice:
        parts = [part for x in rows for part in (pl.lit(keys[x.name]), _json_value(x))]
        texts = rows.select(pl.concat_str(parts)).to_series()
        return Choice(texts.str.join().cast(pl.Binary).item(), texts.str.len_bytes().to_numpy())

    def write(text: memoryview) -> None:
        file.write(text[next(skipped, 0) :])  # without the first comma

    _stream(table, joiner, _fields(table, item_lists, values), [Choice.of(["}"])], write)


def _json_value(column: pl.Series) -> pl.Expr:
    if not (column.dtype.is_numeric() or column.dtype == pl.Boolean):
        return pl.lit(pl.Series(list(map(json_text, column))))
    text = pl.col(column.name).cast(pl.String)
    if column.dtype.is_float() and not column.is_finite().all():
        return text.replace({name: json_text(float(name)) for name in ("inf", "-inf", "NaN")})
    return text


def _fields(
    table: Columnar[Any],
    item_lists: Callable[[str, CSR], list[Field]],
    values: Callable[[pl.DataFrame], Choice],
) -> Iterator[Callable[[Columnar[Any]], list[Field]]]:
    """What makes each part of a piece's lines.

    Neighbouring values are spelled once for each distinct row: of the table if it has a lookup,
    and else of the piece.
    """

    def spelled(rows: Mapping[str, NDArray[Any]]) -> Choice:
        return values(pl.DataFrame({name: series(column) for name, column in rows.items()}))

    def listed(name: str, piece: Columnar[Any]) -> list[Field]:
        return item_lists(name, piece.places(name))

    def looked_up(texts: Choice, key: str, piece: Columnar[Any]) -> list[Field]:
        return [texts._replace(picks=piece[key])]

    def distinct(names: list[str], piece: Columnar[Any]) -> list[Field]:
        firsts, picks = distinct_rows([piece[name] for name in names])
        return [spelled({name: piece[name].take(firsts) for name in names})._replace(picks=picks)]

    lookup, columns = table.lookup(), table[:1].columns
    for are_lists, group in groupby(columns, lambda name: isinstance(columns[name], CSR)):
        names = list(group)
        if are_lists:
            yield from (partial(listed, name) for name in names)
        elif lookup and names == list(lookup.values):
            yield partial(looked_up, spelled(lookup.values), lookup.key)
        else:
            yield partial(distinct, names)


def _stream(
    table: Columnar[Any],
    joiner: LineJoiner,
    makers: Iterable[Callable[[Columnar[Any]], list[Field]]],
    ending: list[Choice],
    write: Callable[[memoryview], Any],
) -> None:
    makers = list(makers)

    def render(piece: Columnar[Any]) -> memoryview:
        return joiner([*(field for make in makers for field in make(piece)), *ending], len(piece))

    def commit(lines: memoryview) -> None:
        write(lines)
        joiner.recycle(lines)

    run_in_order(filter(len, table.pieces(_LINES_AT_ONCE)), render, commit, _threads())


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
