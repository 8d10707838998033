"""The file formats of results. To add one, add its line to `FORMATS`."""

from __future__ import annotations

import pkgutil
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple

from itemsift.errors import InputError
from itemsift.results.files import FilePath, replacing

if TYPE_CHECKING:
    from itemsift.results.table import Table


class Format(NamedTuple):
    extension: str
    writer: str  # where to find `write(table, binary_file)`, which is imported when it is needed


FORMATS = {
    "table": Format(".txt", "itemsift.results.display:write_table"),
    "csv": Format(".csv", "itemsift.results.writers:write_csv"),
    "json": Format(".json", "itemsift.results.writers:write_json"),
    "parquet": Format(".parquet", "itemsift.results.writers:write_parquet"),
    "html": Format(".html", "itemsift.explorer.report:write_html"),
}


def named_format(path: FilePath) -> str | None:
    """The format that a file's extension stands for, if any. `.gz` may follow it."""
    extension = PurePath(str(path).lower().removesuffix(".gz")).suffix
    return next((name for name, known in FORMATS.items() if known.extension == extension), None)


def choose_format(path: FilePath, asked: str | None) -> str:
    """The format that was asked for, or else that of the file's extension."""
    chosen = asked or named_format(path)
    if chosen is None:
        extensions = ", ".join(known.extension for known in FORMATS.values())
        raise InputError(
            f"Cannot tell which format to write to {path}. "
            f"End its name with one of {extensions}, or give the format."
        )
    if chosen not in FORMATS:
        raise InputError(f"format must be one of {', '.join(FORMATS)}, not {chosen!r}.")
    return chosen


def write(table: Table[Any], file: BinaryIO, format: str) -> None:
    pkgutil.resolve_name(FORMATS[format].writer)(table, file)


def save(table: Table[Any], path: FilePath, format: str | None) -> None:
    with replacing(path) as file:
        write(table, file, choose_format(path, format))
