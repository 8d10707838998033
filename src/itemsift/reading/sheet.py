"""Rows and columns from any source. A column is held as its distinct values and a code a row."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from itemsift.arrays import Ints
from itemsift.errors import InputError
from itemsift.reading.options import MAX_COLUMNS
from itemsift.runtime.forks import require_polars
from itemsift.text import listed

SAMPLE_ROWS = 1000


class CodedColumn(NamedTuple):
    values: pl.Series  # distinct, and none of them blank
    codes: Ints  # by row, its place in `values`, or -1 for a blank

    @classmethod
    def of(cls, cells: pl.Series) -> CodedColumn:
        """Text loses its surrounding spaces. Null, NaN and empty text are blank."""
        if isinstance(cells.dtype, pl.List | pl.Array):
            return cls(cells.cast(pl.List(cells.dtype.inner)), np.arange(len(cells)))
        if cells.dtype == pl.Object:
            return cls._of_objects(cells.to_list())
        is_whole = cells.dtype.is_integer() or cells.dtype == pl.Boolean
        if is_whole and not cells.has_nulls() and (flags := cls.of_flags(cells.to_numpy())):
            return flags
        if cells.dtype in (pl.Categorical, pl.Enum, pl.Binary, pl.Null):
            cells = cells.cast(pl.String)
        column = cls._of_raw(cells.fill_nan(None) if cells.dtype.is_float() else cells)
        if cells.dtype != pl.String:
            return column
        tidy = column.values.str.strip_chars().replace("", None)
        return column if tidy.equals(column.values) else column.through(cls._of_raw(tidy))

    @classmethod
    def of_flags(cls, cells: Any) -> CodedColumn | None:
        """The short cut for an array with both zeros and ones, and nothing else."""
        if not len(cells) or cells.min() != 0 or cells.max() != 1:
            return None
        return cls(pl.Series(np.array([0, 1], cells.dtype)), cells.astype(np.int8))

    @classmethod
    def _of_raw(cls, cells: pl.Series) -> CodedColumn:
        values = cells.unique(maintain_order=True).drop_nulls()
        if cells.dtype == pl.String:
            codes = cells.cast(pl.Enum(values)).to_physical().cast(pl.Int32)
        else:
            places = pl.DataFrame({"cell": values}).with_row_index()
            rows = pl.DataFrame({"cell": cells})
            codes = rows.join(places, "cell", "left", maintain_order="left")["index"].cast(pl.Int32)
        return cls(values, codes.fill_null(-1).to_numpy().astype(_code_type(len(values))))

    @classmethod
    def _of_objects(cls, cells: list[Any]) -> CodedColumn:
        cells = [cell.strip() or None if isinstance(cell, str) else cell for cell in cells]
        values = list(dict.fromkeys(cell for cell in cells if cell is not None and cell == cell))
        code_of = {value: code for code, value in enumerate(values)}
        codes = np.array([code_of.get(cell, -1) for cell in cells], np.int32)
        return cls(pl.Series(values, dtype=pl.Object), codes)

    @classmethod
    def stack(cls, parts: Sequence[CodedColumn]) -> CodedColumn:
        if len(parts) == 1:
            return parts[0]
        merged = cls.of(pl.concat([part.values for part in parts]))
        shares = np.split(merged.codes, np.cumsum([len(part.values) for part in parts])[:-1])
        codes = [part.by_row(share, -1) for part, share in zip(parts, shares, strict=True)]
        return cls(merged.values, np.concatenate(codes))

    def through(self, other: CodedColumn) -> CodedColumn:
        """With each value replaced by what `other` has in the row of that value's code."""
        return CodedColumn(other.values, self.by_row(other.codes, -1))

    def by_row(self, by_value: Any, blank: object) -> Any:
        """Spread an array with an entry for each value over the rows."""
        return np.append(by_value, np.array(blank, by_value.dtype))[self.codes]

    def value_counts(self) -> Ints:
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self.values))


