"""The long layout: a row for each item of a record, or a list of items in one cell."""

from collections import Counter
from collections.abc import Hashable
from functools import partial

import numpy as np
import polars as pl

from itemsift.arrays import Flags, Floats
from itemsift.counting.money import MOST_MONEY, Money
from itemsift.data.transactions import Transactions
from itemsift.errors import InputError
from itemsift.kernels.csr import CSR
from itemsift.reading.context import ReadContext
from itemsift.reading.heuristics import TOTAL, words_of
from itemsift.reading.layouts.records import RecordIndex
from itemsift.reading.numbers import is_marker
from itemsift.reading.options import ReadConfig
from itemsift.reading.plan import Plan
from itemsift.reading.profiles import profiles
from itemsift.reading.sheet import Sheet, as_labels, as_text
from itemsift.reading.splitting import split_cells
from itemsift.reading.thresholds import ENOUGH_ROWS
from itemsift.text import plural


def read_long(sheet: Sheet, plan: Plan, context: ReadContext) -> Transactions:
    options = context.options
    items, *others = sheet.load([*plan.items, *plan.ids])
    quantity = options.quantity is not None
    kept = _is_bought(sheet, context) if quantity else np.ones(len(items.codes), bool)
    if plan.ids:
        identified = np.logical_and.reduce(
            [
                key.by_row(~is_marker(key.values, *sheet.marks(place, options)), False)
                for place, key in zip(plan.ids, others, strict=True)
            ]
        )
        context.dropped(np.count_nonzero(kept & ~identified), "line", "with no id")
        kept &= identified
        if (items.codes < 0).any():
            is_subtotal = (
                as_text(others[0].values).str.contains(r"(?i)(?:^| )(?:sub-?)?total:?$").to_numpy()
            )
            subtotals = others[0].by_row(is_subtotal, False) & (items.codes < 0) & kept
            context.dropped(np.count_nonzero(subtotals), "subtotal")
            kept &= ~subtotals
        records = RecordIndex.by_key(sheet, others, kept)
    elif quantity:
        raise InputError("quantity= needs id=, the column that ties lines into records.")
    else:
        records = RecordIndex.by_row(sheet, len(kept), ())
    del others

    rows = np.arange(len(kept)) if records.of_row is None else records.of_row
    context.dropped(np.count_nonzero((rows >= 0) & (items.codes < 0)), "blank item")
    wanted = (rows >= 0) & (items.codes >= 0)
    rows, codes = (rows, items.codes) if wanted.all() else (rows[wanted], items.codes[wanted])
    if plan.split or items.values.dtype == pl.List:
        lists, values = split_cells(items.values, plan.split)
        taken = lists.take(codes)
        rows, codes = np.repeat(rows, taken.lengths), taken.indices
    else:
        values = items.values
    covers = CSR.from_pairs(rows, codes, records.n_records).transposed(len(values))
    context.dropped(
        len(codes) - len(covers.indices), "repeat", "of an item within a record", loud=False
    )

    ids = f"id: {sheet.listed(plan.ids)}; " if plan.ids else ""
    data = Transactions(
        labels=as_labels(values, sheet.textual),
        covers=covers,
        summary=f"long data ({ids}item: {sheet.listed(plan.items)})",
        **records.details(plan.items, context),
    )
    if values is items.values:  # one item a line
        data.item_columns = {
            str(name): partial(_item_values, sheet, plan.items[0], place, wanted, options)
            for place, name in enumerate(sheet.names)
            if place not in (*plan.items, *plan.ids)
        }
    if options.value:
        if values is not items.values:
            raise InputError("value= takes order lines with one item each, not lists of items.")
        data.money = Money.of_lines(covers, rows, codes, _amounts(sheet, wanted, context))
    marks, has_defaults = sheet.marks(plan.items[0], options)
    if has_defaults and not marks:
        context.name(
            "Kept as items, unless named in na_values=", values.filter(is_marker(values, ()))
        )
    is_marked = is_marker(values, marks, False)
    context.dropped(data.counts[is_marked].sum(), "item", "marked as missing", loud=False)
    if not quantity:
        amounts = (name for name in sheet.names if {"qty", "quantity"} & {*words_of(name)})
        context.name("Did not look for returns, which quantity= drops, in", amounts)
    is_total = (data.counts == data.n_records) & (data.n_records >= ENOUGH_ROWS)
    is_total[is_total] = [bool(TOTAL.fullmatch(x)) for x in as_text(values.filter(is_total))]
    context.dropped(data.counts[is_total].sum(), "subtotal")
    return data.keeping((data.counts > 0) & ~is_marked & ~is_total)


def _amounts(sheet: Sheet, wanted: Flags, context: ReadContext) -> Floats:
    """The money of each wanted line."""
    options, amounts = context.options, np.ones(np.count_nonzero(wanted))
    places = list(map(sheet.find, options.value))
    if len(places) > 2:
        raise InputError("value takes one column, or two to multiply, such as quantity and price.")
    for column in profiles(sheet, places, options):
        numbers, is_used = column.exact_numbers(), np.zeros(len(column.values) + 1, bool)
        is_used[sheet.loaded[column.place].codes[wanted]] = True
        odd = is_used[:-1] & column.known & ~np.isfinite(numbers)
        column.refuse(odd, "value column", "a number")
        with np.errstate(over="ignore"):
            amounts *= column.by_row(numbers, np.nan)[wanted]
    named, is_blank = sheet.listed(places), np.isnan(amounts)
    if is_blank.any():
        context.warn(
            f"Counted no money for {plural(int(is_blank.sum()), 'line')} with a blank in {named}."
        )
        amounts[is_blank] = 0
    if n_negative := np.count_nonzero(amounts < 0):
        context.notes.append(f"Revenue is net of {plural(int(n_negative), 'line')} below zero.")
    if np.abs(amounts).clip(max=2 * MOST_MONEY).sum() > MOST_MONEY:
        raise InputError(f"The money in {named} adds up to more than {MOST_MONEY:.0e}, the limit.")
    return amounts


def _item_values(
    sheet: Sheet, item: int, place: int, wanted: Flags, options: ReadConfig
) -> Counter[tuple[Hashable, Hashable]]:
    """The number of wanted lines by item and by value in another column, without blanks."""
    items, column = sheet.load([item, place])
    if not len(items.codes) == len(column.codes) == len(wanted):
        name = sheet.names[place]
        raise InputError(f"Cannot load the column {name!r}: the data changed after reading.")
    is_known = ~is_marker(column.values, *sheet.marks(place, options))
    rows, width = wanted & column.by_row(is_known, False), max(len(column.values), 1)
    keys = items.codes[rows].astype(np.int64) * width + column.codes[rows]
    keys, counts = np.unique(keys, return_counts=True)
    labels, values = (as_labels(own.values, sheet.textual) for own in (items, column))
    pairs = ((labels[key // width], values[key % width]) for key in keys.tolist())
    return Counter(dict(zip(pairs, counts.tolist(), strict=True)))


def _is_bought(sheet: Sheet, context: ReadContext) -> Flags:
    (column,) = profiles(sheet, [sheet.find(context.options.quantity)], context.options)
    column.refuse(column.is_word, "quantity column", "a number")
    bought: Flags = column.by_row(column.numbers > 0, False)
    context.dropped(np.count_nonzero(~bought), "line", "with no quantity above zero")
    return bought
