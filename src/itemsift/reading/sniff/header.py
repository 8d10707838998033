"""Finding the header among the first rows of a file."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from itertools import chain, zip_longest

from itemsift.errors import InputError
from itemsift.reading import heuristics
from itemsift.reading.context import ReadContext
from itemsift.text import listed

Cells = Sequence[str]
_MOST_TITLE_ROWS = 20


def find_header(rows: Sequence[Cells], sep: str, context: ReadContext) -> int | None:
    """The position of the row that names the columns, if there is one."""
    options = context.options
    used = [place for place, row in enumerate(rows) if row]
    if options.header is False or not used:
        return None
    wanted = {name.strip().casefold() for name in options.named_columns if isinstance(name, str)}
    roles = context.like.roles if context.like else {}
    familiar = {str(name) for name in (roles.get("item"), *roles.get("columns", ())) if name}
    for place in used[:_MOST_TITLE_ROWS]:
        is_familiar = familiar and familiar.issubset(rows[place]) and len(used) > 1
        if is_familiar or (wanted and wanted <= {cell.casefold() for cell in rows[place]}):
            return place
    is_expected = bool(options.header) or options.implied_layout not in (None, "baskets")
    doubt = 1.0 if is_expected else 0.0 if sep == " " else 1e-6 if options.layout else 0.3
    for place in reversed(_possible_places(rows, used)):
        body = [row for row in rows[place + 1 : place + 200] if row]
        if _is_header(rows[place], body, doubt if place == used[0] else doubt / 1e5, is_expected):
            return place
    if options.header:
        has_columns = is_rectangular([rows[place] for place in used[1:]])
        return next((place for place in used if has_columns and extent(rows[place]) > 1), used[0])
    return None


def extent(row: Cells) -> int:
    """The number of cells up to the last that is not blank."""
    return next((place for place in range(len(row), 0, -1) if row[place - 1]), 0)


def is_rectangular(rows: Sequence[Cells]) -> bool:
    commonest = max(Counter(map(len, rows)).values(), default=0)
    return commonest >= 0.9 * len(rows) or (len(rows) > 5 and commonest == len(rows) - 1)


def columns_of(rows: Sequence[Cells]) -> list[tuple[str, ...]]:
    return list(zip_longest(*rows, fillvalue=""))


def _possible_places(rows: Sequence[Cells], used: list[int]) -> list[int]:
    """The first row, and those that have only a title above: narrower rows, or the first gap."""
    places, widest = [], 0
    after_gap = next((place for i, place in enumerate(used) if place - used[0] != i), None)
    for place in used[:_MOST_TITLE_ROWS]:
        width = sum(map(bool, rows[place]))
        if width > widest or place == after_gap:
            places.append(place)
        widest = max(widest, width)
    return places


def _is_header(row: Cells, body: Sequence[Cells], doubt: float, is_expected: bool) -> bool:
    """`doubt` is how likely a row of data may be to look as new as this one does."""
    names = [cell for cell in row if cell]
    if not body:
        return sum(heuristics.role_of(name) is not None for name in names) > 1
    cells = set(chain.from_iterable(body))
    is_new = cells.isdisjoint(names)
    if _is_numbered(row, body):
        return True
    if not is_rectangular(body):
        known = sum(heuristics.role_of(name) is not None for name in names)
        fits = all(extent(other) <= len(row) for other in body)
        return is_new and (known == len(names) or (fits and known > 1))
    usual = Counter(map(extent, body)).most_common(1)[0][0]
    if len(names) < max(min(2, usual), 0.6 * usual):
        return False
    if _only_flags(cells) and usual * len(body) > 1 and (len(row) > 2 or max(map(len, cells)) > 1):
        return not _only_flags(set(names))
    columns = list(zip(row, columns_of(body), strict=False))
    if sum(bool(name) and name in column for name, column in columns) > len(names) // 10:
        # As in a survey's export, a ticked cell may repeat the name of its column.
        are_ticks = all(set(column) == {name, ""} for name, column in columns)
        return are_ticks and len(body) > 10 and not any(map(all, body))
    if any(_names_numbers(name, column) for name, column in columns):
        return True
    if len(cells.intersection(names)) > 1 or all(map(heuristics.is_number_or_date, names)):
        return False
    if any(map(heuristics.is_number_or_date, names)):
        doubt = min(doubt, 1e-4)
    elif is_new and any(map(heuristics.role_of, names)):
        return True
    chance = math.prod(chance_of_new(column) for _, column in columns)
    if chance > doubt or is_expected:
        return chance <= doubt
    if not heuristics.pooled([column for _, column in columns]) or heuristics.repeating(body) > 0.1:
        return True
    if chance < 1e-4:
        raise InputError(
            f"Cannot tell whether this row names the columns or is a basket: {listed(names)}. "
            "Pass header=True or header=False."
        )
    return False


def _only_flags(cells: set[str]) -> bool:
    return all(cell.lower() in heuristics.FLAGS or heuristics.is_missing(cell) for cell in cells)


def _is_numbered(row: Cells, body: Sequence[Cells]) -> bool:
    """`Item 1, Item 2, ...` above cells of another kind."""
    stem = heuristics.stem_of(row[extent(row) - 1])
    if stem is None:
        return False
    places = [place for place, name in enumerate(row) if heuristics.stem_of(name) == stem]
    numbers = [int(row[place][len(stem) :]) for place in places]
    if len(numbers) < 2 or numbers not in ([*range(len(numbers))], [*range(1, len(numbers) + 1)]):
        return False
    below = {cell for cells in body for cell in cells[places[0] :] if cell}
    alike = heuristics.share([heuristics.stem_of(cell) == stem for cell in below])
    return alike < 0.2 and below.isdisjoint(row)


def _names_numbers(name: str, column: Cells) -> bool:
    is_word = not (
        heuristics.is_missing(name) or name[0].isdigit() or heuristics.is_number_or_date(name)
    )
    return is_word and heuristics.is_numeric(column)


def chance_of_new(column: Cells) -> float:
    """Good and Turing's estimate that one more cell holds a value not seen yet."""
    counts = Counter(filter(None, column))
    return (sum(count == 1 for count in counts.values()) + 1) / (counts.total() + 1)
