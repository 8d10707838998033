"""Rows at the top that are neither the header nor data: titles, units and questions."""

import math
import re
from collections.abc import Sequence
from itertools import chain

from itemsift.reading import thresholds
from itemsift.reading.context import ReadContext
from itemsift.reading.heuristics import FOOTNOTE, TOTAL, is_missing, is_number_or_date
from itemsift.reading.plan import undecided
from itemsift.reading.sniff.sample import Sample, chance_of_new, extent, filled, share
from itemsift.reading.sources.delimited import Cells
from itemsift.reading.thresholds import ENOUGH_ROWS, FEW, HEADING_ROWS, MOST, NAME_WORDS
from itemsift.text import listed

_SCALE = re.compile(r"\(?\d+ ?- ?\d+\)?")
_LABEL = re.compile(r"(?s).*\?.*|[(\[].*[)\]]|(?:Open-Ended )?Response")
_IMPORT_ID = re.compile(r"""\{["']ImportId""")  # the last row of a Qualtrics header


def count_title_rows(rows: Sequence[Cells], sep: str) -> int:
    """Above rows with no header: a phrase over numbers or columns, or before the only gap."""
    if len(rows) <= ENOUGH_ROWS or not rows[0]:
        return 0
    gap = next((place for place in range(1, HEADING_ROWS + 1) if not rows[place]), 0)
    title, body, words = (
        rows[: gap or 1],
        Sample.of_data(rows[gap or 1 :]),
        " ".join(rows[0]).split(),
    )
    is_narrow = sep == " " or max(map(extent, title)) <= thresholds.TITLE_CELLS
    if not is_narrow or not 1 < len(words) <= NAME_WORDS or not any(map(str.isalpha, words)):
        return 0
    is_apart = (gap and all(rows[gap + HEADING_ROWS : -HEADING_ROWS])) or all(
        map(str.isdigit, body.cells)
    )
    has_columns = body.is_rectangular and all(len(row) > 1 for row in body.rows)
    is_apart = is_apart or (len(rows[0]) == 1 and has_columns)
    return len(title) if is_apart and body.cells.isdisjoint(chain(*title)) else 0


def count_subheadings(rows: Sequence[Cells], title: Sequence[Cells], context: ReadContext) -> int:
    """The rows of units, or of a survey's questions, below the header that starts these rows."""
    header, *rows = rows
    for place, row in enumerate(rows[:HEADING_ROWS]):
        if share(map(_IMPORT_ID.match, row)) > MOST:
            return place + 1
    if len(rows) <= ENOUGH_ROWS:
        return 0
    body = (row for row in rows[HEADING_ROWS:] if row and row not in (header, *title))
    columns = Sample.of_data(row for row in body if not FOOTNOTE.fullmatch(row[0])).columns
    is_data = (not _describes(rows[n], columns, n, context) for n in range(HEADING_ROWS))
    return next((n for n, found in enumerate(is_data) if found), HEADING_ROWS)


def _describes(row: Cells, columns: Sequence[Cells], place: int, context: ReadContext) -> bool:
    """Whether a row has nothing that a record would have, and has labels or words above numbers."""
    if "" in row and TOTAL.fullmatch(row[0]) and not any(row[0] in x for x in columns):
        return True  # some reports put their totals first
    if any(is_number_or_date(cell) and not _SCALE.fullmatch(cell) for cell in row):
        return False
    pairs = [pair for pair in zip(row, columns, strict=False) if not is_missing(pair[0])]
    if any(cell in column for cell, column in pairs):
        return False
    numeric, chances, labels = 0, [], 0
    for cell, column in pairs:
        cells = filled(column)
        if cells and all(map(is_number_or_date, cells)):
            numeric += 1
        elif (chance := chance_of_new(cells)) < FEW:
            chances.append(chance)
            labels += _is_label(cell) and not any(map(_is_label, {*cells}))
    if (numeric or labels) and numeric + len(chances) >= min(2, len(pairs)):
        return True
    chance, text = math.prod(chances), listed(filter(None, row), 4)
    if len(chances) > 1 and chance < thresholds.SURE_CHANCE:
        choices = f"header_rows={place + 1} if it is a record,", f"header_rows={place + 2}"
        raise undecided(f"this row is a record or part of the header: {text}", *choices)
    if len(chances) > 1:
        context.warn(f"Took this row as a record; header_rows={place + 2} skips it: {text}.")
    return False


def _is_label(cell: str) -> bool:
    return bool(_LABEL.fullmatch(cell)) or len(cell.split()) > thresholds.SENTENCE_WORDS
