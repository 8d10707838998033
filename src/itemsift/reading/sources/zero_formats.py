"""The cells of a workbook that a format such as 00000 shows with leading zeros.

calamine gives no formats. The libraries that do are ten times slower, so they read only the
workbooks that declare such a format.
"""

import io
import re
from collections.abc import Iterator
from itertools import islice
from zipfile import ZipFile

lazy import odfdo
lazy import openpyxl
lazy import xlrd

from itemsift.reading.context import ReadContext

_STYLES = {"xl/styles.xml", "xl/styles.bin", "styles.xml", "content.xml"}
_DECLARED = re.compile(  # in .xlsx, .ods, .xls and .xlsb
    rb'formatCode="(?:\[[^"]*?\])?00|min-integer-digits="(?:[2-9]|\d\d)"'
    rb"|\x1e\x04(?s:....)[\x02-\x20]\0(?:\x0000|\x010\x000)|\x2c(?s:...)[\x02-\x20]\0\0\x000\x000"
)
_PADDED = re.compile(r"(?:\[.*?\])?(0\d[-\d\\ ]*)(?:;.*)?")  # a format, or the text that it shows


def zero_formats(
    content: bytes, sheet: str, shape: tuple[int, int], context: ReadContext
) -> Iterator[tuple[int, int, int]]:
    """The row and column of each such cell within `shape`, and its number of digits."""
    archive = ZipFile(io.BytesIO(content)) if content.startswith(b"PK") else None
    styles = _STYLES.intersection(archive.namelist() if archive else ())
    if not any(map(_DECLARED.search, map(archive.read, styles) if archive else [content])):
        return
    if "xl/styles.bin" in styles:
        context.warn(
            "Took numbers without the leading zeros that a format such as 00000 shows. "
            "To keep them, save the workbook as .xlsx."
        )
        return
    formats = _xlsx if "xl/styles.xml" in styles else _ods if styles else _xls
    for row, cells in enumerate(islice(formats(content, sheet), shape[0])):
        for column, form in enumerate(islice(cells, shape[1])):
            if padded := _PADDED.fullmatch(form or ""):
                yield row, column, sum(map(str.isdigit, padded[1]))


def _xlsx(content: bytes, name: str) -> Iterator[Iterator[str]]:
    sheet = openpyxl.load_workbook(io.BytesIO(content), read_only=True)[name]
    sheet.reset_dimensions()  # some programs state them wrongly
    return ((cell.number_format for cell in row) for row in sheet.iter_rows())


def _xls(content: bytes, name: str) -> Iterator[Iterator[str]]:
    book = xlrd.open_workbook(file_contents=content, formatting_info=True, logfile=io.StringIO())
    forms = [book.format_map[style.format_key].format_str for style in book.xf_list]
    return ((forms[cell.xf_index] for cell in row) for row in book.sheet_by_name(name))


def _ods(content: bytes, name: str) -> Iterator[Iterator[str]]:
    rows = odfdo.Document(io.BytesIO(content)).body.get_table(name=name).iter_rows()
    return ((cell.text_content for cell in row.iter_cells()) for row in rows)
