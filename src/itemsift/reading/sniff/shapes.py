"""What some rows or columns of text look like as a whole."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby

from itemsift.reading.heuristics import MISSING, is_number_or_date
from itemsift.reading.sources.delimited import Cells
from itemsift.reading.thresholds import ENOUGH_ROWS, FEW, LINES_A_RECORD, MOST, NEARLY_ALL


def share(flags: Iterable[object]) -> float:
    truths = list(map(bool, flags))
    return sum(truths) / len(truths) if truths else 0.0


def filled(cells: Iterable[str]) -> list[str]:
    return [cell for cell in cells if cell.lower() not in MISSING]


def extent(row: Cells) -> int:
    """The number of cells up to the last that is not blank."""
    return next((place for place in range(len(row), 0, -1) if row[place - 1]), 0)


def is_rectangular(rows: Sequence[Cells]) -> bool:
    commonest = max(Counter(map(len, rows)).values(), default=0)
    return commonest >= NEARLY_ALL * len(rows) or (len(rows) > 5 and commonest == len(rows) - 1)


def is_numeric(cells: Cells) -> bool:
    return share(map(is_number_or_date, filled(cells[:200]))) >= NEARLY_ALL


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
    if any(
        len(x) >= max(ENOUGH_ROWS, 2 * len({*x})) and max(map(homes.__getitem__, x)) == 1
        for x in known
    ):
        return False  # a column with values of its own is an attribute
    return share(homes[cell] > 1 for cell, count in counts.items() if count > 1) >= MOST


def padded(rows: Sequence[Cells]) -> bool:
    """Whether rows are of many lengths, with blanks only at the end."""
    known = [filled(row) for row in rows]
    no_gaps = all(cells == list(row[: len(cells)]) for cells, row in zip(known, rows, strict=True))
    return no_gaps and max(Counter(map(len, known)).values()) < NEARLY_ALL * len(rows)


def groups_items(keys: Cells, cells: Cells) -> bool:
    """Whether `keys` come in many short runs, within which `cells` differ, as order lines do."""
    n, n_keys, (least, most) = len(keys), len(set(keys)), LINES_A_RECORD
    n_runs = sum(1 for _ in groupby(keys))
    in_runs = max(3, n / most) <= n_keys <= n / least and n_runs <= (1 + FEW) * n_keys
    return in_runs and least * len(set(zip(keys, cells, strict=True))) >= n > len(set(cells))
