"""What one search asks: the data as it is to be tested, and the checked options."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from itemsift.arrays import Codes, Flags, Int32s, Ints
from itemsift.data.dataset import Dataset
from itemsift.data.labels import match_name
from itemsift.design.groups import groups_of, is_auto
from itemsift.design.repeats import repeating_columns
from itemsift.errors import InputError
from itemsift.miners.selfsufficient.options import MineOptions
from itemsift.stats.corrections import CriticalValues
from itemsift.stats.scores import Thresholds
from itemsift.stats.tests import FisherTest


@dataclass(frozen=True)
class Constraints:
    """Which itemsets compete for the top k."""

    max_size: int | None
    allowed: Flags  # by code
    required: Flags | None  # an itemset must hold one of these
    conflicts: Ints  # pairs that may not be together, each as low * n_items + high, ascending
    lacking: str = "it holds none of the items that were asked for"
    groups: Int32s | None = None  # by code, or -1; an itemset must not lie within one
    repeats: list[list[str]] = field(default_factory=list)  # the groups of across="auto"

    @classmethod
    def resolve(
        cls, data: Dataset, options: MineOptions, conflicts: Ints, as_read: Dataset
    ) -> Constraints:
        constraints, across, repeats = cls._of_items(data, options, conflicts), options.across, []
        if across is None:
            return constraints
        if isinstance(across, int) and options.level and 0 < across <= options.level:
            raise InputError(f"across must be a level above level={options.level}, not {across}.")
        if is_auto(as_read, across):
            across = repeats = repeating_columns(as_read)
        groups = groups_of(data, across, "across", as_read)
        return replace(constraints, groups=groups, repeats=repeats)

    @classmethod
    def _of_items(cls, data: Dataset, options: MineOptions, conflicts: Ints) -> Constraints:
        max_size, including = options.max_size, options.including
        allowed, required = np.ones(data.n_items, bool), None
        for name in options.excluding or ():
            if not match_name(name, data.design.columns) or name in data.code_of:  # else no items
                allowed &= ~data.select(name)
        if including is not None:
            required = np.zeros(data.n_items, bool)
            for name in including:
                chosen = data.select(name) & allowed
                if not chosen.any():
                    raise InputError(f"{name!r} is both included and excluded.")
                required |= chosen
            if not required.any():
                raise InputError("including is empty. Name at least one item, or leave it out.")
        keys = np.sort(conflicts.min(1).astype(np.int64) * data.n_items + conflicts.max(1))
        if required is None and (negated := data.negated & allowed).sum() > 1:
            # {not a, not b} only repeats {a, b}.
            return cls(max_size, allowed, allowed & ~negated, keys, "it holds only negations")
        return cls(max_size, allowed, required, keys)

    def in_conflict(self, itemsets: Codes) -> Flags:
        """For rows of codes, whether the last item conflicts with another."""
        others, last = itemsets[:, :-1].astype(np.int64), itemsets[:, -1:]
        keys = np.minimum(others, last) * len(self.allowed) + np.maximum(others, last)
        found = self.conflicts.searchsorted(keys, "right") > self.conflicts.searchsorted(keys)
        return np.asarray(found.any(axis=1))

    def span_groups(self, itemsets: Codes) -> Flags:
        """For rows of codes. An item in no group is one by itself."""
        assert self.groups is not None
        groups = self.groups[itemsets]
        return np.asarray((groups != groups[:, :1]).any(axis=1) | (groups[:, 0] < 0))

    def has_conflict(self, codes: Codes) -> bool:
        return any(self.in_conflict(codes[None, :size]) for size in range(2, len(codes) + 1))

    def objection(self, codes: Codes) -> str | None:
        """Why the itemset may not compete, if it may not."""
        if self.max_size is not None and len(codes) > self.max_size:
            return f"it has more than {self.max_size} items"
        if not self.allowed[codes].all():
            return "it holds an excluded item"
        if self.required is not None and not self.required[codes].any():
            return self.lacking
        if self.groups is not None and not self.span_groups(codes[None])[0]:
            return "its items all lie in one group"
        if self.has_conflict(codes):
            return "it holds an item with its own category, or with a negation that it settles"
        return None


@dataclass(frozen=True)
class SearchConfig:
    options: MineOptions
    test: FisherTest
    critical: CriticalValues
    constraints: Constraints

    @property
    def data(self) -> Dataset:
        return self.test.data

    def up_to(self, size: int) -> SearchConfig:
        """As if `max_size` had been given."""
        options = replace(self.options, max_size=size)
        return replace(self, options=options, constraints=replace(self.constraints, max_size=size))

    def thresholds(self, size: int, min_value: float) -> Thresholds:
        """What an itemset of this size must reach."""
        return self.options.measure.thresholds(min_value, self.critical.passing(size))

    def pruning(self, size: int, min_value: float) -> Thresholds:
        """The same, as far as the bounds are in use."""
        thresholds = self.thresholds(size, min_value if self.options.value_bound else -math.inf)
        return thresholds if self.options.fisher_bound else thresholds._replace(max_log_p=0.0)
