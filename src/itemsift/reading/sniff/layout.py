"""Deciding a sheet's layout and the part that each column plays. In doubt, it asks."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain

from itemsift.errors import InputError
from itemsift.reading import heuristics
from itemsift.reading.context import Plan, ReadContext
from itemsift.reading.sheet import Sheet
from itemsift.reading.sniff.long import list_separator, long_plan, seems_long

_COUNT = re.compile(r"-?\d+(?:[.,]0+)?")


def plan_for(sheet: Sheet, context: ReadContext) -> Plan:
    options = context.options
    ids = [sheet.find(name) for name in options.id]
    columns = _offered(sheet, ids, context)
    layout = options.implied_layout
    labelling = [] if options.columns else _labelling(sheet, columns)
    numbering = [place for place in labelling if heuristics.is_index_name(sheet.names[place])]
    lines = [place for place in columns if place not in numbering]
    if layout == "long":
        return long_plan(sheet, lines, ids, options)
    content = [place for place in columns if place not in labelling]
    if layout is None and content:
        if _is_onehot(sheet, content, context):
            layout = "onehot"
        elif _hold_baskets(sheet, content, bool(options.columns)):
            layout = "baskets"
        elif seems_long(sheet, lines, content, ids):
            return long_plan(sheet, lines, ids, options)
        else:
            _refuse_baskets_among_others(sheet, content)
            _refuse_onehot_among_others(sheet, content, context)
            lists = (sheet.names[place] for place in content if list_separator(sheet, place))
            context.name("Each list is one value, unless item= and split= cut it, in", lists)
    if layout in (None, "table"):
        return Plan(
            "table", [c for c in columns if sheet.names[c] != "" or any(sheet.sample[c])], ids
        )
    context.name(
        "Left out as ids or sizes", (sheet.names[c] for c in labelling if any(sheet.sample[c]))
    )
    keys = [
        place
        for place in labelling
        if heuristics.role_of(sheet.names[place]) in ("record", "owner")
    ]
    rows = list(zip(*(sheet.sample[place] for place in content), strict=True))
    padding = heuristics.padding(rows) if layout == "baskets" else ()
    return Plan(str(layout), content, ids or keys[:1], padding=padding)


def _offered(sheet: Sheet, ids: Sequence[int], context: ReadContext) -> list[int]:
    """The columns that may yield items. Names of columns are taken off the items to exclude."""
    options = context.options
    barred = {*ids, *sheet.index}
    if options.implied_layout != "long":
        barred.update(chain.from_iterable(map(sheet.matching, options.exclude)))
        options.exclude = tuple(name for name in options.exclude if not sheet.matching(name))
    chosen = dict.fromkeys(map(sheet.find, options.columns)) or range(len(sheet.names))
    return [place for place in chosen if place not in barred]


def _labelling(sheet: Sheet, columns: Sequence[int]) -> list[int]:
    """Columns that number the rows, or count their items, or have neither name nor cells."""
    found = [
        place for place in columns if sheet.names[place] == "" and not any(sheet.sample[place])
    ]
    for place in columns if len(columns) > 1 else []:
        name, cells = sheet.names[place], sheet.sample[place]
        if place in found or len(set(cells)) < len(cells) or set(cells) <= heuristics.FLAGS | {""}:
            continue
        is_key = heuristics.is_index_name(name) or heuristics.role_of(name) in ("record", "owner")
        is_key = is_key or (heuristics.is_key_name(name) and not heuristics.role_of(name))
        is_run = all(map(str.isdecimal, cells)) and len(cells) > 4
        is_run = is_run and all(int(cell) == int(cells[0]) + i for i, cell in enumerate(cells))
        if is_key or (place == columns[0] and (is_run or _are_flags(sheet, columns[1:]))):
            found.append(place)
    rest = [place for place in columns if place not in found]
    if len(rest) > 2:
        sizes = [str(len(heuristics.filled(row))) for row in _rows(sheet, rest[1:])]
        stated = (cell.removesuffix(".0") for cell in sheet.sample[rest[0]])
        agreeing = heuristics.share([a == b for a, b in zip(sizes, stated, strict=False)])
        if agreeing > 0.95 and len(set(sizes)) > 1:
            found.append(rest[0])
        if _is_total(sheet, rest):
            found.append(rest[-1])
    return found


def _is_total(sheet: Sheet, columns: Sequence[int]) -> bool:
    """Whether the last column is the margin of a pivot table."""
    if heuristics.words_of(sheet.names[columns[-1]])[-1:] not in (["total"], ["all"], ["sum"]):
        return False
    counts = [
        [int(cell) if cell.isdecimal() else 0 for cell in (x.removesuffix(".0") for x in row)]
        for row in _rows(sheet, columns)
    ]
    return all(sum(row[:-1]) == row[-1] for row in counts) and any(row[-1] > 1 for row in counts)


def _rows(sheet: Sheet, columns: Sequence[int]) -> list[tuple[str, ...]]:
    return list(zip(*(sheet.sample[place][:300] for place in columns), strict=True))


def _answers(sheet: Sheet, place: int) -> set[str]:
    return {cell.lower() for cell in set(sheet.sample[place])}


def _are_flags(sheet: Sheet, columns: Sequence[int]) -> bool:
    allowed = heuristics.FLAGS | heuristics.MISSING
    return len(columns) > 1 and all(_answers(sheet, place) <= allowed for place in columns)


def _is_onehot(sheet: Sheet, columns: Sequence[int], context: ReadContext) -> bool:
    if context.options.missing == "item":
        return False
    markers = heuristics.MISSING | {str(marker).lower() for marker in context.options.na_values}
    answers = [_answers(sheet, place) for place in columns]
    values = set().union(*answers)
    if values <= heuristics.FLAGS | markers and values - markers:
        # Yes and no with gaps is a survey, where a no is an answer worth keeping.
        return not any(cells & markers and cells & {"no", "n"} for cells in answers)
    is_count = all(_COUNT.fullmatch(value) for value in values - markers)
    if not is_count or len(columns) < 2 or _hold_baskets(sheet, columns, False):
        return False
    cells = Counter(chain.from_iterable(sheet.sample[place] for place in columns))
    nothing = markers | {"0", "0.0", "0,0"}
    emptiness = sum(n for cell, n in cells.items() if cell.lower() in nothing) / cells.total()
    if emptiness < 0.4 or heuristics.share([cells & nothing for cells in answers]) < 0.9:
        return False
    if emptiness < 0.6:
        raise InputError(
            "Cannot tell whether these numbers count items or are the answers in a table. "
            "Pass layout='onehot' or layout='table'."
        )
    return True


def _hold_baskets(sheet: Sheet, columns: Sequence[int], chosen: bool) -> bool:
    """Whether the columns are interchangeable places for items."""
    if len(columns) < 2 or any(list_separator(sheet, place) for place in columns[:1]):
        return False
    rows, cells = _rows(sheet, columns), [sheet.sample[place] for place in columns]
    stems = {heuristics.stem_of(sheet.names[place]) for place in columns}
    is_numbered = len(stems) == 1 and None not in stems
    repeating, padded = heuristics.repeating(rows), heuristics.padded(rows)
    if is_numbered and heuristics.role_of(min(map(str, stems))) == "item":
        return len(set(chain(*rows)) - heuristics.FLAGS) > 7 or repeating < 0.3
    if any(map(heuristics.is_numeric, cells)):
        is_whole = all(cell.isdecimal() for cell in heuristics.filled(list(chain(*rows))))
        is_draw = is_whole and not repeating and heuristics.pooled(cells)
        return is_draw and (not sheet.named or (len(rows) >= 30 and (is_numbered or chosen)))
    if not sheet.named:
        return repeating < 0.3 and (padded or heuristics.pooled(cells) or len(rows) < 10)
    return (
        repeating < 0.1
        and heuristics.pooled(cells)
        and (is_numbered or (padded and (chosen or stems == {None})))
    )


def _refuse_baskets_among_others(sheet: Sheet, columns: Sequence[int]) -> None:
    stems = Counter(heuristics.stem_of(sheet.names[place]) for place in columns)
    for stem in stems.keys() - {None, "column", ""}:
        group = [place for place in columns if heuristics.stem_of(sheet.names[place]) == stem]
        if len(group) > 2 and _hold_baskets(sheet, group, False):
            others = [place for place in columns if place not in group]
            raise InputError(
                f"These columns seem to hold baskets: {sheet.listed(group)}. The others do not: "
                f"{sheet.listed(others, 20)}. Pass layout='baskets' with columns=, or "
                "layout='table'."
            )


def _refuse_onehot_among_others(sheet: Sheet, columns: Sequence[int], context: ReadContext) -> None:
    others = [place for place in columns if not _answers(sheet, place) <= heuristics.FLAGS]
    flags = [cell.lower() for row in _rows(sheet, sorted({*columns} - {*others})) for cell in row]
    is_sparse = heuristics.share([cell in heuristics.NO or cell[0] == "0" for cell in flags]) > 0.8
    if is_sparse and 0 < len(others) <= len(columns) // 8 and context.options.missing != "item":
        raise InputError(
            f"The columns seem to be one-hot, except for: {sheet.listed(others)}. Name those in "
            "id= or exclude=, or pass layout='table'."
        )
