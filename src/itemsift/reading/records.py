"""Which rows of a sheet make up each record, and what can be looked up by record."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from itemsift.arrays import Flags, Ints
from itemsift.errors import InputError
from itemsift.reading.attributes import is_marker
from itemsift.reading.job import Job
from itemsift.reading.sheet import Column, Sheet, as_labels, as_text


@dataclass
class Records:
    sheet: Sheet
    n_rows: int
    n_records: int
    of_row: Ints | None = None  # -1 for a row that was dropped; None if each row is a record
    keys: Sequence[Column] = ()  # the id columns, with a code for each record

    @classmethod
    def by_row(cls, sheet: Sheet, n_rows: int, ids: Sequence[int]) -> Records:
        ids = ids or sheet.index
        return cls(sheet, n_rows, n_rows, keys=sheet.load(ids) if ids else ())

    @classmethod
    def by_key(cls, sheet: Sheet, keys: Sequence[Column], kept: Flags) -> Records:
        """One record for each combination of the keys among the kept rows."""
        groups, n_groups = keys[0].codes, len(keys[0].values)
        for key in keys[1:]:
            pairs = Column.of(pl.Series(groups.astype(np.int64) * len(key.values) + key.codes))
            groups, n_groups = pairs.codes, len(pairs.values)
        groups = np.where(kept, groups, np.int32(-1))
        some_row = np.full(n_groups + 1, -1, np.int32)
        some_row[groups] = np.arange(len(groups), dtype=np.int32)
        used = np.flatnonzero(some_row[:-1] >= 0)
        if len(used) < n_groups:
            numbers = np.full(n_groups + 1, -1, np.int32)
            numbers[used] = np.arange(len(used))
            groups = numbers[groups]
        by_record = [Column(key.values, key.codes[some_row[used]]) for key in keys]
        return cls(sheet, len(groups), len(used), groups, by_record)

    def details(self, skipped: Collection[int], job: Job) -> dict[str, Any]:
        """The fields of `Transactions` that do not concern items, but for the skipped columns."""
        lookups: dict[str, Callable[[], Ints]] = {
            str(self.sheet.names[column]): partial(self._values, column, job.options.na_values)
            for column in range(len(self.sheet.names))
            if column not in skipped
        }
        ids = self._ids if self.keys else None
        return {"n_records": self.n_records, "ids": ids, "record_columns": lookups}

    def _ids(self, records: Ints) -> list[Any]:
        ids = []
        for values, codes in self.keys:
            used, places = np.unique(codes[records], return_inverse=True)
            labels = as_labels(values.gather(used[used >= 0]), self.sheet.textual)
            labels = [None] * (len(used) - len(labels)) + labels
            ids.append([labels[place] for place in places.tolist()])
        return ids[0] if len(ids) == 1 else list(zip(*ids, strict=True))

    def _values(self, place: int, na_values: Sequence[Any]) -> Ints:
        """The rank of each record's value in a column, as text and from 1; 0 if it is unknown."""
        (column,), name = self.sheet.load([place]), self.sheet.names[place]
        if len(column.codes) != self.n_rows:
            raise InputError(f"Cannot load the column {name!r}: the data changed after reading.")
        numbers = as_text(column.values).rank("ordinal").cast(pl.Int32).to_numpy()
        by_row: Ints = column.by_row(numbers * ~is_marker(column.values, na_values), 0)
        if self.of_row is None:
            return by_row
        known = (self.of_row >= 0) & (by_row > 0)
        by_record = np.zeros(self.n_records, np.int32)
        by_record[self.of_row[known]] = by_row[known]
        if np.any(by_record[self.of_row[known]] != by_row[known]):
            raise InputError(f"The column {name!r} has several values within one record.")
        return by_record
