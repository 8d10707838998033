"""Small tables that go with the data, such as a hierarchy: a mapping, rows, a frame or a file."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

from itemsift.errors import InputError
from itemsift.reading.context import ReadContext
from itemsift.reading.sniff.dialect import settle_dialect
from itemsift.reading.sources.delimited import Delimited, Grid
from itemsift.reading.sources.files import File
from itemsift.reading.sources.opening import is_file, is_json, open_file, open_source
from itemsift.text import note


def read_rows(source: Any) -> Sequence[Any]:
    """All the rows. A text file's header is one, and harmless, as no item has its name."""
    context = ReadContext.of({})
    if is_file(source) and is_json(file := File.of(source, None)):
        from itemsift.reading.sources.formats import parse_json

        source = parse_json(file)
    elif is_file(source):
        source = open_file(file, context)
    elif hasattr(source, "columns"):
        source = open_source(source, context)
    if isinstance(source, Delimited):
        settle_dialect(source, context)
    if context.warnings:
        note("\n".join(context.warnings))
    if isinstance(source, Grid):
        return source.rows(None)
    if hasattr(source, "tallies"):
        return list(source.rows())
    rows = source.items() if hasattr(source, "items") else source
    rows = rows if isinstance(rows, Iterable) else [rows]
    return [list(row.values()) if isinstance(row, dict) else row for row in rows]


def read_hierarchy(source: Any) -> list[tuple[Any, Any]]:
    """Pairs of a name and its parent. A row is an item and then ever wider categories."""
    rows = read_rows(source)
    if not all(isinstance(row, tuple | list) for row in rows):
        raise InputError(
            "hierarchy must be a mapping from each item to its parent, or a file or table whose "
            "first column holds items and whose second holds their parents."
        )
    return [pair for row in rows for pair in pairwise(row)]
