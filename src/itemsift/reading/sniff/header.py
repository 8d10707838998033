"""Finding the row that names the columns."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from itemsift.reading import thresholds
from itemsift.reading.context import ReadContext
from itemsift.reading.heuristics import are_flags, is_missing, is_number_or_date, role_of, stem_of
from itemsift.reading.plan import undecided
from itemsift.reading.sniff.headings import count_subheadings, count_title_rows
from itemsift.reading.sniff.sample import Sample, chance_of_new, extent, is_numeric, share
from itemsift.reading.sources.delimited import Cells, Grid
from itemsift.reading.thresholds import CLEAR_CHANCE, FEW, MOST, NAMED_COLUMNS, SOME, SURE_CHANCE
from itemsift.text import listed, plural


def settle_header(grid: Grid, rows: list[Cells], context: ReadContext) -> list[Cells]:
    """Start the grid, and its sample `rows`, at the data. Gives the header's rows and title."""
    options, place = context.options, find_header(rows, grid.sep, context)
    if place is None:
        is_open = options.skip_rows is None and not options.keep_empty
        place, n_rows = count_title_rows(rows, grid.sep) if is_open else 0, 0
    else:
        n_rows = options.header_rows or 1 + count_subheadings(rows[place:], rows[:place], context)
    _report(rows[:place], "title above the data", context)
    if not options.header_rows:
        _report(rows[place + 1 : place + n_rows], "units or labels below the header", context)
    line, headings = grid.line_of(place), rows[place : place + n_rows]
    grid.dialect = grid.dialect._replace(
        skip_rows=line, header=n_rows > 0, header_rows=n_rows or None
    )
    if n_rows and line:
        headings += replace(grid, start=0).rows(min(thresholds.TITLE_ROWS, line))
    grid.start = grid.line_of(place + n_rows)
    del rows[: place + n_rows]
    return list(filter(None, headings))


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
    for place in tried if wanted or familiar else ():
        is_familiar = familiar and familiar.issubset(rows[place]) and len(used) > 1
        if is_familiar or (wanted and wanted <= {cell.casefold() for cell in rows[place]}):
            return place
    is_expected = bool(options.header) or options.implied_layout not in (None, "baskets")
    # Baskets seldom have a header, and those with spaces between the items hardly ever.
    doubt = SURE_CHANCE * CLEAR_CHANCE if options.layout else thresholds.HEADER_CHANCE
    doubt = 1.0 if is_expected else 0.0 if sep == " " else doubt
    for place in reversed(_possible_places(rows, tried)):
        row, above = rows[place], list(filter(None, rows[:place]))
        body = _below(row, above, rows[place + 1 :])
        chance = _chance_of_title(above, body, 0 if rows[place - 1] else sum(map(bool, row)))
        if chance and is_header(row, body, doubt * chance, is_expected):
            clear = SURE_CHANCE if options.layout == "long" else CLEAR_CHANCE  # new ids are common
            if not options.header and not is_header(row, body, clear, True):
                context.warn(f"Took this row as the header; header=False keeps it: {listed(row)}.")
            return place
    if options.header:
        has_columns = Sample([rows[place] for place in used[1:]]).is_rectangular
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


def _below(row: Cells, above: Sequence[Cells], rows: Sequence[Cells]) -> Sample:
    """Without a few copies of a header and its title, as each page of a report has."""
    most = len(rows) * (MOST if any(map(role_of, row)) else FEW)
    tops = [*above, row] if extent(row) > 1 or role_of(row[0]) else above
    repeats = [top for top in tops if 0 < rows.count(top) <= most]
    return Sample.of_data(other for other in rows if other not in repeats)


def _chance_of_title(above: Sequence[Cells], body: Sample, width: int) -> float:
    """Roughly. `width` is the header's, if a gap sets it off. A row whose cells recur is data."""
    if not above or not body:
        return 1.0
    if len(body) < thresholds.ENOUGH_ROWS and not body.cells.isdisjoint(chain(*above)):
        return 0.0
    pairs = (zip(row, body.columns, strict=False) for row in above)
    if any(share(cell in column for cell, column in own if cell) > MOST for own in pairs):
        return 0.0
    width = max(width, math.ceil(NAMED_COLUMNS * len(body.rows[0])))
    is_narrow = all(sum(map(bool, row)) < width for row in above)
    return 1.0 if is_narrow and body.is_rectangular else SURE_CHANCE


