"""What must be settled for the whole data before its pieces can be read apart."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from pyspark.sql import functions as sql

from itemsift.errors import InputError
from itemsift.reading.attributes import Rule
from itemsift.reading.frames import SeriesSheet
from itemsift.reading.header import find_header
from itemsift.reading.job import Job, Plan, Precedent
from itemsift.reading.layouts import settle_plan
from itemsift.reading.numbers import parse_numbers
from itemsift.reading.sheet import SAMPLE_ROWS, Sheet
from itemsift.reading.table import table_rules
from itemsift.reading.wide import answers, is_partly_unknown
from itemsift.spark.pieces import Pieces, unpacked
from itemsift.spark.values import value_counts


def survey(pieces: Pieces, job: Job) -> tuple[Plan, Job]:
    """The plan, and the job as executors are to do it. `job` gets the notes."""
    plan = _plan(pieces, job)
    like = job.options.like or Precedent()
    if plan.layout == "onehot" and job.options.missing == "unknown":
        plan = plan._replace(partly_unknown=_partly_unknown(pieces, plan, job))
    if plan.layout == "table":
        job.rules = like.rules or _rules(pieces, plan, job)
        ruled = [place for rule in job.rules for place in pieces.blank.matching(rule.name)]
        plan = plan._replace(items=ruled or plan.items)
    settled = Precedent(rules=job.rules, partly_unknown=like.partly_unknown)
    return plan, Job(replace(job.options, like=settled), job.from_file)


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
        head = _Head(**vars(sheet), distinct_shares=shares)
        try:
            _confirm_header(head, job)
            return settle_plan(head, job), job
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
            vars(job).update(vars(outcome[1]))
            return Plan(*outcome[0])
        column = str(place := outcome.args[0])
        share = sql.count_distinct(column) / sql.count(column)
        shares[place] = pieces.frame.agg(share).collect()[0][0]
    raise InputError("The data has no records.")


def _confirm_header(head: Sheet, job: Job) -> None:
    """Spark takes the first line of a CSV file for the header, whatever it holds."""
    if job.from_file and job.options.header is None:
        rows = [list(map(str, head.names)), *map(list, zip(*head.sample, strict=True))]
        if find_header(rows, job.options.sep or ",", job.options) != 0:
            raise InputError("The first line seems to be no header. Pass header=False, or True.")


def _partly_unknown(pieces: Pieces, plan: Plan, job: Job) -> list[int]:
    sheet, (n_rows, counted) = pieces.blank, value_counts(pieces, plan.items, ())
    places = []
    for place, (values, counts) in zip(plan.items, counted, strict=True):
        yes, no = answers(sheet.names[place], values, sheet, job)
        if is_partly_unknown(yes, no, bool(counts.sum() < n_rows), job):
            places.append(place)
    job.partly_unknown = [sheet.names[place] for place in places]
    return places


def _rules(pieces: Pieces, plan: Plan, job: Job) -> list[Rule]:
    sheet, bins = pieces.blank, job.options.bins
    if isinstance(bins, Mapping):
        ways = {sheet.find(name): how for name, how in bins.items()}
    else:
        ways = dict.fromkeys(plan.items, bins)
    fixed = [place for place, how in ways.items() if isinstance(how, Iterable)]  # edges or "log"
    n_rows, counted = value_counts(pieces, plan.items, fixed)
    rules = table_rules(sheet, plan, job, counted, n_rows)
    values = {place: column.values for place, column in zip(plan.items, counted, strict=True)}
    return [_with_decimal_mark(rule, values[place]) for place, rule in rules.items()]


def _with_decimal_mark(rule: Rule, values: pl.Series) -> Rule:
    """The whole column decides whether 1,234 is a fraction: a piece may hold no clue."""
    if rule.bins is None or rule.decimal:
        return rule
    decided, by_point = (parse_numbers(values, rule.name, mark) for mark in (None, "."))
    return replace(rule, decimal="." if np.array_equal(decided, by_point, True) else ",")
