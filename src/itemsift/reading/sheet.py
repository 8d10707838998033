"""Rows and columns from any source. A column is held as its distinct values and a code a row."""

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from typing import Any, ClassVar, NamedTuple
from uuid import UUID

import numpy as np
import polars as pl

from itemsift.arrays import Flags, Ints
from itemsift.errors import InputError
from itemsift.reading.options import MAX_COLUMNS, ReadConfig
from itemsift.runtime.budget import check_limits
from itemsift.runtime.forks import require_polars
from itemsift.text import listed

_SHORT = 2000  # rows
_SAS_ZERO = 16.0**-65  # what pandas makes of 0 in a SAS transport file, and saves
Tidy = Callable[[pl.Series], pl.Series]


class ValueCounts(NamedTuple):
    values: pl.Series
    counts: Ints
    n_blank: int


class CodedColumn(NamedTuple):
    values: pl.Series  # distinct, and none of them blank
    codes: Ints  # by row, its place in `values`, or -1 for a blank

    @classmethod
    def of(cls, cells: pl.Series, tidy: Tidy | None = None) -> CodedColumn:
        """Text goes through `tidy`, and loses its outer spaces. Null, NaN and "" are blank."""
        if isinstance(cells.dtype, pl.List | pl.Array):
            return cls(cells.cast(pl.List(cells.dtype.inner)), np.arange(len(cells)))
        if cells.dtype in (pl.Object, pl.Binary):
            return cls._of_objects(cells.to_list())
        is_whole = cells.dtype.is_integer() or cells.dtype == pl.Boolean
        if is_whole and len(cells) and not cells.has_nulls():
            flags = cells.to_numpy()
            if flags.min() == 0 and flags.max() == 1:  # zeros and ones are their own codes
                return cls(pl.Series(np.array([0, 1], flags.dtype)), flags.astype(np.int8))
        if cells.dtype in (pl.Categorical, pl.Enum, pl.Null):
            cells = cells.cast(pl.String)
        if cells.dtype.is_float():
            cells = cells.fill_nan(None)
            if (cells.cast(pl.Float64) == _SAS_ZERO).any():
                cells = cells.replace(_SAS_ZERO, 0)
        column = cls._of_raw(cells)
        if cells.dtype != pl.String:
            return column
        text = (tidy(column.values) if tidy else column.values).str.strip_chars().replace("", None)
        if (text == repr(_SAS_ZERO)).any():
            text = text.replace(repr(_SAS_ZERO), "0")
        return column if text.equals(column.values) else column.through(cls._of_raw(text))

    @classmethod
    def of_each(cls, columns: Sequence[pl.Series], tidy: Tidy | None = None) -> list[CodedColumn]:
        """Short columns of text are coded as one, as each call to Polars takes a while."""
        if len(columns[0]) > _SHORT or any(cells.dtype != pl.String for cells in columns):
            return [cls.of(cells, tidy) for cells in columns]
        values, codes = cls.of(pl.concat(columns), tidy)
        width = len(values) + 1  # each column gets a range of keys, of which the first is a blank
        starts = width * np.arange(len(columns) + 1)
        keys = codes.reshape(len(columns), -1) + 1 + starts[:-1, None]
        used = np.unique(keys[keys % width > 0])
        values, starts = values[used % width - 1], used.searchsorted(starts)
        own = np.where(keys % width > 0, used.searchsorted(keys) - starts[:-1, None], -1)
        spans = zip(own, starts.tolist(), np.diff(starts).tolist(), strict=False)
        return [cls(values.slice(start, n), row.astype(_code_type(n))) for row, start, n in spans]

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
        codes: defaultdict[Any, int] = defaultdict(count().__next__)
        raw = np.fromiter(map(codes.__getitem__, cells), np.int32, len(cells))
        tidy = list(map(_tidy_object, codes))
        values = list(dict.fromkeys(cell for cell in tidy if cell is not None and cell == cell))
        code_of = {value: code for code, value in enumerate(values)}
        places = np.array([code_of.get(cell, -1) for cell in tidy], np.int32)
        is_text = all(isinstance(value, str) for value in values)
        return cls(pl.Series(values, dtype=pl.String if is_text else pl.Object), places[raw])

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
        return np.concatenate([by_value, np.array([blank], by_value.dtype)])[self.codes]

    def repeated(self, times: Ints | Flags) -> CodedColumn:
        if len(times) != len(self.codes):
            raise InputError("Cannot load another column: the data changed after reading.")
        codes = self.codes[times] if times.dtype == bool else self.codes.repeat(times)
        return CodedColumn(self.values, codes).compact()

    def texts(self, rows: Ints) -> Sequence[str]:
        codes = self.codes[rows]
        texts = iter(as_text(self.values.gather(codes[codes >= 0])).to_list())
        return [next(texts) if code >= 0 else "" for code in codes.tolist()]

    def compact(self) -> CodedColumn:
        """Without the values that no row has."""
        if (is_used := self.tally().counts > 0).all():
            return self
        places = (np.cumsum(is_used) - 1).astype(self.codes.dtype)
        return self.through(CodedColumn(self.values.filter(is_used), places))

    def tally(self) -> ValueCounts:
        n_values = len(self.values)
        if n_values <= 4 and len(self.codes) > _SHORT:  # quicker, as it keeps the codes narrow
            counts = np.array([np.count_nonzero(self.codes == i) for i in range(n_values)], int)
        else:
            counts = np.bincount(self.codes[self.codes >= 0], minlength=n_values)
        return ValueCounts(self.values, counts, len(self.codes) - int(counts.sum()))


