"""Excel and OpenDocument workbooks."""

from __future__ import annotations

import re
import struct
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import IO
from xml.etree import ElementTree

import fastexcel
import polars as pl

from itemsift.errors import InputError
from itemsift.reading.context import ReadContext
from itemsift.reading.plan import Dialect
from itemsift.reading.sources.files import File
from itemsift.reading.sources.text_sheet import Worksheet
from itemsift.text import listed

MAX_CELLS = 50_000_000  # a sheet is held as a full rectangle, at 32 bytes a cell
_MAIN_SHEET_RATIO = 5  # notes and summaries are much shorter than the data
_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"(?: s="(\d+)")?([^>]*)(?<!/)>\s*<(?!/)')
# A format such as 00000, as .xls, .xlsb and .ods declare it.
_ZEROS = re.compile(
    rb"\x1e\x04(?s:....)[\x03-\x20]\0(?:\x00000|\x010\x000\x000)"
    rb"|\x2c(?s:...)[\x03-\x20]\0\0\0(?:0\0){3}"
    rb'|min-integer-digits="(?:[2-9]|\d\d)"'
)
_ODS_TAG = re.compile(rb"<table:(table|table-row|table-cell|covered-table-cell)(\s[^>]*)?>")
_XLSB_RECORD = re.compile(rb"([\x80-\xff]?[\0-\x7f])([\x80-\xff]{0,3}[\0-\x7f])")
_ODS_REPEATS = re.compile(rb'-repeated="(\d+)"')


def open_workbook(file: File, context: ReadContext) -> Worksheet:
    try:
        with file.raw() as stream:
            parts = zipfile.ZipFile(stream) if file.members else None
            if parts and "content.xml" in file.members:  # loaded whole as soon as it is opened
                _check_size(file.name, _ods_cells(parts.read("content.xml")))
            workbook = fastexcel.read_excel(file.content)
            names = _wanted(workbook.sheet_names, context.options.sheet)
            xlsx = _Xlsx(parts) if parts and "xl/workbook.xml" in file.members else None
            if xlsx:
                for name in names:
                    xlsx.check_size(name)
            elif parts:
                for path in filter(re.compile(r"xl/worksheets/\w+\.bin").fullmatch, file.members):
                    _check_size(file.name, _xlsb_cells(parts.read(path)))
            sheet = _main_sheet(workbook, names, context)
            cells = sheet.to_polars()
            cells.columns = list(map(str, range(cells.width)))
            if xlsx and cells.width:
                first = sheet.available_columns()[0].absolute_index
                cells = xlsx.padded(sheet.name, cells, first)
            elif not xlsx and any(map(_ZEROS.search, _styles(file, parts, stream))):
                context.warn(
                    "Took numbers without the leading zeros that a format such as 00000 shows. "
                    "To keep them, save the workbook as .xlsx."
                )
    except (fastexcel.FastExcelError, zipfile.BadZipFile, ElementTree.ParseError) as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"{file.name} cannot be read as a workbook: {cause}") from None
    # A time of day comes with the day that Excel counts from, and a date with midnight.
    cells = cells.select(pl.all().str.replace(r"^1899-12-3[01] (\d)| 00:00:00$", "$1"))
    return Worksheet(name=file.name, dialect=Dialect(sheet=sheet.name), cells=cells)


def _styles(file: File, parts: zipfile.ZipFile | None, stream: IO[bytes]) -> Iterable[bytes]:
    paths = {"xl/styles.bin", "styles.xml", "content.xml"}.intersection(file.members)
    return map(parts.read, paths) if parts else [stream.read()]


def _check_size(what: str, cells: Iterable[tuple[int, int]]) -> None:
    """`cells` are the rows and columns, from 1, of the values. Too many would end the process."""
    bottom = right = 0
    for row, column in cells:
        bottom, right = max(bottom, row), max(right, column)
        if bottom * right > MAX_CELLS:
            raise InputError(
                f"{what} reaches to column {_letters(right)} and row {bottom}, at the cell "
                f"{_letters(column)}{row}. That is over {MAX_CELLS:,} cells, the limit. Delete "
                "any stray cell there, or save the sheet as CSV."
            )


