"""From a sheet to records, in whichever layout."""

from __future__ import annotations

from itemsift.data.transactions import Transactions
from itemsift.errors import InputError
from itemsift.reading.guess import plan_for
from itemsift.reading.job import Job
from itemsift.reading.long import read_long
from itemsift.reading.sheet import Sheet
from itemsift.reading.wide import read_cell_baskets, read_onehot, read_table

_READERS = {
    "baskets": read_cell_baskets,
    "long": read_long,
    "onehot": read_onehot,
    "table": read_table,
}


def read_sheet(sheet: Sheet, job: Job) -> Transactions:
    if not sheet.names or not sheet.sample[0]:
        raise InputError("The data has no records.")
    plan = plan_for(sheet, job)
    if not plan.items:
        raise InputError("No column is left to take items from.")
    job.guessed = job.options.layout is None
    if job.from_file and not sheet.named:
        job.notes.append(
            "Found no header, so columns are numbered; header=True takes the first row."
        )
    return _READERS[plan.layout](sheet, plan, job)
