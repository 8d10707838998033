"""Excel, Parquet and JSON files."""

from __future__ import annotations

import io
import json
from typing import Any

import fastexcel
import polars as pl

from itemsift.data.transactions import Transactions
from itemsift.errors import InputError
from itemsift.reading.context import ReadContext
from itemsift.reading.layouts.sheets import read_sheet
from itemsift.reading.sources.files import File
from itemsift.reading.sources.frames import PolarsSheet, read_rows
from itemsift.reading.sources.lists import read_lists
from itemsift.reading.sources.text import read_text
from itemsift.text import listed


def read_parquet(file: File, context: ReadContext) -> Transactions:
    content = file.content
    try:
        frame = pl.scan_parquet(io.BytesIO(content) if isinstance(content, bytes) else content)
        return read_sheet(PolarsSheet.of(frame, textual=True), context)
    except (OSError, pl.exceptions.PolarsError) as error:
        raise InputError(f"{file.name} cannot be read as Parquet: {error}") from None


def read_excel(file: File, context: ReadContext) -> Transactions:
    """A sheet is read as the CSV file it would be saved as, so titles and headers work alike."""
    try:
        cells = _chosen_sheet(fastexcel.read_excel(file.content), context).to_polars()
    except fastexcel.FastExcelError as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"{file.name} cannot be read as a workbook: {cause}") from None
    cells = cells.select(pl.all().str.strip_suffix(" 00:00:00"))
    context.options.sep = ","
    return read_text(
        File(file.name, cells.write_csv(include_header=False).encode(), "utf-8"), context
    )


def _chosen_sheet(workbook: fastexcel.ExcelReader, context: ReadContext) -> fastexcel.ExcelSheet:
    names, wanted = workbook.sheet_names, context.options.sheet
    if wanted is not None:
        by_key = {str(place): name for place, name in enumerate(names)}
        by_key |= {name.casefold(): name for name in names}
        if (chosen := by_key.get(str(wanted).casefold())) is None:
            raise InputError(f"There is no sheet {wanted!r}. The sheets: {listed(names, 40)}.")
        names = [chosen]
    sheets = [workbook.load_sheet(name, header_row=None, dtypes="string") for name in names]
    sheets = [sheet for sheet in sheets if sheet.visible == "visible"] or sheets
    largest, *others = sorted(sheets, key=lambda sheet: -sheet.height)
    if others and 5 * others[0].height > largest.height:
        raise InputError(f"Several sheets hold data. Pass sheet= with one of: {listed(names, 40)}.")
    if others:
        context.notes.append(f"Took the sheet {largest.name}; sheet= picks another.")
    return largest


def read_json(file: File, context: ReadContext) -> Transactions:
    """JSON Lines, or one JSON list or object. A row is a list of items or an object of cells."""
    text = b"".join(file.pieces()).decode()
    first, _, rest = text.strip().partition("\n")
    is_lines = bool(rest) and first.rstrip().endswith(("]", "}"))
    rows = _parsed(text, file.name, is_lines)
    if isinstance(rows, dict) and len(rows) == 1 and _is_nested(*rows.values()):
        (rows,) = rows.values()  # as in {"baskets": [...]}
    if isinstance(rows, dict) and any(map(_is_nested, rows.values())):
        raise InputError(
            f"Cannot tell what the records of {file.name} are. Save it as a list of them, "
            "as pandas does with orient='records'."
        )
    if isinstance(rows, dict) and all(isinstance(basket, list) for basket in rows.values()):
        return read_rows({"id": list(rows), "items": list(rows.values())}, context)
    if not all(isinstance(row, list | dict) for row in rows):
        rows = [rows]
    if context.options.implied_layout in (None, "baskets") and not (rows and type(rows[0]) is dict):
        context.guessed = context.options.layout is None
        return read_lists([_stripped(row) for row in rows], context)
    return read_rows(rows, context)


def _parsed(text: str, name: str, is_lines: bool) -> Any:
    """Numbers stay as typed."""
    decode = json.JSONDecoder(parse_int=str, parse_float=str).decode
    documents = []
    for number, document in enumerate(text.split("\n") if is_lines else [text]):
        try:
            documents += [decode(document)] if document.strip() else []
        except (json.JSONDecodeError, RecursionError) as error:
            line, cause = number + getattr(error, "lineno", 1), getattr(error, "msg", "too deep")
            raise InputError(f"{name} is not valid JSON: line {line}: {cause}.") from None
    return documents if is_lines else documents[0]


def _is_nested(value: Any) -> bool:
    """Whether this is more than a cell or a list of items."""
    if isinstance(value, list):
        return any(isinstance(part, list | dict) for part in value[:1])
    return isinstance(value, dict)


def _stripped(row: Any) -> list[Any]:
    return [item.strip() if isinstance(item, str) else item for item in row]


READERS = {"parquet": read_parquet, "excel": read_excel, "json": read_json}
