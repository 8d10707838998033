"""The layouts with a row for each record: tables, one-hot columns and baskets in cells."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from itemsift.arrays import Flags
from itemsift.data.dataset import Columns
from itemsift.data.transactions import Transactions
from itemsift.errors import InputError
from itemsift.kernels.ragged import Ragged
from itemsift.reading import clues
from itemsift.reading.attributes import UNKNOWN, attribute_of, is_marker
from itemsift.reading.guess import Plan
from itemsift.reading.job import Job
from itemsift.reading.numbers import parse_numbers
from itemsift.reading.records import Records
from itemsift.reading.sheet import Column, Sheet, as_labels, as_text
from itemsift.text import plural


def read_table(sheet: Sheet, plan: Plan, job: Job) -> Transactions:
    _require_distinct_names(sheet, plan)
    bins = job.options.bins
    if isinstance(bins, Mapping):
        bins = {sheet.names[sheet.find(name)]: binning for name, binning in bins.items()}
    if sheet.categorical and (bins is None or isinstance(bins, Mapping)):
        bins = dict.fromkeys(sheet.categorical) | (bins or {})
    chosen = tuple(sheet.names[sheet.find(name)] for name in job.options.columns)
    options = replace(job.options, bins=bins, columns=chosen)

    labels, covers, unknown, names = list[str](), list[Ragged](), list[Ragged](), list[str]()
    remarks = defaultdict(list)
    for place, column in zip(plan.items, sheet.load(plan.items), strict=True):
        name, n_rows = sheet.names[place], len(column.codes)
        counts = column.value_counts()
        attribute = attribute_of(
            name, column.values, counts, n_rows, options, likely_decimal=sheet.decimal
        )
        if attribute.remark and (name != "" or len(counts)):
            remarks[attribute.remark].append(name)
        if attribute.labels:
            items = column.by_row(attribute.of_value, attribute.of_blank)
            rows = np.flatnonzero(items >= 0)
            covers.append(Ragged.from_pairs(items[rows], rows, len(attribute.labels)))
            unknown.append(_where(items == UNKNOWN))
            labels += attribute.labels
            names.append(str(name))
    for remark, remarked in remarks.items():
        job.name(remark, remarked)
    if not labels:
        raise InputError(" ".join(["No column yields items; columns= keeps some.", *job.notes]))
    if len(set(labels)) < len(labels) - (options.missing == "item") * len(names):
        raise InputError("Two columns yield the same item, as their names hold '='. Rename one.")
    of_item = np.repeat(np.arange(len(names), dtype=np.int32), [part.n_rows for part in covers])
    details = _details(sheet, plan, n_rows, job) | _unknowns(names, of_item, unknown, job)
    data = Transactions(labels=labels, covers=Ragged.stack(covers), summary="a table", **details)
    return data.keeping(data.counts > 0)


def read_onehot(sheet: Sheet, plan: Plan, job: Job) -> Transactions:
    """A blank means absent, unless its column also says no outright: then it is unknown."""
    _require_distinct_names(sheet, plan)
    names = [sheet.names[place] for place in plan.items]
    covers, unknown = [], []
    for name, column in zip(names, sheet.load(plan.items), strict=True):
        yes, no = _answers(name, column.values, sheet, job)
        covers.append(_where(column.by_row(yes, False)))
        has_unknown = no.any() and job.options.missing == "unknown"
        has_unknown = has_unknown and (column.codes.min() < 0 or not np.all(yes | no))
        unknown.append(_where(column.by_row(~(yes | no), True) if has_unknown else no[:0]))
    details = _details(sheet, plan, len(column.codes), job)
    if any(len(rows.values) for rows in unknown):
        of_item = np.arange(len(names), dtype=np.int32)
        details |= _unknowns(list(map(str, names)), of_item, unknown, job)
    labels = [str(name).strip() if isinstance(name, str) else name for name in names]
    data = Transactions(
        labels=labels, covers=Ragged.stack(covers), summary="one-hot columns", **details
    )
    job.dropped(np.count_nonzero(data.counts == 0), "column", "that no record has")
    return data.keeping(data.counts > 0)


def read_cell_baskets(sheet: Sheet, plan: Plan, job: Job) -> Transactions:
    columns = sheet.load(plan.items)
    n_rows = len(columns[0].codes)
    code_of: dict[Hashable, int] = {}
    padding = _padding(sheet, plan)
    rows, items = [], []
    for column in columns:
        labels = as_labels(column.values, sheet.textual)
        codes = [-1 if x in padding else code_of.setdefault(x, len(code_of)) for x in labels]
        by_row = column.by_row(np.array(codes, np.int32), -1)
        rows.append(np.flatnonzero(by_row >= 0))
        items.append(by_row[rows[-1]])
    baskets = Ragged.from_pairs(np.concatenate(rows), np.concatenate(items), n_rows)
    job.dropped(n_rows * len(columns) - len(baskets.values), "blank cell")
    return Transactions(
        labels=list(code_of),
        covers=baskets.transposed(len(code_of)),
        summary=f"baskets in {plural(len(columns), 'column')}",
        **_details(sheet, plan, n_rows, job),
    )


def _padding(sheet: Sheet, plan: Plan) -> set[str]:
    return clues.padding(list(zip(*(sheet.sample[place] for place in plan.items), strict=True)))


def _answers(name: Hashable, values: pl.Series, sheet: Sheet, job: Job) -> tuple[Flags, Flags]:
    """Which values say yes, and which say no. The others are markers of a missing value."""
    if values.dtype == pl.Boolean:
        return values.to_numpy(), ~values.to_numpy()
    words = [word.lower() for word in as_text(values)]
    if not job.options.na_values and clues.FLAGS.issuperset(words):
        no = np.array([word in clues.NO or word[0] == "0" for word in words], bool)
        return ~no, no
    numbers = parse_numbers(values, name, job.options.decimal or sheet.decimal)
    known = ~is_marker(values, job.options.na_values)
    yes = known & ((numbers > 0) | np.isin(words, list(clues.YES)))
    no = known & ((numbers <= 0) | np.isin(words, list(clues.NO)))
    if len(odd := np.flatnonzero(known & ~yes & ~no)):
        raise InputError(
            f"The column {name!r} holds {values[int(odd[0])]!r}, which is not yes, no or a count. "
            "Leave it out with exclude= or id=, or pass layout='table'."
        )
    return yes, no


def _where(flags: Flags) -> Ragged:
    rows = np.flatnonzero(flags)
    return Ragged(np.array([0, len(rows)]), rows.astype(np.int32))


def _details(sheet: Sheet, plan: Plan, n_rows: int, job: Job) -> dict[str, Any]:
    items = set(plan.items) if plan.layout == "baskets" else set()
    others = [place for place in range(len(sheet.names)) if place not in items]
    return Records.by_row(sheet, n_rows, plan.ids).details(others, job.options.na_values)


def _unknowns(names: list[str], of_item: Any, rows: Sequence[Ragged], job: Job) -> dict[str, Any]:
    unknown = Ragged.stack(rows)
    if n_unknown := len(unknown.values):
        affected = (name for name, n in zip(names, unknown.lengths, strict=True) if n)
        job.name(f"{plural(n_unknown, 'unknown cell')} in", affected)
    return {"columns": Columns(names, of_item, unknown.lengths), "unknown": unknown}


def _require_distinct_names(sheet: Sheet, plan: Plan) -> None:
    names = Counter(str(sheet.names[place]).strip() for place in plan.items)
    name, times = names.most_common(1)[0]
    if times > 1:
        raise InputError(f"{times} columns are named {name!r}. Give them different names.")
