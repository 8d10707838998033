"""One-hot columns, and baskets with an item in each cell."""

from __future__ import annotations

from collections.abc import Hashable

import numpy as np

from itemsift.arrays import Flags
from itemsift.data.transactions import Transactions
from itemsift.errors import InputError
from itemsift.kernels.csr import CSR
from itemsift.reading.context import ReadContext
from itemsift.reading.heuristics import NO, YES
from itemsift.reading.layouts.records import RecordIndex
from itemsift.reading.layouts.table import rows_where, unknowns
from itemsift.reading.numbers import ParsedValues, parse_values
from itemsift.reading.plan import Plan
from itemsift.reading.sheet import Sheet, as_labels
from itemsift.text import plural


def read_onehot(sheet: Sheet, plan: Plan, context: ReadContext) -> Transactions:
    sheet.require_distinct_names(plan.items)
    names = [sheet.names[place] for place in plan.items]
    covers, unknown = [], []
    familiar = context.like.partly_unknown if context.like else ()
    settled = {place for name in familiar for place in sheet.matching(name)}
    settled.update(plan.partly_unknown or ())
    columns = sheet.load(plan.items)
    values = parse_values([column.values for column in columns])
    for place, column, parsed in zip(plan.items, columns, values, strict=True):
        yes, no = answers(sheet, place, parsed, context)
        covers.append(rows_where(column.by_row(yes, False)))
        has_blanks = bool(column.codes.min() < 0)
        seems_so = plan.partly_unknown is None and is_partly_unknown(yes, no, has_blanks, context)
        has_unknown = place in settled or seems_so
        unknown.append(rows_where(column.by_row(~(yes | no), True) if has_unknown else no[:0]))
    details = RecordIndex.by_row(sheet, len(column.codes), plan.ids).details((), context)
    context.partly_unknown = [
        x for x, rows in zip(names, unknown, strict=True) if len(rows.indices)
    ]
    if settled or context.partly_unknown:
        of_item = np.arange(len(names), dtype=np.int32)
        details |= unknowns(names, of_item, unknown, context)
    labels = [str(name).strip() if isinstance(name, str) else name for name in names]
    data = Transactions(
        labels=labels, covers=CSR.stack(covers), summary="one-hot columns", **details
    )
    context.dropped(np.count_nonzero(data.counts == 0), "column", "that no record has", loud=False)
    return data.keeping(data.counts > 0)


def read_cell_baskets(sheet: Sheet, plan: Plan, context: ReadContext) -> Transactions:
    columns = sheet.load(plan.items)
    n_rows = len(columns[0].codes)
    code_of: dict[Hashable, int] = {}
    rows, items = [], []
    for place, column in zip(plan.items, columns, strict=True):
        labels = as_labels(column.values, sheet.textual)
        blanks = {*plan.padding, *sheet.marks(place, context.options)[0]}
        codes = [-1 if x in blanks else code_of.setdefault(x, len(code_of)) for x in labels]
        by_row = column.by_row(np.array(codes, np.int32), -1)
        rows.append(np.flatnonzero(by_row >= 0))
        items.append(by_row[rows[-1]])
    baskets = CSR.from_pairs(np.concatenate(rows), np.concatenate(items), n_rows)
    context.dropped(n_rows * len(columns) - len(baskets.indices), "blank cell", loud=False)
    return Transactions(
        labels=list(code_of),
        covers=baskets.transposed(len(code_of)),
        summary=f"baskets in {plural(len(columns), 'column')}",
        **RecordIndex.by_row(sheet, n_rows, plan.ids).details(plan.items, context),
    )


def is_partly_unknown(yes: Flags, no: Flags, has_blanks: bool, context: ReadContext) -> bool:
    """A blank means absent, unless its column also says no outright: then it is unknown."""
    has_gaps = has_blanks or not np.all(yes | no)
    return bool(context.options.missing == "unknown" and no.any() and has_gaps)


def answers(
    sheet: Sheet, place: int, parsed: ParsedValues, context: ReadContext
) -> tuple[Flags, Flags]:
    """Which values say yes, and which say no. The others count as blanks."""
    numbers = parsed.numbers(context.options.decimal)
    known = parsed.known(*sheet.marks(place, context.options))
    yes, no, is_word = known & (numbers > 0), known & (numbers <= 0), known & np.isnan(numbers)
    words = [word.lower() for word in parsed.texts(is_word)]
    yes[is_word], no[is_word] = [x in YES for x in words], [x in NO for x in words]
    if len(odd := np.flatnonzero(known & ~yes & ~no)):
        raise InputError(
            f"The column {sheet.names[place]!r} holds {parsed.values[int(odd[0])]!r}, which is not "
            "yes, no or a count. Leave it out with exclude= or id=, or pass layout='table'."
        )
    # Among counts, as in a pivot table, a blank is one more zero and tells nothing by contrast.
    return (yes, no) if not np.any(numbers[known] > 1) else (yes, np.zeros_like(no))
