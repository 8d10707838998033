"""Deciding a sheet's layout and the part that each column plays. In doubt, it asks."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from itemsift.errors import InputError
from itemsift.reading.context import ReadContext
from itemsift.reading.heuristics import (
    FLAGS,
    MISSING,
    NO,
    YES,
    is_index_name,
    is_key_name,
    role_of,
    stem_of,
    words_of,
)
from itemsift.reading.numbers import parse_values
from itemsift.reading.options import ReadConfig
from itemsift.reading.plan import Plan
from itemsift.reading.refusals import Fences
from itemsift.reading.sheet import Sheet
from itemsift.reading.sniff.baskets import padding
from itemsift.reading.sniff.jobs import offer_jobs, weight_columns
from itemsift.reading.sniff.long import counting_rows, list_separator, long_plan, seems_long
from itemsift.reading.sniff.rows import is_sum
from itemsift.reading.sniff.shapes import filled, is_numeric, padded, pooled, repeating, share
from itemsift.reading.sniff.tables import is_ascending, table_plan
from itemsift.reading.sources.delimited import Cells
from itemsift.reading.thresholds import (
    ENOUGH_ROWS,
    FEW,
    MANY_ROWS,
    MOST_ANSWERS,
    MOST_CATEGORIES,
    NEARLY_ALL,
    ONEHOT_ZEROS,
    SOME,
    TABLE_ZEROS,
)

_COUNT = re.compile(r"-?\d+(?:[.,]0+)?(?:[eE]\+?0+)?")


def layout_plan(sheet: Sheet, ids: list[int], columns: list[int], context: ReadContext) -> Plan:
    """`columns` are those that may yield items."""
    options, layout = context.options, context.options.implied_layout
    unnamed = [
        place for place in columns if sheet.names[place] == "" and not any(sheet.sample[place])
    ]
    empty = {
        x for x, tally in zip(unnamed, sheet.tallies(unnamed), strict=True) if not len(tally.values)
    }
    columns = [place for place in columns if place not in empty]
    design = [x for name in options.design for x in sheet.matching(name) if x in columns]
    weights = weight_columns(sheet, [x for x in columns if x not in design], context)
    aside = design + weights
    columns = [place for place in columns if place not in aside]
    labelling = [] if options.columns or layout == "table" else _labelling(sheet, columns, options)
    lines = [x for x in columns if x not in labelling or not is_index_name(sheet.names[x])]
    content = [place for place in columns if place not in labelling]
    if layout is None and content:
        if _is_onehot(sheet, content, options):
            is_asked = any(_is_answer(sheet, item) for item in options.wanted)
            layout = "table" if is_asked else "onehot"
        elif _hold_baskets(sheet, content, bool(options.columns)):
            layout = "baskets"
        elif seems_long(sheet, lines, content, ids, aside, options):
            layout = "long"
        else:
            _refuse_mixed(sheet, content, options)
    if layout == "long":
        return counting_rows(long_plan(sheet, lines, ids, aside, options), options)
    offer_jobs(sheet, columns, weights, context)
    if layout in (None, "table"):
        plan = table_plan(sheet, ids, columns, weights, context)
        whole = [x for x in content if x not in plan.lists and layout is None]
        lists = (sheet.names[place] for place in whole if list_separator(sheet, place))
        context.name("Each list is one value, unless split= names its column, in", lists)
        return plan
    keys = ids or [x for x in labelling if role_of(sheet.names[x]) in ("record", "owner")][:1]
    left_out = [place for place in labelling if place not in keys]
    context.name(
        "Left out as ids, sizes or totals", (sheet.names[x] for x in labelling), bool(left_out)
    )
    if layout == "onehot":
        _refuse_totals(sheet, content)
    fillers = (
        padding(_rows(sheet, content)) if layout == "baskets" and not options.na_by_column else ()
    )
    return Plan(str(layout), items=content, ids=keys, left_out=left_out + weights, padding=fillers)


def _labelling(sheet: Sheet, columns: Sequence[int], options: ReadConfig) -> list[int]:
    """Columns that number the rows, or count their items."""
    found = []
    are_counted = options.frequency is not None  # then a value that stands once may count often
    for place in columns if len(columns) > 1 else []:
        name, cells = sheet.names[place], sheet.sample[place]
        if len(set(cells)) < len(cells) or {cell.lower() for cell in cells} <= FLAGS | {""}:
            continue
        is_key = is_index_name(name) or role_of(name) in ("record", "owner")
        is_key = is_key or (is_key_name(name) and not role_of(name))
        if are_counted and not is_key:
            continue
        is_key = is_key or (
            is_ascending(sheet, place)
            and not role_of(name)
            and _are_flags(sheet, [x for x in columns if x != place])
        )
        if is_key or (place == columns[0] and (_is_run(cells) or _are_flags(sheet, columns[1:]))):
            found.append(place)
    rest = [place for place in columns if place not in found]
    stated = sheet.sample[rest[0]] if len(rest) > 2 else ()
    if {*stated} - FLAGS and all(map(_COUNT.fullmatch, stated)):
        sizes = [len(filled(row)) for row in _rows(sheet, rest[1:])]
        agree = (str(a) == b.removesuffix(".0") for a, b in zip(sizes, stated, strict=False))
        if share(agree) > NEARLY_ALL and len(set(sizes)) > 1:
            found.append(rest[0])
    if len(rest) > 2 and _is_total(sheet, rest):
        found.append(rest[-1])
    return found


def _is_answer(sheet: Sheet, item: str) -> bool:
    """Whether it is written as a table's items are: `column=value`."""
    return not sheet.matching(item) and bool(sheet.matching(item.partition("=")[0]))


