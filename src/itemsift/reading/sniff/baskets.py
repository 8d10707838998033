"""Deciding whether rows of text are baskets, and what stands before their items."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, pairwise

import numpy as np

from itemsift.reading import thresholds
from itemsift.reading.context import ReadContext
from itemsift.reading.heuristics import (
    FLAGS,
    FOOTNOTE,
    MISSING,
    RECORD_ID,
    TOTAL,
    columns_of,
    is_date,
    is_missing,
    is_number_or_date,
    is_serial,
    role_of,
    stem_of,
)
from itemsift.reading.options import ReadConfig, unpacked
from itemsift.reading.plan import Plan, undecided
from itemsift.reading.sniff.headings import may_be_title
from itemsift.reading.sniff.shapes import (
    extent,
    has_gaps,
    is_numeric,
    is_rectangular,
    padded,
    pooled,
    repeating,
    share,
    without_footer,
)
from itemsift.reading.sources.delimited import Cells, Delimited, Grid
from itemsift.reading.thresholds import ENOUGH_ROWS, FEW, NEARLY_ALL, SOME

_WRAPPED = re.compile(r"\{.*\}|\w*\d: .*")
_NUMBERS = re.compile(rb"(?:\d[\d ]*\r?\n){1,%d}" % thresholds.TITLE_ROWS)
_FILLERS = "NA", "NaN", "nan", "NULL", "<NA>"  # what programs pad rows with
_Leading = tuple[str, ...]  # for each cell before the items: `id`, `size` or `date`


def is_plain_baskets(grid: Grid) -> bool:
    """The quick test for the usual file of item numbers with spaces between them."""
    if grid.dialect.notation == "spmf":
        return True
    if grid.sep != " " or not isinstance(grid, Delimited) or grid.start:
        return False
    lines = _NUMBERS.match(grid.file.start)
    rows = [line.split() for line in lines[0].decode().splitlines()] if lines else []
    is_numbered = len({row[0] for row in rows}) == len(rows) or _size_place(rows, True)
    return not is_numbered and max(map(len, rows)) > 2 and any(x[1:] for x in chain(*rows))


def basket_plan(
    grid: Grid, header: Cells, rows: Sequence[Cells], is_open: bool, context: ReadContext
) -> Plan | None:
    """None if the rows have columns. `is_open` says that the options name none."""
    options, rows = context.options, without_footer(rows)
    if options.layout == "baskets" and not options.columns:
        plan = _as_given(header, context.options)
        has_columns = (plan and plan.ids and is_rectangular(rows)) or (
            header and not _overflow(header, rows)
        )
        if plan and not has_columns:
            options.exclude = tuple(x for x in options.exclude if x not in plan.names)
            return replace(plan, padding=padding(rows))
    if not is_open:
        return None
    if isinstance(grid, Delimited) and not options.notation and not header:
        grid.dialect = grid.dialect._replace(notation=_notation(rows, grid.sep))
    if header and options.notation in (None, "plain"):
        if not _heads_lists(header, rows, options.layout == "baskets"):
            return None
        return _plan(("id",) if _starts_with_id(header) else (), header, ())
    if not header and options.skip_rows is None and may_be_title(rows):
        context.warn(
            f"Took the first line as a basket; skip_rows=1 if it is a title: {rows[0][0]}."
        )
    if grid.dialect.notation not in (None, "plain"):
        return Plan("baskets")
    leading = () if options.notation else _leading(grid, rows, bool(options.layout))
    roles = " and ".join(dict.fromkeys(leading))
    if leading and options.layout and not ("size" in leading and len(rows) >= ENOUGH_ROWS):
        context.warn(f"Took every cell as an item; if the first is the line's {roles}, pass id=0.")
        leading = ()
    elif leading:
        context.warn(f"Took each line to start with its {roles}; notation='plain' makes all items.")
    if options.layout or leading or are_baskets(rows, grid.sep, asks=True):
        return _plan(leading, [], padding(rows))
    return None


def count_footer(text: Delimited, context: ReadContext, end: bytes) -> int:
    """The last lines of baskets that are a footnote, or `Total` and numbers, and do not recur."""
    lines, n_lines = (
        end[-thresholds.SAMPLE_BYTES :].rsplit(b"\n", thresholds.TITLE_ROWS)[
            thresholds.LEAST_ROWS - 1 :
        ],
        0,
    )
    for cells in filter(None, (text.cells(line.decode()) for line in reversed(lines))):
        label, *rest = row = list(filter(None, cells))
        is_total = TOTAL.fullmatch(label) and rest and all(map(is_number_or_date, rest))
        if not (is_total or FOOTNOTE.fullmatch(" ".join(row))) or end.count(label.encode()) > 1:
            break
        n_lines += 1
    context.dropped(n_lines, "row", "of totals or notes at the end")
    return n_lines


def numbered_names(n_columns: int) -> list[str]:
    return [f"column{place + 1}" for place in range(n_columns)]


def padding(rows: Sequence[Cells]) -> set[str]:
    """Markers such as NA that fill up rows to one length: no item ever follows them."""
    if len(set(map(len, rows))) != 1 or len(rows[0]) < 2:
        return set()
    markers = {row[-1] for row in rows if row[-1] and is_missing(row[-1])}.union(_FILLERS)
    return markers - {a for row in rows for a, b in pairwise(row) if not is_missing(b)}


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
    is_one_column = (
        len(rows) >= thresholds.SOME_ROWS and sep != " " and all(extent(row) == 1 for row in rows)
    )
    return "quoted" if is_one_column and share(sep in row[0] for row in rows) > SOME else None


def _overflow(header: Cells, rows: Sequence[Cells]) -> bool:
    return share(extent(row) > len(header) for row in rows) > FEW


def _heads_lists(header: Cells, rows: Sequence[Cells], is_baskets: bool) -> bool:
    """Whether the last name stands for all the rest of each line, as in `tid,items`."""
    is_items = role_of(header[-1]) == "item" or stem_of(header[-1]) is not None
    is_short = len(header) <= 1 + _starts_with_id(header) or header[-1][-1:].isdigit()
    return _overflow(header, rows) and (
        is_baskets or (is_items and is_short and not is_rectangular(rows))
    )


def _starts_with_id(header: Cells) -> bool:
    return len(header) > 1 and role_of(header[0]) in ("record", "owner")


def _leading(grid: Grid, rows: Sequence[Cells], is_baskets: bool) -> _Leading:
    """What the first cells of the lines are, if they are not items."""
    if len(rows) < thresholds.LEAST_ROWS:
        return ()
    if n_cells := _size_place(rows, len(rows) >= ENOUGH_ROWS):
        return ("id",) * (n_cells - 1) + ("size",)
    firsts, rest = [row[0] for row in rows], [row[1:] for row in rows]
    is_dated = all(map(is_date, firsts)) and not any(map(is_date, chain(*rest)))
    if not (is_dated or (len({*firsts}) == len(rows) and all(map(RECORD_ID.fullmatch, firsts)))):
        return ()
    are_items = len(rows[0]) > 2 and pooled(columns_of(rest)) and repeating(rest) < SOME
    if is_rectangular(rows) and not are_items:
        return ()
    if is_dated:
        return ("date",)
    stems = {*map(stem_of, firsts)}
    if share(stem_of(cell) in stems for cell in chain(*rest) if cell) <= FEW:
        return ("id",)
    # They look like items, so it takes all the lines to tell.
    numbers = np.array([int(x[1]) for x in map(RECORD_ID.fullmatch, _first_cells(grid)) if x])
    if len(numbers) >= ENOUGH_ROWS and (
        (np.diff(np.sort(numbers)) == 1).all() or is_serial(numbers)
    ):
        return ("id",)
    if len(numbers) >= thresholds.MANY_ROWS and (np.diff(numbers) > 0).all() and not is_baskets:
        raise undecided(
            "each line starts with its id", "layout='baskets', id=0", "notation='plain'"
        )
    return ()


def _first_cells(grid: Grid) -> list[str]:
    if not isinstance(grid, Delimited):
        return [row[0] for row in grid.rows(None) if row]
    return re.findall(rf"(?m)^[^\n{re.escape(grid.sep)}]+", next(grid.pieces()).decode())


def _size_place(rows: Sequence[Cells], are_enough: bool) -> int:
    """From 1, the cell that counts the rest of each line, after any ids; or 0."""
    for place in range(1, thresholds.LEADING_CELLS + 1):
        if all(row[place - 1 : place] == [str(sum(map(bool, row[place:])))] for row in rows):
            is_varied = len({row[place - 1] for row in rows}) > 1
            has_ids = len({tuple(row[: place - 1]) for row in rows}) == len(rows)
            has_words = not all(map(str.isdigit, filter(None, chain(*rows))))
            if has_ids or (is_varied and (are_enough or place > 1 or has_words)):
                return place
    return 0


def are_baskets(rows: Sequence[Cells], sep: str, asks: bool) -> bool:
    """Whether rows with no header are baskets. If not, they have columns."""
    if (
        not is_rectangular(rows)
        or max(map(extent, rows), default=0) < 2
        or len(rows) < thresholds.LEAST_ROWS
    ):
        return True
    columns, values, repeats = columns_of(rows), set(chain(*rows)), repeating(rows)
    if repeats and all(value.lower() in FLAGS | MISSING for value in values):
        return False
    is_pooled, numeric = pooled(columns), list(map(is_numeric, columns))
    is_keyed = len(columns) == 2 and all(map(RECORD_ID.fullmatch, columns[0]))
    if is_keyed and not is_pooled and len({*columns[0]}) >= ENOUGH_ROWS and not padded(rows):
        return False  # they may be order lines
    has_spare = not any(chain(*columns[-2:]))  # padding, which a table has no use for
    if sep == " " or (padded(rows) and (is_pooled or has_spare or not any(numeric))):
        return True
    if any(numeric) and not (all(numeric) and all(map(str.isdigit, filter(None, values)))):
        return False
    if not is_pooled:
        return asks and repeats < FEW and not has_gaps(rows)
    has_many_items = len(values) > thresholds.MANY_VALUES and repeats < NEARLY_ALL
    if repeats < SOME or len(rows) < ENOUGH_ROWS or has_many_items:
        return True
    if repeats < NEARLY_ALL and asks:
        question = (
            "these rows of equal length are baskets with repeated items or a table with no header"
        )
        raise undecided(question, "layout='baskets'", "layout='table'")
    return False
