"""Counted rows: each is repeated as many times as its `frequency` says."""

import numpy as np

from itemsift.errors import InputError
from itemsift.reading.context import ReadContext
from itemsift.reading.options import MAX_REPEATED_CELLS, MAX_REPEATED_ROWS
from itemsift.reading.profiles import profiles
from itemsift.reading.sheet import Sheet
from itemsift.runtime.budget import check_limits
from itemsift.text import plural

_BYTES_A_CELL, _BYTES_A_ROW = 9, 24  # at the peak of reading


def repeat_rows(sheet: Sheet, n_columns: int, context: ReadContext) -> None:
    (column,) = profiles(sheet, [sheet.find(context.options.frequency)], context.options)
    name, numbers = column.name, column.exact_numbers()
    if n_blank := column.n_rows - column.n_known:
        raise InputError(
            f"frequency={name!r} is blank in {plural(n_blank, 'row')}. Give 0 to those that "
            "should not count."
        )
    wanted = "a whole number, 0 or more. For sampling weights, pass weight= to the miner"
    column.refuse(~(numbers >= 0) | (numbers != np.floor(numbers)), "frequency column", wanted)
    times = column.by_row(numbers, 0)
    total = float(np.minimum(times, 1e18).sum())
    most = min(MAX_REPEATED_ROWS, MAX_REPEATED_CELLS // n_columns)
    if total > most:
        raise InputError(
            f"frequency={name!r} adds up to {total:,.0f} records, and the limit for "
            f"{plural(n_columns, 'column')} is {most:,}."
        )
    if not total:
        raise InputError(f"frequency={name!r} is 0 in every row.")
    check_limits(int(total) * (n_columns * _BYTES_A_CELL + _BYTES_A_ROW))
    context.notes.append(f"Repeated each of {plural(len(times), 'row')} as often as {name} says.")
    sheet.repeat(times.astype(np.int64))
