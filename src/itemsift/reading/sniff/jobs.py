"""Columns that seem to have a job that the user has not given them: weights and frequencies."""

import re
from collections.abc import Hashable, Mapping, Sequence

from itemsift.reading.context import ReadContext
from itemsift.reading.heuristics import FLAGS, words_of
from itemsift.reading.numbers import numbers_in
from itemsift.reading.sheet import Sheet
from itemsift.reading.sniff.shapes import filled, share
from itemsift.reading.thresholds import MOST, NEARLY_ALL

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


def weight_columns(sheet: Sheet, columns: Sequence[int], context: ReadContext) -> list[int]:
    """Those named as sampling weights are, unless the user asks for their items."""
    options = context.options
    likely = [x for x in columns if re.search("(?i)w(?:eigh|gh?)?t", str(sheet.names[x]))]
    if options.columns or not likely:
        return []
    binned = {*map(sheet.find, options.bins)} if isinstance(options.bins, Mapping) else ()
    may_be_mass = any(_BODY.intersection(words_of(name)) for name in sheet.names)
    found = []
    for place in likely:
        name, numbers = _joined(sheet.names[place]), numbers_in(filled(sheet.sample[place]))
        is_sure = bool(_SAMPLING.fullmatch(name))
        is_named = is_sure or (re.fullmatch(_UNIT, name) and not may_be_mass)
        are_amounts = share(numbers >= 0) >= NEARLY_ALL and place not in binned
        are_weights = is_sure or (not {*numbers} <= {0, 1} and share(numbers > 0) > MOST)
        if is_named and are_amounts and are_weights:
            found.append(place)
    return found


def offer_jobs(
    sheet: Sheet, columns: Sequence[int], weights: Sequence[int], context: ReadContext
) -> None:
    if context.like:
        return
    context.name("Allowed for in the tests, so giving no items", context.options.design)
    if weights:
        is_weighted = any(_SAMPLING.fullmatch(_joined(name)) for name in context.options.design)
        offer = f"To weight a search, pass weight={sheet.names[weights[0]]!r}; to"
        context.warn(
            f"Left out as sampling weights: {sheet.listed(weights)}. "
            f"{'To' if is_weighted else offer} get items from such a column, name it in bins=."
        )
    if columns and context.options.frequency is None:
        name, cells = sheet.names[columns[-1]], sheet.sample[columns[-1]]
        is_named = _FREQUENCY.fullmatch(str(name).lower())
        if is_named and all(map(str.isdecimal, cells)) and not {*cells} <= FLAGS:
            context.warn(
                f"Each row counts once. If {name} counts the rows, pass frequency={name!r}."
            )


def _joined(name: Hashable) -> str:
    return "".join(words_of(name))
