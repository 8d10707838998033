"""Which rows of a sheet make up each record, and what can be looked up by record."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from itemsift.arrays import Flags, Int32s, Ints
from itemsift.data.columns import RecordColumn, places_in
from itemsift.errors import InputError, VaryingColumnError
from itemsift.reading import thresholds
from itemsift.reading.context import ReadContext
from itemsift.reading.heuristics import is_key_name
from itemsift.reading.numbers import is_marker
from itemsift.reading.options import ReadConfig
from itemsift.reading.profiles import tallied
from itemsift.reading.sheet import CodedColumn, Sheet, ValueCounts, as_labels, as_text
from itemsift.reading.sources.text_sheet import TextSheet


@dataclass
class RecordIndex:
    sheet: Sheet
    n_rows: int
    n_records: int
    of_row: Ints | None = None  # -1 for a row that was dropped; None if each row is a record
    keys: Sequence[CodedColumn] = ()  # the id columns, with a code for each record

    @classmethod
    def by_row(cls, sheet: Sheet, n_rows: int, ids: Sequence[int]) -> RecordIndex:
        ids = ids or sheet.index
        return cls(sheet, n_rows, n_rows, keys=sheet.load(ids) if ids else ())

    @classmethod
    def by_key(cls, sheet: Sheet, keys: Sequence[CodedColumn], kept: Flags) -> RecordIndex:
        """One record for each combination of the keys among the kept rows."""
        groups, n_groups = keys[0].codes, len(keys[0].values)
        for key in keys[1:]:
            pairs = CodedColumn.of(pl.Series(groups.astype(np.int64) * len(key.values) + key.codes))
            groups, n_groups = pairs.codes, len(pairs.values)
        groups = np.where(kept, groups, np.int32(-1))
        some_row = np.full(n_groups + 1, -1, np.int32)
        some_row[groups] = np.arange(len(groups), dtype=np.int32)
        used = np.flatnonzero(some_row[:-1] >= 0)
        if len(used) < n_groups:
            numbers = np.full(n_groups + 1, -1, np.int32)
            numbers[used] = np.arange(len(used))
            groups = numbers[groups]
        by_record = [CodedColumn(key.values, key.codes[some_row[used]]) for key in keys]
        return cls(sheet, len(groups), len(used), groups, by_record)

    def details(self, skipped: Collection[int], context: ReadContext) -> dict[str, Any]:
        """The fields of `Transactions` that do not concern items, but for the skipped columns."""
        lookups: dict[str, Callable[[], RecordColumn]] = {
            str(self.sheet.names[column]): partial(self._values, column, context.options)
            for column in range(len(self.sheet.names))
            if column not in skipped
        }
        ids = self._ids if self.keys else None
        lines = self._lines if isinstance(self.sheet, TextSheet) else None
        columns = {"record_columns": lookups, "load_columns": self._load}
        return {"n_records": self.n_records, "ids": ids, "lines": lines} | columns

    def _load(self, names: Collection[str]) -> None:
        self.sheet.load([at for at, name in enumerate(self.sheet.names) if str(name) in names])

    def _lines(self, records: Ints) -> Ints:
        assert isinstance(self.sheet, TextSheet)
        if self.of_row is not None:  # a record is on its first line
            numbers, firsts = np.unique(self.of_row, return_index=True)
            records = firsts[numbers >= 0][records]
        return self.sheet.lines(records)

    def _ids(self, records: Ints) -> list[Any]:
        ids = []
        for values, codes in self.keys:
            used, places = np.unique(codes[records], return_inverse=True)
            labels = as_labels(values.gather(used[used >= 0]), self.sheet.textual)
            labels = [None] * (len(used) - len(labels)) + labels
            ids.append([labels[place] for place in places.tolist()])
        return ids[0] if len(ids) == 1 else list(zip(*ids, strict=True))

    def _values(
        self,
        place: int,
        options: ReadConfig,
        recode: Callable[[pl.Series], pl.Series] | None = None,
    ) -> RecordColumn:
        """`recode` turns the column's texts into others, such as dates into months."""
        (column,), name = self.sheet.load([place]), self.sheet.names[place]
        if len(column.codes) != self.n_rows:
            raise InputError(f"Cannot load the column {name!r}: the data changed after reading.")
        text = as_text(column.values)
        is_blank = is_marker(column.values, *self.sheet.marks(place, options))
        if recode:
            text = recode(text.set(pl.Series(is_blank), None))
        values = text.filter(~is_blank).unique().sort()
        codes = column.by_row(places_in(values, text), -1)
        if self.of_row is not None:
            known = (self.of_row >= 0) & (codes >= 0)
            records, by_row = self.of_row[known], codes[known]
            codes = np.full(self.n_records, -1, np.int32)
            codes[records] = by_row
            if np.any(codes[records] != by_row):
                raise VaryingColumnError(
                    f"The column {name!r} has several values within one record."
                )
        return record_column(self.sheet, place, values, codes, options)


def record_column(
    sheet: Sheet, place: int, values: pl.Series, codes: Int32s, options: ReadConfig
) -> RecordColumn:
    """With the numbers that the values stand for, and the bins that were asked for."""
    name, binnings = sheet.names[place], sheet.binnings(options)
    is_long = len(values) > thresholds.MOST_CATEGORIES
    is_general = is_long and not isinstance(options.bins, Mapping | None)
    if values.is_empty() or (
        place not in binnings and (is_key_name(name) or name in sheet.categorical)
    ):
        return RecordColumn(values, codes)
    (column,) = tallied(
        sheet, [place], [ValueCounts(values, np.ones(len(values), int), 0)], options
    )
    is_binned, numbers = binnings.get(place) is not None, None
    if column.holds_amounts(is_binned):
        numbers = column.exact_numbers(None if is_binned or is_long else ".")
    bins = binnings.get(place, options.bins if is_general else "auto")
    return RecordColumn(values, codes, numbers, bins)
