"""The rows above the data: a title, the header, and units or questions below it."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from itemsift.errors import InputError
from itemsift.reading import thresholds
from itemsift.reading.context import ReadContext
from itemsift.reading.heuristics import (
    FLAGS,
    columns_of,
    is_missing,
    is_number_or_date,
    role_of,
    stem_of,
)
from itemsift.reading.plan import undecided
from itemsift.reading.sniff.headings import count_subheadings, count_title_rows
from itemsift.reading.sniff.shapes import (
    chance_of_new,
    extent,
    has_gaps,
    is_numeric,
    is_patterned_like,
    is_rectangular,
    pooled,
    repeating,
    sample_rows,
    share,
    without_footer,
)
from itemsift.reading.sources.delimited import Cells, Grid
from itemsift.reading.thresholds import ENOUGH_ROWS, FEW, MOST, NEARLY_ALL, SOME
from itemsift.text import listed, plural


def settle_header(grid: Grid, context: ReadContext) -> tuple[list[Cells], list[Cells]]:
    """Start the grid at its data. Gives the header and the rows about it, and a sample of data."""
    options, rows = context.options, sample_rows(grid)
    place = find_header(rows, grid.sep, context)
    if place is None:
        is_open = options.skip_rows is None and not options.keep_empty
        place, n_rows = count_title_rows(rows, grid.sep) if is_open else 0, 0
    else:
        n_rows = options.header_rows or 1 + count_subheadings(rows[place:], rows[:place], context)
    _report(rows[:place], "title above the data", context)
    if not options.header_rows:
        _report(rows[place + 1 : place + n_rows], "units or labels below the header", context)
    grid.dialect = grid.dialect._replace(
        skip_rows=grid.line_of(place), header=n_rows > 0, header_rows=n_rows or None
    )
    title = (
        replace(grid, start=0).rows(min(thresholds.TITLE_ROWS, grid.line_of(place)))
        if n_rows
        else []
    )
    grid.start = grid.line_of(place + n_rows)
    return list(filter(None, [*rows[place : place + n_rows], *title])), rows[place + n_rows :]


def _report(skipped: Sequence[Cells], what: str, context: ReadContext) -> None:
    if rows := list(filter(None, skipped)):
        first = listed(filter(None, rows[0]), 4)
        context.warn(f"Skipped {plural(len(rows), 'row')} of {what}: {first}.")


def find_header(rows: Sequence[Cells], sep: str, context: ReadContext) -> int | None:
    """The position of the row that names the columns, if there is one."""
    options, used = context.options, [place for place, row in enumerate(rows) if row]
    if (options.header is not None and not options.header) or not used:
        return None
    tried = used[: thresholds.TITLE_ROWS if options.skip_rows is None else 1]
    wanted = {name.strip().casefold() for name in options.named_columns if isinstance(name, str)}
    roles = context.like.roles if context.like else {}
    familiar = {str(name) for name in (roles.get("item"), *roles.get("columns", ())) if name}
    for place in tried:
        is_familiar = familiar and familiar.issubset(rows[place]) and len(used) > 1
        if is_familiar or (wanted and wanted <= {cell.casefold() for cell in rows[place]}):
            return place
    is_expected = bool(options.header) or options.implied_layout not in (None, "baskets")
    # Baskets seldom have a header, and those with spaces between the items hardly ever.
    doubt = 1.0 if is_expected else 0.0 if sep == " " else thresholds.HEADER_CHANCE
    if options.layout == "baskets" and not is_expected:
        doubt = min(doubt, thresholds.SURE_CHANCE * thresholds.CLEAR_CHANCE)
    for place in reversed(_possible_places(rows, tried)):
        row, above = rows[place], list(filter(None, rows[:place]))
        body = without_footer(rows[place + 1 :])
        repeats = [x for x in above if body.count(x) <= FEW * len(body)]  # as on every page
        body = [other for other in body if other not in repeats]
        chance = _chance_of_title(above, body, sum(map(bool, row)) * (not rows[place - 1]))
        if chance and is_header(row, body, doubt * chance, is_expected):
            clear = (
                thresholds.SURE_CHANCE if options.layout == "long" else thresholds.CLEAR_CHANCE
            )  # new ids are common
            if not options.header and not is_header(row, body, clear, True):
                context.warn(f"Took this row as the header; header=False keeps it: {listed(row)}.")
            return place
    if options.header:
        has_columns = is_rectangular([rows[place] for place in used[1:]])
        return next((place for place in tried if has_columns and extent(rows[place]) > 1), used[0])
    return None


def _possible_places(rows: Sequence[Cells], used: list[int]) -> list[int]:
    """The first row, and those that have only a title above: narrower rows, or the first gap."""
    places, widest = [], 0
    after_gap = next((place for i, place in enumerate(used) if place - used[0] != i), None)
    for place in used:
        width = sum(map(bool, rows[place]))
        if width > widest or place == after_gap or (widest == 1 and role_of(rows[place][0])):
            places.append(place)
        widest = max(widest, width)
    return places


def _chance_of_title(above: Sequence[Cells], body: Sequence[Cells], width: int) -> float:
    """Roughly. `width` is the header's, if a gap sets it off. A row whose cells recur is data."""
    if not above or not body:
        return 1.0
    columns = columns_of(body)
    if any(all(a in b for a, b in zip(row, columns, strict=False) if a) for row in above):
        return 0.0
    is_narrow = max(sum(map(bool, row)) for row in above) < max(
        width, thresholds.NAMED_COLUMNS * len(body[0])
    )
    return 1.0 if is_narrow and is_rectangular(body) else thresholds.SURE_CHANCE


