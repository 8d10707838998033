"""Deciding whether rows of text are baskets, and what stands before their items."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, pairwise

from itemsift.errors import InputError
from itemsift.reading.context import ReadContext
from itemsift.reading.heuristics import (
    FLAGS,
    FOOTNOTE,
    MISSING,
    TOTAL,
    columns_of,
    is_date,
    is_missing,
    is_number_or_date,
    role_of,
    stem_of,
)
from itemsift.reading.options import ReadConfig, unpacked
from itemsift.reading.plan import Plan
from itemsift.reading.sniff.headings import count_title_rows, may_be_title
from itemsift.reading.sniff.shapes import (
    extent,
    filled,
    groups_items,
    is_numeric,
    is_rectangular,
    padded,
    pooled,
    repeating,
    share,
)
from itemsift.reading.sources.delimited import Cells, Delimited, Grid
from itemsift.reading.thresholds import ENOUGH_ROWS, FEW, MANY_VALUES, NEARLY_ALL, SOME

_RECORD_ID = re.compile(r"(?:t|tid|txn|trans|order|basket|id|#)?[ _-]?(\d{1,18})", re.IGNORECASE)
_WRAPPED = re.compile(r"\{.*\}|\w*\d: .*")
_FILLERS = "NA", "NaN", "nan", "NULL", "<NA>"  # what programs pad rows with
_Leading = tuple[str, ...]  # for each cell before the items: `id`, `size` or `date`


def is_plain_baskets(grid: Grid) -> bool:
    """The quick test for the usual file of baskets with spaces between items."""
    if grid.dialect.notation == "spmf":
        return True
    if grid.sep != " " or count_title_rows(rows := grid.rows(2 * ENOUGH_ROWS), " "):
        return False
    if not (rows := list(filter(None, rows))):
        return True
    if all(map(str.isdigit, rows[0])) and len(rows[0]) > 2 and max(map(len, rows[-1])) > 1:
        return all(map(str.isdigit, rows[-1])) and not _size_place(rows) and not _rise(rows, 1)
    is_named = _RECORD_ID.fullmatch(rows[0][0]) or is_date(rows[0][0]) or role_of(rows[0][0])
    return not is_named and not _notation(rows, " ") and not is_rectangular(rows[3:])


def basket_plan(grid: Grid, header: Cells, is_open: bool, context: ReadContext) -> Plan | None:
    """None if the rows have columns. `is_open` says that the options name none."""
    options, rows = context.options, list(filter(None, grid.rows(200)))
    if options.layout == "baskets" and not options.columns:
        plan = _as_given(header, context.options)
        if (
            plan
            and not (plan.ids and is_rectangular(rows))
            and (not header or _overflow(header, rows))
        ):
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
    leading = () if options.notation else _leading(rows)
    roles = " and ".join(dict.fromkeys(leading))
    if leading and options.layout and not ("size" in leading and len(rows) >= ENOUGH_ROWS):
        context.warn(f"Took every cell as an item; if the first is the line's {roles}, pass id=0.")
        leading = ()
    elif leading:
        context.warn(f"Took each line to start with its {roles}; notation='plain' makes all items.")
    if options.layout or leading or _are_baskets(rows, grid.sep):
        return _plan(leading, [], padding(rows))
    return None


def count_footer(text: Delimited, context: ReadContext, end: bytes) -> int:
    """The last lines of baskets that are a footnote, or `Total` and numbers, and do not recur."""
    lines, n_lines = end[-2000:].decode(errors="ignore").split("\n")[2:], 0
    for row in filter(None, (list(filter(None, text.cells(line))) for line in reversed(lines))):
        label, *rest = row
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
    is_one_column = len(rows) > 4 and sep != " " and all(extent(row) == 1 for row in rows)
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


def _leading(rows: Sequence[Cells]) -> _Leading:
    """What the first cells of the lines are, if they are not items."""
    if len(rows) < 3:
        return ()
    if n_cells := _size_place(rows):
        return ("id",) * (n_cells - 1) + ("size",)
    is_dated, rest = all(is_date(row[0]) for row in rows), [row[1:] for row in rows]
    if not (is_dated or _rise(rows, 1)):
        return ()
    are_items = len(rows[0]) > 2 and pooled(columns_of(rest)) and repeating(rest) < SOME
    if is_rectangular(rows) and not are_items:
        return ()
    if is_dated:
        return () if any(map(is_date, chain(*rest))) else ("date",)
    are_numbers = share(_RECORD_ID.fullmatch(cell) for cell in chain(*rest) if cell) > FEW
    return ("id",) if len(rows) >= ENOUGH_ROWS or not are_numbers else ()


def _size_place(rows: Sequence[Cells]) -> int:
    """From 1, the cell that counts the rest of each line, after at most two ids; or 0."""
    for place in 1, 2, 3:
        if all(row[place - 1 : place] == [str(sum(map(bool, row[place:])))] for row in rows):
            is_varied = len({row[place - 1] for row in rows}) > 1
            is_numbers = all(map(str.isdigit, filter(None, chain(*rows))))
            if (is_varied or (place > 1 and _rise(rows, place - 1))) and (
                len(rows) >= ENOUGH_ROWS or place > 1 or not is_numbers
            ):
                return place
    return 0


def _rise(rows: Sequence[Cells], n_cells: int) -> bool:
    """Whether the first cells number the lines in rising order."""
    last: list[int] = []
    for row in rows:
        numbers = [int(match[1]) for cell in row[:n_cells] if (match := _RECORD_ID.fullmatch(cell))]
        if len(numbers) < n_cells or numbers <= last:
            return False
        last = numbers
    return True


def _are_baskets(rows: Sequence[Cells], sep: str) -> bool:
    """Whether rows with no header are baskets. If not, they have columns."""
    if not is_rectangular(rows) or max(map(extent, rows), default=0) < 2 or len(rows) < 3:
        return True
    columns, values, repeats = columns_of(rows), set(chain(*rows)), repeating(rows)
    if repeats and all(value.lower() in FLAGS | MISSING for value in values):
        return False
    is_pooled, numeric = pooled(columns), list(map(is_numeric, columns))
    if len(columns) == 2 and not is_pooled and groups_items(*columns):
        if numeric[1] or not all(map(_RECORD_ID.fullmatch, columns[0])):
            raise InputError(
                "Cannot tell whether each line is a pair of items, or an id and an item. "
                "Pass layout='baskets' or layout='long'."
            )
        return False
    has_spare = not any(chain(*columns[-2:]))  # padding, which a table has no use for
    if sep == " " or (padded(rows) and (is_pooled or has_spare or not any(numeric))):
        return True
    if any(numeric) and not (all(numeric) and all(map(str.isdigit, filter(None, values)))):
        return False
    if not is_pooled:
        return repeats < FEW and all(len(filled(row)) == extent(row) for row in rows)
    has_many_items = len(values) > MANY_VALUES and repeats < NEARLY_ALL
    if repeats < SOME or len(rows) < ENOUGH_ROWS or has_many_items:
        return True
    if repeats < NEARLY_ALL:
        raise InputError(
            "Cannot tell whether these rows of equal length are baskets with repeated items or a "
            "table with no header. Pass layout='baskets' or layout='table'."
        )
    return False
