"""Recognising long data, and finding its id and item columns."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
import polars as pl

from itemsift.errors import InputError
from itemsift.reading.heuristics import LIST_LITERAL, is_date, is_key_name, role_of, words_of
from itemsift.reading.options import ReadConfig
from itemsift.reading.plan import Plan
from itemsift.reading.sheet import Sheet
from itemsift.reading.sniff.shapes import filled, groups_items, is_numeric, share
from itemsift.reading.thresholds import (
    ENOUGH_ROWS,
    FEW,
    LIST_CELLS,
    MANY_ROWS,
    MOST,
    MOST_ANSWERS,
    MOST_ATTRIBUTES,
    MOST_CATEGORIES,
    NEARLY_ALL,
    SOME,
)

_CODE = re.compile("(?:id|code|sku|upc|ean|no|nr|num|number|key|ref)$")


def seems_long(
    sheet: Sheet,
    columns: Sequence[int],
    content: Sequence[int],
    ids: Sequence[int],
    aside: Sequence[int],
    options: ReadConfig,
) -> bool:
    """`content` is `columns` without those that number the rows. `aside` are not among either."""
    named_items = _with_role(sheet, columns, "item")
    undated = list(islice((place for place in content if not _is_dates(sheet, place)), 2))
    is_lone = len(undated) == 1 and not aside  # beside covariates, it is a question's answers
    if any(list_separator(sheet, x) for x in (content if is_lone else named_items)):
        return True
    keys = ids or _with_role(sheet, [*columns, *sheet.index], "record", "owner")
    if named_items and not keys and any(_is_dates(sheet, x) for x in [*columns, *aside]):
        keys = _with_role(sheet, aside, "owner")  # a customer's day may be the record
    groups = [ids] if ids else [[key] for key in _with_role(sheet, keys, "record") or keys]
    is_narrow = len(columns) <= MOST_ATTRIBUTES + 1
    if (named_items or ids or is_narrow) and any(_repeats(sheet, group) for group in groups):
        return True
    if named_items and any(_is_unfilled(sheet, key) for key in keys):
        return True
    if ids or options.frequency is not None:  # the rows of a cross-table come in runs too
        return False
    unnamed_keys = [] if keys else [place for place in columns[:2] if place not in named_items]
    if any(_groups(sheet, key, item) for key in unnamed_keys for item in named_items):
        return True
    if sum(len(set(sheet.sample[x])) <= MOST_CATEGORIES for x in columns) > MOST_ATTRIBUTES:
        return False
    pairs = [(a, b) for a in [*columns[:4], *sheet.index] for b in content[:12] if a != b]
    return any(_groups(sheet, key, item) for key, item in pairs) or _is_shuffled(sheet, columns)


def long_plan(
    sheet: Sheet,
    columns: Sequence[int],
    ids: Sequence[int],
    aside: Sequence[int],
    options: ReadConfig,
) -> Plan:
    """The columns set `aside` hold no items, but may be part of the id."""
    columns = [x for x in columns if any(sheet.sample[x]) or role_of(sheet.names[x])]
    items = _items(sheet, columns) if options.item is None else [sheet.find(options.item)]
    others, split = [x for x in [*columns, *sheet.index] if x not in items], options.split
    others += [x for x in aside if is_key_name(sheet.names[x]) or _is_dates(sheet, x)]
    if len(items) == 1:
        keys = ids or _with_role(sheet, others, "record")[:1]
        are_lines = bool(keys) and _repeats(sheet, keys)
        if not (split or are_lines):  # in lines, an item such as "Milk, whole" is no list
            split = list_separator(sheet, items[0])
        if split or re.fullmatch(LIST_LITERAL, sheet.sample[items[0]][0]):
            is_key = options.item is None and keys and not are_lines
            is_key = is_key and sheet.load(keys)[0].codes.min() >= 0
            return Plan("long", items=items, ids=ids or (keys if is_key else []), split=split)
    keys = ids or _keys(sheet, others)
    if len(keys) == 1 and _is_unfilled(sheet, key := keys[0]):
        keys = [] if ids else _changing_with(sheet, key, others)
        if not keys:
            raise InputError(
                f"The column {sheet.listed([key])} seems to be filled only on each record's first "
                "line. Fill it down, or pass layout='table' if each row is a record."
            )
    is_row_a_record = not keys and options.item is not None and options.layout
    if len(items) == 1 and (ids or len(keys) == 1 or is_row_a_record):
        return Plan("long", items=items, ids=keys, split=split)
    raise InputError(_question(sheet, None if ids else keys, items, options))


def counting_rows(plan: Plan, options: ReadConfig) -> Plan:
    """With `frequency`, each row must be a record."""
    if options.frequency is None or not plan.ids:
        return plan
    if options.id or not plan.split:
        raise InputError(
            "frequency= counts rows that are records, and here lines with one id make a "
            "record. For the amounts on order lines, pass quantity=; if each row is a record, "
            "pass layout='table'."
        )
    return replace(plan, ids=())


def list_separator(sheet: Sheet, place: int) -> str | None:
    """What separates the items, if a column's cells are lists."""
    cells = filled(sheet.spread([place])[0])
    if cells and all(re.fullmatch(LIST_LITERAL, cell) for cell in cells):
        return ","
    is_plural = words_of(sheet.names[place])[-1:] in (["items"], ["products"], ["tags"])
    text = "".join(cells)
    for sep in ";|," + " " * is_plural:
        if sep not in text or share(sep in cell for cell in cells) < LIST_CELLS:
            continue
        lists = [[item.strip() for item in cell.split(sep)] for cell in set(cells)]
        firsts, later = {items[0] for items in lists}, {x for items in lists for x in items[1:]}
        is_ragged = len(set(map(len, lists))) > 2
        are_pooled = len(firsts & later) >= max(1, LIST_CELLS * len(firsts))
        if (is_plural and sep != " ") or (are_pooled and (is_ragged or not is_numeric(cells))):
            return sep
    return None


