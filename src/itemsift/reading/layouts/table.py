"""Tables: a column for each attribute, whose items are `column=value`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from itemsift.arrays import Flags, Ints
from itemsift.data.columns import Columns
from itemsift.data.transactions import Transactions
from itemsift.errors import InputError
from itemsift.kernels.csr import CSR
from itemsift.reading.context import ColumnEncoder, Plan, ReadContext
from itemsift.reading.encoders import UNKNOWN, fit_encoder, items_of
from itemsift.reading.layouts.records import RecordIndex
from itemsift.reading.sheet import CodedColumn, Sheet
from itemsift.text import plural


def read_table(sheet: Sheet, plan: Plan, context: ReadContext) -> Transactions:
    like = context.like
    ruled = (
        _old_rules(sheet, like.rules, context)
        if like and like.rules
        else _rules(sheet, plan, context)
    )
    labels, covers, unknown = list[str](), list[CSR](), list[CSR]()
    for rule, column in ruled:
        items = items_of(rule, column.values, sheet.decimal)
        codes = column.by_row(items.of_value, items.of_blank)
        rows = np.flatnonzero(codes >= 0)
        covers.append(CSR.from_pairs(codes[rows], rows, len(items.labels)))
        unknown.append(rows_where(codes == UNKNOWN))
        labels += items.labels
    if len(set(labels)) < len(labels):
        raise InputError("Two columns yield the same item, as their names hold '='. Rename one.")
    context.rules = [rule for rule, _ in ruled]
    of_item = np.repeat(np.arange(len(ruled), dtype=np.int32), [part.n_rows for part in covers])
    data = Transactions(
        labels=labels,
        covers=CSR.stack(covers),
        summary="a table",
        **RecordIndex.by_row(sheet, len(codes), plan.ids).details((), context),
        **unknowns([rule.name for rule in context.rules], of_item, unknown, context),
    )
    return data.keeping(data.counts > 0)


def rows_where(flags: Flags) -> CSR:
    rows = np.flatnonzero(flags)
    return CSR(np.array([0, len(rows)]), rows.astype(np.int32))


def unknowns(
    names: Sequence[Hashable], of_item: Ints, rows: Sequence[CSR], context: ReadContext
) -> dict[str, Any]:
    """The fields of `Transactions` that say where each column is unknown."""
    unknown = CSR.stack(rows)
    affected = (name for name, n in zip(names, unknown.lengths, strict=True) if n)
    context.name(f"{plural(len(unknown.indices), 'unknown cell')} in", affected)
    return {"columns": Columns(list(map(str, names)), of_item, unknown.lengths), "unknown": unknown}


def _rules(
    sheet: Sheet, plan: Plan, context: ReadContext
) -> list[tuple[ColumnEncoder, CodedColumn]]:
    columns = dict(zip(plan.items, sheet.load(plan.items), strict=True))
    counted = ((column.values, column.value_counts()) for column in columns.values())
    rules = table_rules(sheet, plan, context, counted, len(columns[plan.items[0]].codes))
    return [(rule, columns[place]) for place, rule in rules.items()]


def table_rules(
    sheet: Sheet,
    plan: Plan,
    context: ReadContext,
    counted: Iterable[tuple[pl.Series, Ints]],
    n_rows: int,
) -> dict[int, ColumnEncoder]:
    """By place, for the columns that yield items. `counted` is each one's values and counts."""
    sheet.require_distinct_names(plan.items)
    bins = context.options.bins
    if bins is None or isinstance(bins, Mapping):
        given = {sheet.names[sheet.find(name)]: how for name, how in (bins or {}).items()}
        bins = {**dict.fromkeys(sheet.categorical), **given}
    chosen = tuple(sheet.names[sheet.find(name)] for name in context.options.columns)
    options = replace(context.options, bins=bins, columns=chosen)
    rules, remarks = {}, defaultdict(list)
    for place, (values, counts) in zip(plan.items, counted, strict=True):
        name = sheet.names[place]
        rule = fit_encoder(name, values, counts, n_rows, options, sheet.decimal)
        if rule.remark:
            remarks[rule.remark].append(name)
        if not rule.left_out:
            rules[place] = rule
    for remark, names in remarks.items():
        context.name(remark, names)
    if not rules:
        raise InputError(" ".join(["No column yields items; columns= keeps some.", *context.notes]))
    return rules


def _old_rules(
    sheet: Sheet, rules: Sequence[ColumnEncoder], context: ReadContext
) -> list[tuple[ColumnEncoder, CodedColumn]]:
    context.name("Not in this data", (rule.name for rule in rules if not sheet.matching(rule.name)))
    rules = [rule for rule in rules if sheet.matching(rule.name)]
    if not rules:
        raise InputError(f"This data has none of the first data's columns. {context.notes[-1]}")
    return list(zip(rules, sheet.load([sheet.find(rule.name) for rule in rules]), strict=True))
