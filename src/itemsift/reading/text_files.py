"""Deciding whether delimited text is a list of baskets or has columns."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, pairwise

from itemsift.data.transactions import Transactions
from itemsift.errors import InputError
from itemsift.reading import clues
from itemsift.reading.basket_text import read_basket_text
from itemsift.reading.delimited import Delimited
from itemsift.reading.files import File
from itemsift.reading.header import Row, columns_of, extent, find_header, is_rectangular
from itemsift.reading.headings import count_subheadings, count_title_rows, may_be_title
from itemsift.reading.job import Job, listed
from itemsift.text import plural

_RECORD_ID = re.compile(r"(?:t|tid|txn|trans|order|basket|id|#)?[ _-]?(\d+)", re.IGNORECASE)
_WRAPPED = re.compile(r"\{.*\}|\w*\d: .*")


def read_text(file: File, job: Job) -> Transactions:
    options = job.options
    text = Delimited.of(file, options.sep)
    if file.encoding == "cp1252" and options.encoding is None:
        job.notes.append("Decoded as Windows-1252; pass encoding= if names look wrong.")
    if text.n_comments:
        job.notes.append(f"Skipped {plural(text.n_comments, 'comment line')} at the top.")
    is_table = options.like is not None and options.like.layout == "table"
    may_be_baskets = options.implied_layout in (None, "baskets") and not options.named_columns
    may_be_baskets = may_be_baskets and not (is_table and options.layout is None)
    if may_be_baskets and not options.header and text.sep == " " and _is_plain(text.rows(20)):
        return read_basket_text(text, job)

    rows = text.rows(220)
    header, start = _header_and_start(rows, text.sep, job)
    text, body = replace(text, n_headings=start), list(filter(None, rows[start:]))
    if options.layout == "baskets" and not options.columns and not is_rectangular(body):
        ids = {str(name).casefold() for name in options.id}
        if len(ids) == 1 and ids < {"0", header[0].casefold() if header else "column1"}:
            return read_basket_text(text, job, first_cell="id")
    if may_be_baskets and header and _heads_lists(header, body, options.layout == "baskets"):
        job.notes.append("Skipped the header.")
        return read_basket_text(text, job, first_cell="id" if _starts_with_id(header) else None)
    if may_be_baskets and not header:
        if may_be_title(body):
            job.doubt(f"Took the first line as a basket; delete it if it is a title: {body[0][0]}.")
        if _are_wrapped(body, text.sep):
            return read_basket_text(replace(text, is_wrapped=True), job)
        first_cell = None if options.layout else _first_cell_role(body[:200])
        if options.layout or first_cell or _are_baskets(body[:200], text.sep):
            return read_basket_text(text, job, first_cell, clues.padding(body[:200]))

    from itemsift.reading.csv_sheet import CsvSheet
    from itemsift.reading.layouts import read_sheet

    body = list(filter(None, text.rows(1000)[start:]))
    return read_sheet(CsvSheet.of(text, header, body, job), job)


def _header_and_start(rows: Sequence[Row], sep: str, job: Job) -> tuple[Row, int]:
    """The names of the columns, if any, and the number of rows before the data."""
    place = find_header(rows, sep, job.options)
    if place is None:
        n_title = 0 if job.options.keep_empty else count_title_rows(rows, sep)
        if n_title:
            job.doubt(f"Skipped the title: {listed([' '.join(rows[0]).strip()])}.")
        return [], n_title
    if n_title := sum(map(bool, rows[:place])):
        job.notes.append(f"Skipped {plural(n_title, 'line')} above the header.")
    if n_below := count_subheadings(rows[place + 1 :]):
        cells = listed(filter(None, rows[place + 1]), 4)
        job.doubt(f"Skipped {plural(n_below, 'row')} of units or labels below the header: {cells}.")
    return rows[place], place + 1 + n_below


def _are_wrapped(rows: Sequence[Row], sep: str) -> bool:
    """Whether the lines are like `{a,b}`, `T1: a,b` or `"a,b"`."""
    if len(rows) > 4 and all(extent(row) == 1 for row in rows):
        return clues.share([sep in row[0] for row in rows]) > 0.3 and sep != " "
    return len(rows) > 1 and all(_WRAPPED.fullmatch(" ".join(row).strip()) for row in rows)


def _is_plain(rows: Sequence[Row]) -> bool:
    """The quick test for the usual file of baskets with spaces between items."""
    if count_title_rows(rows, " "):
        return False
    rows = list(filter(None, rows))
    if not rows:
        return True
    if all(map(str.isdigit, rows[0])) and len(rows[0]) > 2 and max(map(len, rows[-1])) > 1:
        return all(map(str.isdigit, rows[-1]))
    is_named = rows[0][0].isdigit() or clues.role_of(rows[0][0]) or _are_wrapped(rows, " ")
    return not is_named and not is_rectangular(rows[3:])


def _heads_lists(header: Row, body: Sequence[Row], is_baskets: bool) -> bool:
    """Whether the last name stands for all the rest of each line, as in `tid,items`."""
    is_items = clues.role_of(header[-1]) == "item" or clues.stem_of(header[-1]) is not None
    overflowing = clues.share([extent(row) > len(header) for row in body]) > 0.1
    is_short = len(header) <= 1 + _starts_with_id(header) or header[-1][-1:].isdigit()
    return overflowing and (is_baskets or (is_items and is_short and not is_rectangular(body)))


def _starts_with_id(header: Row) -> bool:
    return len(header) > 1 and clues.role_of(header[0]) in ("record", "owner")


def _first_cell_role(rows: Sequence[Row]) -> str | None:
    """`id`, `size` or `date` if baskets of names each start with one."""
    matches = [_RECORD_ID.fullmatch(row[0]) for row in rows]
    rest = [row[1:] for row in rows]
    is_dated = all(clues.is_date(row[0]) for row in rows)
    if len(rows) < 3 or not (is_dated or all(matches)):
        return None
    if clues.share([_RECORD_ID.fullmatch(cell) for cell in chain(*rest) if cell]) > 0.1:
        return None
    if is_rectangular(rows) and not (len(rows[0]) > 2 and _are_items(rest)):
        return None
    if is_dated:
        return "date"
    numbers = [int(match[1]) for match in matches if match]
    if numbers == [sum(map(bool, row)) for row in rest]:
        return "size"
    return "id" if all(a < b for a, b in pairwise(numbers)) else None


def _are_items(rows: Sequence[Row]) -> bool:
    return clues.pooled(columns_of(rows)) and clues.repeating(rows) < 0.3


def _are_baskets(rows: Sequence[Row], sep: str) -> bool:
    """Whether rows with no header are baskets. If not, they have columns."""
    if not is_rectangular(rows) or max(map(extent, rows), default=0) < 2 or len(rows) < 3:
        return True
    columns, values = columns_of(rows), set(chain(*rows))
    repeating = clues.repeating(rows)
    if repeating and all(value.lower() in clues.FLAGS | clues.MISSING for value in values):
        return False
    pooled, numeric = clues.pooled(columns), list(map(clues.is_numeric, columns))
    if len(columns) == 2 and not pooled and clues.groups_items(*columns):
        if numeric[1] or not all(map(_RECORD_ID.fullmatch, columns[0])):
            raise InputError(
                "Cannot tell whether each line is a pair of items, or an id and an item. "
                "Pass layout='baskets' or layout='long'."
            )
        return False
    if sep == " " or (clues.padded(rows) and (pooled or not any(numeric))):
        return True
    if any(numeric) and not (all(numeric) and all(map(str.isdigit, filter(None, values)))):
        return False
    if not pooled:
        return repeating < 0.1 and all(len(clues.filled(row)) == extent(row) for row in rows)
    if repeating < 0.3 or len(rows) < 10 or (len(values) > 30 and repeating < 0.9):
        return True
    if repeating < 0.9:
        raise InputError(
            "Cannot tell whether these rows of equal length are baskets with repeated items or a "
            "table with no header. Pass layout='baskets' or layout='table'."
        )
    return False
