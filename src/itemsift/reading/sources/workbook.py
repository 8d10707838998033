"""Excel and OpenDocument workbooks."""

from __future__ import annotations

import re
import zlib
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

import fastexcel
import polars as pl

from itemsift.errors import InputError
from itemsift.reading.context import ReadContext
from itemsift.reading.plan import Dialect
from itemsift.reading.sources.files import File
from itemsift.reading.sources.text_sheet import Worksheet
from itemsift.reading.sources.workbook_parts import XlsxParts, check_ods, check_xlsb
from itemsift.text import listed

_MAIN_SHEET_RATIO = 5  # notes and summaries are much shorter than the data
# A format such as 00000, as .xls, .xlsb and .ods declare it.
_ZEROS = re.compile(
    rb"\x1e\x04(?s:....)[\x03-\x20]\0(?:\x00000|\x010\x000\x000)"
    rb"|\x2c(?s:...)[\x03-\x20]\0\0\0(?:0\0){3}"
    rb'|min-integer-digits="(?:[2-9]|\d\d)"'
)


def open_workbook(file: File, context: ReadContext) -> Worksheet:
    try:
        with file.raw() as stream:
            if "content.xml" in file.members:  # loaded whole as soon as it is opened
                check_ods(file.name, ZipFile(stream))
            if "xl/workbook.bin" in file.members:
                check_xlsb(file.name, ZipFile(stream))
            workbook = fastexcel.read_excel(file.content)
            names = _wanted(workbook.sheet_names, context.options.sheet)
            xlsx = XlsxParts(ZipFile(stream)) if "xl/workbook.xml" in file.members else None
            if xlsx:
                for name in names:
                    xlsx.check_size(name)
            sheet = _main_sheet(workbook, names, context)
            cells = sheet.to_polars()
            cells.columns = list(map(str, range(cells.width)))
            if xlsx and cells.width:
                first = sheet.available_columns()[0].absolute_index
                cells = xlsx.padded(sheet.name, cells, first)
            elif not xlsx and _has_zero_format(file):
                context.warn(
                    "Took numbers without the leading zeros that a format such as 00000 shows. "
                    "To keep them, save the workbook as .xlsx."
                )
    except (fastexcel.FastExcelError, BadZipFile, zlib.error, ElementTree.ParseError) as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"{file.name} cannot be read as a workbook: {cause}") from None
    # A time of day comes with the day that Excel counts from, and a date with midnight.
    cells = cells.select(pl.all().str.replace(r"^1899-12-3[01] (\d)| 00:00:00$", "$1"))
    return Worksheet(name=file.name, dialect=Dialect(sheet=sheet.name), cells=cells)


def _has_zero_format(file: File) -> bool:
    with file.raw() as stream:
        paths = {"xl/styles.bin", "styles.xml", "content.xml"}.intersection(file.members)
        parts = map(ZipFile(stream).read, paths) if paths else [stream.read()]
        return any(map(_ZEROS.search, parts))


def _wanted(names: list[str], wanted: str | int | None) -> list[str]:
    by_key = {str(place): name for place, name in enumerate(names)}
    by_key |= {name.casefold(): name for name in names}
    if wanted is not None and str(wanted).casefold() not in by_key:
        raise InputError(f"There is no sheet {wanted!r}. The sheets: {listed(names, 40)}.")
    return names if wanted is None else [by_key[str(wanted).casefold()]]


def _main_sheet(
    workbook: fastexcel.ExcelReader, names: list[str], context: ReadContext
) -> fastexcel.ExcelSheet:
    sheets = [workbook.load_sheet(x, header_row=None, skip_rows=0, dtypes="string") for x in names]
    sheets = [sheet for sheet in sheets if sheet.visible == "visible"] or sheets
    largest, *others = sorted(sheets, key=lambda sheet: -sheet.height)
    if others and _MAIN_SHEET_RATIO * others[0].height > largest.height:
        raise InputError(f"Several sheets hold data. Pass sheet= with one of: {listed(names, 40)}.")
    if others and others[0].height:
        context.warn(f"Took the sheet {largest.name}; sheet= picks another.")
    return largest
