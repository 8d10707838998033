"""What must be settled for the whole data before its pieces can be read apart."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl
from pyspark.sql import functions as sql

from itemsift.arrays import Ints
from itemsift.errors import InputError
from itemsift.reading.attributes import Rule
from itemsift.reading.frames import SeriesSheet
from itemsift.reading.job import Job, Plan, Precedent
from itemsift.reading.layouts import settle_plan
from itemsift.reading.numbers import parse_numbers
from itemsift.reading.sheet import SAMPLE_ROWS, Column, Sheet
from itemsift.reading.table import table_rules
from itemsift.reading.wide import answers, is_partly_unknown
from itemsift.spark.pieces import Pieces, unpacked

MOST_VALUES = 1_000_000  # in one column of a table


def survey(pieces: Pieces, job: Job) -> tuple[Plan, Job]:
    """The plan, and the job as executors are to do it. `job` gets the notes."""
    plan = _plan(pieces, job)
    options, sheet = job.options, pieces.blank_sheet()
    if plan.layout == "onehot" and options.missing == "unknown":
        n_rows, counted = _value_counts(pieces, plan.items, ())
        partly_unknown = {
            place
            for place, (values, counts) in zip(plan.items, counted, strict=True)
            if is_partly_unknown(
                *answers(sheet.names[place], values, sheet, job), counts.sum() < n_rows, job
            )
        }
        plan = plan._replace(partly_unknown=partly_unknown)
    if plan.layout == "table":
        job.rules = (options.like and options.like.rules) or _rules(pieces, plan, job)
        plan = plan._replace(items=[p for rule in job.rules for p in sheet.matching(rule.name)])
    return plan, Job(replace(options, like=Precedent(rules=job.rules)), job.from_file)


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


def _plan(pieces: Pieces, job: Job) -> Plan:
    """An executor decides it from the first rows, so that not even those come to the driver."""
    shares: dict[int, float] = {}

    def decide(sheet: Sheet) -> tuple[Plan, Job] | Exception:
        try:
            return settle_plan(_Head(**vars(sheet), distinct_shares=shares), job), job
        except (InputError, _NeedsWholeColumn) as obstacle:
            return obstacle

    while pieces.names:
        rows = pieces.head(SAMPLE_ROWS).map(decide, range(len(pieces.names))).collect()
        if not rows:
            break
        outcome = unpacked(rows[0])
        if isinstance(outcome, InputError):
            raise outcome
        if not isinstance(outcome, _NeedsWholeColumn):
            vars(job).update(vars(outcome[1]))
            return Plan(*outcome[0])
        column = str(place := outcome.args[0])
        share = sql.count_distinct(column) / sql.count(column)
        shares[place] = pieces.frame.agg(share).collect()[0][0]
    raise InputError("The data has no records.")


def _rules(pieces: Pieces, plan: Plan, job: Job) -> list[Rule]:
    sheet, bins = pieces.blank_sheet(), job.options.bins
    if isinstance(bins, Mapping):
        ways = {sheet.find(name): how for name, how in bins.items()}
    else:
        ways = dict.fromkeys(plan.items, bins)
    fixed = [place for place, how in ways.items() if isinstance(how, Iterable)]  # edges or "log"
    n_rows, counted = _value_counts(pieces, plan.items, fixed)
    rules = table_rules(sheet, plan, job, counted, n_rows)
    values = {place: column.values for place, column in zip(plan.items, counted, strict=True)}
    return [_with_decimal_mark(rule, values[place]) for place, rule in rules.items()]


def _with_decimal_mark(rule: Rule, values: pl.Series) -> Rule:
    """The whole column decides whether 1,234 is a fraction: a piece may hold no clue."""
    if rule.bins is None or rule.decimal:
        return rule
    decided, by_point = (parse_numbers(values, rule.name, mark) for mark in (None, "."))
    return replace(rule, decimal="." if np.array_equal(decided, by_point, True) else ",")


class _Counted(NamedTuple):
    values: pl.Series
    counts: Ints

    def plus(self, other: _Counted) -> _Counted:
        """Past the limit, values are let go."""
        merged = Column.of(pl.concat([self.values, other.values]))
        counts = np.zeros(len(merged.values), np.int64)
        np.add.at(counts, merged.codes, np.append(self.counts, other.counts))
        return _Counted(merged.values[: MOST_VALUES + 1], counts[: MOST_VALUES + 1])


def _value_counts(
    pieces: Pieces, places: Sequence[int], may_overflow: Sequence[int]
) -> tuple[int, list[_Counted]]:
    counted = pieces.map(partial(_count_piece, places), places).map(unpacked)
    n_rows, columns = counted.treeReduce(
        lambda a, b: (a[0] + b[0], list(map(_Counted.plus, a[1], b[1])))
    )
    for place, column in zip(places, columns, strict=True):
        if len(column.values) > MOST_VALUES and place not in may_overflow:
            raise InputError(
                f"The column {pieces.names[place]!r} has more than {MOST_VALUES:,} different "
                "values. Name it in id= or exclude=, or give its edges in bins=."
            )
    return n_rows, columns


def _count_piece(places: Sequence[int], sheet: Sheet) -> tuple[int, list[_Counted]]:
    columns = sheet.load(places)
    return len(columns[0].codes), [_Counted(c.values, c.value_counts()) for c in columns]
