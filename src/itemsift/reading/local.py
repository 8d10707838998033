"""Reading a source on this machine: `sniff` makes a plan, and a reader follows it."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from itemsift.data.transactions import Transactions
from itemsift.reading.context import ReadContext
from itemsift.reading.items import pick
from itemsift.reading.sniff.baskets import count_footer
from itemsift.reading.sniff.source import sniff_source
from itemsift.reading.sources.basket_text import read_basket_text
from itemsift.reading.sources.delimited import Delimited
from itemsift.reading.sources.lists import read_lists
from itemsift.reading.sources.matrices import read_matrix
lazy from itemsift.reading.layouts.sheets import read_sheet


def read_source(source: Any, context: ReadContext) -> Transactions:
    opened, plan = sniff_source(source, context)
    if isinstance(opened, Delimited):
        return read_basket_text(opened, plan, context, partial(count_footer, opened, context))
    if plan.items:
        return read_sheet(opened, plan, context)
    if plan.layout == "onehot":
        return read_matrix(opened, context)
    data = read_lists(list(opened.values()) if isinstance(opened, Mapping) else opened, context)
    data.ids = partial(pick, list(opened)) if isinstance(opened, Mapping) else None
    return data
