"""Columns whose cells are lists: `a;b`, `['a', 'b']`, or a frame's own."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

import polars as pl

from itemsift.reading.context import ReadContext
from itemsift.reading.heuristics import LIST_LITERAL, words_of
from itemsift.reading.profiles import Profile, confirmed
from itemsift.reading.sheet import Sheet
from itemsift.reading.thresholds import FEW, LEAST_ROWS, MANY_VALUES, MOST

_SEPARATORS = ";|,"
_MARKS, _LITERAL = re.compile(f"[{_SEPARATORS} ]"), re.compile(LIST_LITERAL)
_Lists = Counter[tuple[str, ...]]  # the distinct cells, cut, with their numbers of rows


def holds_literals(column: Profile) -> bool:
    if column.values.dtype == pl.List:
        return True
    return column.n_words > 0 and all(map(_LITERAL.fullmatch, column.cells))


def list_separator(column: Profile) -> str | None:
    """What separates the items, if the cells may well be lists."""
    if holds_literals(column):
        return ","
    if not _MARKS.search("".join(column.cells)):
        return None
    is_plural = words_of(column.name)[-1:] in (["items"], ["products"], ["tags"])
    for sep in _SEPARATORS + " " * is_plural:
        lists = _cut(column, sep, is_plural)
        if sum(n for items, n in lists.items() if items[1:]) > FEW * lists.total():
            firsts, later = {x[0] for x in lists}, {item for x in lists for item in x[1:]}
            are_pooled = len(firsts & later) > FEW * len(firsts)
            if are_pooled or (is_plural and sep != " "):
                return sep
    return None


def table_lists(sheet: Sheet, columns: Sequence[Profile], context: ReadContext) -> dict[int, str]:
    """By place, what separates the answers in those columns of a table that hold several."""
    options, given = context.options, context.options.split
    asked = {sheet.find(name): sep for name, sep in (options.split_by_column or {}).items()}
    found = {x.place: sep for x in columns if (sep := asked.get(x.place))}
    # A file that declares a column's values says what they are.
    columns = [x for x in columns if x.place not in asked and x.n_words]
    columns = [x for x in columns if given or x.name not in sheet.declared_missing]
    doubted = []
    for column in confirmed(sheet, columns, options):
        if not (sep := given or list_separator(column)):
            continue
        if column.values.dtype == pl.List or _holds_answers(column, sep, bool(given)):
            found[column.place] = sep
        elif not (given or options.implied_layout):
            doubted.append(column.name)
    if given and not found:
        context.warn(f"No column holds lists of answers with {given!r} between them.")
    context.name("Each list is one value, unless split= names its column, in", doubted)
    return found


def _cut(column: Profile, sep: str, may_be_numbers: bool = False) -> _Lists:
    """Nothing if no cell has the separator, or if all are numbers, as `1,5` is."""
    lists = _Lists()
    if (may_be_numbers or column.n_words) and sep in "".join(column.cells):
        for cell, n in column.cells.items():
            lists[tuple(map(str.strip, cell.split(sep)))] += n
    return lists


def _holds_answers(column: Profile, sep: str, is_given: bool) -> bool:
    """Unless the user says so, lists must differ in length, and answers recur in other company."""
    lists, uses = _cut(column, sep), Counter[str]()
    homes = defaultdict(list)  # by answer, the distinct lists that hold it
    for place, (answers, n) in enumerate(lists.items()):
        for answer in filter(None, answers):
            homes[answer].append(place)
            uses[answer] += n
    most = MOST * uses.total()
    if len(uses) > MANY_VALUES and sum(n == 1 for n in uses.values()) > most:
        return False  # free text
    if is_given or holds_literals(column):
        return bool(lists) or holds_literals(column)
    # Parts that never come apart are one answer with a comma in it.
    common = [tuple(own) for own in homes.values() if len(own) >= LEAST_ROWS]
    if sep == " " or len({*map(len, lists)}) < 2 or (sep == "," and len({*common}) < len(common)):
        return False
    return sum(uses[answer] for answer, own in homes.items() if own[1:]) > most
