"""What the tests on a data set allow for: covariates, basket size, and how it was sampled."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from itemsift.arrays import Counts, Floats, Int32s, Int64s, Ints
from itemsift.data.columns import RecordColumn, places_in

if TYPE_CHECKING:
    import polars as pl


class Covariate(NamedTuple):
    """A column whose values fall into levels. Records are compared only within a level."""

    name: str
    values: pl.Series  # those of the whole data
    levels: Int32s  # by value, and then for a blank; -1 leaves the record out
    n_ranges: int = 0  # if its numbers were cut
    bins: Any = "auto"  # what cuts other data alike

    def of(self, column: RecordColumn) -> Int32s:
        """Each record's level, for all the records or any part of them."""
        levels = self.levels[np.append(places_in(self.values, column.values), -1)]
        return np.asarray(levels[column.codes])


@dataclass(frozen=True, eq=False)
class Weighting:
    """A column of sampling weights.

    They are scaled by a power of two and rounded to whole numbers that total under 2^52. So every
    sum of them is exact, and depends on neither the order of the records nor the engine.
    """

    name: str
    values: pl.Series  # those of the whole data
    weights: Floats  # by value
    counts: Counts  # the same

    def of(self, column: RecordColumn) -> Floats:
        """Each record's weight, for all the records or any part of them."""
        is_whole = column.values is self.values
        weights = self.weights if is_whole else self.weights[places_in(self.values, column.values)]
        return np.asarray(weights[column.codes])

    @cached_property
    def total(self) -> float:
        return float((self.weights * self.counts).sum())

    @cached_property
    def least(self) -> float:
        """Of those above zero."""
        return float(self.weights[self.weights > 0].min())

    @property
    def n_zero(self) -> int:
        return int(self.counts[self.weights == 0].sum())

    @property
    def effective_records(self) -> float:
        """Kish's effective sample size."""
        return self.total**2 / float((self.weights**2 * self.counts).sum())

    def fewest_records(self, weights: Floats) -> Floats:
        """How many records it takes to weigh this much, at least; infinite if all do not."""
        return np.floor(np.interp(weights, *self._heaviest, right=np.inf))

    @cached_property
    def _heaviest(self) -> tuple[Floats, Floats]:
        """The running totals of weight and of records, from the heaviest down."""
        order = np.argsort(-self.weights)[: np.count_nonzero(self.weights)]
        counts = np.append(0.0, self.counts[order])
        return (counts * np.append(0, self.weights[order])).cumsum(), counts.cumsum()


class Design(NamedTuple):
    covariates: tuple[Covariate, ...] = ()
    size: str | None = None  # how `given` names basket size, if that is allowed for
    cluster: str | None = None  # a column
    added: tuple[str, ...] = ()  # of "size" and "cluster", what the user did not name
    omitted: tuple[str, ...] = ()  # sentences on what the data shows but the test cannot allow for
    weight: Weighting | None = None
    design_strata: Covariate | None = None  # those that the sample was drawn in

    @property
    def given(self) -> list[str]:
        names = [covariate.name for covariate in self.covariates]
        return [*names, self.size] if self.size else names

    @property
    def named_given(self) -> list[str]:
        return self.given[: -1 if "size" in self.added else None]

    @property
    def columns(self) -> list[str]:
        """They yield no items."""
        names = [*(covariate.name for covariate in self.covariates), *self.sampling.values()]
        return list(dict.fromkeys(name for name in names if name is not None))

    @property
    def sampling(self) -> dict[str, str | None]:
        """By option, the column that says how the records were drawn."""
        return {
            "cluster": self.cluster,
            "weight": self.weight.name if self.weight else None,
            "design_strata": self.design_strata.name if self.design_strata else None,
        }

    @property
    def is_survey(self) -> bool:
        """Then intervals are by linearisation."""
        return bool(self.weight or self.design_strata)

    @property
    def is_sampled(self) -> bool:
        """Then the test is design-based."""
        return self.is_survey or self.cluster is not None


class Strata(NamedTuple):
    """In the order of their keys, which depends on neither the records' order nor the engine."""

    keys: Int64s  # by stratum: its level in each covariate, and then its basket size
    sizes: Counts


class ClusterCount(NamedTuple):
    named: int  # distinct values
    blank: int  # records that have none, each of which is a cluster of its own

    @property
    def total(self) -> int:
        return self.named + self.blank


def stratify(levels: Sequence[Ints]) -> tuple[Int32s, Int64s]:
    """Each record's stratum, -1 if any of its levels is; and each stratum's levels."""
    inside = np.flatnonzero(np.logical_and.reduce([level >= 0 for level in levels]))
    numbers, keys = np.zeros(len(inside), np.int64), np.zeros((1, 0), np.int64)
    for level in levels:
        width = max(int(level.max()), 0) + 1
        numbers = numbers * width + level[inside]
        if len(keys) * width <= 4 * len(inside):  # then counting is quicker than sorting
            occurs = np.bincount(numbers) > 0
            used, numbers = np.flatnonzero(occurs), (occurs.cumsum() - 1)[numbers]
        else:
            used, numbers = np.unique(numbers, return_inverse=True)
        keys = np.column_stack([keys[used // width], used % width])
    strata = np.full(len(levels[0]), -1, np.int32)
    strata[inside] = numbers
    return strata, keys