def _tidy_object(cell: Any) -> Any:
    """Bytes are text if they can be. Otherwise they are ids, such as UUIDs."""
    if isinstance(cell, bytes):
        text = cell.decode(errors="surrogateescape")
        is_text = text.strip().isprintable()
        cell = text if is_text else str(UUID(bytes=cell)) if len(cell) == 16 else cell.hex()
    return cell.strip() or None if isinstance(cell, str) else cell


def _code_type(n_values: int) -> type[np.signedinteger[Any]]:
    return np.int8 if n_values < 128 else np.int32


def as_text(values: pl.Series) -> pl.Series:
    """The values as a CSV file would spell them; a whole number has no `.0`."""
    if values.dtype.is_float():
        return values.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if values.dtype == pl.String:
        return values
    if values.dtype.is_integer():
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

    is_head: ClassVar[bool] = False  # whether it has only the first rows of data held elsewhere
    names: Sequence[Hashable]
    named: bool = True  # False if the names were made up
    textual: bool = False  # whether labels are text, as they are from files
    decimal: str | None = None  # the decimal mark that the separator suggests
    index: Sequence[int] = ()  # the columns that hold a pandas index
    categorical: frozenset[Hashable] = frozenset()  # names of columns declared not to be amounts
    # By name, the only cells that are missing in a column whose file declares its values.
    declared_missing: Mapping[Hashable, tuple[Hashable, ...]] = field(default_factory=dict)
    loaded: dict[int, CodedColumn] = field(default_factory=dict)  # so that none is parsed twice
    kept: Flags | None = None  # which of the source's rows are data, if not all
    times: Ints | None = None  # how many times each of those counts, if not once

    def __post_init__(self) -> None:
        require_polars()
        if len(self.names) > MAX_COLUMNS:
            raise InputError(f"The data has more than {MAX_COLUMNS:,} columns, which is the limit.")

    @cached_property
    def profiles(self) -> dict[int, Any]:
        """By place, those that have been made."""
        return {}

    @abstractmethod
    def _batches(self, columns: Sequence[int]) -> Iterator[list[CodedColumn]]: ...

    def load(self, columns: Sequence[int]) -> list[CodedColumn]:
        require_polars()
        if wanted := [place for place in dict.fromkeys(columns) if place not in self.loaded]:
            parts: list[list[CodedColumn]] = [[] for _ in wanted]
            for batch in self._batches(wanted):
                check_limits()
                for own, part in zip(parts, batch, strict=True):
                    own.append(part)
            if not any(len(part.codes) for own in parts for part in own):
                raise InputError("The data has no records.")
            for place in wanted:
                self.loaded[place] = self._kept_of(CodedColumn.stack(parts.pop(0)))
        return [self.loaded[place] for place in columns]

    def keep(self, rows: Flags) -> None:
        """From now on, have only these of the source's rows."""
        self.kept = None if rows.all() else rows
        self.loaded = {place: self._kept_of(column) for place, column in self.loaded.items()}

    def repeat(self, times: Ints) -> None:
        """From now on, have each row so many times."""
        self.times = times
        self.loaded = {place: column.repeated(times) for place, column in self.loaded.items()}

    def _kept_of(self, column: CodedColumn) -> CodedColumn:
        for times in self.kept, self.times:
            if times is not None:
                column = column.repeated(times)
        return column

    def tallies(self, columns: Sequence[int]) -> list[ValueCounts]:
        """Of all the rows, even if it `is_head`."""
        return [column.tally() for column in self.load(columns)]

    def rows(self) -> Iterator[tuple[Any, ...]]:
        """Every row as Python objects, without the index. For small sheets."""
        columns = self.load([x for x in range(len(self.names)) if x not in self.index])
        labels = ([*as_labels(column.values, self.textual), None] for column in columns)
        cells = (map(own.__getitem__, x.codes) for own, x in zip(labels, columns, strict=True))
        return zip(*cells, strict=True)

    def marks(self, place: int, options: ReadConfig) -> tuple[tuple[Hashable, ...], bool]:
        """The cells that are missing in a column, and whether the default marks are too."""
        for name, marks in options.na_by_column.items():
            if place in self.matching(name):
                return marks, False
        declared = self.declared_missing.get(self.names[place])
        return options.na_values + (declared or ()), declared is None

    def binnings(self, options: ReadConfig) -> dict[int, Any]:
        """By place, the `bins` that were given by column."""
        by_name = options.bins if isinstance(options.bins, Mapping) else {}
        return {self.find(name): how for name, how in by_name.items()}

    def distinct_share(self, place: int) -> float:
        """The number of values in a whole column, over its number of filled cells."""
        (column,) = self.load([place])
        return len(column.values) / max(1, int((column.codes >= 0).sum()))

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
