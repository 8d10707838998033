"""A sample of a file's rows, and what some rows or columns of text look like as a whole."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from itemsift.reading import thresholds
from itemsift.reading.heuristics import MISSING, is_number_or_date
from itemsift.reading.sources.delimited import Cells, Delimited, Grid
from itemsift.reading.sources.files import File
from itemsift.reading.thresholds import ENOUGH_ROWS, HEADING_ROWS, MOST, NEARLY_ALL


def sample_rows(grid: Grid) -> list[Cells]:
    """The first rows, and then as many from all over the rest, as they may be sorted."""
    n_rows = thresholds.SAMPLE_ROWS // 2
    first, skipped = grid.rows(n_rows), grid.start + n_rows
    if not isinstance(grid, Delimited):
        cells = grid.cells[skipped:]  # type: ignore[attr-defined]
        cells = cells[:: len(cells) // n_rows + 1]
        return first + replace(grid, start=0, cells=cells).rows(None)  # type: ignore[call-arg]
    text, start = grid.file.start, 0
    for _ in range(skipped):
        start = text.find(b"\n", start) + 1 or len(text)
    step = (len(text) - start) // max(1, len(first)) + 1
    starts = sorted({text.find(b"\n", at - 1) + 1 for at in range(start, len(text), step)})
    lines = [text[at : text.find(b"\n", at) + 1] for at in starts]
    if not any(lines) or any(line.count(b'"') % 2 for line in lines):  # a row may be several lines
        return first
    return first + replace(grid, start=0, file=File("", b"".join(lines), "utf-8")).rows(None)


def without_footer(rows: Sequence[Cells]) -> list[Cells]:
    """Without empty rows and the last few; or if there are few, without a last lone phrase."""
    rows = list(filter(None, rows))
    if len(rows) > thresholds.TITLE_ROWS:
        return rows[:-HEADING_ROWS]
    is_note = len(rows) >= thresholds.LEAST_ROWS and extent(rows[-1]) == 1 and " " in rows[-1][0]
    return rows[:-1] if is_note else rows


def share(flags: Iterable[object]) -> float:
    truths = list(map(bool, flags))
    return sum(truths) / len(truths) if truths else 0.0


def filled(cells: Iterable[str]) -> list[str]:
    return [cell for cell in cells if cell.lower() not in MISSING]


def extent(row: Cells) -> int:
    """The number of cells up to the last that is not blank."""
    place = len(row)
    while place and not row[place - 1]:
        place -= 1
    return place


def is_rectangular(rows: Sequence[Cells]) -> bool:
    commonest = max(Counter(map(len, rows)).values(), default=0)
    return commonest >= NEARLY_ALL * len(rows) or thresholds.SOME_ROWS <= commonest == len(rows) - 1


def has_gaps(rows: Sequence[Cells]) -> bool:
    """Whether a blank ever stands before a cell, as it does not in padded baskets."""
    return any("" in row[: extent(row)] for row in rows)


def is_numeric(cells: Cells) -> bool:
    return share(map(is_number_or_date, filled(cells))) >= NEARLY_ALL


def chance_of_new(column: Iterable[str]) -> float:
    """Good and Turing's estimate that one more cell holds a value not seen yet."""
    counts = Counter(filter(None, column))
    return (sum(count == 1 for count in counts.values()) + 1) / (counts.total() + 1)


def is_patterned_like(cell: str, column: Cells) -> bool:
    """Whether a cell such as `visit_99` differs from those of the column only in its digits."""
    parts = re.split(r"\d+", cell)
    pattern = re.compile(r"\d+".join(map(re.escape, parts)))
    return len(parts) > 1 and share(map(pattern.fullmatch, filled(column))) >= MOST


def repeating(rows: Sequence[Cells]) -> float:
    """The share of rows that hold some value twice, as a table's do and a basket does not."""
    return share(len(set(cells)) < len(cells) for cells in map(filled, rows))


def pooled(columns: Sequence[Cells]) -> bool:
    """Whether the values that recur mostly do so across columns, as items in baskets do."""
    known = [filled(column) for column in columns]
    counts = Counter(cell for column in known for cell in column)
    homes = Counter(cell for column in known for cell in set(column))
    recurring = (x for x in known if len(x) >= max(ENOUGH_ROWS, len({*x}) / MOST))
    if any(max(map(homes.__getitem__, column)) == 1 for column in recurring):
        return False  # a column with values of its own is an attribute
    return share(homes[cell] > 1 for cell, count in counts.items() if count > 1) >= MOST


def padded(rows: Sequence[Cells]) -> bool:
    """Whether rows are of many lengths, with blanks only at the end."""
    known = [filled(row) for row in rows]
    no_gaps = all(cells == list(row[: len(cells)]) for cells, row in zip(known, rows, strict=True))
    return no_gaps and max(Counter(map(len, known)).values()) < NEARLY_ALL * len(rows)