def _is_run(cells: Cells) -> bool:
    numbers = sorted(map(int, filter(str.isdecimal, cells)))
    return len(numbers) == len(cells) > 4 and numbers[-1] - numbers[0] == len(cells) - 1


def _is_total(sheet: Sheet, columns: Sequence[int]) -> bool:
    """Whether the last column is the margin of a pivot table."""
    if words_of(sheet.names[columns[-1]])[-1:] not in (["total"], ["all"], ["sum"]):
        return False
    counts = [
        [int(cell) if cell.isdecimal() else 0 for cell in (x.removesuffix(".0") for x in row)]
        for row in _rows(sheet, columns)
    ]
    return all(sum(row[:-1]) == row[-1] for row in counts) and any(row[-1] > 1 for row in counts)


def _rows(sheet: Sheet, columns: Sequence[int]) -> list[tuple[str, ...]]:
    return list(zip(*(sheet.sample[place][:300] for place in columns), strict=True))


def _are_flags(sheet: Sheet, columns: Sequence[int]) -> bool:
    cells = set().union(*(sheet.sample[place] for place in columns))
    return len(columns) > 1 and {cell.lower() for cell in cells} <= FLAGS | MISSING


class _Answers(NamedTuple):
    """What a whole column holds."""

    are_flags: bool
    are_coded_flags: bool  # they would be, but for refusal codes such as 9
    are_counts: bool
    is_survey: bool  # it has gaps as well as an outright "no", which is then worth keeping
    n_present: int
    n_absent: int


def _answers(sheet: Sheet, columns: Sequence[int], options: ReadConfig) -> Iterator[_Answers]:
    tallies = sheet.tallies(columns)
    values = parse_values([tally.values for tally in tallies])
    for place, parsed, (_, counts, n_blank) in zip(columns, values, tallies, strict=True):
        known, numbers = parsed.known(*sheet.marks(place, options)), parsed.numbers(options.decimal)
        is_word = known & np.isnan(numbers)
        words = [x.lower() for x in parsed.texts(is_word)] if is_word.sum() < MOST_ANSWERS else [""]
        numbers, n_gaps = numbers[known & ~is_word], n_blank + int(counts[~known].sum())
        n_absent = n_gaps + int(counts[known & ~is_word][numbers == 0].sum())
        n_absent += sum(n for word, n in zip(words, counts[is_word], strict=False) if word in NO)
        others = numbers[(numbers != 0) & (numbers != 1)]
        yield _Answers(
            are_flags={*words} <= YES | NO and not len(others),
            are_coded_flags=not words and bool(Fences(-1, 7).are_codes(others).all()),
            are_counts=not words and bool((numbers == np.floor(numbers)).all()),
            is_survey=bool(n_gaps and {"no", "n"} & {*words}),
            n_present=n_blank + int(counts.sum()) - n_absent,
            n_absent=n_absent,
        )


def _share_absent(answers: Sequence[_Answers]) -> float:
    return sum(x.n_absent for x in answers) / max(1, sum(x.n_absent + x.n_present for x in answers))


