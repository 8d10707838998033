"""Which group each item is in, for `across=` and `within=`."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from fnmatch import fnmatchcase
from typing import Any

import numpy as np

from itemsift.arrays import Int32s
from itemsift.data.dataset import Dataset
from itemsift.data.derivation import Meaning
from itemsift.data.labels import as_list, match_name
from itemsift.design.repeats import repeating_columns
from itemsift.errors import InputError, shown, whole_number
from itemsift.reading.options import names_file, unpacked
from itemsift.reading.side import line_column, line_rows, read_pairs
from itemsift.reading.sources.opening import is_file

Groups = dict[Hashable, Hashable]  # by label
_SEVERAL = list, tuple, set, frozenset


def groups_of(data: Dataset, source: Any, option: str, as_read: Dataset | None = None) -> Int32s:
    """By item code, the number of its group, or -1 for none.

    Args:
        source: a mapping or two-column source from items or columns to groups; a column of the
            order lines; a mapping from groups to lists of names; a list of groups, each some names
            or a pattern; "auto", for columns that nearly repeat each other; or a level of the
            data's hierarchy.
        option: its name, for messages.
        as_read: the data before categories and negations were added, if they were.
    """
    as_read = as_read or data
    if isinstance(source, int | np.integer):
        groups = _at_level(data, whole_number(option, source), option)
    else:
        groups = _Names(as_read, data, option).groups(source)
    if as_read.columns:  # a column that is in no group is one by itself
        columns = zip(as_read.labels, as_read.column_of.tolist(), strict=True)
        groups = {label: (_Names, column) for label, column in columns if column >= 0} | groups
    if data.derivation is not None:
        groups = _with_derived(data, groups)
    numbers: dict[Hashable, int] = {None: -1}
    found = (numbers.setdefault(groups.get(label), len(numbers) - 1) for label in data.labels)
    return np.fromiter(found, np.int32, data.n_items)


def is_auto(data: Dataset, source: Any) -> bool:
    return isinstance(source, str) and source == "auto" and not line_column(data, source)


def _at_level(data: Dataset, level: int, option: str) -> Groups:
    lineage = data.lineage
    depth = lineage.hierarchy.depth(lineage.read_labels)
    if not depth:
        raise InputError(f"{option}={level} is a level of a hierarchy, but there is none.")
    if level > depth:
        raise InputError(f"As a level, {option} must be from 1 to {depth}, not {level}.")
    return {label: lineage.hierarchy.at_level(label, level) for label in lineage.read_labels}


def _with_derived(data: Dataset, groups: Groups) -> Groups:
    """A category is in the group that all its items are in, and a negation in that of its item."""
    lineage, of_members = data.lineage, defaultdict[Meaning, set[Hashable]](set)
    for label in lineage.read_labels:
        for meaning in lineage.implied_by(label):
            of_members[meaning].add(groups.get(label))
    meanings = {label: lineage.meaning(label) for label in data.labels}
    shared = {meaning: own.pop() for meaning, own in of_members.items() if len(own) == 1}
    named = groups.keys() - lineage.read_labels  # category 5 is not product 5
    shared |= {x: groups[label] for label, x in meanings.items() if label in named}
    return {label: shared.get(meaning.positive) for label, meaning in meanings.items()}


class _Names:
    """Finds the items that the names of a grouping stand for."""

    def __init__(self, as_read: Dataset, data: Dataset, option: str) -> None:
        self._as_read, self._data, self._option = as_read, data, option
        self._has_columns = as_read.layout in ("table", "onehot")
        names = as_read.columns.names if as_read.columns else ()
        # A column that gives no items, such as a covariate, may be named all the same.
        others = as_read.record_column_names if as_read.layout == "table" else ()
        self._columns: dict[str, list[Hashable]] = {name: [] for name in (*others, *names)}
        for label, column in zip(as_read.labels, as_read.column_of.tolist(), strict=True):
            if column >= 0:
                self._columns[names[column]].append(label)

    def groups(self, source: Any) -> Groups:
        data, option = self._as_read, self._option
        if is_auto(data, source):
            return self._listed(enumerate(repeating_columns(data)))
        if isinstance(source, str) and (column := line_column(data, source)):
            return self._paired(line_rows(data, [column]))
        if isinstance(source, Mapping) and self._is_by_group(source):
            return self._listed(source.items())
        if isinstance(source, str) and not names_file(source):
            source = [source]
        if isinstance(source, _SEVERAL) and not self._are_pairs(source):
            if lone := [x for x in source if len(self._parts(x)) == 1 and self._exactly(x)]:
                raise InputError(
                    f"In {option}, {shown(lone[0])} would be a group by itself. List a group's "
                    "names together, as in [['a', 'b']] or 'a,b', or give a pattern such as 'BP*'."
                )
            return self._listed(enumerate(source))
        return self._paired(read_pairs(source, option), has_header=is_file(source))

    def _is_by_group(self, mapping: Mapping[Any, Any]) -> bool:
        """Whether its keys are the groups, and its values their members."""
        if any(isinstance(value, list | set) for value in mapping.values()):
            return True
        is_known = (self._exactly(key) or self._matching(key) for key in mapping)
        return self._has_columns and bool(mapping) and not any(is_known)

    def _are_pairs(self, rows: Iterable[Any]) -> bool:
        """Whether they are an item and its group each, and not groups of two."""
        if not all(isinstance(row, list | tuple) and len(row) == 2 for row in rows):
            return False
        groups = [row[1] for row in rows]
        if not all(isinstance(group, Hashable) for group in groups):
            return False
        return len(set(groups)) < len(groups)

    def _paired(self, pairs: Iterable[Any], has_header: bool = False) -> Groups:
        """Products that were never sold may be listed, but a table's columns must exist."""
        groups: Groups = {}
        for place, (name, group) in enumerate(pairs):
            labels = self._exactly(name)
            if labels is None and self._has_columns and isinstance(name, str):
                labels = self._matching(name)
                is_column = self._as_read.layout == "table" and "=" not in name
                if labels is None and is_column and (place or not has_header):
                    raise self._unknown(name)
            self._add(groups, labels or (), group)
        if not groups and self._data.n_items:
            example = self._data.items[0]
            raise InputError(
                f"{self._option} gives a group to none of the data's items, such as {example!r}."
            )
        return groups

    def _listed(self, members: Iterable[tuple[Hashable, Any]]) -> Groups:
        groups: Groups = {}
        for group, names in members:
            for name in self._parts(names):
                labels = self._exactly(name)
                if labels is None and (labels := self._matching(name)) is None:
                    raise self._unknown(name)
                self._add(groups, labels, group)
        return groups

    def _add(self, groups: Groups, labels: Iterable[Hashable], group: Hashable) -> None:
        for label in labels if group is not None else ():
            if groups.setdefault(label, group) != group:
                raise InputError(f"In {self._option}, {label!r} is in two groups.")

    def _parts(self, names: Any) -> tuple[Hashable, ...]:
        if not all(isinstance(name, Hashable) for name in as_list(names)):
            raise InputError(f"In {self._option}, a group is a list of names, not {shown(names)}.")
        return unpacked(as_list(names), lambda x: self._exactly(x) or self._matching(x))

    def _exactly(self, name: Any) -> list[Hashable] | None:
        if not isinstance(name, Hashable):
            return None
        for data in self._as_read, self._data:
            if (label := data.spelled(name)) in data.code_of:
                return [label]
        column = match_name(name, self._columns)
        return None if column is None else self._columns[column]

    def _matching(self, pattern: Hashable) -> list[Hashable] | None:
        """The items of the columns that fit a pattern or, if there are none, the items that do."""
        if not isinstance(pattern, str) or not {*pattern} & {*"*?["}:
            return None

        def fits(name: Hashable) -> bool:
            return fnmatchcase(str(name).casefold(), pattern.casefold())

        if columns := list(filter(fits, self._columns)):
            return [label for column in columns for label in self._columns[column]]
        data = self._as_read
        return [data.labels[code] for name, code in data.code_of.items() if fits(name)] or None

    def _unknown(self, name: Hashable) -> InputError:
        return InputError(f"In {self._option}, {shown(name)} fits no column, item or file.")