def _ods_cells(content: bytes) -> Iterator[tuple[int, int]]:
    row = column = 0
    for tag, attributes in map(re.Match.groups, _ODS_TAG.finditer(content)):
        repeats = _ODS_REPEATS.search(attributes or b"")
        n = int(repeats[1]) if repeats else 1
        if tag.endswith(b"cell"):
            column += n
            if b"value-type" in (attributes or b""):
                yield row, column
        else:
            row, column = row + n if tag == b"table-row" else 0, 0


def _xlsb_cells(part: bytes) -> Iterator[tuple[int, int]]:
    """None if its stated size is small. A record starts with its type and length, as varints."""
    if stated := re.search(rb"(?s)\x94\x01\x10(.{16})", part[:4096]):
        _, bottom, _, right = struct.unpack("<4I", stated[1])
        if (bottom + 1) * (right + 1) <= MAX_CELLS:
            return
    place = row = 0
    while record := _XLSB_RECORD.match(part, place):
        kind, number = (
            record[1][0],
            1 + int.from_bytes(part[record.end() : record.end() + 4], "little"),
        )
        if kind == 0:  # a row's header
            row = number
        elif 2 <= kind <= 11:  # the cells with a value or a formula
            yield row, number
        place = record.end() + sum((byte & 127) << 7 * i for i, byte in enumerate(record[2]))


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


class _Xlsx:
    """What fastexcel does not tell: a sheet's size before it is loaded, and number formats."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        links = self._elements("xl/_rels/workbook.xml.rels", "{*}Relationship")
        paths = {
            link.get("Id"): re.sub("^(/xl/)?", "xl/", link.get("Target", "")) for link in links
        }
        self._paths = {
            sheet.get("name"): path
            for sheet in self._elements("xl/workbook.xml", "{*}sheets/{*}sheet")
            for key, link in sheet.items()
            if key.endswith("}id") and (path := paths.get(link)) in archive.namelist()
        }

    def check_size(self, name: str) -> None:
        """The stated size takes in cells that only have a format, so a large one is looked into."""
        if not (path := self._paths.get(name)):
            return
        with self._archive.open(path) as part:
            stated = re.search(rb'dimension ref="\w+:([A-Z]+)(\d+)"', part.read(4096))
        if stated and _number(stated[1]) * int(stated[2]) <= MAX_CELLS:
            return
        cells = _CELL.findall(self._archive.read(path))
        _check_size(f"The sheet {name}", ((int(cell[1]), _number(cell[0])) for cell in cells))

    def padded(self, name: str, cells: pl.DataFrame, first_column: int) -> pl.DataFrame:
        """With the leading zeros that a format such as 00000 shows."""
        widths = {
            form.get("numFmtId"): len(zeros[1])
            for form in self._elements("xl/styles.xml", "{*}numFmts/{*}numFmt")
            if (zeros := re.fullmatch(r"(?:\[.*?\])?(00+)(?:;.*)?", form.get("formatCode", "")))
        }
        if not widths or not (path := self._paths.get(name)):
            return cells
        styles = [xf.get("numFmtId") for xf in self._elements("xl/styles.xml", "{*}cellXfs/{*}xf")]
        by_style = {b"%d" % place: widths.get(form) for place, form in enumerate(styles)}
        rows = defaultdict(list)
        for letters, row, style, rest in _CELL.findall(self._archive.read(path)):
            if (width := by_style.get(style)) and (b't="' not in rest or b't="n"' in rest):
                rows[str(_number(letters) - 1 - first_column), width].append(int(row) - 1)
        for (column, width), places in rows.items():
            shown = cells[column].gather(places).str.zfill(width)
            cells = cells.with_columns(cells[column].scatter(places, shown))
        return cells

    def _elements(self, path: str, tag: str) -> list[ElementTree.Element]:
        with suppress(KeyError):
            return ElementTree.fromstring(self._archive.read(path)).findall(tag)
        return []


def _number(letters: bytes) -> int:
    """A is 1, and AA is 27."""
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))


def _letters(number: int) -> str:
    return _letters((number - 1) // 26) + chr(65 + (number - 1) % 26) if number else ""
