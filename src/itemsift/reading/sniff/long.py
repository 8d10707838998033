"""Recognising long data, and finding its id and item columns."""

from __future__ import annotations

import re
from collections.abc import Sequence

from itemsift.errors import InputError
from itemsift.reading import heuristics
from itemsift.reading.context import Plan
from itemsift.reading.options import ReadConfig
from itemsift.reading.sheet import Sheet

LIST_LITERAL = r"(?s)^(?:\[.*\]|\{[^:]*\})$"  # as Python, JSON, R or SQL write a list or a set


def seems_long(
    sheet: Sheet, columns: Sequence[int], content: Sequence[int], ids: Sequence[int]
) -> bool:
    """`content` is `columns` without those that number the rows."""
    named_items = _with_role(sheet, columns, "item")
    undated = [place for place in content if not _is_dates(sheet, place)]
    lists = [place for place in content if list_separator(sheet, place)]
    if lists and (len(undated) == 1 or set(lists) & set(named_items)):
        return True
    keys = ids or _with_role(sheet, [*columns, *sheet.index], "record", "owner")
    if keys and (named_items or ids or len(columns) <= 4) and _repeats(sheet, keys, bool(ids)):
        return True
    if named_items and any(_is_unfilled(sheet, key) for key in keys):
        return True
    if ids:
        return False
    unnamed_keys = [] if keys else [place for place in columns[:2] if place not in named_items]
    if any(_groups(sheet, key, item) for key in unnamed_keys for item in named_items):
        return True
    few_valued = [place for place in columns if len(set(sheet.sample[place])) <= 12]
    if len(few_valued) > 3:  # a table that happens to be sorted
        return False
    pairs = [(a, b) for a in [*columns[:4], *sheet.index] for b in content[:12] if a != b]
    return any(_groups(sheet, key, item) for key, item in pairs) or _is_shuffled(sheet, columns)


def long_plan(
    sheet: Sheet, columns: Sequence[int], ids: Sequence[int], options: ReadConfig
) -> Plan:
    quantity = None if options.quantity is None else sheet.find(options.quantity)
    columns = [place for place in columns if place != quantity and any(sheet.sample[place])]
    items = [sheet.find(options.item)] if options.item is not None else _items(sheet, columns)
    split = options.split
    if len(items) == 1 and split is None:
        # With `id`, an item such as "Milk, whole" is no list, unless each id has one row.
        found = list_separator(sheet, items[0])
        keys = ids or _with_role(sheet, columns, "record")
        split = found if found and not (keys and _repeats(sheet, keys, True)) else None
    others = [place for place in [*columns, *sheet.index] if place not in items]
    if len(items) == 1 and (split or sheet.sample[items[0]][0].startswith("[")):
        keys = _with_role(sheet, others, "record")[:1] if options.item is None else []
        is_key = keys and not any(map(heuristics.is_missing, sheet.sample[keys[0]]))
        is_key = is_key and not _repeats(sheet, keys, True)
        return Plan("long", items, ids or (keys if is_key else []), split)
    keys = ids or _keys(sheet, others, items)
    if len(keys) == 1 and _is_unfilled(sheet, keys[0]):
        raise InputError(
            f"The column {sheet.listed(keys)} seems to be filled only on each record's first line. "
            "Fill it down, or pass layout='table' if each row is a record."
        )
    if len(items) == 1 and (ids or len(keys) == 1):
        return Plan("long", items, keys, split)
    if len(items) == 1 and not keys and options.item is not None and options.layout:
        return Plan("long", items)
    raise InputError(_question(sheet, None if ids else keys, items, options))


def list_separator(sheet: Sheet, place: int) -> str | None:
    """What separates the items, if a column's cells are lists."""
    cells = heuristics.filled(sheet.sample[place][:300])
    if cells and all(re.fullmatch(LIST_LITERAL, cell) for cell in cells):
        return ","
    is_plural = heuristics.words_of(sheet.names[place])[-1:] in (["items"], ["products"], ["tags"])
    for sep in ";|," + " " * is_plural:
        if heuristics.share([sep in cell for cell in cells]) < 0.2:
            continue
        lists = [[item.strip() for item in cell.split(sep)] for cell in set(cells)]
        firsts, later = {items[0] for items in lists}, {x for items in lists for x in items[1:]}
        is_ragged = len(set(map(len, lists))) > 2
        if is_plural or (
            len(firsts & later) >= max(1, len(firsts) / 4)
            and (is_ragged or not heuristics.is_numeric(cells))
        ):
            return sep
    return None


