"""Rows held as columns, which become Python objects only when they are read."""

import copy
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from types import SimpleNamespace
from typing import Any, ClassVar, NamedTuple, Self, cast, overload

import numpy as np
from numpy.typing import NDArray

from itemsift.data.dataset import Dataset
from itemsift.kernels.csr import CSR
from itemsift.results.run import Outcome, Run
from itemsift.results.vocabulary import Vocabulary
from itemsift.runtime.budget import check_limits

Column = NDArray[Any] | CSR  # a CSR holds lists of item codes, in any order
ROWS_PER_PIECE = 1 << 16


class Row(SimpleNamespace):
    """One row of a result, with an attribute for each column. Item lists are sorted tuples."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(tuple(value for value in vars(self).values() if isinstance(value, tuple)))


class Lookup(NamedTuple):
    """Columns whose values follow from a small whole number, which is their row in `values`."""

    key: str  # the column of those numbers
    values: Mapping[str, NDArray[Any]]


class Columnar[RowType: Row](Outcome):
    """Rows of a result. A subclass names them, and may override `appendices` and `footnotes`."""

    noun: ClassVar[str] = "row"  # its plural is the key of the rows in JSON
    row_type: ClassVar[type[Row]] = Row
    printed: tuple[str, ...] = ()  # the columns to print, if not all of them

    def __init__(self, data: Dataset, columns: Mapping[str, Column], run: Run) -> None:
        self.data = data
        self.columns = columns
        self.run = run

    def about(self) -> dict[str, Any]:
        """How the result was made. JSON, Parquet, Arrow and pandas carry this with the rows."""
        return {
            "n_records": self.data.n_records,
            "n_items": self.data.n_items,
            "complete": self.complete,
            "stopped_by": self.run.stopped_by,
            "exact_up_to": self.exact_up_to,
            "method": self.run.method,
            "options": dict(self.run.options),
            "notes": list(self.run.notes),
            "reading": list(self.data.warnings),
            **({"codes": self.vocabulary.as_read(self.data.aliases)} if self.data.aliases else {}),
        }

    def appendices(self) -> Mapping[str, Columnar[Any]]:
        """Further tables, which JSON holds in full under these keys."""
        return {}

    def footnotes(self) -> list[str]:
        """The sentences that are printed below the rows."""
        return list(self.run.notes)

    def lookup(self) -> Lookup | None:
        """For neighbouring columns with far fewer values than rows. Exports spell each once."""
        return None

    def __len__(self) -> int:
        first = next(iter(self.columns.values()))
        return first.n_rows if isinstance(first, CSR) else len(first)

    def __iter__(self) -> Iterator[RowType]:
        for piece in self.pieces(1024):
            for values in zip(*map(piece.values, self.columns), strict=True):
                yield cast(RowType, self.row_type(**dict(zip(self.columns, values, strict=True))))

    @overload
    def __getitem__(self, key: int) -> RowType: ...
    @overload
    def __getitem__(self, key: str) -> Any: ...
    @overload
    def __getitem__(self, key: slice | list[int] | NDArray[Any]) -> Self: ...
    def __getitem__(self, key: Any) -> Any:
        """A row by number, a column by name, or the rows picked by a slice, a mask or numbers."""
        if isinstance(key, str):
            column = self.columns[key]
            return self.values(key) if isinstance(column, CSR) else column
        if isinstance(key, slice):
            return self._with_rows(range(len(self))[key])
        if isinstance(key, list | np.ndarray):
            return self._with_rows(np.arange(len(self))[key])
        if not -len(self) <= operator.index(key) < len(self):
            raise IndexError(f"There is no {self.noun} {key} in a result of {len(self):,}.")
        return next(iter(self[key % len(self) : key % len(self) + 1]))

    def _with_rows(self, rows: range | NDArray[Any]) -> Self:
        part = copy.copy(self)
        part.columns = {name: take_rows(column, rows) for name, column in self.columns.items()}
        for name in list(vars(part)):
            if isinstance(getattr(type(self), name, None), cached_property):
                delattr(part, name)
        return part

    def pieces(self, size: int = ROWS_PER_PIECE) -> Iterator[Self]:
        """The rows in order, a few at a time. An empty table is one empty piece."""
        for start in range(0, max(len(self), 1), size):
            check_limits()
            piece = self[start : start + size]
            piece.vocabulary = self.vocabulary
            yield piece

    @cached_property
    def vocabulary(self) -> Vocabulary:
        lists = [column for column in self.columns.values() if isinstance(column, CSR)]
        return Vocabulary(self.data.labels, lists)

    def places(self, name: str) -> CSR:
        """A column of item lists, each as ascending positions in the vocabulary's labels."""
        return self.vocabulary.places(cast(CSR, self.columns[name]))

    def values(self, name: str) -> Sequence[Any]:
        """A column as Python objects."""
        column = self.columns[name]
        return self.vocabulary.tuples(column) if isinstance(column, CSR) else column.tolist()


class LazyColumns(Mapping[str, Column]):
    """Columns that are each made when first read."""

    def __init__(self, names: Sequence[str], make: Callable[[str], Column]) -> None:
        self._names, self._make, self._made = names, make, dict[str, Column]()

    def __getitem__(self, name: str) -> Column:
        if name not in self:
            raise KeyError(name)
        if name not in self._made:
            self._made[name] = self._make(name)
        return self._made[name]

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


def take_rows(column: Column, rows: range | NDArray[Any]) -> Column:
    if not isinstance(rows, range):
        return column.take(rows)
    if rows.step != 1 or not rows:
        return column.take(np.arange(rows.start, rows.stop, rows.step))
    if isinstance(column, CSR):
        return column.part(rows.start, rows.stop)
    return column[rows.start : rows.stop]
