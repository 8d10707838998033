"""Deciding whether delimited text is a list of baskets or has columns."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, pairwise

from itemsift.data.transactions import Transactions
from itemsift.errors import InputError
from itemsift.reading import heuristics
from itemsift.reading.context import ReadContext
from itemsift.reading.sniff.header import Cells, columns_of, extent, find_header, is_rectangular
from itemsift.reading.sniff.headings import count_subheadings, count_title_rows, may_be_title
from itemsift.reading.sources.basket_text import read_basket_text
from itemsift.reading.sources.delimited import Delimited
from itemsift.reading.sources.files import File
from itemsift.text import listed, plural

_RECORD_ID = re.compile(r"(?:t|tid|txn|trans|order|basket|id|#)?[ _-]?(\d+)", re.IGNORECASE)
_WRAPPED = re.compile(r"\{.*\}|\w*\d: .*")


def read_text(file: File, context: ReadContext) -> Transactions:
    options = context.options
    text = Delimited.of(file, options.sep)
    if file.encoding == "cp1252" and options.encoding is None:
        context.notes.append("Decoded as Windows-1252; pass encoding= if names look wrong.")
    if text.n_comments:
        context.notes.append(f"Skipped {plural(text.n_comments, 'comment line')} at the top.")
    is_table = context.like is not None and context.like.layout == "table"
    may_be_baskets = options.implied_layout in (None, "baskets") and not options.named_columns
    may_be_baskets = may_be_baskets and not (is_table and options.layout is None)
    if may_be_baskets and not options.header and text.sep == " " and _is_plain(text.rows(20)):
        return read_basket_text(text, context)

    rows = text.rows(220)
    header, start = _header_and_start(rows, text.sep, context)
    text, body = replace(text, n_headings=start), list(filter(None, rows[start:]))
    if options.layout == "baskets" and not options.columns and not is_rectangular(body):
        ids = {str(name).casefold() for name in options.id}
        if len(ids) == 1 and ids < {"0", header[0].casefold() if header else "column1"}:
            return read_basket_text(text, context, first_cell="id")
    if may_be_baskets and header and _heads_lists(header, body, options.layout == "baskets"):
        context.notes.append("Skipped the header.")
        return read_basket_text(text, context, first_cell="id" if _starts_with_id(header) else None)
    if may_be_baskets and not header:
        if may_be_title(body):
            context.doubt(
                f"Took the first line as a basket; delete it if it is a title: {body[0][0]}."
            )
        if _are_wrapped(body, text.sep):
            return read_basket_text(replace(text, is_wrapped=True), context)
        first_cell = None if options.layout else _first_cell_role(body[:200])
        if options.layout or first_cell or _are_baskets(body[:200], text.sep):
            return read_basket_text(text, context, first_cell, heuristics.padding(body[:200]))

    from itemsift.reading.layouts.sheets import read_sheet
    from itemsift.reading.sources.csv_sheet import CsvSheet

    body = list(filter(None, text.rows(1000)[start:]))
    return read_sheet(CsvSheet.of(text, header, body, context), context)


def _header_and_start(rows: Sequence[Cells], sep: str, context: ReadContext) -> tuple[Cells, int]:
    """The names of the columns, if any, and the number of rows before the data."""
    place = find_header(rows, sep, context)
    if place is None:
        n_title = 0 if context.options.keep_empty else count_title_rows(rows, sep)
        if n_title:
            context.doubt(f"Skipped the title: {listed([' '.join(rows[0]).strip()])}.")
        return [], n_title
    if n_title := sum(map(bool, rows[:place])):
        context.notes.append(f"Skipped {plural(n_title, 'line')} above the header.")
    if n_below := count_subheadings(rows[place + 1 :]):
        cells = listed(filter(None, rows[place + 1]), 4)
        context.doubt(
            f"Skipped {plural(n_below, 'row')} of units or labels below the header: {cells}."
        )
    return rows[place], place + 1 + n_below


def _are_wrapped(rows: Sequence[Cells], sep: str) -> bool:
    """Whether the lines are like `{a,b}`, `T1: a,b` or `"a,b"`."""
    if len(rows) > 4 and all(extent(row) == 1 for row in rows):
        return heuristics.share([sep in row[0] for row in rows]) > 0.3 and sep != " "
    return len(rows) > 1 and all(_WRAPPED.fullmatch(" ".join(row).strip()) for row in rows)


def _is_plain(rows: Sequence[Cells]) -> bool:
    """The quick test for the usual file of baskets with spaces between items."""
    if count_title_rows(rows, " "):
        return False
    rows = list(filter(None, rows))
    if not rows:
        return True
    if all(map(str.isdigit, rows[0])) and len(rows[0]) > 2 and max(map(len, rows[-1])) > 1:
        return all(map(str.isdigit, rows[-1]))
    is_named = rows[0][0].isdigit() or heuristics.role_of(rows[0][0]) or _are_wrapped(rows, " ")
    return not is_named and not is_rectangular(rows[3:])


def _heads_lists(header: Cells, body: Sequence[Cells], is_baskets: bool) -> bool:
    """Whether the last name stands for all the rest of each line, as in `tid,items`."""
    is_items = (
        heuristics.role_of(header[-1]) == "item" or heuristics.stem_of(header[-1]) is not None
    )
    overflowing = heuristics.share([extent(row) > len(header) for row in body]) > 0.1
    is_short = len(header) <= 1 + _starts_with_id(header) or header[-1][-1:].isdigit()
    return overflowing and (is_baskets or (is_items and is_short and not is_rectangular(body)))


def _starts_with_id(header: Cells) -> bool:
    return len(header) > 1 and heuristics.role_of(header[0]) in ("record", "owner")


def _first_cell_role(rows: Sequence[Cells]) -> str | None:
    """`id`, `size` or `date` if baskets of names each start with one."""
    matches = [_RECORD_ID.fullmatch(row[0]) for row in rows]
    rest = [row[1:] for row in rows]
    is_dated = all(heuristics.is_date(row[0]) for row in rows)
    if len(rows) < 3 or not (is_dated or all(matches)):
        return None
    if heuristics.share([_RECORD_ID.fullmatch(cell) for cell in chain(*rest) if cell]) > 0.1:
        return None
    if is_rectangular(rows) and not (len(rows[0]) > 2 and _are_items(rest)):
        return None
    if is_dated:
        return "date"
    numbers = [int(match[1]) for match in matches if match]
    if numbers == [sum(map(bool, row)) for row in rest]:
        return "size"
    return "id" if all(a < b for a, b in pairwise(numbers)) else None


def _are_items(rows: Sequence[Cells]) -> bool:
    return heuristics.pooled(columns_of(rows)) and heuristics.repeating(rows) < 0.3


def _are_baskets(rows: Sequence[Cells], sep: str) -> bool:
    """Whether rows with no header are baskets. If not, they have columns."""
    if not is_rectangular(rows) or max(map(extent, rows), default=0) < 2 or len(rows) < 3:
        return True
    columns, values = columns_of(rows), set(chain(*rows))
    repeating = heuristics.repeating(rows)
    if repeating and all(
        value.lower() in heuristics.FLAGS | heuristics.MISSING for value in values
    ):
        return False
    pooled, numeric = heuristics.pooled(columns), list(map(heuristics.is_numeric, columns))
    if len(columns) == 2 and not pooled and heuristics.groups_items(*columns):
        if numeric[1] or not all(map(_RECORD_ID.fullmatch, columns[0])):
            raise InputError(
                "Cannot tell whether each line is a pair of items, or an id and an item. "
                "Pass layout='baskets' or layout='long'."
            )
        return False
    if sep == " " or (heuristics.padded(rows) and (pooled or not any(numeric))):
        return True
    if any(numeric) and not (all(numeric) and all(map(str.isdigit, filter(None, values)))):
        return False
    if not pooled:
        return repeating < 0.1 and all(len(heuristics.filled(row)) == extent(row) for row in rows)
    if repeating < 0.3 or len(rows) < 10 or (len(values) > 30 and repeating < 0.9):
        return True
    if repeating < 0.9:
        raise InputError(
            "Cannot tell whether these rows of equal length are baskets with repeated items or a "
            "table with no header. Pass layout='baskets' or layout='table'."
        )
    return False
