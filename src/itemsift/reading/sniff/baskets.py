"""Deciding whether rows of text are baskets, and what stands before their items."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain
from operator import lt

import numpy as np

from itemsift.reading import heuristics, thresholds
from itemsift.reading.context import ReadContext
from itemsift.reading.heuristics import RECORD_ID, are_flags, is_date, is_serial, role_of, stem_of
from itemsift.reading.options import ReadConfig, unpacked
from itemsift.reading.plan import Plan, undecided
from itemsift.reading.sniff.sample import Sample, chance_of_new, extent, is_numeric, share
from itemsift.reading.sources.delimited import Cells, Delimited, Grid
from itemsift.reading.thresholds import ENOUGH_ROWS, FEW, LEAST_ROWS, NEARLY_ALL, SOME, TITLE_ROWS

_WRAPPED = re.compile(r"\{.*\}|\w*\d: .*")
_SET_OFF = re.compile(rb"([^\r\n]{0,99}[A-Za-z] [^\r\n]{1,99})(\r?\n)([,;\t]*\r?\n)")
_NUMBERS = re.compile(rb"(?:\d[\d ]*+\r?\n){1,%d}" % ENOUGH_ROWS)
PAIRS_OR_LINES = "each line is a pair of items, or an id and an item"
_Leading = tuple[str, ...]  # for each cell before the items: `id`, `size` or `date`


def are_plain_numbers(text: bytes) -> bool:
    """The quick test for the usual file of item numbers, with spaces and nothing else."""
    if not (head := _NUMBERS.match(text)) or any(map(text.__contains__, b"\t;|,#%")):
        return False
    lines = head[0].splitlines()
    if len({line.partition(b" ")[0] for line in lines}) == len(lines):
        return False  # they may be ids
    row, last = lines[0].decode().split(), lines[-1].decode().split()
    return max(len(row), len(last)) > 2 and not _size_places([row, last]) and not are_flags(last)


def basket_plan(
    grid: Grid, header: Cells, body: Sample, is_open: bool, context: ReadContext
) -> Plan | None:
    """None if the rows have columns. `is_open` says that the options name none."""
    options = context.options
    overflow = header and share(extent(row) > len(header) for row in body.rows) > FEW
    if options.layout == "baskets" and not options.columns and (overflow or not header):
        plan = _as_given(header, options)
        if plan and not (plan.ids and body.is_rectangular):
            options.exclude = tuple(x for x in options.exclude if x not in plan.names)
            return replace(plan, padding=body.padding)
    if not is_open:
        return None
    if header and options.notation in (None, "plain"):
        # The last name may stand for all the rest of each line, as in `tid,items`.
        has_id = len(header) > 1 and role_of(header[0]) in ("record", "owner")
        is_list = stem_of(header[-1]) is not None
        is_list = is_list or (role_of(header[-1]) == "item" and len(header) <= 1 + has_id)
        is_list = bool(options.layout) or (is_list and not body.is_rectangular)
        return _plan(("id",) * has_id, header, ()) if overflow and is_list else None
    if isinstance(grid, Delimited) and not options.notation:
        grid.dialect = grid.dialect._replace(notation=_notation(body.rows, grid.sep))
    may_be_titled = options.skip_rows is None and not (header or grid.dialect.comment)
    if may_be_titled and isinstance(grid, Delimited) and (title := _repeated_title(grid)):
        grid.dialect = grid.dialect._replace(comment=title)
        context.warn(f"Took a repeated title for a comment; skip_rows=0 keeps it: {title[0]}.")
    elif not header and options.skip_rows is None and _may_start_with_title(body.rows):
        first = body.rows[0][0]
        context.warn(f"Took the first line as a basket; skip_rows=1 if it is a title: {first}.")
    if grid.dialect.notation not in (None, "plain"):
        return Plan("baskets")
    leading = () if options.notation else _leading(grid, body, bool(options.layout))
    roles = " and ".join(dict.fromkeys(leading))
    if leading and options.layout and not ("size" in leading and len(body) >= ENOUGH_ROWS):
        context.warn(f"Took every cell as an item; if the first is the line's {roles}, pass id=0.")
        leading = ()
    elif leading:
        context.warn(f"Took each line to start with its {roles}; notation='plain' makes all items.")
    if options.layout or leading or are_baskets(body, grid.sep):
        return _plan(leading, [], body.padding)
    return None


def count_footer(text: Delimited, context: ReadContext, end: bytes) -> int:
    """The last lines of baskets that are a footnote, or `Total` and numbers, and do not recur."""
    lines = end[-thresholds.SAMPLE_BYTES :].rsplit(b"\n", TITLE_ROWS)[LEAST_ROWS - 1 :]
    n_lines = 0
    for cells in filter(None, (text.cells(line.decode()) for line in reversed(lines))):
        label, *rest = row = list(filter(None, cells))
        is_total = heuristics.TOTAL.fullmatch(label) and (is_numeric(rest) if rest else text.header)
        is_note = is_total or heuristics.FOOTNOTE.fullmatch(" ".join(row))
        if not is_note or end.count(label.encode()) > 1:
            break
        n_lines += 1
    context.dropped(n_lines, "row", "of totals or notes at the end")
    return n_lines


def numbered_names(n_columns: int) -> list[str]:
    return [f"column{place + 1}" for place in range(n_columns)]


def _plan(leading: _Leading, header: Cells, padding: Iterable[str]) -> Plan:
    names = header[: len(leading)] or numbered_names(len(leading))
    ids = [place for place, role in enumerate(leading) if role == "id"]
    others = [place for place in range(len(leading)) if place not in ids]
    return Plan("baskets", names, ids=ids, left_out=others, padding={*padding})


def _as_given(header: Cells, options: ReadConfig) -> Plan | None:
    """If `id` and `exclude` name the first cells of each line, and no others."""
    names = list(header or numbered_names(ENOUGH_ROWS))
    place_of = {str(key).casefold(): i for i, name in enumerate(names) for key in (i, name)}
    ids = [place_of.get(str(name).casefold(), -1) for name in unpacked(options.id, place_of.get)]
    places = {*ids, *(names.index(name) for name in options.exclude if name in names)}
    if not places or places != {*range(len(places))}:
        return None
    return _plan(tuple("id" if place in ids else "" for place in sorted(places)), header, ())


def _notation(rows: Sequence[Cells], sep: str) -> str | None:
    """For lines like `{a,b}` or `T1: a,b`, and like `"a,b"`."""
    if len(rows) > 1 and all(_WRAPPED.fullmatch(" ".join(row).strip()) for row in rows):
        return "wrapped"
    if len(rows) < thresholds.SOME_ROWS or sep == " " or any(extent(row) > 1 for row in rows):
        return None
    return "quoted" if share(sep in row[0] for row in rows) > SOME else None


def _repeated_title(text: Delimited) -> tuple[str, ...]:
    """A first line that is set off and heads each page. Some cell of it is in no other line."""
    if not (top := _SET_OFF.match(start := text.file.start)):
        return ()
    title, n_copies = top[1].decode(), 1 + start.count(b"\n" + top[1] + top[2])
    is_rare = start.count(top[2] + top[3]) <= 2 * n_copies + 1 < SOME * start.count(b"\n")
    is_own = any(start.count(cell.encode()) == n_copies for cell in text.cells(title) if cell)
    is_narrow = text.sep == " " or extent(text.cells(title)) <= thresholds.TITLE_CELLS
    return (title,) if n_copies > 1 and is_rare and is_own and is_narrow else ()


def _may_start_with_title(rows: Sequence[Cells]) -> bool:
    """Whether the first basket is a lone phrase that keeps no company, where most items recur."""
    if len(rows) < ENOUGH_ROWS or extent(rows[0]) != 1 or " " not in rows[0][0]:
        return False
    cells = list(chain(*(row for row in rows if row != rows[0])))
    is_lone = rows.count(rows[0]) == 1 or max(map(extent, rows)) > 1
    return is_lone and rows[0][0] not in cells and chance_of_new(cells) < SOME


def _leading(grid: Grid, body: Sample, is_baskets: bool) -> _Leading:
    """What the first cells of the lines are, if they are not items."""
    if len(rows := body.rows) < LEAST_ROWS:
        return ()
    for place in _size_places(rows):
        has_ids = len({tuple(row[:place]) for row in rows}) == len(rows)
        is_sure = len(rows) >= ENOUGH_ROWS or place or not all(map(str.isdigit, body.cells))
        if has_ids or (is_sure and len({*body.columns[place]}) > 1):
            return ("id",) * place + ("size",)
    firsts = {row[0] for row in rows}
    is_dated = all(map(is_date, firsts))
    if not (is_dated or (len(firsts) == len(rows) and all(map(RECORD_ID.fullmatch, firsts)))):
        return ()
    rest = Sample([row[1:] for row in rows])
    if body.is_rectangular and not (rest.is_pooled and rest.repeating < SOME):
        return ()
    if is_dated:
        return () if any(map(is_date, rest.cells)) else ("date",)
    if share(stem_of(cell) == stem_of(rows[0][0]) for cell in rest.cells) <= FEW:
        return ("id",)
    # They look like items, so it takes all the lines to tell.
    numbers = np.array([int(x[1]) for x in map(RECORD_ID.fullmatch, _first_cells(grid)) if x])
    if is_serial(numbers, least_run=ENOUGH_ROWS):
        return ("id",)
    if len(numbers) >= thresholds.MANY_ROWS and (np.diff(numbers) > 0).all() and not is_baskets:
        raise undecided("each line starts with its id", "layout='baskets', with", "without id=0")
    return ()


def _first_cells(grid: Grid) -> list[str]:
    if not isinstance(grid, Delimited):
        return [row[0] for row in grid.rows(None) if row]
    return re.findall(rf"(?m)^[^\n{re.escape(grid.sep)}]+", next(grid.pieces()).decode())


def _size_places(rows: Sequence[Cells]) -> list[int]:
    """Those of the first cells that count the rest of each line."""
    return [
        place
        for place in range(thresholds.LEADING_CELLS)
        if all(
            row[place:] and row[place] == str(len(row) - row.count("") - place - 1) for row in rows
        )
    ]


def _may_be_lines(body: Sample) -> bool:
    """Two numbers a row, sorted by the first, which repeats; but not pairs written in order."""
    if {*map(len, body.rows)} != {2} or not all(map(str.isdecimal, chain(*body.rows))):
        return False
    ids, items = ([*map(float, column)] for column in body.columns)
    is_grouped = thresholds.SOME_ROWS <= len({*ids}) <= len(ids) / thresholds.LEAST_LINES
    are_ordered = not {*ids}.isdisjoint(items) and all(map(lt, ids, items, strict=False))
    return is_grouped and ids == sorted(ids) and not are_ordered


def are_baskets(body: Sample, sep: str | None) -> bool:
    """Whether rows with no header are baskets, or have columns. Those of a frame have no `sep`."""
    if not body.is_rectangular or len(body) < LEAST_ROWS or max(map(extent, body.rows)) < 2:
        return True
    if body.repeating and are_flags(body.cells):
        return False
    are_pairs = len(body.columns) == 2 and all(body.columns[1]) and not body.is_pooled
    are_varied = len({*map(tuple, body.rows)}) * thresholds.LEAST_LINES >= len(body)
    if are_pairs and are_varied and len({*body.columns[0]}) >= ENOUGH_ROWS:
        both = {*body.columns[0]} & {*body.columns[1]}  # ids that are items too
        if not both or (len(body) > thresholds.MANY_ROWS and all(map(str.isdigit, both))):
            return False  # they may be order lines
    if sep and _may_be_lines(body):
        raise undecided(PAIRS_OR_LINES, "layout='baskets'", "layout='long'")
    numeric = list(map(is_numeric, body.columns))
    has_spare = not any(chain(*body.columns[-2:]))  # padding, which a table has no use for
    if sep == " " or (body.is_padded and (body.is_pooled or has_spare or not any(numeric))):
        return True
    if any(numeric) and not all(map(str.isdigit, body.cells)):
        return False
    if not body.is_pooled:
        return bool(sep) and body.repeating <= (0 if any(numeric) else FEW) and not body.has_gaps
    has_many_items = len(body.cells) > thresholds.MANY_VALUES and body.repeating < NEARLY_ALL
    if body.repeating < SOME or len(body) < ENOUGH_ROWS or has_many_items:
        return True
    if sep and body.repeating < NEARLY_ALL:
        question = "these rows of equal length are baskets with repeats or a table with no header"
        raise undecided(question, "layout='baskets'", "layout='table'")
    return False
