"""Tables: a column for each attribute, whose items are `column=value`."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from itemsift.arrays import Ints
from itemsift.data.columns import Columns
from itemsift.data.transactions import Transactions
from itemsift.errors import InputError
from itemsift.kernels.csr import CSR
from itemsift.reading.context import ColumnEncoder, ReadContext
from itemsift.reading.encoders import UNKNOWN, answers_of, fit_encoders, items_of
from itemsift.reading.layouts.records import RecordIndex
from itemsift.reading.plan import Plan
from itemsift.reading.profiles import profiles
from itemsift.reading.sheet import Sheet
from itemsift.text import plural


def read_table(sheet: Sheet, plan: Plan, context: ReadContext) -> Transactions:
    if context.like and context.like.rules:
        encoders = _familiar(sheet, context.like.rules, context)
    else:
        encoders = fit_encoders(sheet, plan, profiles(sheet, plan.items, context.options), context)
    context.rules = list(encoders.values())
    columns = profiles(sheet, list(encoders), context.options)
    labels, covers, unknown = list[str](), list[CSR](), list[Ints]()
    for encoder, column in zip(context.rules, columns, strict=True):
        if encoder.split:
            answers, lists, is_unknown = answers_of(encoder, column.values)
            codes = column.by_row(np.arange(len(column.values)), len(column.values))
            covers.append(lists.transposed(len(answers), codes))
            unknown.append(np.flatnonzero(is_unknown[codes]))
            labels += answers
            continue
        items = items_of(encoder, column)
        codes = column.by_row(items.of_value, items.of_blank)
        rows = np.flatnonzero(codes >= 0)
        covers.append(CSR.from_pairs(codes[rows], rows, len(items.labels)))
        unknown.append(np.flatnonzero(codes == UNKNOWN))
        labels += items.labels
    if len(set(labels)) < len(labels):
        raise InputError("Two columns yield the same item, as their names hold '='. Rename one.")
    of_item = np.repeat(np.arange(len(covers), dtype=np.int32), [part.n_rows for part in covers])
    data = Transactions(
        labels=labels,
        covers=CSR.stack(covers),
        summary="a table",
        **RecordIndex.by_row(sheet, len(codes), plan.ids).details((), context),
        **unknowns([rule.name for rule in context.rules], of_item, unknown, context),
    )
    return data.keeping(data.counts > 0)


def unknowns(
    names: Sequence[Hashable], of_item: Ints, rows: Sequence[Ints], context: ReadContext
) -> dict[str, Any]:
    """The fields of `Transactions` that say where each column is unknown."""
    unknown = CSR.from_arrays(rows)
    affected = (name for name, n in zip(names, unknown.lengths, strict=True) if n)
    context.name(f"{plural(len(unknown.indices), 'unknown cell')} in", affected)
    return {"columns": Columns(list(map(str, names)), of_item, unknown.lengths), "unknown": unknown}


def _familiar(
    sheet: Sheet, encoders: Sequence[ColumnEncoder], context: ReadContext
) -> dict[int, ColumnEncoder]:
    context.name("Not in this data", (x.name for x in encoders if not sheet.matching(x.name)))
    if found := {sheet.find(x.name): x for x in encoders if sheet.matching(x.name)}:
        return found
    raise InputError(f"This data has none of the first data's columns. {context.notes[-1]}")