def _with_role(sheet: Sheet, columns: Sequence[int], *roles: str) -> list[int]:
    return [place for place in columns if heuristics.role_of(sheet.names[place]) in roles]


def _is_dates(sheet: Sheet, place: int) -> bool:
    is_named = {"date", "day", "time", "timestamp"} & {*heuristics.words_of(sheet.names[place])}
    return (
        bool(is_named)
        or heuristics.share(list(map(heuristics.is_date, sheet.sample[place][:50]))) > 0.8
    )


def _repeats(sheet: Sheet, keys: Sequence[int], together: bool) -> bool:
    """Whether rows share an id: all these columns together, or each one by itself."""
    if not together:
        strongest = _with_role(sheet, keys, "record") or keys
        return all(_repeats(sheet, [key], True) for key in strongest)
    rows = [row for row in zip(*(sheet.sample[key] for key in keys), strict=True) if all(row)]
    if len(set(rows)) < 0.9 * len(rows) or len(keys) > 1 or len(rows) < 30:
        return len(set(rows)) < len(rows)
    return sheet.distinct_share(keys[0]) < 0.95  # shuffled lines repeat only far apart


def _is_unfilled(sheet: Sheet, key: int) -> bool:
    """Whether ids are written once and then left blank, as a pivot table shows them."""
    cells = sheet.sample[key]
    ids = heuristics.filled(cells)
    return cells[0] in ids and 10 <= len(ids) == len(set(ids)) < 0.7 * len(cells)


def _groups(sheet: Sheet, key: int, item: int) -> bool:
    cells = sheet.sample[item]
    is_amount = any("." in cell for cell in cells[:50]) and heuristics.is_numeric(cells)
    return not is_amount and heuristics.groups_items(sheet.sample[key], cells)


def _is_shuffled(sheet: Sheet, columns: Sequence[int]) -> bool:
    """Whether the first of two columns has too many values to be an attribute."""
    if len(columns) != 2 or len(set(sheet.sample[columns[0]])) < 130:
        return False
    is_amount = any("." in cell for place in columns for cell in sheet.sample[place][:50])
    return not is_amount and _repeats(sheet, columns[:1], True)


def _items(sheet: Sheet, columns: Sequence[int]) -> list[int]:
    lists = [place for place in columns if list_separator(sheet, place)]
    named = _with_role(sheet, columns, "item")
    if named or lists:
        return [place for place in named if place in lists] or named or lists
    keys = _with_role(sheet, columns, "record", "owner")
    rest = [place for place in columns if place not in keys and not _is_dates(sheet, place)]
    return rest[1:] if len(rest) == 2 == len(columns) and not sheet.index else rest


def _keys(sheet: Sheet, columns: Sequence[int], items: Sequence[int]) -> list[int]:
    """The candidates for the id. Where only an owner is named, a date may be part of it."""
    named = _with_role(sheet, columns, "record", "owner")
    if _with_role(sheet, named, "record"):
        return named
    if named:
        return named + [place for place in columns if _is_dates(sheet, place)]
    return list(columns) if len(columns) == 1 else []


def _question(
    sheet: Sheet, keys: Sequence[int] | None, items: Sequence[int], options: ReadConfig
) -> str:
    parts = ["This seems to be long data, with one item a row." if not options.layout else ""]
    if keys is not None:
        parts.append("Pass id= with the column or columns that identify a record")
        parts[-1] += f" (perhaps {sheet.listed(keys)})." if keys else "."
    if options.item is None:
        parts.append("Pass item= with the column of items")
        parts[-1] += f" (perhaps {sheet.listed(items)})." if items else "."
    if not options.implied_layout:
        parts.append("If each row is a record, pass layout='table'.")
    parts.append(f"The columns: {sheet.listed(range(len(sheet.names)), 40)}.")
    return " ".join(parts).strip()