def is_header(row: Cells, body: Sample, doubt: float, is_expected: bool) -> bool:
    """`doubt` is how likely a row of data may be to look as new as this one does."""
    names = list(filter(None, row))
    n_known = sum(role_of(name) is not None for name in names)
    if not body:
        return n_known > 1
    if _is_numbered(row, body):
        return True
    if not body.is_rectangular:
        fits = n_known > 1 and all(extent(other) <= len(row) for other in body.rows)
        return (n_known == len(names) or fits) and body.cells.isdisjoint(names)
    usual = Counter(map(extent, body.rows)).most_common(1)[0][0]
    if len(names) < max(min(2, usual), NAMED_COLUMNS * usual):
        return False
    are_letters = len(row) <= 2 and max(map(len, body.cells)) == 1 and not body.has_gaps  # baskets
    if are_flags(body.cells) and usual * len(body) > 1 and not are_letters:
        return not are_flags(names)
    if _heads_pivot(row, body):
        return True
    columns = _without_ticks(row, body)
    if len(row) > 1 and not any(any(column) for _, column in columns):
        is_open = not (body.has_gaps or is_expected or all(map(all, body.rows)))
        if is_open and len(body) >= thresholds.ENOUGH_ROWS:
            raise _cannot_tell(row)
        return body.has_gaps or is_expected
    if sum(bool(name) and name in column for name, column in columns) > FEW * len(names):
        return False
    if any(_is_word(name) and is_numeric(column) for name, column in columns):
        return True
    names = [name for name, _ in columns if name]
    if len(body.cells.intersection(names)) > max(1, FEW * len(names)):
        return False
    if n_known and body.cells.isdisjoint(names) and not any(map(is_number_or_date, names)):
        return True
    if any(is_number_or_date(name) or _is_patterned(name, column) for name, column in columns):
        doubt = min(doubt, SURE_CHANCE)
    chance = math.prod(chance_of_new(column) for _, column in columns)
    chance *= FEW ** (len(row) - len(columns)) if body.has_gaps else 1  # ticks have a header
    if chance > doubt or is_expected or body.repeating > FEW or not body.is_pooled:
        return chance <= doubt
    if chance < CLEAR_CHANCE * (1 if body.repeating else FEW):
        raise _cannot_tell(row)
    return False


def _cannot_tell(row: Cells) -> Exception:
    question = f"this row names the columns or is a basket: {listed(row)}"
    return undecided(question, "header=True", "header=False")


def _without_ticks(row: Cells, body: Sample) -> list[tuple[str, Cells]]:
    """Each name with its column, but for those where a tick repeats the name, as in a survey's."""
    others, full = list[tuple[str, Cells]](), list[tuple[str, Cells]]()
    for name, column in zip(row, body.columns, strict=False):
        n_ticks, n_blank = column.count(name) if name else 0, column.count("")
        if n_ticks == len(column):
            full.append((name, column))
        elif not (n_ticks and n_blank and len(column) - n_ticks - n_blank <= 1 + FEW * n_ticks):
            others.append((name, column))  # though a few ticks may differ
    n_boxes = min(len(row), len(body.columns)) - len(others) - len(full)
    return others if n_boxes > 1 or not any(any(x) for _, x in others) else others + full


def _is_numbered(row: Cells, body: Sample) -> bool:
    """`Item 1, Item 2, ...` above cells of another kind, or that never hold these."""
    stem = stem_of(row[extent(row) - 1])
    places = [place for place, name in enumerate(row) if stem is not None and stem_of(name) == stem]
    numbers = [int(row[place][len(stem or "") :]) for place in places]
    if len(numbers) < 2 or numbers not in ([*range(len(numbers))], [*range(1, len(numbers) + 1)]):
        return False
    below = list(filter(None, chain(*body.columns[places[0] :])))
    is_unlike = share(stem_of(cell) == stem for cell in {*below}) < SOME
    is_new = body.is_rectangular and chance_of_new(below) ** len(numbers) < CLEAR_CHANCE
    return (is_unlike or is_new) and {*below}.isdisjoint(row)


def _heads_pivot(row: Cells, body: Sample) -> bool:
    """Rising item numbers, above cells that are mostly blank or zero even on the left."""
    codes = [int(cell) for cell in row[1:] if cell.isdecimal()]
    if len(codes) < max(thresholds.SOME_ROWS, len(row) - 2) or codes != sorted({*codes}):
        return False
    return (
        share(x in ("", "0", "0.0") for x in chain(*body.columns[1 : len(codes) // 2 + 1])) > MOST
    )


def _is_word(name: str) -> bool:
    return not (is_missing(name) or name[0].isdigit() or is_number_or_date(name))


def _is_patterned(cell: str, column: Cells) -> bool:
    """Whether a cell such as `visit_99` differs from those of the column only in its digits."""
    parts = re.split(r"\d+", cell)
    shapes = (re.split(r"\d+", other) for other in column if other)
    return len(parts) > 1 and share(shape == parts for shape in shapes) >= MOST
