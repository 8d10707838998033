"""Columns with a job of their own, which yield no items: ids, sizes, totals and weights."""

import re
from collections.abc import Sequence

import numpy as np

from itemsift.reading.context import ReadContext
from itemsift.reading.heuristics import is_serial, words_of
from itemsift.reading.options import ReadConfig
from itemsift.reading.profiles import Profile
from itemsift.reading.sheet import Sheet
from itemsift.reading.sniff.lists import list_separator
from itemsift.reading.thresholds import MOST, NEARLY_ALL, SOME_ROWS

_KIND = "sampl(?:e|ing)|survey|svy|design|final|fin|fnl|base|person|pers?|household|hh|case|resp"
_KIND += (
    "|respondent|pop|population|analysis|replicate|rep|rak(?:ed?|ing)|poststrat|llcp|psp|an|[dp]"
)
_UNIT = "(?:weight|wght|wgt|wt)s?"
# Besides, those of the American Community Survey, NHANES, NHIS and the General Social Survey.
_SAMPLING = re.compile(
    rf"(?:(?:{_KIND})+{_UNIT}|{_UNIT}(?:final|sample|survey)|p?wgtp|wt[a-z]+\dyr|wt[a-z]+prp"
    r"|wtdr2?d|wtfa[a-z]*|wtss[a-z]*|wtfinl)\d*"
)
_BODY = {"height", "ht", "bmi", "length", "width", "waist", "mpg"}  # then `weight` is a mass
_FREQUENCY = re.compile("freq|frequency|counts?|n")


def numbers_rows(column: Profile) -> bool:
    """Lists under a name such as `Basket` may all differ too."""
    return column.holds_ids and not (column.n_words and list_separator(column))


def labelling_columns(columns: Sequence[Profile], options: ReadConfig) -> list[Profile]:
    """Those that number the rows of baskets or one-hot data, or count their items."""
    if len(columns) < 2:
        return []
    found = [x for x in columns if numbers_rows(x) and x.role != "item" and not x.holds_flags]
    if options.frequency is not None:  # a value that stands once may count often
        found = [column for column in found if column.is_named_as_id]
    elif columns[0] not in found and _labels_rows(columns[0], columns[1:]):
        found.insert(0, columns[0])
    rest = [column for column in columns if column not in found]
    if len(rest) > 2 and _is_size(rest[0], rest[1:]):
        found.append(rest[0])
    if len(rest) > 2 and _is_total(rest[-1], rest[:-1]):
        found.append(rest[-1])
    return found


def _labels_rows(first: Profile, rest: Sequence[Profile]) -> bool:
    """Whether it counts them off, or tells them apart beside columns that are of another kind."""
    if not first.is_distinct or first.n_known < first.n_rows or first.holds_flags:
        return False
    are_other = (x.holds_flags or (first.n_words and x.holds_whole_numbers) for x in rest)
    return is_serial(first.numbers, least_run=SOME_ROWS) or (len(rest) > 1 and all(are_other))


def _is_size(first: Profile, rest: Sequence[Profile]) -> bool:
    if not first.holds_whole_numbers or first.holds_flags or first.n_rows <= rest[-1].n_known:
        return False
    sizes = sum(column.by_row(column.known, False) for column in rest)
    agree = sizes == first.by_row(first.numbers, np.nan)
    return bool(len(first.values) > 1 and agree.mean() > NEARLY_ALL)


def _is_total(last: Profile, rest: Sequence[Profile]) -> bool:
    """Whether it is the margin of a pivot table."""
    if words_of(last.name)[-1:] not in (["total"], ["all"], ["sum"]) or last.holds_flags:
        return False
    total = sum(column.by_row(np.nan_to_num(column.numbers), 0) for column in rest)
    return bool((total == last.by_row(last.numbers, 0)).all())


def weight_columns(sheet: Sheet, columns: Sequence[Profile], options: ReadConfig) -> list[Profile]:
    """Those named as sampling weights are, unless the user asks for their items."""
    found, binned = [], sheet.binnings(options)
    for column in [] if options.columns else columns:
        if column.place in binned or not re.search("(?i)w(?:eigh|gh?)?t", str(column.name)):
            continue
        name, counts, n = "".join(words_of(column.name)), column.counts, column.n_known
        is_likely = bool(re.fullmatch(_UNIT, name)) and not column.holds_flags
        is_likely = is_likely and int(counts[column.numbers > 0].sum()) > MOST * n
        is_likely = is_likely and not any(_BODY.intersection(words_of(x)) for x in sheet.names)
        are_amounts = counts[column.numbers >= 0].sum() > NEARLY_ALL * n
        if are_amounts and (is_likely or _SAMPLING.fullmatch(name)):
            found.append(column)
    return found


def offer_jobs(
    sheet: Sheet, columns: Sequence[Profile], weights: Sequence[int], context: ReadContext
) -> None:
    design = context.options.design
    context.name("Allowed for in the tests, so giving no items", design)
    if weights:
        is_weighted = any(_SAMPLING.fullmatch("".join(words_of(name))) for name in design)
        offer = f"To weight a search, pass weight={sheet.names[weights[0]]!r}; to"
        context.warn(
            f"Left out as sampling weights: {sheet.listed(weights)}. "
            f"{'To' if is_weighted else offer} get items from such a column, name it in bins=."
        )
    if columns and context.options.frequency is None:
        last, name = columns[-1], columns[-1].name
        are_counts = last.holds_whole_numbers and not last.holds_flags
        if are_counts and _FREQUENCY.fullmatch(str(name).lower()):
            context.warn(
                f"Each row counts once. If {name} counts the rows, pass frequency={name!r}."
            )
