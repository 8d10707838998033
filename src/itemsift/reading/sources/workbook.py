"""Excel and OpenDocument workbooks."""

from __future__ import annotations

import re
import zipfile
from collections import defaultdict
from contextlib import suppress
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


def open_workbook(file: File, context: ReadContext) -> Worksheet:
    try:
        workbook = fastexcel.read_excel(file.content)
        with file.raw() as stream:
            xlsx = _Xlsx(zipfile.ZipFile(stream)) if "xl/workbook.xml" in file.members else None
            names = _wanted(workbook.sheet_names, context.options.sheet)
            if xlsx:
                for name in names:
                    xlsx.check_size(name)
            sheet = _main_sheet(workbook, names, context)
            cells = sheet.to_polars()
            cells.columns = list(map(str, range(cells.width)))
            if xlsx and cells.width:
                first = sheet.available_columns()[0].absolute_index
                cells = xlsx.padded(sheet.name, cells, first)
    except (fastexcel.FastExcelError, zipfile.BadZipFile, ElementTree.ParseError) as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"{file.name} cannot be read as a workbook: {cause}") from None
    # A time of day comes with the day that Excel counts from, and a date with midnight.
    cells = cells.select(pl.all().str.replace(r"^1899-12-3[01] (\d)| 00:00:00$", "$1"))
    return Worksheet(name=file.name, dialect=Dialect(sheet=sheet.name), cells=cells)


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
        cells = [cell[:2] for cell in _CELL.findall(self._archive.read(path))]
        right = max({letters for letters, _ in cells}, key=_number, default=b"")
        if cells and _number(right) * int(cells[-1][1]) > MAX_CELLS:
            raise InputError(
                f"The sheet {name} reaches to column {right.decode()} and to the cell "
                f"{b''.join(cells[-1]).decode()}, which is over {MAX_CELLS:,} cells, the limit. "
                "Delete any stray cell there, or save the sheet as CSV."
            )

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
