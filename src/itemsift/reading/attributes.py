"""The rules that turn one column of a table into items.

They need only the column's distinct values and their counts, so any engine can supply those.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from itemsift.arrays import Flags, Floats, Ints
from itemsift.errors import InputError
from itemsift.reading import clues
from itemsift.reading.bins import DEFAULT_BINS, cut
from itemsift.reading.numbers import parse_numbers
from itemsift.reading.options import Options
from itemsift.reading.sheet import Column, as_text

MOST_CATEGORIES = 12  # a column with more distinct numbers is binned
UNKNOWN, ABSENT = -1, -2


@dataclass
class Attribute:
    """The items of one column."""

    labels: list[str] = field(default_factory=list)
    of_value: Ints = field(default_factory=lambda: np.empty(0, np.int32))  # a place in `labels`,
    of_blank: int = ABSENT  # or UNKNOWN or ABSENT
    remark: str | None = None  # what the summary says of the column


def is_marker(values: pl.Series, na_values: Iterable[Hashable]) -> Flags:
    """Which values stand for a missing one."""
    text = as_text(values)
    extra = [str(marker).strip() for marker in na_values]
    extra += [marker + ".0" for marker in extra]
    return (text.str.to_lowercase().is_in(list(clues.MISSING)) | text.is_in(extra)).to_numpy()


def attribute_of(
    name: Hashable,
    values: pl.Series,
    counts: Ints,
    n_records: int,
    options: Options,
    *,
    likely_decimal: str | None = None,
) -> Attribute:
    """`values` are distinct and not blank. Keys of `options.bins` are exact column names."""
    known = ~is_marker(values, options.na_values) & (counts > 0)
    values, counts = values.filter(known), counts[known]
    if not len(values):
        return Attribute(remark="Left out as empty")
    numbers = _amounts(name, values, counts, options, likely_decimal)
    is_chosen = name in options.columns or name in _by_column(options.bins)
    if not is_chosen and (reason := _reason_to_leave_out(name, numbers, counts)):
        return Attribute(remark=reason)

    cells, remark = _cells(name, values, numbers, counts, options)
    labels = [f"{name}={cell}" for cell in cells.values]
    of_blank = {"unknown": UNKNOWN, "absent": ABSENT, "item": len(labels)}[options.missing]
    if len(labels) == 1 and counts.sum() < n_records:
        of_blank, remark = ABSENT, "Presence flags, where a blank means absent"
    elif options.missing == "item":
        labels.append(f"{name}=missing")
        of_blank = labels.index(labels[-1])
    of_value = np.full(len(known), of_blank, np.int32)
    of_value[known] = cells.codes
    return Attribute(labels, of_value, of_blank, remark)


def _by_column(bins: Any) -> Mapping[Hashable, Any]:
    return bins if isinstance(bins, Mapping) else {}


def _amounts(
    name: Hashable, values: pl.Series, counts: Ints, options: Options, likely: str | None
) -> Floats | None:
    """The values as numbers, NaN for a few that are not; None for a column of names or codes."""
    is_asked = _by_column(options.bins).get(name) is not None
    if values.dtype == pl.Boolean and not is_asked:
        return None
    numbers = parse_numbers(values, name, options.decimal, likely)
    n_words = np.count_nonzero(np.isnan(numbers))
    if is_asked:
        if n_words == len(values):
            raise InputError(f"The column {name!r} holds no numbers, so it cannot be binned.")
        return numbers
    is_code = values.dtype == pl.String and values.str.contains(r"^0\d+$").any()
    return None if is_code or n_words > len(values) / 5 else numbers


def _reason_to_leave_out(name: Hashable, numbers: Floats | None, counts: Ints) -> str | None:
    n_known, n_values = int(counts.sum()), len(counts)
    is_key = clues.is_index_name(name) or clues.is_key_name(name)
    if n_values == n_known > 1 and is_key:
        return "Left out as row ids"
    if numbers is not None and not is_key:
        is_run = n_values == n_known >= 20 and np.all(np.diff(np.sort(numbers)) == 1)
        return "Left out as row ids" if is_run else None
    is_text = n_values > max(20, n_known / 2) or n_values == n_known >= 10
    return "Left out as free text or ids" if is_text else None


def _cells(
    name: Hashable, values: pl.Series, numbers: Floats | None, counts: Ints, options: Options
) -> tuple[Column, str | None]:
    """What follows `name=` for each value."""
    if numbers is None:
        return Column.of(as_text(values)), None
    is_number = ~np.isnan(numbers)
    if name in _by_column(options.bins):
        binning = options.bins[name]
    elif len(np.unique(numbers[is_number])) > MOST_CATEGORIES and not clues.is_key_name(name):
        is_general = options.bins is not None and not isinstance(options.bins, Mapping)
        binning = options.bins if is_general else DEFAULT_BINS
    else:
        binning = None
    if binning is None:
        text = as_text(values).str.replace(r"^(-?\d+),(\d\d?)$", "$1.$2")
        return Column.of(text.str.replace(r"^(-?\d+)\.0$", "$1")), None
    bins, labels = cut(numbers[is_number], counts[is_number], binning, name)
    words = as_text(values.filter(~is_number))
    codes = np.empty(len(values), np.int32)
    codes[is_number], codes[~is_number] = bins, len(labels) + np.arange(len(words))
    spellings = pl.Series([*labels, *words])
    remark = "Binned, beside some values that are not numbers" if len(words) else "Binned"
    return Column(spellings, codes).through(Column.of(spellings)), remark
