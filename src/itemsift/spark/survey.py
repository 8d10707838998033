"""The plan for a DataFrame, and all else that must be settled before its pieces are read apart."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from pyspark.sql import functions as sql

from itemsift.errors import InputError
from itemsift.reading.context import ColumnEncoder, FittedReader, ReadContext
from itemsift.reading.encoders import fit_encoders
from itemsift.reading.layouts.wide import is_partly_unknown
from itemsift.reading.plan import Plan
from itemsift.reading.profiles import tallied
from itemsift.reading.sheet import Sheet, ValueCounts
from itemsift.reading.sniff.header import find_header
from itemsift.reading.sniff.headings import count_subheadings
from itemsift.reading.sniff.sheets import sheet_plan
from itemsift.reading.sources.frames import SeriesSheet
from itemsift.spark.pieces import Pieces, unpacked
from itemsift.spark.values import require_few_values, value_counts

_HEAD_ROWS = 1000


def survey(pieces: Pieces, context: ReadContext) -> tuple[Plan, ReadContext]:
    """The plan, and the context as executors are to have it. `context` gets the notes."""
    context.guessed = context.options.layout is None and context.like is None
    whole = _WholeColumns()
    plan, like = _plan(pieces, whole, context), context.like or FittedReader()
    if plan.layout == "onehot" and context.options.missing == "unknown":
        tallies = whole.count(pieces, plan.items)
        plan = replace(plan, partly_unknown=_partly_unknown(pieces.blank, plan, tallies, context))
    if plan.layout == "table":
        context.rules = like.rules or _encoders(pieces, plan, whole, context)
        ruled = [place for rule in context.rules for place in pieces.blank.matching(rule.name)]
        plan = replace(plan, items=ruled or plan.items)
    settled = FittedReader(rules=context.rules, partly_unknown=like.partly_unknown)
    return plan, ReadContext(context.options, context.from_file, settled)


@dataclass
class _WholeColumns:
    """What has been found out about them, by place."""

    distinct_shares: dict[int, float] = field(default_factory=dict)
    tallies: dict[int, ValueCounts] = field(default_factory=dict)

    def count(self, pieces: Pieces, places: Sequence[int]) -> list[ValueCounts]:
        if new := [place for place in places if place not in self.tallies]:
            self.tallies.update(zip(new, value_counts(pieces, new), strict=True))
        return [self.tallies[place] for place in places]


class _NeedsWholeColumn(Exception):
    """Its argument is a place, for a distinct share, or a list of places, for their tallies."""


@dataclass(kw_only=True)
class _Head(SeriesSheet):
    """The first rows."""

    is_head = True
    whole: _WholeColumns

    def distinct_share(self, place: int) -> float:
        if place not in self.whole.distinct_shares:
            raise _NeedsWholeColumn(place)
        return self.whole.distinct_shares[place]

    def tallies(self, columns: Sequence[int]) -> list[ValueCounts]:
        if not self.whole.tallies.keys() >= {*columns}:
            raise _NeedsWholeColumn(list(columns))
        return [self.whole.tallies[place] for place in columns]


def _plan(pieces: Pieces, whole: _WholeColumns, context: ReadContext) -> Plan:
    """An executor decides it from the first rows, so that not even those come to the driver."""

    def decide(sheet: Sheet) -> tuple[Plan, ReadContext] | Exception:
        head = _Head(**vars(sheet), whole=whole)
        try:
            _confirm_header(head, context)
            return sheet_plan(head, context), context
        except (InputError, _NeedsWholeColumn) as obstacle:
            return obstacle

    while pieces.blank.names:
        rows = pieces.head(_HEAD_ROWS).map(decide, range(len(pieces.blank.names))).collect()
        if not rows:
            break
        outcome = unpacked(rows[0])
        if isinstance(outcome, InputError):
            raise outcome
        if not isinstance(outcome, _NeedsWholeColumn):
            vars(context).update(vars(outcome[1]))
            plan: Plan = outcome[0]
            return plan
        if isinstance(wanted := outcome.args[0], list):
            whole.count(pieces, wanted)
        else:
            share = sql.try_divide(sql.count_distinct(str(wanted)), sql.count(str(wanted)))
            whole.distinct_shares[wanted] = pieces.frame.agg(share).collect()[0][0] or 0
    raise InputError("The data has no records.")


def _confirm_header(head: Sheet, context: ReadContext) -> None:
    """Spark takes the first line of a CSV file for the header, whatever it holds."""
    options = context.options
    if not context.from_file or options.header is False or options.header_rows:
        return
    columns = head.load(range(len(head.names)))
    cells = (column.texts(np.arange(len(column.codes))) for column in columns)
    rows = [list(map(str, head.names)), *map(list, zip(*cells, strict=True))]
    if options.header is None and find_header(rows, options.sep or ",", context) != 0:
        raise InputError("The first line seems to be no header. Pass header=False, or True.")
    if count_subheadings(rows, (), context):
        raise InputError(
            "The second line seems to hold units or labels, which Spark cannot skip. Remove it, "
            "or pass header_rows=1 if it is a record."
        )


def _partly_unknown(
    sheet: Sheet, plan: Plan, tallies: Sequence[ValueCounts], context: ReadContext
) -> list[int]:
    columns = tallied(sheet, plan.items, tallies, context.options)
    places = [column.place for column in columns if is_partly_unknown(column, context)]
    context.partly_unknown = [sheet.names[place] for place in places]
    return places


def _encoders(
    pieces: Pieces, plan: Plan, whole: _WholeColumns, context: ReadContext
) -> list[ColumnEncoder]:
    sheet, bins, tallies = pieces.blank, context.options.bins, whole.count(pieces, plan.items)
    ways = {sheet.find(x): how for x, how in bins.items()} if isinstance(bins, Mapping) else {}
    for place, tally in zip(plan.items, tallies, strict=True):
        how = ways.get(place) if isinstance(bins, Mapping) else bins
        if not isinstance(how, Iterable):  # edges and "log" need no counts
            require_few_values(sheet.names[place], tally)
    columns = tallied(sheet, plan.items, tallies, context.options)
    # The whole column has decided whether 1,234 is a fraction: a piece may hold no clue.
    encoders = fit_encoders(sheet, plan, columns, context).values()
    return [
        replace(encoder, decimal=encoder.mark) if encoder.bins else encoder for encoder in encoders
    ]
