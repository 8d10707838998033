"""The columns that items come from, and those that describe the records."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

lazy import polars as pl

from itemsift.arrays import Floats, Int32s, Ints
from itemsift.runtime.forks import require_polars


class Columns(NamedTuple):
    """The columns of a table, which its items come from."""

    names: Sequence[str]
    of_item: Ints  # int32; -1 for an item that comes from no column
    n_unknown: Ints  # by column, the number of records where it is unknown


class RecordColumn(NamedTuple):
    """A column with one value a record, such as a covariate or the customer."""

    values: pl.Series  # distinct, as sorted text; none is blank
    codes: Int32s  # by record, its place in `values`, or -1 for a blank
    numbers: Floats | None = None  # by value, if they are amounts; NaN for a few words among them
    bins: Any = "auto"  # what the reading option `bins` says of this column


def places_in(values: pl.Series, texts: pl.Series) -> Int32s:
    """The place of each text among distinct values, or -1."""
    require_polars()
    places = texts.cast(pl.Enum(values), strict=False).to_physical()
    return places.cast(pl.Int32).fill_null(-1).to_numpy()