def _with_role(sheet: Sheet, columns: Sequence[int], *roles: str) -> list[int]:
    return [place for place in columns if role_of(sheet.names[place]) in roles]


def _is_dates(sheet: Sheet, place: int) -> bool:
    is_named = {"date", "day", "time", "timestamp"} & {*words_of(sheet.names[place])}
    return bool(is_named) or share(map(is_date, sheet.sample[place][:50])) > MOST


def _repeats(sheet: Sheet, keys: Sequence[int]) -> bool:
    """Whether rows share an id, which is all these columns together."""
    rows = [row for row in zip(*(sheet.sample[key] for key in keys), strict=True) if all(row)]
    if len(keys) > 1 or len(rows) < MANY_ROWS:
        return len(set(rows)) < len(rows)
    return sheet.distinct_share(keys[0]) < 1 - FEW / 2  # a few repeats are slips in a table


def _is_unfilled(sheet: Sheet, key: int) -> bool:
    """Whether ids are written once and then left blank, as a pivot table shows them."""
    cells = sheet.sample[key]
    ids = filled(cells)
    return cells[0] in ids and ENOUGH_ROWS <= len(ids) == len(set(ids)) < (1 - SOME) * len(cells)


def _changing_with(sheet: Sheet, unfilled: int, columns: Sequence[int]) -> list[int]:
    """The first column that gets a new value on just those lines where `unfilled` has one."""
    starts = sheet.load([unfilled])[0].codes >= 0
    for place, (values, codes) in zip(columns, sheet.load(columns), strict=True):
        changes = np.diff(codes, prepend=-1) != 0
        if codes.min() >= 0 and len(values) == starts.sum() and np.array_equal(changes, starts):
            return [place]
    return []


def _determines(sheet: Sheet, place: int, other: int) -> float:
    """The share of the rows with both cells where `other` has the commonest value for `place`."""
    a, b = sheet.load([place, other])
    known = (a.codes >= 0) & (b.codes >= 0)
    pairs = pl.DataFrame({"a": a.codes[known], "b": b.codes[known]}).group_by("a", "b").len()
    commonest = pairs.group_by("a").agg(pl.max("len"))["len"]
    return int(commonest.sum()) / int(known.sum()) if known.any() else 1.0


def _groups(sheet: Sheet, key: int, item: int) -> bool:
    cells = sheet.sample[item]
    is_amount = any("." in cell for cell in cells[:50]) and is_numeric(cells)
    return not is_amount and groups_items(sheet.sample[key], cells)


def _is_shuffled(sheet: Sheet, columns: Sequence[int]) -> bool:
    """Whether the first of two columns has too many values to be an attribute."""
    if len(columns) != 2 or len(set(sheet.sample[columns[0]])) < MOST_ANSWERS:
        return False
    is_amount = any("." in cell for place in columns for cell in sheet.sample[place][:50])
    return not is_amount and _repeats(sheet, columns[:1])


def _items(sheet: Sheet, columns: Sequence[int]) -> list[int]:
    named = _with_role(sheet, columns, "item")
    lists = [place for place in named or columns if list_separator(sheet, place)]
    if named or lists:
        return lists or _code_or_name(sheet, named)
    keys = _with_role(sheet, columns, "record", "owner")
    rest = [place for place in columns if place not in keys and not _is_dates(sheet, place)]
    return rest[1:] if len(rest) == 2 == len(columns) and not sheet.index else rest


def _code_or_name(sheet: Sheet, named: list[int]) -> list[int]:
    """Of a code and its description, the code; or the description, if they match one to one."""
    codes = [place for place in named if _CODE.search("".join(words_of(sheet.names[place])))]
    if len(named) != 2 or len(codes) != 1:
        return named
    code, name = codes[0], named[named[0] == codes[0]]
    fit = min(_determines(sheet, code, name), _determines(sheet, name, code))
    a, b = sheet.load([code, name])
    if fit == 1 and np.array_equal(a.codes < 0, b.codes < 0):
        return [name]
    return codes if fit >= NEARLY_ALL and (a.codes < 0).sum() <= (b.codes < 0).sum() else named


def _keys(sheet: Sheet, columns: Sequence[int]) -> list[int]:
    """The candidates for the id."""
    records, owners = (_with_role(sheet, columns, role) for role in ("record", "owner"))
    records = [place for place in records if _repeats(sheet, [place])] or records
    if len(records) == 1 and all(_determines(sheet, records[0], x) > 1 - FEW / 10 for x in owners):
        return records
    if records or not owners:
        return sorted(records + owners) or (list(columns) if len(columns) == 1 else [])
    # An owner's records may go by date, or by an id of another name.
    ids = [x for x in columns if is_key_name(sheet.names[x]) and not role_of(sheet.names[x])]
    ids = [x for x in ids if _repeats(sheet, [x]) and _determines(sheet, x, owners[0]) > NEARLY_ALL]
    return owners + ids + [place for place in columns if _is_dates(sheet, place)]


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
