"""From a sheet to records, in whichever layout."""

from __future__ import annotations

from typing import Any

from itemsift.data.transactions import Transactions
from itemsift.errors import InputError
from itemsift.reading.context import FittedReader, Plan, ReadContext
from itemsift.reading.layouts.long import read_long
from itemsift.reading.layouts.table import read_table
from itemsift.reading.layouts.wide import read_cell_baskets, read_onehot
from itemsift.reading.options import ReadConfig, unpacked
from itemsift.reading.sheet import Sheet
from itemsift.reading.sniff.layout import plan_for

READERS = {
    "baskets": read_cell_baskets,
    "long": read_long,
    "onehot": read_onehot,
    "table": read_table,
}


def read_sheet(sheet: Sheet, context: ReadContext) -> Transactions:
    plan = settle_plan(sheet, context)
    return READERS[plan.layout](sheet, plan, context)


def settle_plan(sheet: Sheet, context: ReadContext) -> Plan:
    if not sheet.names or not sheet.sample[0]:
        raise InputError("The data has no records.")
    options = context.options
    context.guessed = options.layout is None and context.like is None
    _follow_like(sheet, options, context.like)
    for name in "id", "columns", "exclude":
        setattr(options, name, unpacked(getattr(options, name), sheet.matching))
    plan = plan_for(sheet, context)
    if not plan.items:
        raise InputError("No column is left to take items from.")
    if context.from_file and not sheet.named:
        context.notes.append("Found no header, so columns are numbered; header=True takes row 1.")
    context.layout, context.roles = plan.layout, _roles(sheet, plan, options)
    return plan


def _roles(sheet: Sheet, plan: Plan, options: ReadConfig) -> dict[str, Any]:
    """The options that give this plan."""
    ids = tuple(sheet.names[place] for place in plan.ids)
    items = tuple(sheet.names[place] for place in plan.items)
    if plan.layout == "long":
        return {"id": ids, "item": items[0], "split": plan.split, "quantity": options.quantity}
    return {"id": ids, "columns": () if plan.layout == "baskets" and not options.columns else items}


def _follow_like(sheet: Sheet, options: ReadConfig, like: FittedReader | None) -> None:
    """Give columns the roles that they had, if this sheet has them and none is given."""
    if like is None or options.layout not in (None, like.layout) or options.named_columns:
        return
    roles = dict(like.roles)
    for role in roles.keys() & {"id", "columns"}:
        roles[role] = tuple(filter(sheet.matching, roles[role]))
    if like.layout == "long":
        if not sheet.matching(roles["item"]) or roles["id"] != like.roles["id"]:
            return
        roles["quantity"] = roles["quantity"] if sheet.matching(roles["quantity"]) else None
    elif like.layout != "table" and not roles.get("columns"):
        return
    vars(options).update(roles, layout=like.layout)
