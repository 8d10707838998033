"""Excel and OpenDocument workbooks, through calamine."""

import datetime as dt
import io
import warnings
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from itemsift.errors import InputError
from itemsift.reading.context import ReadContext
from itemsift.reading.plan import Dialect
from itemsift.reading.sources.files import File
from itemsift.reading.sources.text_sheet import Worksheet
from itemsift.reading.sources.zero_formats import zero_formats
from itemsift.text import listed

MAX_CELLS = 50_000_000  # a sheet is held as a full rectangle; calamine stops at twice this
_MAIN_SHEET_RATIO = 5  # notes and summaries are much shorter than the data
_STRAY = "Delete any stray cell far from the data, or save the sheet as CSV."


def open_workbook(file: File, context: ReadContext) -> Worksheet | None:
    """None if calamine does not take the file for a workbook."""
    with file.opened() as stream, warnings.catch_warnings(action="ignore"):
        content = stream.read()
        try:
            book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        except CalamineError:
            return None
        sheet = _main_sheet(book, context)
        rows = _rows(sheet, content, context)
    return Worksheet(name=file.name, dialect=Dialect(sheet=sheet.name), cells=rows, spelled=_text)


def _rows(sheet: CalamineSheet, content: bytes, context: ReadContext) -> list[list[Any]]:
    height, width = (last + 1 for last in sheet.end or (0, 0))
    if height * width > MAX_CELLS:
        raise InputError(
            f"The sheet {sheet.name} reaches to row {height:,} and column {width:,}. "
            f"That is over {MAX_CELLS:,} cells, the limit. {_STRAY}"
        )
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    for row, column, digits in zero_formats(content, sheet.name, (height, width), context):
        if type(number := rows[row][column]) in (int, float) and number % 1 == 0:
            rows[row][column] = f"{int(number):0{digits + (number < 0)}}"
    return [row[left:] for row in rows] if sheet.start and (left := sheet.start[1]) else rows


def _text(cell: object) -> str:
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() else f"{cell:.15g}"  # Excel's precision
    if isinstance(cell, dt.timedelta):
        minutes, seconds = divmod(round(cell.total_seconds()), 60)
        return "{:02}:{:02}:{:02}".format(*divmod(minutes, 60), seconds)
    return str(cell).lower() if isinstance(cell, bool) else str(cell).removesuffix(" 00:00:00")


def _main_sheet(book: CalamineWorkbook, context: ReadContext) -> CalamineSheet:
    listing = [x for x in book.sheets_metadata if x.typ != SheetTypeEnum.ChartSheet]
    names = [x.name for x in listing if x.visible == SheetVisibleEnum.Visible] or book.sheet_names
    if (wanted := context.options.sheet) is not None:
        by_key = {str(place): name for place, name in enumerate(book.sheet_names)}
        by_key |= {name.casefold(): name for name in book.sheet_names}
        if (name := by_key.get(str(wanted).casefold())) is None:
            raise InputError(
                f"There is no sheet {wanted!r}. The sheets: {listed(book.sheet_names, 40)}."
            )
        names = [name]
    try:
        sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    except CalamineError as error:
        if "limit" not in str(error):
            raise
        raise InputError(f"A sheet is too large: {error}. {_STRAY}") from None
    largest, *others = sorted(sheets, key=lambda sheet: -sheet.height)
    if others and _MAIN_SHEET_RATIO * others[0].height > largest.height:
        raise InputError(f"Several sheets hold data. Pass sheet= with one of: {listed(names, 40)}.")
    if others and others[0].height:
        context.warn(f"Took the sheet {largest.name}; sheet= picks another.")
    return largest
