"""What must be settled for the whole data before its pieces can be read apart."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from pyspark.sql import functions as sql

from itemsift.errors import InputError
from itemsift.reading.context import ColumnEncoder, FittedReader, Plan, ReadContext
from itemsift.reading.layouts.sheets import settle_plan
from itemsift.reading.layouts.table import table_rules
from itemsift.reading.layouts.wide import answers, is_partly_unknown
from itemsift.reading.numbers import parse_numbers
from itemsift.reading.sheet import SAMPLE_ROWS, Sheet
from itemsift.reading.sniff.header import find_header
from itemsift.reading.sources.frames import SeriesSheet
from itemsift.spark.pieces import Pieces, unpacked
from itemsift.spark.values import value_counts


def survey(pieces: Pieces, context: ReadContext) -> tuple[Plan, ReadContext]:
    """The plan, and the context as executors are to do it. `context` gets the notes."""
    plan = _plan(pieces, context)
    like = context.like or FittedReader()
    if plan.layout == "onehot" and context.options.missing == "unknown":
        plan = plan._replace(partly_unknown=_partly_unknown(pieces, plan, context))
    if plan.layout == "table":
        context.rules = like.rules or _rules(pieces, plan, context)
        ruled = [place for rule in context.rules for place in pieces.blank.matching(rule.name)]
        plan = plan._replace(items=ruled or plan.items)
    settled = FittedReader(rules=context.rules, partly_unknown=like.partly_unknown)
    return plan, ReadContext(context.options, context.from_file, settled)


class _NeedsWholeColumn(Exception):
    pass


@dataclass(kw_only=True)
class _Head(SeriesSheet):
    """The first rows, and what has been found out about whole columns."""

    distinct_shares: Mapping[int, float]

    def distinct_share(self, place: int) -> float:
        if place not in self.distinct_shares:
            raise _NeedsWholeColumn(place)
        return self.distinct_shares[place]


def _plan(pieces: Pieces, context: ReadContext) -> Plan:
    """An executor decides it from the first rows, so that not even those come to the driver."""
    shares: dict[int, float] = {}

    def decide(sheet: Sheet) -> tuple[Plan, ReadContext] | Exception:
        head = _Head(**vars(sheet), distinct_shares=shares)
        try:
            _confirm_header(head, context)
            return settle_plan(head, context), context
        except (InputError, _NeedsWholeColumn) as obstacle:
            return obstacle

    while pieces.blank.names:
        rows = pieces.head(SAMPLE_ROWS).map(decide, range(len(pieces.blank.names))).collect()
        if not rows:
            break
        outcome = unpacked(rows[0])
        if isinstance(outcome, InputError):
            raise outcome
        if not isinstance(outcome, _NeedsWholeColumn):
            vars(context).update(vars(outcome[1]))
            return Plan(*outcome[0])
        column = str(place := outcome.args[0])
        share = sql.count_distinct(column) / sql.count(column)
        shares[place] = pieces.frame.agg(share).collect()[0][0]
    raise InputError("The data has no records.")


def _confirm_header(head: Sheet, context: ReadContext) -> None:
    """Spark takes the first line of a CSV file for the header, whatever it holds."""
    if context.from_file and context.options.header is None:
        rows = [list(map(str, head.names)), *map(list, zip(*head.sample, strict=True))]
        if find_header(rows, context.options.sep or ",", context) != 0:
            raise InputError("The first line seems to be no header. Pass header=False, or True.")


def _partly_unknown(pieces: Pieces, plan: Plan, context: ReadContext) -> list[int]:
    sheet, (n_rows, counted) = pieces.blank, value_counts(pieces, plan.items, ())
    places = []
    for place, (values, counts) in zip(plan.items, counted, strict=True):
        yes, no = answers(sheet.names[place], values, sheet, context)
        if is_partly_unknown(yes, no, bool(counts.sum() < n_rows), context):
            places.append(place)
    context.partly_unknown = [sheet.names[place] for place in places]
    return places


def _rules(pieces: Pieces, plan: Plan, context: ReadContext) -> list[ColumnEncoder]:
    sheet, bins = pieces.blank, context.options.bins
    if isinstance(bins, Mapping):
        ways = {sheet.find(name): how for name, how in bins.items()}
    else:
        ways = dict.fromkeys(plan.items, bins)
    fixed = [place for place, how in ways.items() if isinstance(how, Iterable)]  # edges or "log"
    n_rows, counted = value_counts(pieces, plan.items, fixed)
    rules = table_rules(sheet, plan, context, counted, n_rows)
    values = {place: column.values for place, column in zip(plan.items, counted, strict=True)}
    return [_with_decimal_mark(rule, values[place]) for place, rule in rules.items()]


def _with_decimal_mark(rule: ColumnEncoder, values: pl.Series) -> ColumnEncoder:
    """The whole column decides whether 1,234 is a fraction: a piece may hold no clue."""
    if rule.bins is None or rule.decimal:
        return rule
    decided, by_point = (parse_numbers(values, rule.name, mark) for mark in (None, "."))
    return replace(rule, decimal="." if np.array_equal(decided, by_point, True) else ",")
