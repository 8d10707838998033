"""One-hot columns, and baskets with an item in each cell."""

from collections.abc import Hashable

import numpy as np

from itemsift.data.transactions import Transactions
from itemsift.kernels.csr import CSR
from itemsift.reading.context import ReadContext
from itemsift.reading.layouts.records import RecordIndex
from itemsift.reading.layouts.table import unknowns
from itemsift.reading.plan import Plan
from itemsift.reading.profiles import Profile, profiles
from itemsift.reading.sheet import Sheet, as_labels
from itemsift.text import plural


def read_onehot(sheet: Sheet, plan: Plan, context: ReadContext) -> Transactions:
    sheet.require_distinct_names(plan.items)
    names = [sheet.names[place] for place in plan.items]
    covers, unknown = [], []
    familiar = context.like.partly_unknown if context.like else ()
    settled = {place for name in familiar for place in sheet.matching(name)}
    settled.update(plan.partly_unknown or ())
    for column in profiles(sheet, plan.items, context.options):
        wanted = "yes, no or a count. Leave it out with exclude= or id=, or pass layout='table'"
        column.refuse(column.known & ~column.yes & ~column.no, "column", wanted)
        covers.append(np.flatnonzero(column.by_row(column.yes, False)))
        seems_so = plan.partly_unknown is None and is_partly_unknown(column, context)
        has_unknown = column.place in settled or seems_so
        unknown.append(np.flatnonzero(column.by_row(~column.known, True) if has_unknown else []))
    details = RecordIndex.by_row(sheet, column.n_rows, plan.ids).details((), context)
    context.partly_unknown = [x for x, rows in zip(names, unknown, strict=True) if len(rows)]
    if settled or context.partly_unknown:
        of_item = np.arange(len(names), dtype=np.int32)
        details |= unknowns(names, of_item, unknown, context)
    labels = [str(name).strip() if isinstance(name, str) else name for name in names]
    data = Transactions(
        labels=labels, covers=CSR.from_arrays(covers), summary="one-hot columns", **details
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


def is_partly_unknown(column: Profile, context: ReadContext) -> bool:
    """A blank means absent, unless its column also says no outright: then it is unknown.

    Among counts, as in a pivot table, a blank is one more zero and tells nothing by contrast.
    """
    has_gaps = column.n_known < column.n_rows and context.options.missing == "unknown"
    return bool(has_gaps and column.no.any() and not (column.numbers > 1).any())
