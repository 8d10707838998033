"""The target, and the conditions that rules are made of."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from itemsift.arrays import Code, Codes, Flags, Int64s, Ints
from itemsift.data.cuts import Threshold
from itemsift.data.dataset import Dataset
from itemsift.data.derivation import Translator
from itemsift.data.labels import match_name
from itemsift.errors import InputError
from itemsift.miners.drivers.thresholds import NumericColumns
from itemsift.text import listed


@dataclass(frozen=True)
class Conditions:
    """`data` has an item for each condition, and one for the target."""

    source: Dataset  # with its design and negations, and its numbers still in bins
    data: Dataset
    target: int
    thresholds: dict[Hashable, Threshold]  # by label

    @classmethod
    def resolve(cls, source: Dataset, target: Hashable) -> Self:
        """Every item outside the target's column, with thresholds in place of bins."""
        numeric = NumericColumns(source)
        own: str | None
        if threshold := numeric.named(target):
            target, thresholds = threshold.label, [threshold]
            kept, own = ~_of_column(source, threshold.column), threshold.column
        else:
            code, thresholds, groups = _target_code(source, target), [], _groups(source)
            kept, own = groups != groups[code], _column_names(source)[code]
        meaning = source.lineage.meaning if source.derivation else None
        names = [meaning(label).name for label in source.labels] if meaning else source.labels
        bins = set[str]()
        if (binned := numeric.binned()) and source.load_columns:
            source.load_columns(binned)
        for name in binned:
            if name != own:
                thresholds += numeric.tried(name)
                bins.update(f"{name}={label}" for label in numeric.encoders[name].bins.labels)
        kept &= np.array([name not in bins for name in names], bool)
        if not threshold:
            kept[code], target = True, source.labels[code]
        data = source.keeping(kept).with_thresholds(numeric.cuts(thresholds))
        return cls(source, data, data.code_of[target], {one.label: one for one in thresholds})

    def only(self, labels: Iterable[Hashable], other: Dataset | None = None) -> Self:
        """The target and these conditions, in the same records or in others as they were read."""
        labels = list(dict.fromkeys([self.target_label, *labels]))
        numeric = NumericColumns(self.source)
        named = {label: self.thresholds.get(label) or numeric.named(label) for label in labels}
        thresholds = {label: one for label, one in named.items() if one}
        items = [label for label in labels if label not in thresholds]
        source = other or self.source
        if other is None or other.labels is self.source.labels:
            data = source.keeping(np.isin(np.arange(source.n_items), source.encode(items)))
        else:
            data = other.translated(Translator(self.source.lineage, items))
        data = data.with_thresholds(NumericColumns(source).cuts(thresholds.values()))
        return type(self)(source, data, data.code_of[self.target_label], thresholds)

    def spelled(self, names: Sequence[Hashable]) -> list[Hashable]:
        """The labels of conditions as a user names them."""
        numeric = NumericColumns(self.source)
        labels = [
            one.label
            if (one := numeric.named(name))
            else self.source.itemset(self.source.encode([name]))[0]
            for name in names
        ]
        return list(dict.fromkeys(labels))

    @property
    def target_label(self) -> Hashable:
        return self.data.labels[self.target]

    @cached_property
    def column_names(self) -> list[str | None]:
        """By code."""
        return _column_names(self.data)

    @cached_property
    def groups(self) -> Int64s:
        """By code, a number that the conditions of one column share."""
        return _groups(self.data)

    @cached_property
    def _edges(self) -> Int64s:
        """By code, the rank of its edge from 1, negative for an upper threshold; 0 for an item."""
        own = list(self.thresholds.values())
        ranks = np.unique([one.edge for one in own], return_inverse=True)[1] + 1
        edges = np.zeros(self.data.n_items, np.int64)
        signs = [1 if one.is_lower else -1 for one in own]
        edges[self.data.encode(list(self.thresholds))] = ranks * signs
        return edges

    @cached_property
    def kinds(self) -> Int64s:
        """By code, a number that conditions share if they differ only in their threshold."""
        sided = len(self.groups) + 2 * self.groups + (self._edges > 0)
        return np.where(self._edges == 0, np.arange(len(sided)), sided)

    def clash(self, first: Ints, second: Ints) -> Flags:
        """Whether two codes are of one column, without being the two ends of a range."""
        clashing = np.asarray(self.groups[first] == self.groups[second])
        if clashing.any():
            a, b = self._edges[first[clashing]], self._edges[second[clashing]]
            clashing[clashing] = (a * b >= 0) | (a + b >= 0)
        return clashing

    @cached_property
    def _column_shapes(self) -> Counter[tuple[int, int]]:
        """How many columns have so many conditions and so many cut points."""
        groups, edges = np.delete(self.groups, self.target), np.delete(self._edges, self.target)
        sizes = np.bincount(groups)
        uppers = np.bincount(groups[edges < 0], minlength=len(sizes))
        return Counter(zip(sizes.tolist(), uppers.tolist(), strict=True))

    def n_rules(self, size: int) -> list[int]:
        """How many rules are possible with 0, 1, ... `size` conditions."""
        totals = [1] + [0] * size
        for (singles, n_edges), times in self._column_shapes.items():
            # Of so many alike columns, i give one condition and j give a range.
            terms = [0] * (size + 1)
            for i in range(min(size, times) + 1):
                for j in range((size - i) // 2 + 1):
                    ways = math.comb(times, i) * math.comb(times - i, j)
                    terms[i + 2 * j] += ways * singles**i * math.comb(n_edges, 2) ** j
            totals = [sum(totals[i] * terms[s - i] for i in range(s + 1)) for s in range(size + 1)]
        return totals

    def allowed(self, excluding: Iterable[Hashable]) -> Flags:
        """The conditions that are not these items or columns."""
        allowed: Flags = np.arange(self.data.n_items) != self.target
        for name in excluding:
            is_item = isinstance(name, Hashable) and name in self.source.code_of
            if not is_item and (column := match_name(name, self.source.record_column_names)):
                allowed &= ~_of_column(self.data, column)
            elif (label := self.spelled([name])[0]) in self.data.code_of:
                allowed[self.data.code_of[label]] = False
            else:
                raise InputError(f"{name!r} is not a condition that is tried. Exclude its column.")
        return allowed

    def codes(self, rules: Iterable[Iterable[Hashable]]) -> list[Codes]:
        return [np.array([self.data.code_of[label] for label in rule], Code) for rule in rules]


def _column_names(data: Dataset) -> list[str | None]:
    names = [*(data.columns.names if data.columns else ()), None]
    return [names[column] for column in data.column_of.tolist()]


def _of_column(data: Dataset, name: str) -> Flags:
    own = np.array([column == name for column in _column_names(data)], bool)
    return np.asarray(own | data.from_columns([name]))


def _groups(data: Dataset) -> Int64s:
    """An item of no column, or of a multiple choice, shares its number only with its negation."""
    if data.columns is None and data.derivation is None:
        return np.arange(data.n_items)
    derivation, numbers = data.derivation, dict[Hashable, int]()
    alone = {None, *data.multiple_choice}
    keys = (
        column
        if column not in alone
        else (derivation.meaning(label).name if derivation else label,)
        for column, label in zip(_column_names(data), data.labels, strict=True)
    )
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int64)


def _target_code(data: Dataset, target: Hashable) -> int:
    if target not in data.code_of and (own := data.in_columns([target])).any():
        items = listed(data.itemset(np.flatnonzero(own)))
        raise InputError(
            f"target={target!r} is a column. Name one of its items ({items}) or, for a number, "
            f"a threshold such as '{target}>=1'."
        )
    return int(data.encode([target])[0])
