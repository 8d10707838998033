"""Rows at the top of a file that are neither its header nor its data: titles and units."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import chain

from itemsift.reading import heuristics
from itemsift.reading.sniff.header import Cells, chance_of_new, columns_of, extent

_MOST_ROWS = 3
_LEAST_DATA = 8  # fewer rows than this say too little about what the data looks like
_SCALE = re.compile(r"\(?\d+ ?- ?\d+\)?")


def count_title_rows(rows: Sequence[Cells], sep: str) -> int:
    """Above rows with no header: a phrase set off by the only blank line, or words over numbers."""
    if len(rows) < _MOST_ROWS + _LEAST_DATA or not rows[0]:
        return 0
    gap = next((place for place in range(1, _MOST_ROWS + 1) if not rows[place]), 0)
    title, body = rows[: gap or 1], rows[gap or 1 :]
    words, cells = " ".join(rows[0]).split(), set(chain(*body)) - {""}
    if len(words) < 2 or (sep != " " and max(map(extent, title)) > 2):
        return 0
    is_set_off = gap and all(body[2:-3])
    is_over_numbers = any(map(str.isalpha, words)) and all(map(str.isdigit, cells))
    return len(title) if (is_set_off or is_over_numbers) and cells.isdisjoint(chain(*title)) else 0


def may_be_title(rows: Sequence[Cells]) -> bool:
    """Whether the first basket is a lone phrase that never recurs, where nearly all items do."""
    if len(rows) <= _LEAST_DATA or extent(rows[0]) != 1 or " " not in rows[0][0]:
        return False
    cells = list(chain(*rows[1:]))
    return rows[0][0] not in cells and chance_of_new(cells) < 0.2


def count_subheadings(rows: Sequence[Cells]) -> int:
    """The rows of units, or of a survey's questions, that start these rows below a header."""
    if len(rows) < _MOST_ROWS + _LEAST_DATA or any(map(_is_number, rows[0])):
        return 0
    n_rows = 0
    while n_rows < _MOST_ROWS and _describes(rows[n_rows], columns_of(rows[n_rows + 1 :])):
        n_rows += 1
    return n_rows


def _describes(row: Cells, columns: Sequence[Cells]) -> bool:
    """Whether a row has words where numbers belong, and nothing that a record would have."""
    pairs = [pair for pair in zip(row, columns, strict=False) if not heuristics.is_missing(pair[0])]
    if any(_is_number(cell) or cell in column for cell, column in pairs):
        return False
    below = [heuristics.filled(column[_MOST_ROWS:]) for _, column in pairs]
    numeric = [bool(cells) and all(map(heuristics.is_number_or_date, cells)) for cells in below]
    odd = [over or chance_of_new(cells) < 0.1 for over, cells in zip(numeric, below, strict=True)]
    return any(numeric) and sum(odd) >= min(2, len(pairs))


def _is_number(cell: str) -> bool:
    return heuristics.is_number_or_date(cell) and not _SCALE.fullmatch(cell)
