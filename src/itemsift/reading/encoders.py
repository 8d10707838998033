"""The rules that turn one column of a table into items.

They need only the column's distinct values and their counts, so any engine can supply those.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from itemsift.arrays import Flags, Floats, Ints
from itemsift.errors import InputError
from itemsift.reading import heuristics
from itemsift.reading.bins import DEFAULT_BINS, bins_for
from itemsift.reading.context import ColumnEncoder
from itemsift.reading.numbers import parse_numbers
from itemsift.reading.options import ReadConfig
from itemsift.reading.sheet import CodedColumn, as_text

MOST_CATEGORIES = 12  # a column with more distinct numbers is binned
UNKNOWN, ABSENT = -1, -2


class ValueItems(NamedTuple):
    """What the values of a column stand for: a place in `labels`, UNKNOWN or ABSENT."""

    labels: list[str]
    of_value: Ints
    of_blank: int


def items_of(
    encoder: ColumnEncoder, values: pl.Series, likely_decimal: str | None = None
) -> ValueItems:
    """`values` are distinct and not blank."""
    known = ~is_marker(values, encoder.na_values)
    cells = _cells(encoder, values.filter(known), likely_decimal)
    names = cells.values.to_list()
    if encoder.missing == "item":
        names += [] if "missing" in names else ["missing"]
        of_blank = names.index("missing")
    else:
        of_blank = UNKNOWN if encoder.missing == "unknown" else ABSENT
    of_value = np.full(len(values), of_blank, np.int32)
    of_value[known] = cells.codes
    return ValueItems([f"{encoder.name}={name}" for name in names], of_value, of_blank)


def _cells(encoder: ColumnEncoder, values: pl.Series, likely_decimal: str | None) -> CodedColumn:
    """What follows `name=` for each known value."""
    if encoder.bins is None:
        text = as_text(values)
        if encoder.is_numeric:
            text = text.str.replace(r"^(-?\d+),(\d\d?)$", "$1.$2")
            text = text.str.replace(r"^(-?\d+)\.0$", "$1")
        return CodedColumn.of(text)
    numbers = parse_numbers(values, encoder.name, encoder.decimal, likely_decimal)
    is_word = np.isnan(numbers)
    words = as_text(values.filter(is_word))
    codes = encoder.bins.of(numbers)
    codes[is_word] = len(encoder.bins.labels) + np.arange(len(words))
    spellings = pl.Series([*encoder.bins.labels, *words])
    return CodedColumn(spellings, codes).through(CodedColumn.of(spellings))


def is_marker(values: pl.Series, na_values: Iterable[Hashable]) -> Flags:
    """Which values stand for a missing one."""
    extra = [str(marker).strip() + ending for marker in na_values for ending in ("", ".0")]
    if values.dtype.is_numeric() and not extra:
        return np.zeros(len(values), bool)
    text = as_text(values)
    return (text.str.to_lowercase().is_in(list(heuristics.MISSING)) | text.is_in(extra)).to_numpy()


def fit_encoder(
    name: Hashable,
    values: pl.Series,
    counts: Ints,
    n_records: int,
    options: ReadConfig,
    likely_decimal: str | None = None,
) -> ColumnEncoder:
    """`values` are distinct and not blank. `options` must spell the column's name exactly."""
    rule = ColumnEncoder(name, options.missing, options.na_values, options.decimal)
    known = ~is_marker(values, options.na_values) & (counts > 0)
    values, counts = values.filter(known), counts[known]
    if not len(values):
        return replace(rule, left_out=True, remark="Left out as empty")
    numbers = amounts(name, values, options, likely_decimal)
    is_chosen = name in options.columns or name in _by_column(options)
    if not is_chosen and (reason := _reason_to_leave_out(name, numbers, counts)):
        return replace(rule, left_out=True, remark=reason)
    rule = replace(rule, is_numeric=numbers is not None)
    if numbers is not None and (binning := _binning(name, numbers, options)) is not None:
        is_number = ~np.isnan(numbers)
        bins = bins_for(numbers[is_number], counts[is_number], binning, name)
        remark = "Binned" if is_number.all() else "Binned, but for values that are not numbers"
        return replace(rule, bins=bins, remark=remark)
    if counts.sum() < n_records and len(_cells(rule, values, likely_decimal).values) == 1:
        return replace(rule, missing="absent", remark="Presence flags, where a blank means absent")
    return rule


def _by_column(options: ReadConfig) -> Mapping[Hashable, Any]:
    return options.bins if isinstance(options.bins, Mapping) else {}


def amounts(
    name: Hashable, values: pl.Series, options: ReadConfig, likely_decimal: str | None
) -> Floats | None:
    """The values as numbers, NaN for a few that are not; None for a column of names or codes."""
    numbers = parse_numbers(values, name, options.decimal, likely_decimal)
    n_words = np.count_nonzero(np.isnan(numbers))
    if _by_column(options).get(name) is not None:
        if n_words == len(values):
            raise InputError(f"The column {name!r} holds no numbers, so it cannot be binned.")
        return numbers
    is_code = values.dtype == pl.String and values.str.contains(r"^0\d+$").any()
    return (
        None if is_code or n_words > max(1, len(values) / 5) or n_words == len(values) else numbers
    )


def _reason_to_leave_out(name: Hashable, numbers: Floats | None, counts: Ints) -> str | None:
    n_known, n_values = int(counts.sum()), len(counts)
    is_key = heuristics.is_index_name(name) or heuristics.is_key_name(name)
    if n_values == n_known > 1 and is_key:
        return "Left out as row ids"
    if numbers is not None and not is_key:
        is_run = n_values == n_known >= 20 and np.all(np.diff(np.sort(numbers)) == 1)
        return "Left out as row ids" if is_run else None
    is_text = n_values > max(20, n_known / 2) or n_values == n_known >= 10
    return "Left out as free text or ids" if is_text else None


def _binning(name: Hashable, numbers: Floats, options: ReadConfig) -> Any:
    if name in _by_column(options):
        return options.bins[name]
    if len(np.unique(numbers[~np.isnan(numbers)])) <= MOST_CATEGORIES or heuristics.is_key_name(
        name
    ):
        return None
    is_general = options.bins is not None and not isinstance(options.bins, Mapping)
    return options.bins if is_general else DEFAULT_BINS
