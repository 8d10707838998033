"""Recognising long data, and finding its id and item columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, product

import numpy as np

from itemsift.arrays import Ints
from itemsift.errors import InputError
from itemsift.reading import heuristics, thresholds
from itemsift.reading.heuristics import is_date, is_index_name, is_key_name, role_of, words_of
from itemsift.reading.options import ReadConfig
from itemsift.reading.plan import Plan, undecided
from itemsift.reading.profiles import Profile, profiles
from itemsift.reading.sheet import CodedColumn, Sheet
from itemsift.reading.sniff.baskets import PAIRS_OR_LINES
from itemsift.reading.sniff.lists import holds_literals, list_separator
from itemsift.reading.sniff.sample import share
from itemsift.reading.thresholds import ENOUGH_ROWS, FEW, MOST, MOST_CATEGORIES, NEARLY_ALL, SOME

_CODE = re.compile("(?:id|code|sku|upc|ean|no|nr|num|number|key|ref)$")
_MEASURES = {"age", "year", "score"}  # whole numbers that often come first, and are no ids


@dataclass
class OrderLines:
    """A sheet, seen as long data. Columns go by place, and are loaded only if need be."""

    sheet: Sheet
    places: Sequence[int]  # the columns that may hold the items
    ids: Sequence[int]  # those that the user gave
    aside: Sequence[int]  # these hold no items, but may be part of the id
    options: ReadConfig

    def __post_init__(self) -> None:
        named = [x for x in self.places if is_index_name(self.sheet.names[x])]
        named = named if len(self.places) > 1 and self.options.item is None else []
        numbering = [x.place for x in profiles(self.sheet, named, self.options) if x.holds_ids]
        self.places = [place for place in self.places if place not in numbering]

    def are_named(self) -> bool:
        """Whether rows share an id, and the names say which columns hold it and the items."""
        keys = self._named_keys()
        if not (keys and self._with_role(self.places, "item")):
            return False
        # With few values, they could be the counts of words such as `order` and `title`.
        is_varied = (len(x.values) > MOST_CATEGORIES for x in self.sheet.load(keys[0]))
        return any(is_varied) and any(map(self._repeats, keys))

    def are_likely(self, content: Sequence[Profile]) -> bool:
        """`content` are the columns that do not number the rows."""
        items, keys = [x for x in content if x.role == "item"], self._named_keys()
        undated = list(islice((x for x in content if not self._is_dates(x.place)), 2))
        is_lone = len(undated) == 1 and not self.aside  # beside covariates, it is a question's
        if any(map(list_separator, content if is_lone else items)):
            return True
        if items and not keys and any(map(self._is_dates, [*self.places, *self.aside])):
            keys = [[x] for x in self._with_role(self.aside, "owner")]  # with a day, the record
        is_narrow = len(self.places) <= thresholds.MOST_ATTRIBUTES + 1
        if (items or self.ids or is_narrow) and any(map(self._repeats, keys)):
            return True
        if items and any(self._is_unfilled(key[0]) for key in keys):
            return True
        if self.ids or self.options.frequency is not None:  # a cross-table's rows group too
            return False
        n_attributes = sum(len(x.values) <= MOST_CATEGORIES for x in content)
        if n_attributes <= thresholds.MOST_ATTRIBUTES:
            return self._has_unnamed_key(content[: thresholds.ITEM_COLUMNS])
        return not keys and self._has_unnamed_key(items)

    def plan(self) -> Plan:
        options, ids, split = self.options, self.ids, self.options.split
        items = self._items() if options.item is None else [self.sheet.find(options.item)]
        others = [x for x in [*self.places, *self.sheet.index] if x not in items]
        others += [x for x in self.aside if is_key_name(self.sheet.names[x]) or self._is_dates(x)]
        if len(items) == 1:
            keys, column = ids or self._with_role(others, "record")[:1], self._profile(items[0])
            if not len(column.values) and not self.sheet.is_head:
                raise InputError(f"The column of items, {column.name!r}, is blank in every row.")
            separator = split or list_separator(column)
            are_lines = bool(keys and separator) and self._repeats(keys)
            split = split if are_lines else separator  # in lines, "Milk, whole" is no list
            if split or holds_literals(column):
                is_key = options.item is None and options.frequency is None and not are_lines
                is_key = is_key and all(x.codes.min() >= 0 for x in self.sheet.load(keys))
                return self._planned(items, ids or (keys if is_key else []), split)
        keys = ids or self._keys(others)
        if len(keys) == 1 and self._is_unfilled(key := keys[0]):
            keys = [] if ids else self._changing_with(key, others)
            if not keys:
                raise InputError(
                    f"The column {self.sheet.listed([key])} seems to be filled only on each "
                    "record's first line. Fill it down, or pass layout='table' if each row is a "
                    "record."
                )
        is_row_a_record = not keys and options.item is not None and options.layout
        if len(items) == 1 and (ids or len(keys) == 1 or is_row_a_record):
            return self._planned(items, keys, split)
        raise self._question(keys, items)

    def _planned(self, items: list[int], ids: Sequence[int], split: str | None) -> Plan:
        if ids and self.options.frequency is not None:
            raise InputError(
                "frequency= counts rows that are records, and here lines with one id make a "
                "record. For the amounts on order lines, pass quantity=; if each row is a record, "
                "pass layout='table'."
            )
        return Plan("long", items=items, ids=ids, split=split)

    def _question(self, keys: Sequence[int], items: Sequence[int]) -> InputError:
        def perhaps(places: Sequence[int]) -> str:
            return f" (perhaps {self.sheet.listed(places)})." if places else "."

        parts = [] if self.options.layout else ["This seems to be long data, with one item a row."]
        if not self.ids:
            parts.append(
                f"Pass id= with the column or columns that identify a record{perhaps(keys)}"
            )
        if self.options.item is None:
            parts.append(f"Pass item= with the column of items{perhaps(items)}")
        if not self.options.implied_layout:
            parts.append("If each row is a record, pass layout='table'.")
        parts.append(f"The columns: {self.sheet.listed(range(len(self.sheet.names)), 40)}.")
        return InputError(" ".join(parts))

    def _profile(self, place: int) -> Profile:
        return profiles(self.sheet, [place], self.options)[0]

    def _with_role(self, places: Sequence[int], *roles: str) -> list[int]:
        return [place for place in places if role_of(self.sheet.names[place]) in roles]

    def _named_keys(self) -> list[Sequence[int]]:
        """Each is some columns that together may be the id."""
        places = [*self.places, *self.sheet.index]
        found = self._with_role(places, "record") or self._with_role(places, "owner")
        return [self.ids] if self.ids else [[place] for place in found]

    def _is_dates(self, place: int) -> bool:
        if {"date", "day", "time", "timestamp"} & {*words_of(self.sheet.names[place])}:
            return True
        column = self._profile(place)
        is_text = column.n_words and not column.values.dtype.is_nested()
        return bool(is_text) and share(map(is_date, column.cells)) > MOST

    def _repeats(self, keys: Sequence[int]) -> bool:
        """Whether rows share an id, which is all these columns together."""
        first, *others = self.sheet.load(keys)
        if others or len(first.codes) < thresholds.MANY_ROWS:
            return bool((_joint_counts([first, *others])[1] > 1).any())
        return self.sheet.distinct_share(keys[0]) < thresholds.DISTINCT_IDS

    def _is_unfilled(self, key: int) -> bool:
        """Whether ids are written once and then left blank, as a pivot table shows them."""
        ((values, codes),) = self.sheet.load([key])
        n_filled, most = np.count_nonzero(codes >= 0), (1 - SOME) * len(codes)
        return bool(codes[0] >= 0 and ENOUGH_ROWS <= n_filled == len(values) < most)

    def _changing_with(self, unfilled: int, places: Sequence[int]) -> list[int]:
        """The first column that gets a new value on just those lines where `unfilled` has one."""
        starts = self.sheet.load([unfilled])[0].codes >= 0
        for place, (values, codes) in zip(places, self.sheet.load(places), strict=True):
            changes = np.diff(codes, prepend=-1) != 0
            if codes.min() >= 0 and len(values) == starts.sum() and np.array_equal(changes, starts):
                return [place]
        return []

    def _determines(self, place: int, other: int) -> float:
        """The share of the rows with both cells where `other` has its commonest for `place`."""
        firsts, counts = _joint_counts(self.sheet.load([place, other]))
        starts = np.flatnonzero(np.diff(firsts, prepend=-1))
        return float(np.maximum.reduceat(counts, starts).sum() / counts.sum()) if len(counts) else 1

    def _has_unnamed_key(self, items: Sequence[Profile]) -> bool:
        """Whether a column groups these as orders do. The rows' order can only raise a question."""
        places = [*self.places[: thresholds.KEY_COLUMNS], *self.sheet.index]
        keys = [x for x in map(self._profile, places) if _may_hold_codes(x) and x.role != "item"]
        for key, item in product(keys, filter(_may_hold_codes, items)):
            is_first = key.place == self.places[0] and _MEASURES.isdisjoint(words_of(key.name))
            is_pair = is_first and len(self.places) == 2
            if key is item or (is_sure := _groups(key, item, is_first, is_pair)) is None:
                continue
            if is_pair and not self.sheet.named and not (is_sure and item.n_words):
                raise undecided(PAIRS_OR_LINES, "layout='baskets'", "layout='long'")
            if is_pair and is_sure:
                return True
            raise self._question([key.place], [x.place for x in items if x is not key])
        return False

    def _items(self) -> list[int]:
        """The candidates for the column of items."""
        if named := self._with_role(self.places, "item"):
            lists = [x for x in named if named[1:] and list_separator(self._profile(x))]
            return lists or self._code_or_name(named)
        columns = profiles(self.sheet, self.places, self.options)
        columns = [column for column in columns if column.n_known]
        self.places = [column.place for column in columns]
        rest = [x.place for x in columns if not x.role and not self._is_dates(x.place)]
        is_pair = len(rest) == 2 == len(columns) and not self.sheet.index
        return [x.place for x in columns if list_separator(x)] or rest[is_pair:]

    def _code_or_name(self, named: list[int]) -> list[int]:
        """Of a code and its description, the code; or the description, if they match one to one."""
        codes = [x for x in named if _CODE.search("".join(words_of(self.sheet.names[x])))]
        if len(named) != 2 or len(codes) != 1:
            return named
        code, name = codes[0], named[named[0] == codes[0]]
        fit = min(self._determines(code, name), self._determines(name, code))
        no_code, no_name = (column.codes < 0 for column in self.sheet.load([code, name]))
        if fit == 1 and np.array_equal(no_code, no_name):
            return [name]
        return codes if fit >= NEARLY_ALL and no_code.sum() <= no_name.sum() else named

    def _keys(self, places: Sequence[int]) -> list[int]:
        """The candidates for the id."""
        records, owners = self._with_role(places, "record"), self._with_role(places, "owner")
        records = [place for place in records if self._repeats([place])] or records
        fits = (self._determines(records[0], x) > thresholds.ALL_BUT_SLIPS for x in owners)
        if len(records) == 1 and all(fits):
            return records
        if records:
            return sorted(records + owners)
        columns = [x for x in profiles(self.sheet, places, self.options) if x.n_known]
        if not owners:
            return [columns[0].place] if len(columns) == 1 else []
        # An owner's records may go by date, or by an id of another name.
        ids = [
            x.place
            for x in columns
            if is_key_name(x.name) and not x.role and self._repeats([x.place])
        ]
        ids = [x for x in ids if self._determines(x, owners[0]) > NEARLY_ALL]
        return owners + ids + [place for place in places if self._is_dates(place)]