def _is_onehot(sheet: Sheet, columns: Sequence[int], options: ReadConfig) -> bool:
    """The first rows can only rule it out."""
    marks = chain(options.na_values, *options.na_by_column.values())
    cells = {cell.lower() for cell in set().union(*(sheet.sample[place] for place in columns))}
    cells -= FLAGS | MISSING | {str(mark).lower() for mark in marks}
    if options.missing == "item" or not all(map(_COUNT.fullmatch, cells)):
        return False
    keys = (place for place in columns if role_of(sheet.names[place]) in ("record", "owner"))
    if any(len({*sheet.sample[place]}) > MOST_CATEGORIES for place in keys):  # lines of numbers
        return False
    answers = list(_answers(sheet, columns, options))
    if all(x.are_flags for x in answers):
        return any(x.n_present for x in answers) and not any(x.is_survey for x in answers)
    if len(columns) < 2 or not all(x.are_counts for x in answers):
        return False
    if all(x.are_coded_flags for x in answers):
        return False
    if _share_absent(answers) < TABLE_ZEROS or share(x.n_absent for x in answers) < NEARLY_ALL:
        return False
    if _hold_baskets(sheet, columns, False):
        return False
    if _share_absent(answers) < ONEHOT_ZEROS:
        raise InputError(
            "Cannot tell whether these numbers count items or are the answers in a table. "
            "Pass layout='onehot' or layout='table'."
        )
    return True


def _hold_baskets(sheet: Sheet, columns: Sequence[int], chosen: bool) -> bool:
    """Whether the columns are interchangeable places for items."""
    if len(columns) < 2 or list_separator(sheet, columns[0]):
        return False
    cells = sheet.spread(columns)
    rows, stems = list(zip(*cells, strict=True)), {stem_of(sheet.names[place]) for place in columns}
    is_numbered, repeats = len(stems) == 1 and None not in stems, repeating(rows)
    if is_numbered and role_of(min(map(str, stems))) == "item":  # unless a questionnaire's
        return len(set(chain(*rows)) - FLAGS) > MOST_CATEGORIES or repeats < SOME
    if any(map(is_numeric, cells)):
        is_draw = not repeats and all(map(str.isdecimal, filled(chain(*rows)))) and pooled(cells)
        return is_draw and (not sheet.named or (len(rows) >= MANY_ROWS and (is_numbered or chosen)))
    if not sheet.named:
        return repeats < SOME and (padded(rows) or pooled(cells) or len(rows) < ENOUGH_ROWS)
    are_places = is_numbered or (padded(rows) and (chosen or stems == {None}))
    return repeats < FEW and are_places and pooled(cells)


def _refuse_mixed(sheet: Sheet, columns: Sequence[int], options: ReadConfig) -> None:
    """Baskets or one-hot columns, beside others."""
    stems = {place: stem_of(sheet.names[place]) for place in columns}
    for stem, n_columns in Counter(stems.values()).items():
        group = [place for place in columns if stems[place] == stem] if n_columns > 2 else []
        if stem not in (None, "column", "") and _hold_baskets(sheet, group, False):
            others = [place for place in columns if stems[place] != stem]
            raise InputError(
                f"These columns seem to hold baskets: {sheet.listed(group)}. The others do not: "
                f"{sheet.listed(others, 20)}. Pass layout='baskets' with columns=, or "
                "layout='table'."
            )
    flags = [x for x in columns if {cell.lower() for cell in {*sheet.sample[x]}} <= FLAGS | MISSING]
    if options.missing == "item" or len(flags) < NEARLY_ALL * len(columns):
        return
    answers = dict(zip(flags, _answers(sheet, flags, options), strict=True))
    answers = {place: x for place, x in answers.items() if x.are_flags and not x.is_survey}
    others = [place for place in columns if place not in answers]
    if 0 < len(others) <= FEW * len(columns) and _share_absent([*answers.values()]) > 1 - SOME:
        raise InputError(
            f"The columns seem to be one-hot, except for: {sheet.listed(others)}. Name those in "
            "id= or exclude=, or pass layout='table'."
        )


def _refuse_totals(sheet: Sheet, places: Sequence[int]) -> None:
    columns = sheet.load(places)
    has_counts = len(columns) > 2 and any(len(column.values) > 2 for column in columns)
    if has_counts and len(columns[0].codes) > ENOUGH_ROWS and all(is_sum(x, -1) for x in columns):
        raise InputError(
            "The last row holds the totals of the columns. Remove it (from a file, skip_footer=1)."
        )
