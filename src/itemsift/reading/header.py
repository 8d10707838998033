"""Finding the header among the first rows of a file."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from itertools import chain, zip_longest

from itemsift.reading import clues
from itemsift.reading.options import Options

Row = Sequence[str]
_MOST_TITLE_ROWS = 20


def find_header(rows: Sequence[Row], options: Options) -> int | None:
    """The position of the row that names the columns, if there is one."""
    used = [place for place, row in enumerate(rows) if row]
    if options.header is False or not used:
        return None
    wanted = {name.strip().casefold() for name in options.named_columns if isinstance(name, str)}
    roles = options.like.roles if options.like else {}
    familiar = {str(name) for name in (roles.get("item"), *roles.get("columns", ())) if name}
    for place in used[:_MOST_TITLE_ROWS]:
        is_familiar = familiar and familiar.issubset(rows[place]) and len(used) > 1
        if is_familiar or (wanted and wanted <= {cell.casefold() for cell in rows[place]}):
            return place
    for place in reversed(_possible_places(rows, used)):
        body = [row for row in rows[place + 1 : place + 200] if row]
        if _is_header(rows[place], body, _doubt_allowed(options, place == used[0])):
            return place
    if options.header:
        return next((place for place in used if extent(rows[place]) > 1), used[0])
    return None


def extent(row: Row) -> int:
    """The number of cells up to the last that is not blank."""
    return next((place for place in range(len(row), 0, -1) if row[place - 1]), 0)


def is_rectangular(rows: Sequence[Row]) -> bool:
    commonest = max(Counter(map(len, rows)).values(), default=0)
    return commonest >= 0.9 * len(rows) or (len(rows) > 5 and commonest == len(rows) - 1)


def columns_of(rows: Sequence[Row]) -> list[tuple[str, ...]]:
    return list(zip_longest(*rows, fillvalue=""))


def _possible_places(rows: Sequence[Row], used: list[int]) -> list[int]:
    """The first row, and those that have only a title above: narrower rows, or the first gap."""
    places, widest = [], 0
    after_gap = next((place for i, place in enumerate(used) if place - used[0] != i), None)
    for place in used[:_MOST_TITLE_ROWS]:
        width = sum(map(bool, rows[place]))
        if width > widest or place == after_gap:
            places.append(place)
        widest = max(widest, width)
    return places


def _doubt_allowed(options: Options, is_first: bool) -> float:
    """How likely a row of data may be to look as new as a header does."""
    if not is_first or (options.layout == "baskets" and not options.header):
        return 1e-6
    return 1.0 if options.implied_layout else 0.3


def _is_header(row: Row, body: Sequence[Row], doubt: float) -> bool:
    names = [cell for cell in row if cell]
    if not body:
        return len(names) > 1 and all(map(clues.role_of, names))
    cells = set(chain.from_iterable(body))
    is_new = cells.isdisjoint(names)
    if is_new and _is_numbered(names, cells):
        return True
    if not is_rectangular(body):
        known = sum(clues.role_of(name) is not None for name in names)
        fits = all(extent(other) <= len(row) for other in body)
        return is_new and (known == len(names) or (fits and known > 1))
    usual = Counter(map(extent, body)).most_common(1)[0][0]
    if len(names) < max(min(2, usual), 0.6 * usual):
        return False
    if _only_flags(cells) and len(row) > 2:
        return not _only_flags(set(names))
    columns = list(zip(row, columns_of(body), strict=False))
    if sum(bool(name) and name in column for name, column in columns) > len(names) // 10:
        return False
    if any(_names_numbers(name, column) for name, column in columns):
        return True
    if any(map(clues.is_number_or_date, names)) or (doubt < 1 and len(cells & {*names}) > 1):
        return False
    if is_new and any(map(clues.role_of, names)):
        return True
    if doubt < 1 and clues.pooled([column for _, column in columns]):
        # In baskets, new items may come together; in a table, a rare value in every column cannot.
        doubt = doubt if clues.repeating(body) > 0.3 else min(doubt, 1e-4)
    return math.prod(_chance_of_new(column) for _, column in columns) <= doubt


def _only_flags(cells: set[str]) -> bool:
    return all(cell.lower() in clues.FLAGS or clues.is_missing(cell) for cell in cells)


def _is_numbered(names: Row, cells: set[str]) -> bool:
    """`Item 1, Item 2, ...` above cells of another kind."""
    stem = clues.stem_of(names[-1])
    if stem is None:
        return False
    numbers = [int(name[len(stem) :]) for name in names if clues.stem_of(name) == stem]
    counting = numbers in (list(range(len(numbers))), list(range(1, len(numbers) + 1)))
    return len(numbers) > 1 and counting and all(clues.stem_of(cell) != stem for cell in cells)


def _names_numbers(name: str, column: Row) -> bool:
    is_word = not (clues.is_missing(name) or name[0].isdigit() or clues.is_number_or_date(name))
    return is_word and clues.is_numeric(column)


def _chance_of_new(column: Row) -> float:
    """Good and Turing's estimate that one more cell holds a value not seen yet."""
    counts = Counter(filter(None, column))
    return (sum(count == 1 for count in counts.values()) + 1) / (counts.total() + 1)