def _code_type(n_values: int) -> type[np.signedinteger[Any]]:
    return np.int8 if n_values < 128 else np.int32


def as_text(values: pl.Series) -> pl.Series:
    """The values as a CSV file would spell them; a whole number has no `.0`."""
    if values.dtype.is_float():
        return values.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if values.dtype.is_integer() or values.dtype == pl.String:
        return values.cast(pl.String)
    return pl.Series([spelled(value) for value in values.to_list()], dtype=pl.String)


def spelled(value: object) -> str | None:
    if isinstance(value, str) or value is None:
        return value
    return str(value).removesuffix(".0").removesuffix(" 00:00:00")


def as_labels(values: pl.Series, textual: bool) -> list[Any]:
    """Python objects for items or ids. Blanks make pandas' integers floats; that is undone."""
    if textual:
        return as_text(values).to_list()
    labels = values.to_list()
    is_whole = values.dtype.is_float() and all(label.is_integer() for label in labels)
    return list(map(int, labels)) if is_whole else labels


@dataclass(kw_only=True)
class Sheet(ABC):
    """Named columns, which are loaded when they are asked for. They go by position."""

    names: Sequence[Hashable]
    named: bool = True  # False if the names were made up
    textual: bool = False  # whether labels are text, as they are from files
    decimal: str | None = None  # the likelier decimal mark, if not the point
    index: Sequence[int] = ()  # the columns that hold a pandas index
    categorical: frozenset[Hashable] = frozenset()  # names of columns declared not to be amounts

    def __post_init__(self) -> None:
        require_polars()
        if len(self.names) > MAX_COLUMNS:
            raise InputError(f"The data has more than {MAX_COLUMNS:,} columns, which is the limit.")

    @cached_property
    def sample(self) -> Sequence[Sequence[str]]:
        """By column, the first cells as text."""
        return self._sample(min(SAMPLE_ROWS, max(30, 50_000 // len(self.names))))

    @abstractmethod
    def _sample(self, n_rows: int) -> Sequence[Sequence[str]]: ...

    @abstractmethod
    def _batches(self, columns: Sequence[int]) -> Iterator[list[CodedColumn]]: ...

    def load(self, columns: Sequence[int]) -> list[CodedColumn]:
        require_polars()
        by_column = [list(parts) for parts in zip(*self._batches(columns), strict=True)]
        return [CodedColumn.stack(by_column.pop(0)) for _ in columns]

    def distinct_share(self, place: int) -> float:
        """The number of values in a whole column, over its number of filled cells."""
        (column,) = self.load([place])
        return len(column.values) / int((column.codes >= 0).sum())

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for place, name in enumerate(self.names):
            places.setdefault(str(name).strip().casefold(), []).append(place)
        return places

    def matching(self, name: Hashable) -> list[int]:
        """The columns of this name; case matters only where it tells them apart."""
        places = self._places.get(str(name).strip().casefold(), [])
        return [place for place in places if self.names[place] == name] or places

    def find(self, name: Hashable) -> int:
        """The column of this name, or else at this position from 0."""
        places = self.matching(name)
        if len(places) > 1:
            raise InputError(f"Several columns are named {name!r}. Give them different names.")
        if places:
            return places[0]
        if str(name).isdecimal() and int(str(name)) < len(self.names):
            return int(str(name))
        raise InputError(f"There is no column {name!r}. The columns: {listed(self.names, 40)}.")

    def require_distinct_names(self, columns: Sequence[int]) -> None:
        name, times = Counter(str(self.names[place]).strip() for place in columns).most_common(1)[0]
        if times > 1 and not name:
            raise InputError(f"{times} columns have no name. Give each its own, in one header row.")
        if times > 1:
            raise InputError(f"{times} columns are named {name!r}. Give them different names.")

    def listed(self, columns: Sequence[int], most: int = 8) -> str:
        return listed((self.names[column] for column in columns), most)
