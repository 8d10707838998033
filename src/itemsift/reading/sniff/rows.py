"""Which rows of a file with columns are data. A row is dropped only if it cannot be."""

import math
import re
from collections.abc import Iterator

import numpy as np

from itemsift.arrays import Flags, Ints
from itemsift.errors import InputError
from itemsift.reading import thresholds
from itemsift.reading.context import ReadContext
from itemsift.reading.heuristics import FOOTNOTE, TOTAL, is_number_or_date
from itemsift.reading.options import ReadConfig
from itemsift.reading.profiles import Profile, profiles
from itemsift.reading.sheet import CodedColumn, Sheet
from itemsift.reading.sources.text_sheet import RowKind, TextSheet
from itemsift.reading.thresholds import ENOUGH_ROWS, HEADING_ROWS, SENTENCE_WORDS, TITLE_ROWS
from itemsift.text import listed, plural

_MARGIN = re.compile(r"(?i)all|sum:?")  # common words, so the numbers must add up
_MEAN = re.compile(r"(?i)(?:average|mean|median):?")  # and these must lack a cell
_NOUNS = {
    RowKind.BLANK: "blank line",
    RowKind.EMPTY: "empty row",
    RowKind.RULED: "ruled line",
    RowKind.HEADING: "repeated header row",
    RowKind.SUBTOTAL: "subtotal",
}


def settle_rows(sheet: TextSheet, context: ReadContext) -> int:
    """Leave the sheet, which has been loaded from, with its data. Gives the footer's rows."""
    options, kinds = context.options, sheet.kinds
    assert kinds is not None
    is_ordinary = kinds == RowKind.ORDINARY
    if (n_footer := options.skip_footer) is None:
        n_footer = _count_footer(sheet, is_ordinary, options)
    end = len(kinds)
    if n_footer:
        end = int(np.flatnonzero(is_ordinary)[-n_footer:].min(initial=end))
        cells = list(filter(None, sheet.cells(*sheet.tail[end - len(kinds) :][:1])))
        reason = f"of totals or notes at the end: {listed(cells, 4)}"
        context.dropped(n_footer, "row", reason, loud=options.skip_footer is None)
        is_ordinary[end:] = False
        if len(cells) == 1 and _is_far(end, is_ordinary) and not options.keep_empty:
            end = int(np.flatnonzero(is_ordinary).max(initial=-1)) + 1  # the gap holds no records
    is_kept, is_empty = is_ordinary.copy(), np.isin(kinds[:end], [RowKind.BLANK, RowKind.EMPTY])
    is_kept[_like_data(sheet, np.flatnonzero(kinds[:end] > RowKind.BLANK), is_ordinary)] = True
    if options.keep_empty is not None:
        is_kept[:end][is_empty] = options.keep_empty
    else:
        note_empty_records(int(np.count_nonzero(is_kept[:end] & is_empty)), context)
    n_dropped = np.bincount(kinds[~is_kept], minlength=len(RowKind))
    for kind, noun in _NOUNS.items():
        context.dropped(n_dropped[kind], noun)
    if not is_kept.any():
        raise InputError(f"{sheet.grid.name} has a header but no rows.")
    sheet.keep(is_kept)
    return n_footer


def note_empty_records(n_rows: int, context: ReadContext) -> None:
    """Nothing tells a row with no tick from a spacer."""
    if n_rows:
        rows = plural(n_rows, "empty row")
        context.warn(f"Kept {rows}, as any cell may be blank; keep_empty=False drops spacers.")


def is_sum(column: Profile, row: int, least_terms: int = 1) -> bool:
    """Whether a row's number is the sum of those above it, where a tick counts as 1."""
    cells = column.by_row(np.nan_to_num(column.numbers) + column.parsed.is_yes, 0)
    is_equal = math.isclose(cells[row], cells[:row].sum(), rel_tol=thresholds.SUM_ERROR)
    return is_equal and int(np.count_nonzero(cells[:row])) >= least_terms


def _columns(sheet: Sheet) -> Iterator[CodedColumn]:
    """Those that are loaded, and only then all."""
    yield from list(sheet.loaded.values())
    yield from sheet.load(range(len(sheet.names)))


