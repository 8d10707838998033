"""Dates as the month, quarter, half-year or year that they fall in."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from itemsift.data.transactions import Transactions
from itemsift.errors import InputError
from itemsift.runtime.forks import require_polars

if TYPE_CHECKING:
    import polars as pl

PERIODS = "month", "quarter", "half-year", "year"
_TIME = r"[ T]\d\d?:\d\d.*"
_FORMATS = (
    *("%Y-%m-%d", "%Y%m%d", "%Y-%m"),
    *(f"{day}-{year}" for day in ("%d-%m", "%m-%d", "%d-%B", "%B-%d") for year in ("%Y", "%y")),
)


def by_period(data: Transactions, name: str, period: str) -> Transactions:
    """The data with periods in place of a column's dates. A record's lines may differ in time."""
    load = partial(data.record_columns[name], recode=partial(periods_of, name, period))
    return replace(data, record_columns={**data.record_columns, name: load})


def periods_of(name: str, period: str, texts: pl.Series) -> pl.Series:
    """Names such as 2024-Q1, which sort by time. Nulls stay."""
    require_polars()
    days = texts.str.strip_chars().str.replace(_TIME, "").str.replace_all(r"[/., ]+", "-")
    distinct = days.drop_nulls().unique().sort()
    readings = [distinct.str.to_date(format, strict=False) for format in _FORMATS]
    are_dates = [(dates.dt.year() >= 1000).fill_null(False) for dates in readings]
    named = [_named(x, period) for x, valid in zip(readings, are_dates, strict=True) if valid.all()]
    if not named:
        odd = distinct.filter(~max(are_dates, key=lambda valid: valid.sum()))
        example = texts.filter(days == odd[0])[0]
        raise InputError(f"period={period!r} needs dates, but {name!r} holds {example!r}.")
    if not all(named[0].equals(other) for other in named):
        raise InputError(
            f"The dates in {name!r} could have the day or the month first. "
            "Write them as in 2024-12-31."
        )
    return days.replace_strict(distinct, named[0], default=None) if len(distinct) else texts


def _named(dates: pl.Series, period: str) -> pl.Series:
    if period in ("month", "year"):
        return dates.dt.strftime("%Y-%m" if period == "month" else "%Y")
    letter, months = ("Q", 3) if period == "quarter" else ("H", 6)
    return dates.dt.strftime(f"%Y-{letter}") + ((dates.dt.month() - 1) // months + 1).cast(str)
