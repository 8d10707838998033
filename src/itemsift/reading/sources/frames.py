"""Sheets from data frames, arrays and rows of Python objects."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl
from polars.exceptions import PanicException, PolarsError
lazy import pyarrow as pa

from itemsift.errors import InputError
from itemsift.reading.context import ReadContext
from itemsift.reading.heuristics import columns_of
from itemsift.reading.sheet import CodedColumn, Sheet
from itemsift.reading.sources.matrices import column_names
from itemsift.runtime.forks import require_polars

_CELLS_AT_ONCE = 8_000_000


def sheet_of_frame(source: Any, context: ReadContext) -> Sheet:
    kind = type(source)
    if isinstance(source, np.ndarray) and not source.dtype.names:
        names = column_names(source, context)
        cells = [_series(column) for column in np.asarray(source).T]
        return SeriesSheet(names=names, named=bool(context.options.names), cells=cells)
    if kind.__name__.endswith("GroupBy"):
        raise InputError("Cannot read groups. Pass the frame itself, with id= and item=.")
    if kind.__module__.startswith("pandas"):
        return PandasSheet.of(source)
    with polars_errors(f"this {kind.__name__}"):
        if kind.__module__.startswith("pyarrow"):
            return _arrow_sheet(source)
        frame = source if isinstance(source, pl.LazyFrame) else pl.DataFrame(source).lazy()
        return PolarsSheet.of(frame, f"this {kind.__name__}")


@contextmanager
def polars_errors(what: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (OSError, TypeError, ValueError, PolarsError, PanicException) as error:
        raise InputError(f"Cannot read {what}: {str(error).splitlines()[0]}") from None


def _arrow_sheet(source: Any) -> Sheet:
    """The types that Polars lacks go through Python objects."""
    table = pa.table({"": source} if isinstance(source, pa.Array | pa.ChunkedArray) else source)
    lacked = re.compile("decimal256|list_view|run_end")
    cells = [
        _series(column.to_pylist()) if lacked.search(str(column.type)) else pl.Series(column)
        for column in table.columns
    ]
    declared = frozenset(field.name for field in table.schema if pa.types.is_dictionary(field.type))
    return SeriesSheet(names=table.column_names, cells=cells, categorical=declared)


def sheet_of_rows(rows: Any, context: ReadContext) -> Sheet:
    """From a dict of columns, or a list of rows that are dicts or sequences."""
    require_polars()
    if isinstance(rows, Mapping):
        names, columns = list(rows), list(rows.values())
    elif all(isinstance(row, Mapping) for row in rows):
        names = list(dict.fromkeys(name for row in rows for name in row))
        columns = [[row.get(name) for row in rows] for name in names]
    elif _list_kinds(rows) == set(map(type, rows)):
        columns = columns_of(rows[1:] if context.options.header else rows)
        fields = getattr(rows[0], "_fields", context.options.names)
        given = rows[0] if context.options.header else fields
        names = list(given or range(len(columns)))
    else:
        raise InputError("Each row must be a list, a tuple or a dict of cells.")
    sized = all(hasattr(column, "__len__") for column in columns)
    if not sized or len(names) != len(columns) or len(set(map(len, columns))) > 1:
        raise InputError("Every column must have a name, and a list of as many cells as the rest.")
    named = names != list(range(len(names)))
    cells = list(map(_series, columns))
    return SeriesSheet(names=names, named=named, cells=cells, textual=context.from_file)


def _series(cells: Any) -> pl.Series:
    """Typed if the cells are of one kind, else left as objects."""
    if isinstance(cells, np.ndarray) and cells.dtype.kind in "biuf":
        return pl.Series(cells)
    if {str} == set(map(type, cells)):
        return pl.Series(list(cells))
    cells = [cell.item() if isinstance(cell, np.generic) else cell for cell in cells]
    kinds = set(map(type, cells)) - {type(None)}
    if list_kinds := _list_kinds(cells):
        lists = [list(cell) if type(cell) in list_kinds else None for cell in cells]
        if any(isinstance(cell, str) and cell for cell in cells):
            raise InputError("A column holds both lists and text. Make every cell a list.")
        alike = {type(item) for cell in lists for item in cell or ()} - {type(None)}
        if any(issubclass(kind, tuple | list | dict | np.ndarray) for kind in alike):
            raise InputError("The lists must hold items, not lists, pairs or objects.")
        as_one_type = pl.List(pl.String) if str in alike else None
        return pl.Series(lists, dtype=as_one_type, strict=False)
    if dict in kinds:
        return pl.Series([None if cell is None else str(cell) for cell in cells])
    fits = kinds <= {int, float} and all(abs(cell or 0) < 2**53 for cell in cells if cell == cell)
    if fits or kinds in ({str}, {bool}):
        return pl.Series(cells, dtype=pl.Float64 if float in kinds else None, strict=False)
    return pl.Series(cells, dtype=pl.Object)


def _list_kinds(cells: Iterable[Any]) -> set[type]:
    """The types among these cells that hold several values: lists, sets, arrays and the like."""
    kinds = (kind for kind in set(map(type, cells)) if issubclass(kind, Collection))
    return {kind for kind in kinds if not issubclass(kind, str | bytes | Mapping)}


def _coded(sheet: Sheet, columns: Sequence[int], cells: list[pl.Series]) -> list[CodedColumn]:
    for place, column in zip(columns, cells, strict=True):
        if column.dtype.base_type().__name__ == "Map":
            raise InputError(
                f"The column {sheet.names[place]!r} holds maps. Pass their keys as lists, "
                "or leave it out with exclude=."
            )
    return CodedColumn.of_each(cells)


@dataclass(kw_only=True)
class SeriesSheet(Sheet):
    cells: Sequence[pl.Series]

    def _batches(self, columns: Sequence[int]) -> Iterator[list[CodedColumn]]:
        yield _coded(self, columns, [self.cells[column] for column in columns])


@dataclass(kw_only=True)
class PolarsSheet(Sheet):
    frame: pl.LazyFrame
    what: str  # for messages

    @classmethod
    def of(cls, frame: pl.LazyFrame, what: str) -> PolarsSheet:
        schema = frame.collect_schema()
        declared = frozenset(x for x, kind in schema.items() if kind in (pl.Categorical, pl.Enum))
        return cls(names=schema.names(), frame=frame, what=what, categorical=declared)

    def _batches(self, columns: Sequence[int]) -> Iterator[list[CodedColumn]]:
        with polars_errors(self.what):
            wanted = self.frame.select(pl.nth(columns))
            for batch in wanted.collect_batches(chunk_size=_CELLS_AT_ONCE // len(columns)):
                yield _coded(self, columns, batch.get_columns())


@dataclass(kw_only=True)
class PandasSheet(Sheet):
    """Read through pandas itself, which needs no PyArrow and copes with mixed and sparse cells."""

    frame: Any

    @classmethod
    def of(cls, source: Any) -> PandasSheet:
        frame = source.to_frame() if source.ndim == 1 else source.copy(deep=False)
        names, index = list(frame.columns), frame.index
        if names and isinstance(names[0], tuple) and len({name[:-1] for name in names}) == 1:
            names = [name[-1] for name in names]  # as `pivot_table` leaves them
        sheet = cls(names=names, named=names != list(range(len(names))), frame=frame)
        kinds = zip(names, frame.dtypes, strict=True)
        sheet.categorical = frozenset(name for name, kind in kinds if kind.name == "category")
        if index.names == [None] and np.array_equal(index, np.arange(len(index))):
            return sheet
        levels = [name or "" for name in index.names]
        places = range(len(names), len(names) + len(levels))
        return replace(sheet, names=names + levels, index=places)

    @staticmethod
    def _column(cells: Any) -> CodedColumn:
        if isinstance(cells.dtype, np.dtype) and cells.dtype.kind in "biu":
            return CodedColumn.of(pl.Series(cells.to_numpy()))
        try:
            codes, values = cells.factorize()
        except TypeError, NotImplementedError:  # lists
            return CodedColumn.of(_series(np.where(cells.isna(), None, cells.to_numpy(object))))
        distinct = _series(np.asarray(values) if values.dtype.kind in "biuf" else values.tolist())
        return CodedColumn(distinct, codes).through(CodedColumn.of(distinct))

    def _batches(self, columns: Sequence[int]) -> Iterator[list[CodedColumn]]:
        levels = map(self.frame.index.get_level_values, range(len(self.index)))
        cells = [*(column for _, column in self.frame.items()), *levels]
        yield [self._column(cells[place]) for place in columns]