def _may_hold_codes(column: Profile) -> bool:
    return column.holds_whole_numbers or not column.holds_amounts(False)


def _groups(key: Profile, item: Profile, is_first: bool, is_pair: bool) -> bool | None:
    """True if the items are grouped by the key, False if they may be, and None if not."""
    assert key.column and item.column
    n, n_keys, least = key.n_known, key.n_values, thresholds.LEAST_LINES
    if is_pair and thresholds.MOST_ANSWERS <= n_keys < thresholds.DISTINCT_IDS * n:
        return True
    if not max(thresholds.LEAST_ROWS, n / thresholds.MOST_LINES) <= n_keys <= n / least:
        return None
    counts = _joint_counts([key.column, item.column])[1]
    if not least * len(counts) >= n > len(item.values):
        return None
    # An order lists an item once, so fewer lines agree in both columns than chance would have.
    expected = _n_pairs(key.counts) * _n_pairs(item.counts) / _n_pairs(np.array([n]))
    is_rare = _n_pairs(counts) < FEW * expected and (is_pair or item.n_values > MOST_CATEGORIES)
    n_runs = 1 + np.count_nonzero(np.diff(key.column.codes))
    in_runs = n_runs - 1 < (1 + FEW) * n_keys
    if is_first and n_keys > thresholds.MANY_VALUES:
        is_sure = is_rare and expected >= thresholds.EXPECTED_REPEATS
        if is_sure or item.role == "item" or (is_pair and in_runs):
            return True
        if is_pair and _n_pairs(counts) <= SOME * expected:
            return False
    is_grouped = is_pair and n_runs == n_keys and item.n_words
    if is_grouped and None not in map(heuristics.stem_of, key.cells):  # by a numbered id
        return len(counts) == n
    is_suspect = is_first and is_rare and expected >= SOME * thresholds.EXPECTED_REPEATS
    if is_suspect and heuristics.is_serial(key.numbers[key.known], least_run=ENOUGH_ROWS):
        return False
    are_many = min(n_keys, item.n_values) > MOST_CATEGORIES
    return False if in_runs and (is_first or are_many) else None


def _n_pairs(counts: Ints) -> float:
    return float((counts * (counts - 1.0)).sum() / 2)


def _joint_counts(columns: Sequence[CodedColumn]) -> tuple[Ints, Ints]:
    """By combination with no blank, in order: its code without the last cell, and its rows."""
    is_filled = np.logical_and.reduce([column.codes >= 0 for column in columns])
    keys = columns[0].codes[is_filled].astype(np.int64)
    for values, codes in columns[1:]:
        keys = keys * len(values) + codes[is_filled]
    keys, counts = np.unique(keys, return_counts=True)
    return keys // max(1, len(columns[-1].values)), counts
