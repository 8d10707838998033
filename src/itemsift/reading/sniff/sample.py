"""Some rows of text, and what they look like as a whole. Guesses about rows read this."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, pairwise

from itemsift.reading import thresholds
from itemsift.reading.heuristics import MISSING, columns_of, is_missing, is_number_or_date
from itemsift.reading.sources.delimited import Cells, Delimited, Grid
from itemsift.reading.sources.files import File
from itemsift.reading.thresholds import ENOUGH_ROWS, LEAST_ROWS, MOST, NEARLY_ALL, SOME_ROWS

_FILLERS = "NA", "NaN", "nan", "NULL", "<NA>"  # what programs pad rows with


@dataclass
class Sample:
    rows: Sequence[Cells]

    @classmethod
    def of_data(cls, rows: Iterable[Cells]) -> Sample:
        """Without empty rows and the last few; or if there are few, without a last lone phrase."""
        rows = list(filter(None, rows))
        if len(rows) > thresholds.TITLE_ROWS:
            return cls(rows[: -thresholds.HEADING_ROWS])
        is_note = len(rows) >= LEAST_ROWS and extent(rows[-1]) == 1 and " " in rows[-1][0]
        return cls(rows[:-1] if is_note else rows)

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def columns(self) -> list[tuple[str, ...]]:
        return columns_of(self.rows)

    @cached_property
    def cells(self) -> set[str]:
        return set(chain(*self.rows)) - {""}

    @cached_property
    def is_rectangular(self) -> bool:
        commonest = max(Counter(map(len, self.rows)).values(), default=0)
        return commonest >= NEARLY_ALL * len(self) or SOME_ROWS <= commonest == len(self) - 1

    @cached_property
    def has_gaps(self) -> bool:
        """Whether a blank ever stands before a cell, as it does not in padded baskets."""
        return any("" in row[: extent(row)] for row in self.rows)

    @cached_property
    def repeating(self) -> float:
        """The share of rows that hold some value twice, as a table's do and a basket does not."""
        return share(len(set(cells)) < len(cells) for cells in map(filled, self.rows))

    @cached_property
    def is_pooled(self) -> bool:
        """Whether the values that recur mostly do so across columns, as items in baskets do."""
        known = list(map(filled, self.columns))
        counts, homes = Counter(chain(*known)), Counter(chain(*map(set, known)))
        recurring = (x for x in known if len(x) >= max(ENOUGH_ROWS, len({*x}) / MOST))
        if any(max(map(homes.__getitem__, column)) == 1 for column in recurring):
            return False  # a column with values of its own is an attribute
        return share(homes[cell] > 1 for cell, count in counts.items() if count > 1) >= MOST

    @cached_property
    def is_padded(self) -> bool:
        """Whether rows are of many lengths, with blanks only at the end."""
        known = list(map(filled, self.rows))
        no_gaps = all(x == list(row[: len(x)]) for x, row in zip(known, self.rows, strict=True))
        return no_gaps and max(Counter(map(len, known)).values()) < NEARLY_ALL * len(self)

    @property
    def padding(self) -> set[str]:
        """Markers such as NA that fill up rows to one length: no item ever follows them."""
        if len(set(map(len, self.rows))) != 1 or len(self.columns) < 2:
            return set()
        markers = {*filter(is_missing, self.columns[-1]), *_FILLERS} - {""}
        pairs = (pair for row in self.rows for pair in pairwise(row) if pair[0] in markers)
        return markers - {a for a, b in pairs if not is_missing(b)}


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


def is_numeric(cells: Cells) -> bool:
    return share(map(is_number_or_date, filled(cells))) >= NEARLY_ALL


def chance_of_new(column: Iterable[str]) -> float:
    """Good and Turing's estimate that one more cell holds a value not seen yet."""
    counts = Counter(filter(None, column))
    return (sum(count == 1 for count in counts.values()) + 1) / (counts.total() + 1)
