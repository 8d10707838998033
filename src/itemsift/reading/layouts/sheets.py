"""From a sheet to records, in whichever layout the plan says."""

from itemsift.data.transactions import Transactions
from itemsift.reading.context import ReadContext
from itemsift.reading.heuristics import role_of
from itemsift.reading.layouts.frequency import repeat_rows
from itemsift.reading.layouts.long import read_long
from itemsift.reading.layouts.table import read_table
from itemsift.reading.layouts.wide import read_cell_baskets, read_onehot
from itemsift.reading.plan import Plan
from itemsift.reading.sheet import Sheet

READERS = {
    "baskets": read_cell_baskets,
    "long": read_long,
    "onehot": read_onehot,
    "table": read_table,
}


def read_sheet(sheet: Sheet, plan: Plan, context: ReadContext) -> Transactions:
    """The sheet lives on for `record_columns`. Of its cells it keeps those that `mine` looks at."""
    if context.options.frequency is not None:
        repeat_rows(sheet, len(plan.items), context)
    data = READERS[plan.layout](sheet, plan, context)
    kept = {place for name in context.options.design for place in sheet.matching(name)}
    kept |= {c for c in sheet.loaded if role_of(sheet.names[c]) == "owner"}
    if (described := context.options.label_column) is not None:
        kept |= {*plan.items, sheet.find(described)}
    sheet.loaded = {c: x for c, x in sheet.loaded.items() if c in kept}
    sheet.profiles.clear()
    return data