def _like_data(sheet: Sheet, rows: Ints, is_ordinary: Flags) -> Ints:
    """Those of the rows whose every cell could stand in an ordinary row.

    It could if one has the same cell, or if the column is a tick box: blank or one value.
    """
    for values, codes in _columns(sheet) if len(rows) else ():
        is_seen = np.zeros(len(values) + 1, bool)  # a blank is last
        is_seen[codes[is_ordinary]] = True
        rows = rows[is_seen[codes[rows]] | (is_seen[:-1].sum() <= (codes[rows] < 0))]
        if not len(rows):
            break
    return rows


def _is_far(row: int, is_ordinary: Flags) -> bool:
    return not is_ordinary[:row][-thresholds.MANY_ROWS :].any()


def _count_footer(sheet: TextSheet, is_ordinary: Flags, options: ReadConfig) -> int:
    first = len(is_ordinary) - len(sheet.tail)
    rows = first + np.flatnonzero(is_ordinary[first:])[::-1]
    n_spare = int(is_ordinary.sum()) + 1 - thresholds.LEAST_ROWS
    rows = rows[: max(0, min(TITLE_ROWS, n_spare))]
    is_data = (not _is_footer(sheet, row, is_ordinary, options) for row in rows.tolist())
    return next((place for place, found in enumerate(is_data) if found), len(rows))


def _is_footer(sheet: TextSheet, row: int, is_ordinary: Flags, options: ReadConfig) -> bool:
    """Whether a last row holds sums, or is a total or a note by a word that no other row has."""
    cells = sheet.cells(sheet.tail[row - len(is_ordinary)])
    (place, label), *rest = [pair for pair in enumerate(cells) if pair[1]]
    is_outside = place > 0 and sheet.names[place] == "" and not is_ordinary[row - 1]
    if not rest and len(sheet.names) > 1 and (is_outside or _is_far(row, is_ordinary)):
        (own,) = profiles(sheet, [place], options)
        if own.by_row(own.counts, 0)[row] == 1 and (is_outside or own.n_values > 1):
            return True  # a stray cell, and not a box's only tick
    has_numbers = all(is_number_or_date(cell) for _, cell in rest)
    if has_numbers and is_number_or_date(label):  # bare sums, as below ticks or with no label
        places = [i for i, _ in reversed(rest)] + [place]
        columns = (profiles(sheet, [i], options)[0] for i in places)  # loaded one by one
        if (place or len(sheet.loaded) == len(cells)) and all(is_sum(x, row, 0) for x in columns):
            return any(is_sum(x, row, ENOUGH_ROWS) for x in profiles(sheet, places, options))
        return False
    is_total = has_numbers and any(x.fullmatch(label) for x in (TOTAL, _MARGIN, _MEAN))
    is_set_off = len(cells) == 1 or not is_ordinary[row - 1] or len(label.split()) >= SENTENCE_WORDS
    is_prose = not rest and " " in label and is_set_off
    if not (is_total or is_prose or FOOTNOTE.fullmatch(label)):
        return False
    own, *others = profiles(sheet, [place, *(i for i, _ in rest)], options)
    if own.by_row(own.counts, 0)[row] > 1:
        return False
    if FOOTNOTE.fullmatch(label):
        return len(sheet.names) > 1 or not is_ordinary[row - 1]
    above = np.flatnonzero(is_ordinary[:row])
    above = above[:-HEADING_ROWS] if len(above) > HEADING_ROWS else above  # which may be notes too
    lacks = (x.codes[row] < 0 <= x.codes[above].min() for x in _columns(sheet))
    if not is_total or _MEAN.fullmatch(label):
        is_tick = own.parsed.is_yes | (own.numbers == 1)
        return any(lacks) or bool(own.by_row(is_tick, True)[above].all())
    has_words = [x.by_row(x.is_word, False)[above].any() for x in (own, *others)]
    if TOTAL.fullmatch(label) and (
        not rest or not has_words[0] or any(has_words[1:]) or any(lacks)
    ):
        return True
    return any(is_sum(column, row) for column in others)
