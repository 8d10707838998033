"""The plan for a source with columns."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from itemsift.errors import InputError
from itemsift.reading.context import FittedReader, ReadContext
from itemsift.reading.heuristics import is_index_name, role_of
from itemsift.reading.numbers import likely_decimal
from itemsift.reading.options import ReadConfig, unpacked
from itemsift.reading.plan import Plan
from itemsift.reading.sheet import Sheet
from itemsift.reading.sniff.baskets import numbered_names
from itemsift.reading.sniff.layout import layout_plan
from itemsift.reading.sniff.rows import settle_rows
from itemsift.reading.sniff.sample import Sample, extent
from itemsift.reading.sources.delimited import Cells, Grid
from itemsift.reading.sources.text_sheet import TextSheet


def text_sheet(grid: Grid, headings: Sequence[Cells], rows: Sequence[Cells]) -> TextSheet:
    """`rows` are a sample of the data."""
    header = list(headings[0]) if headings else []
    data = Sample.of_data(row for row in rows if row != header).rows
    if header and data and all(extent(row) == len(row) == len(header) + 1 for row in data):
        header = ["", *header]  # R writes no name above its row names
    if not rows or not (header or data):
        raise InputError(f"{grid.name} has {'a header but ' * bool(header)}no rows.")
    return TextSheet(
        names=header or numbered_names(max(map(len, rows))),
        named=bool(header),
        textual=True,
        decimal=likely_decimal(grid.sep),
        grid=grid,
        headings=headings,
    )


def grid_plan(sheet: TextSheet, baskets: Plan | None, context: ReadContext) -> tuple[Sheet, Plan]:
    """`baskets` is the plan for a worksheet that holds baskets."""
    if baskets:
        places = range(len(baskets.names), len(sheet.names))
        sheet.load(places)
        n_footer = settle_rows(sheet, context)
        plan = replace(baskets, names=sheet.names, items=places)
    else:
        if not sheet.named:
            context.notes += ["Found no header, so columns are numbered; header=True takes row 1."]
        ids, columns = _prepare(sheet, context)
        n_footer = settle_rows(sheet, context)
        plan = _settled(sheet, ids, columns, context)
    context.dropped(getattr(sheet.grid, "n_comments", 0), "comment line")
    return sheet, replace(plan, dialect=sheet.grid.dialect._replace(skip_footer=n_footer))


def sheet_plan(sheet: Sheet, context: ReadContext) -> Plan:
    if not sheet.names:
        raise InputError("The data has no records.")
    return _settled(sheet, *_prepare(sheet, context), context)


def _prepare(sheet: Sheet, context: ReadContext) -> tuple[list[int], list[int]]:
    """The id columns that were given, and those that may yield items.

    It loads, in one pass, the columns that sniffing and reading are likely to need.
    """
    options = context.options
    _follow_like(sheet, options, context.like)
    for name in "id", "value", "columns", "exclude", "design":
        setattr(options, name, unpacked(getattr(options, name), sheet.matching))
    options.design = tuple(filter(sheet.matching, dict.fromkeys(options.design)))
    if not context.like:
        options.na_by_column = {
            sheet.names[sheet.find(x)]: own for x, own in options.na_by_column.items()
        }
    ids, aside = list(map(sheet.find, options.id)), list(map(sheet.find, options.set_aside))
    barred = {*ids, *aside, *sheet.index}
    aside += chain.from_iterable(map(sheet.matching, options.design))
    if options.implied_layout != "long":  # the names of columns come off the items to exclude
        barred.update(chain.from_iterable(map(sheet.matching, options.exclude)))
        options.exclude = tuple(name for name in options.exclude if not sheet.matching(name))
    chosen = dict.fromkeys(map(sheet.find, options.columns)) or range(len(sheet.names))
    likely = columns = [place for place in chosen if place not in barred]
    roles = {place: role for place in columns if (role := role_of(sheet.names[place]))}
    has_key = ids or {*roles.values()} - {"item"}
    if options.item is not None:
        wanted = ("owner",) if ids else ("owner", "record")
        likely = [sheet.find(options.item), *(x for x in roles if roles[x] in wanted)]
    elif options.implied_layout in (None, "long") and has_key and "item" in roles.values():
        likely = [x for x in columns if x in roles or is_index_name(sheet.names[x])]
    sheet.load([*ids, *aside, *likely] or [0])
    return ids, columns


def _settled(sheet: Sheet, ids: list[int], columns: list[int], context: ReadContext) -> Plan:
    options, plan = context.options, layout_plan(sheet, ids, columns, context)
    if not plan.items:
        raise InputError("No column is left to take items from.")
    keys, items = (tuple(sheet.names[x] for x in places) for places in (plan.ids, plan.items))
    if options.frequency is not None:
        options.frequency = sheet.names[sheet.find(options.frequency)]
    context.layout, context.roles = plan.layout, {"id": keys}
    if plan.layout == "long":
        context.roles |= {"item": items[0], "split": plan.split, "quantity": options.quantity}
        context.roles |= {"value": options.value} if options.value else {}
    else:
        context.roles["columns"] = () if plan.layout == "baskets" and not options.columns else items
    return replace(plan, names=sheet.names)


def _follow_like(sheet: Sheet, options: ReadConfig, like: FittedReader | None) -> None:
    """Give columns the roles that they had, if this sheet has them and none is given."""
    if like is None:
        return
    if options.frequency is None and like.frequency is not None and sheet.matching(like.frequency):
        options.frequency = like.frequency
    if options.layout not in (None, like.layout) or {*options.named_columns} - {options.frequency}:
        return
    roles = dict(like.roles)
    for role in roles.keys() & {"id", "columns"}:
        roles[role] = tuple(filter(sheet.matching, roles[role]))
    if like.layout == "long":
        if not sheet.matching(roles["item"]) or roles["id"] != like.roles["id"]:
            return
        roles["quantity"] = roles["quantity"] if sheet.matching(roles["quantity"]) else None
        if not all(map(sheet.matching, roles.get("value", ()))):
            del roles["value"]
    elif like.layout != "table" and not roles.get("columns"):
        return
    vars(options).update(roles, layout=like.layout)
