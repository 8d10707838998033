"""How often each value occurs in a table's columns."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from itemsift.arrays import Ints
from itemsift.errors import InputError
from itemsift.reading.sheet import CodedColumn, Sheet
from itemsift.spark.pieces import Pieces, unpacked

MOST_VALUES = 1_000_000  # in one column, as they come to the driver


class ValueCounts(NamedTuple):
    values: pl.Series
    counts: Ints

    def plus(self, other: ValueCounts) -> ValueCounts:
        """Past the limit, values are let go."""
        merged = CodedColumn.of(pl.concat([self.values, other.values]))
        counts = np.zeros(len(merged.values), np.int64)
        np.add.at(counts, merged.codes, np.append(self.counts, other.counts))
        return ValueCounts(merged.values[: MOST_VALUES + 1], counts[: MOST_VALUES + 1])


def value_counts(
    pieces: Pieces, places: Sequence[int], may_overflow: Sequence[int]
) -> tuple[int, list[ValueCounts]]:
    """The number of rows, and the counts by column."""
    counted = pieces.map(partial(_count_piece, places), places).map(unpacked)
    n_rows, columns = counted.treeReduce(
        lambda a, b: (a[0] + b[0], list(map(ValueCounts.plus, a[1], b[1])))
    )
    for place, column in zip(places, columns, strict=True):
        if len(column.values) > MOST_VALUES and place not in may_overflow:
            raise InputError(
                f"The column {pieces.blank.names[place]!r} has more than {MOST_VALUES:,} different "
                "values. Name it in id= or exclude=, or give its edges in bins=."
            )
    return n_rows, columns


def _count_piece(places: Sequence[int], sheet: Sheet) -> tuple[int, list[ValueCounts]]:
    columns = sheet.load(places)
    return len(columns[0].codes), [ValueCounts(c.values, c.value_counts()) for c in columns]
