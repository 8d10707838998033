"""Items that say on which side of a threshold a record's number lies."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from itemsift.arrays import Floats, Int32s, Ints, Out
from itemsift.data.columns import Columns, RecordColumn, places_in
from itemsift.errors import LimitError
from itemsift.kernels.casts import unsigned
from itemsift.kernels.csr import CSR
from itemsift.kernels.jit import kernel
from itemsift.runtime.budget import active_budget, check_limits

if TYPE_CHECKING:
    import polars as pl


class Threshold(NamedTuple):
    label: str
    column: str
    edge: float
    is_lower: bool  # whether it holds from the edge up, or else below it


class CutColumn(NamedTuple):
    """A column's thresholds. They are unknown where it has a word."""

    name: str
    thresholds: Sequence[Threshold]
    values: pl.Series  # those of the whole data
    numbers: Floats  # by value; NaN for a word
    blanks_are_unknown: bool

    def of(self, column: RecordColumn) -> tuple[Floats, Ints]:
        """For all the records or any part of them: each one's number, and the unknown ones."""
        numbers = self.numbers
        if column.values is not self.values:
            numbers = numbers[places_in(self.values, column.values)]
        by_record = np.append(numbers, np.nan)[column.codes]
        is_unknown = np.isnan(by_record) & (self.blanks_are_unknown | (column.codes >= 0))
        return by_record, np.flatnonzero(is_unknown).astype(np.int32)


def labels_with(labels: Sequence[Hashable], cuts: Sequence[CutColumn]) -> list[Hashable]:
    return [*labels, *(one.label for cut in cuts for one in cut.thresholds)]


def columns_with(
    columns: Columns | None, n_items: int, cuts: Sequence[CutColumn], n_unknown: Ints
) -> Columns:
    """Each cut column is added, even if it is there already: its words are known only there."""
    names, of_item = columns[:2] if columns else ((), np.full(n_items, -1))
    added = np.repeat(len(names) + np.arange(len(cuts)), [len(cut.thresholds) for cut in cuts])
    of_item = np.append(of_item, added).astype(np.int32)
    return Columns([*names, *(cut.name for cut in cuts)], of_item, n_unknown)


def covers_with(covers: CSR, cuts: Sequence[CutColumn], numbers: Sequence[Floats]) -> CSR:
    """The covers, and then those of the thresholds. `numbers` are by cut and record."""
    added = [(one, own) for cut, own in zip(cuts, numbers, strict=True) for one in cut.thresholds]
    counts = [np.count_nonzero(x >= one.edge if one.is_lower else x < one.edge) for one, x in added]
    lengths = np.append(covers.lengths, counts)
    needed, budget = 4 * int(lengths.sum()), active_budget.get()
    if budget is not None and not budget.reserve(needed):
        raise LimitError(
            f"{len(added):,} thresholds would take {needed / 1e6:,.0f} MB, more than the memory "
            "limit allows. Give fewer cut points with bins, or exclude some columns."
        )
    joined = CSR.from_lengths(lengths, np.empty(lengths.sum(), np.int32))
    joined.indices[: len(covers.indices)] = covers.indices
    for row, (one, own) in enumerate(added, covers.n_rows):
        check_limits()
        _select(own, one.edge, one.is_lower, joined.row(row))
    return joined


@kernel
def _select(numbers: Floats, edge: float, is_lower: bool, cover: Out[Int32s]) -> None:
    """A selection scan with no branches. `cover` has exactly the room that is needed."""
    end = record = 0
    while end < len(cover):
        cover[unsigned(end)], number = record, numbers[unsigned(record)]
        end += number >= edge if is_lower else number < edge
        record += 1
