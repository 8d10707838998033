"""The one step that guesses: it looks at a source, and makes the plan for reading it."""

from dataclasses import replace
from typing import Any

from itemsift.data.labels import match_name
from itemsift.errors import InputError
from itemsift.reading.context import ReadContext
from itemsift.reading.heuristics import role_of
from itemsift.reading.options import ReadConfig
from itemsift.reading.plan import Plan
from itemsift.reading.sniff.baskets import are_plain_numbers, basket_plan, count_footer
from itemsift.reading.sniff.dialect import settle_dialect
from itemsift.reading.sniff.header import settle_header
from itemsift.reading.sniff.sample import Sample, sample_rows, share
from itemsift.reading.sources.delimited import Cells, Delimited, Grid
from itemsift.reading.sources.files import File
from itemsift.reading.sources.opening import open_source
from itemsift.reading.thresholds import MANY_ROWS, SOME
lazy from itemsift.reading.sniff.sheets import grid_plan, sheet_plan, text_sheet

_FOR_TEXT = "skip_rows", "skip_footer", "header_rows", "comment", "notation"


def sniff_source(source: Any, context: ReadContext) -> tuple[Any, Plan]:
    """The opened source, as `open_source` gives it, and the plan. A Grid is left at its data."""
    options, opened = context.options, open_source(source, context)
    if isinstance(opened, Grid):
        opened, plan = _sniff_grid(opened, context)
    elif given := [name for name in _FOR_TEXT if getattr(options, name)]:
        raise InputError(f"{given[0]}= is for delimited text and workbooks only.")
    elif hasattr(opened, "tallies"):
        plan = sheet_plan(opened, context)
    else:
        plan = Plan("onehot" if hasattr(opened, "shape") else "baskets")
    if options.na_by_column and not plan.items and not context.like:
        raise InputError("na_values names columns, but this data has none. Pass a list.")
    if options.frequency is not None and not plan.items:
        raise InputError("frequency= names a column, but this data has none.")
    is_open = options.layout is None and context.like is None
    context.guessed = is_open and (context.from_file or bool(plan.items))
    return opened, plan


def _sniff_grid(grid: Grid, context: ReadContext) -> tuple[Any, Plan]:
    options = context.options
    grid = _as_text_if_pasted(grid, options)
    grid.start = options.skip_rows or 0
    is_like_table = context.like and context.like.layout == "table" and not options.layout
    is_open = options.implied_layout in (None, "baskets") and not is_like_table
    is_open = is_open and not options.named_columns
    is_plain = False  # with no need to look at the rows
    if isinstance(grid, Delimited):
        is_plain = is_open and not any(
            getattr(options, name) for name in ("sep", "header", *_FOR_TEXT)
        )
        if is_plain := is_plain and are_plain_numbers(grid.file.start):
            grid.dialect = grid.dialect._replace(sep=" ")
        else:
            settle_dialect(grid, context)
            is_plain = is_open and not options.header and grid.dialect.notation == "spmf"
    elif options.comment or options.notation:
        raise InputError("comment= and notation= are for text files. A sheet takes skip_rows=.")
    if is_plain:
        plan: Plan | None = Plan("baskets")
        header: Cells = ()
        grid.dialect = grid.dialect._replace(skip_rows=grid.start, header=False)
    else:
        headings = settle_header(grid, rows := sample_rows(grid), context)
        header = headings[0] if headings else ()
        has_job = any(match_name(name, header) for name in (*options.design, *options.set_aside))
        plan = (
            None if has_job else basket_plan(grid, header, Sample.of_data(rows), is_open, context)
        )
    if plan and isinstance(grid, Delimited):
        n_footer, notation, grid.header = options.skip_footer, grid.dialect.notation, header
        context.dropped(n_footer or 0, "row", "at the end", loud=False)
        if n_footer is None and grid.file.is_whole:
            n_footer = count_footer(grid, context, grid.file.start)
        dialect = grid.dialect._replace(notation=notation or "plain", skip_footer=n_footer)
        return grid, replace(plan, dialect=dialect)
    return grid_plan(text_sheet(grid, headings, rows), plan, context)


def _as_text_if_pasted(grid: Grid, options: ReadConfig) -> Grid:
    """A worksheet with lines of a CSV file in its one column, unless that is a column of lists."""
    rows = [] if isinstance(grid, Delimited) else grid.rows(MANY_ROWS)
    if share(len(row) == 1 and "," in row[0] for row in rows) <= SOME:
        return grid
    name = next(filter(None, rows))[0]
    is_named = role_of(name) or match_name(name, map(str, options.named_columns))
    if is_named and "," not in name and options.layout != "baskets":
        return grid
    text = "\n".join("".join(row) for row in grid.rows(None))
    return Delimited(
        name=grid.name, dialect=grid.dialect, file=File(grid.name, text.encode(), "utf-8")
    )
