"""A result as an Excel workbook: its rows, any appendices, and a sheet on how it was made."""

import math
import shutil
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import xlsxwriter

from itemsift.errors import InputError
from itemsift.kernels.csr import CSR
from itemsift.results.cells import cells
from itemsift.results.columnar import Columnar
from itemsift.results.frames import partial_column
from itemsift.results.methods import methods, version
from itemsift.results.plain import json_text, plain
from itemsift.text import plural, printable, width

MOST_ROWS = 1_048_575  # below the header
_MOST_CHARACTERS = 32_767  # in a cell
_MOST_EXACT = 10**15  # a spreadsheet rounds longer whole numbers, such as ids
_ROWS_AT_ONCE, _WIDEST = 4096, 70


def check_fits(table: Columnar[Any]) -> None:
    for rows in table, *table.appendices().values():
        if len(rows) > MOST_ROWS:
            raise InputError(
                f"A sheet holds at most {MOST_ROWS:,} rows, and the result has "
                f"{plural(len(rows), rows.noun)}. Save it as .csv or .parquet."
            )


def write_workbook(table: Columnar[Any], file: BinaryIO) -> None:
    """Rows go through temporary files, so that they need not all be in memory."""
    check_fits(table)
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        path = Path(folder, "result.xlsx")
        book = xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": folder})
        try:
            for name, rows in {f"{table.noun}s": table, **table.appendices()}.items():
                _add_rows(book, name.capitalize(), rows)
            _add_about(book, table)
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
        finally:
            for sheet in book.worksheets():
                sheet.row_data_fh.close()
        with path.open("rb") as source:
            shutil.copyfileobj(source, file)


def _add_rows(book: Any, title: str, table: Columnar[Any]) -> None:
    sheet, marks = book.add_worksheet(title), partial_column(table)
    names, head = [*table.columns, *marks], table[:100]
    for place, name in enumerate(names):
        texts = [name, *(cells(head, name) if name in table.columns else ())]
        style = book.add_format({"num_format": "0.0E+00"}) if name.startswith("p_") else None
        sheet.set_column(place, place, min(max(10, *map(width, texts)) + 3, _WIDEST), style)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(table), len(names) - 1)
    _write_row(sheet, 0, names, book.add_format({"bold": True, "bottom": 1}))
    for number, row in enumerate(_rows(table), 1):
        _write_row(sheet, number, (*row, *marks.values()))


def _rows(table: Columnar[Any]) -> Iterator[Sequence[Any]]:
    for piece in table.pieces(_ROWS_AT_ONCE):
        columns = (
            cells(piece, name, braces=False) if isinstance(column, CSR) else piece.values(name)
            for name, column in piece.columns.items()
        )
        yield from zip(*columns, strict=True)


def _add_about(book: Any, table: Columnar[Any]) -> None:
    sheet, data, run = book.add_worksheet("About"), table.data, table.run
    sheet.set_column(0, 0, 20, book.add_format({"bold": True, "valign": "top"}))
    sheet.set_column(1, 1, 110, book.add_format({"text_wrap": True, "align": "left"}))
    rows: list[tuple[str, Any]] = [
        ("Partial", run.partial_mark),
        ("Data", data.name),
        ("Records", data.n_records),
        ("Items", data.n_items),
        ("Method", run.method),
        *(("Note", note) for note in (*table.footnotes(), *data.warnings)),
        ("For a paper", methods(table)),
        ("Made with", version()),
    ]
    for name, value in plain(run.options).items():
        rows.append((name, json_text(value) if isinstance(value, list | dict) else value))
    for number, (name, value) in enumerate(row for row in rows if row[1] not in (None, "")):
        is_long = isinstance(value, str) and len(value) > _MOST_CHARACTERS // 8
        _write_row(
            sheet, number, [name, f"{value[: _MOST_CHARACTERS // 8]}..." if is_long else value]
        )


def _write_row(sheet: Any, row: int, values: Iterable[Any], *style: Any) -> None:
    for column, value in enumerate(values):
        if isinstance(value, bool):
            sheet.write_boolean(row, column, value, *style)
        elif (isinstance(value, float) and math.isfinite(value)) or (
            isinstance(value, int) and abs(value) < _MOST_EXACT
        ):
            sheet.write_number(row, column, value, *style)
        elif value is not None and value == value:  # NaN stays blank
            _write_text(sheet, row, column, printable(value), *style)


def _write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> None:
    if len(text) > _MOST_CHARACTERS:
        raise InputError(
            f"A cell holds at most {_MOST_CHARACTERS:,} characters, and row {row:,} needs "
            f"{len(text):,}. Save the result as .csv or .parquet."
        )
    if text.startswith("<r>"):  # the library would take it for its own markup
        sheet.write_rich_string(row, column, *text[:2], text[2:], *style)
    else:
        sheet.write_string(row, column, text, *style)
