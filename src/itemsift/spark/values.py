"""How often each value occurs in a table's columns."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from itemsift.errors import InputError
from itemsift.reading.sheet import CodedColumn, ValueCounts
from itemsift.spark.pieces import Pieces, unpacked

MOST_VALUES = 1_000_000  # in one column, as they come to the driver


def value_counts(pieces: Pieces, places: Sequence[int]) -> list[ValueCounts]:
    """Past the limit, a column's values are let go."""
    counted = pieces.map(lambda sheet: sheet.tallies(places), places).map(unpacked)
    return list(counted.treeReduce(lambda a, b: list(map(merged_counts, a, b, strict=True))))


def require_few_values(name: object, tally: ValueCounts) -> None:
    if len(tally.values) > MOST_VALUES:
        raise InputError(
            f"The column {name!r} has more than {MOST_VALUES:,} different values. "
            "Name it in id= or exclude=, or give its edges in bins=."
        )


def merged_counts(a: ValueCounts, b: ValueCounts) -> ValueCounts:
    merged = CodedColumn.of(pl.concat([a.values, b.values]))
    counts = np.zeros(len(merged.values), np.int64)
    np.add.at(counts, merged.codes, np.append(a.counts, b.counts))
    kept = slice(MOST_VALUES + 1)
    return ValueCounts(merged.values[kept], counts[kept], a.n_blank + b.n_blank)
