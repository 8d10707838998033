"""What fastexcel does not tell: a sheet's size before it is loaded, and number formats."""

import re
import struct
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from xml.etree import ElementTree
from zipfile import ZipFile

import polars as pl

from itemsift.errors import InputError

MAX_CELLS = 50_000_000  # a sheet is held as a full rectangle, at 32 bytes a cell
_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"(?: s="(\d+)")?([^>]*)(?<!/)>\s*<(?!/)')
_XLSB_RECORD = re.compile(rb"([\x80-\xff]?[\0-\x7f])([\x80-\xff]{0,3}[\0-\x7f])")
_ODS_REPEATS = re.compile(rb'-repeated="(\d+)"')


def check_ods(name: str, archive: ZipFile) -> None:
    for table in archive.read("content.xml").split(b"<table:table ")[1:]:
        _check_size(name, _ods_cells(table))


def check_xlsb(name: str, archive: ZipFile) -> None:
    for path in filter(re.compile(r"xl/worksheets/\w+\.bin").fullmatch, archive.namelist()):
        _check_size(name, _xlsb_cells(archive.read(path)))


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


def _ods_cells(table: bytes) -> Iterator[tuple[int, int]]:
    """Only the last of each row. A row or a cell may stand for several that are alike."""
    row = 0
    for element in table.split(b"<table:table-row")[1:]:
        tag, _, cells = element.partition(b">")
        row += max(map(int, _ODS_REPEATS.findall(tag)), default=1)
        if (last := cells.rfind(b"value-type")) >= 0:
            n_cells = cells.count(b"<table:table-cell", 0, last)
            n_cells += cells.count(b"<table:covered-table-cell", 0, last)
            yield row, n_cells + sum(int(n) - 1 for n in _ODS_REPEATS.findall(cells, 0, last))


def _xlsb_cells(part: bytes) -> Iterator[tuple[int, int]]:
    """None if its stated size is small. A record starts with its type and length, as varints."""
    if stated := re.search(rb"(?s)\x94\x01\x10(.{16})", part[:4096]):
        _, bottom, _, right = struct.unpack("<4I", stated[1])
        if (bottom + 1) * (right + 1) <= MAX_CELLS:
            return
    place = row = 0
    while record := _XLSB_RECORD.match(part, place):
        kind, start = record[1][0], record.end()
        number = 1 + int.from_bytes(part[start : start + 4], "little")
        if kind == 0:  # a row's header
            row = number
        elif 2 <= kind <= 11:  # the cells with a value or a formula
            yield row, number
        place = start + sum((byte & 127) << 7 * i for i, byte in enumerate(record[2]))


class XlsxParts:
    def __init__(self, archive: ZipFile) -> None:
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
