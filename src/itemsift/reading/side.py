"""Small tables that go with the data, such as a hierarchy: a mapping, rows, a frame or a file."""

from collections.abc import Hashable, Iterable, Sequence
from functools import partial
from typing import Any

from itemsift.data.dataset import Dataset
from itemsift.data.hierarchy import Hierarchy
from itemsift.data.labels import as_seen, is_blank, match_name, text_of
from itemsift.errors import InputError
from itemsift.reading.context import ReadContext
from itemsift.reading.heuristics import MISSING
from itemsift.reading.options import names_file, unpacked
from itemsift.reading.sniff.dialect import settle_dialect
from itemsift.reading.sources.delimited import Delimited, Grid
from itemsift.reading.sources.files import File
from itemsift.reading.sources.opening import is_file, is_json, open_file, open_source
from itemsift.text import listed, note
lazy from itemsift.reading.sources.formats import parse_json


def read_rows(source: Any) -> Sequence[Any]:
    """All the rows. A text file's header is one, and harmless, as no item has its name."""
    context = ReadContext.of({})
    if is_file(source) and is_json(file := File.of(source, None)):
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


def _read_cells(source: Any) -> list[tuple[Any, ...]] | None:
    """The rows, with None for each blank; or None if the source has no rows of cells."""
    rows = read_rows(source)
    if not all(isinstance(row, tuple | list) for row in rows):
        return None
    marks = MISSING if is_file(source) else ()

    def cell(value: Any) -> Any:
        is_marked = isinstance(value, str) and value.lower() in marks
        return None if is_marked or is_blank(value) else _tidy(value)

    return [(_tidy(row[0]), *map(cell, row[1:])) for row in rows if row and not is_blank(row[0])]


def _tidy(value: Any) -> Any:
    return as_seen(value) if isinstance(value, str) else value


def read_pairs(source: Any, option: str) -> list[tuple[Hashable, Hashable]]:
    """A name and a value each. Those with no value are left out."""
    rows = _read_cells(source)
    if rows is None or not all(isinstance(cell, Hashable) for row in rows for cell in row):
        raise InputError(
            f"{option} must be a column, a mapping from each item to one value, or a file or "
            "table of two columns."
        )
    if wide := next((row for row in rows if any(x is not None for x in row[2:])), None):
        raise InputError(
            f"{option} takes two columns, the first of items, but this has a row of {len(wide)}: "
            f"{listed(wide, 4)}."
        )
    return [(row[0], row[1]) for row in rows if len(row) > 1 and row[1] is not None]


def line_column(data: Dataset, name: object) -> str | None:
    """The column of the order lines that has this name."""
    return match_name(name, data.item_column_names)


def line_rows(data: Dataset, columns: Sequence[str]) -> list[tuple[Any, ...]]:
    """Each item with its one value, or None, in each of these columns of the order lines."""
    cells: dict[Hashable, list[Hashable]] = {}
    for place, column in enumerate(columns):
        for item, value in data.item_values(column):
            if (label := data.spelled(item)) not in data.code_of:
                continue
            row, value = cells.setdefault(label, [None] * len(columns)), _tidy(value)
            if row[place] not in (None, value):
                raise InputError(
                    f"The column {column!r} must have one value an item, but {label!r} has "
                    f"{' and '.join(sorted(map(repr, (row[place], value))))}."
                )
            row[place] = value
    return [(label, *row) for label, row in cells.items()]


def _named_columns(source: Any, data: Dataset) -> dict[Hashable, str | None]:
    """If the source is some names, the column of the order lines for each."""
    names = source if isinstance(source, list | tuple) else [source]
    if not (data.item_column_names and all(isinstance(name, str) for name in names)):
        return {}
    return {name: line_column(data, name) for name in unpacked(names, partial(line_column, data))}


def line_hierarchy(source: Any, data: Dataset) -> Hierarchy | None:
    """The hierarchy in the order lines, if the source names columns of theirs."""
    columns = list(_named_columns(source, data).values())
    if not columns or None in columns:
        return None
    return Hierarchy.of_paths(line_rows(data, list(map(str, columns))))


def read_hierarchy(source: Any, data: Dataset) -> Hierarchy:
    """A row is an item and then ever wider categories, as are columns of the order lines."""
    if hierarchy := line_hierarchy(source, data):
        return hierarchy
    unknown = [name for name, column in _named_columns(source, data).items() if column is None]
    if unknown and not names_file(source):
        raise InputError(
            f"In hierarchy, {unknown[0]!r} is no file or column. "
            f"The columns: {listed(data.item_column_names, 40)}."
        )
    if (rows := _read_cells(source)) is None:
        raise InputError(
            "hierarchy must be a mapping from each item to its parent, or a file or table whose "
            "first column holds items and whose second holds their parents."
        )
    rows = [(data.spelled(item) if isinstance(item, Hashable) else item, *x) for item, *x in rows]
    if any(len(row) > 2 for row in rows):
        return Hierarchy.of_paths(rows)
    pairs = [(row[0], row[1]) for row in rows if len(row) == 2]
    if _has_own_numbers(pairs, data):
        note("The hierarchy numbers its categories apart from the items, so it has one level.")
        return Hierarchy.of_paths(pairs)
    return Hierarchy(pairs, data.labels)


def _has_own_numbers(pairs: Sequence[tuple[Any, Any]], data: Dataset) -> bool:
    """Whether category 5 is not product 5: most parents that have a parent are numbers of items."""
    numbered = [(x, data.spelled(parent)) for x, parent in pairs if text_of(parent).isdecimal()]
    parents = {parent for _, parent in numbered}
    linked = [
        x for x, parent in numbered if x != parent and isinstance(x, Hashable) and x in parents
    ]
    return 2 * sum(item in data.code_of for item in linked) > len(linked)