def is_header(row: Cells, body: Sequence[Cells], doubt: float, is_expected: bool) -> bool:
    """`doubt` is how likely a row of data may be to look as new as this one does."""
    names = [cell for cell in row if cell]
    n_known = sum(role_of(name) is not None for name in names)
    if not body:
        return n_known > 1
    with_repeats, body = body, _without_repeats(row, body)
    if _is_numbered(row, body):
        return True
    if not is_rectangular(body):
        is_new = set(chain.from_iterable(body)).isdisjoint(names)
        fits = all(extent(other) <= len(row) for other in body)
        return is_new and (n_known == len(names) or (fits and n_known > 1))
    usual = Counter(map(extent, body)).most_common(1)[0][0]
    if len(names) < max(min(2, usual), thresholds.NAMED_COLUMNS * usual):
        return False
    if (verdict := _heads_ticks(row, with_repeats, is_expected)) is not None:
        return verdict
    cells = set(chain.from_iterable(body))
    are_letters = len(row) <= 2 and max(map(len, cells)) == 1 and not has_gaps(body)  # or baskets
    if _only_flags(cells) and usual * len(body) > 1 and not are_letters:
        return not _only_flags(set(names))
    pairs = list(zip(row, columns_of(body), strict=False))
    columns = [pair for pair in pairs if not _are_ticks(*pair)]
    if len(pairs) - len(columns) > 1:  # then a column that repeats its name is all ticks
        columns = [(name, column) for name, column in columns if {*column} != {name}]
    if sum(bool(name) and name in column for name, column in columns) > FEW * len(names):
        return False
    if any(_names_numbers(name, column) for name, column in columns):
        return True
    names = [name for name, _ in columns if name]
    if len(cells.intersection(names)) > max(1, FEW * len(names)) or not names:
        return False
    if any(map(is_number_or_date, names)):
        doubt = min(doubt, thresholds.SURE_CHANCE)
    elif n_known and cells.isdisjoint(names):
        return True
    elif any(is_patterned_like(name, column) for name, column in columns):
        doubt = min(doubt, thresholds.SURE_CHANCE)
    chance = math.prod(chance_of_new(column) for _, column in columns)
    chance *= FEW ** (len(pairs) - len(columns)) if has_gaps(body) else 1  # ticks have a header
    if chance > doubt or is_expected:
        return chance <= doubt
    if not pooled([column for _, column in columns]) or repeating(body) > FEW:
        return True
    if chance < thresholds.CLEAR_CHANCE * (1 if repeating(body) else FEW):
        raise _cannot_tell(row)
    return False


def _without_repeats(row: Cells, body: Sequence[Cells]) -> Sequence[Cells]:
    """Without a few copies of this row, if no other row shares a cell with them."""
    others = [other for other in body if other != row]
    least = MOST if any(map(role_of, row)) else NEARLY_ALL
    if not least * len(body) <= len(others) < len(body):
        return body
    pairs = [pair for pair in zip(row, columns_of(others), strict=False) if not _are_ticks(*pair)]
    is_apart = not any(name in column for name, column in pairs if name)
    return others if is_apart and (len(pairs) > 1 or role_of(row[0])) else body


def _cannot_tell(row: Cells) -> InputError:
    question = f"this row names the columns or is a basket: {listed(row)}"
    return undecided(question, "header=True", "header=False")


def _are_ticks(name: str, column: Cells) -> bool:
    """As in a survey's export, a ticked cell may repeat its column's name; a few may differ."""
    n_ticks, n_blank = column.count(name), column.count("")
    return (
        bool(name and n_ticks and n_blank) and len(column) - n_ticks - n_blank <= 1 + FEW * n_ticks
    )


def _heads_ticks(row: Cells, body: Sequence[Cells], is_expected: bool) -> bool | None:
    """None unless every column holds only ticks, that repeat this row's cell, and blanks."""
    pairs = list(zip(row, columns_of(body), strict=False))
    are_ticks = all({*column} <= {name, ""} or _are_ticks(name, column) for name, column in pairs)
    if len(row) < 2 or not are_ticks or not all(row[: extent(row)]) or _only_flags({*row}):
        return None
    if has_gaps(body) or is_expected:
        return True
    if all(map(all, body)) or len(body) < ENOUGH_ROWS:
        return False
    raise _cannot_tell(row)


def _only_flags(cells: set[str]) -> bool:
    return all(cell.lower() in FLAGS or is_missing(cell) for cell in cells)


def _is_numbered(row: Cells, body: Sequence[Cells]) -> bool:
    """`Item 1, Item 2, ...` above cells of another kind."""
    stem = stem_of(row[extent(row) - 1])
    if stem is None:
        return False
    places = [place for place, name in enumerate(row) if stem_of(name) == stem]
    numbers = [int(row[place][len(stem) :]) for place in places]
    if len(numbers) < 2 or numbers not in ([*range(len(numbers))], [*range(1, len(numbers) + 1)]):
        return False
    below = [cell for cells in body for cell in cells[places[0] :] if cell]
    is_unlike = share(stem_of(cell) == stem for cell in {*below}) < SOME
    is_new = is_rectangular(body) and chance_of_new(below) ** len(numbers) < thresholds.CLEAR_CHANCE
    return (is_unlike or is_new) and {*below}.isdisjoint(row)


def _names_numbers(name: str, column: Cells) -> bool:
    is_word = not (is_missing(name) or name[0].isdigit() or is_number_or_date(name))
    return is_word and is_numeric(column)
