"""The options of `mine`, checked. A new one is a field here and a parameter there."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

from itemsift.data.dataset import Dataset
from itemsift.data.design import Design
from itemsift.data.labels import as_list
from itemsift.design.resolve import one_column, with_design
from itemsift.errors import InputError, flag, real_number, whole_number
from itemsift.search.work import WORK_BUDGET
from itemsift.stats.measures import CustomMeasure, Lift, Measure, SupportFunction
from itemsift.stats.revenue import ExcessRevenue

_NOT_RECORDED = "value_bound", "fisher_bound", "work_budget"  # the others settle the result


def as_measure(measure: str | SupportFunction) -> Measure:
    if callable(measure):
        return CustomMeasure(measure)
    named = {kind.name: kind for kind in (Measure, Lift, ExcessRevenue)}
    if not isinstance(measure, str) or measure not in named:
        raise InputError(
            f'Unknown measure {measure!r}. Use "leverage", "lift", "value" or a function of three '
            "supports."
        )
    return named[measure]()


@dataclass(kw_only=True)
class MineOptions:
    k: int | None
    measure: Measure
    alpha: float
    max_size: int | None
    including: list[Hashable] | None
    excluding: list[Hashable] | None
    across: Any
    given: list[str] | None
    cluster: str | None
    weight: str | None
    design_strata: str | None
    adjust: bool
    negate: list[Hashable] | bool | None
    hierarchy: Any
    level: int | None
    filter: bool
    correction: bool
    redundancy: bool  # whether redundant itemsets are dropped
    closures: bool
    value_bound: bool
    fisher_bound: bool
    work_budget: float = math.inf

    @classmethod
    def checked(cls, arguments: Mapping[str, Any]) -> Self:
        """From the arguments of `mine`, by name."""
        given = {
            field.name: arguments[field.name] for field in fields(cls) if field.name in arguments
        }
        is_auto = isinstance(given["max_size"], str) and given["max_size"] == "auto"
        given["max_size"] = None if is_auto else given["max_size"]
        for name, least in ("k", 1), ("max_size", 2):
            if given[name] is not None:
                given[name] = whole_number(name, given[name], least)
        for name in "including", "excluding", "given", "negate":
            if given[name] is not None and not (name == "negate" and isinstance(given[name], bool)):
                given[name] = as_list(given[name])
        given["given"] = list(map(str, given["given"] or ())) or None
        for name in (field.name for field in fields(cls) if field.type is bool):
            given[name] = flag(name, given[name])
        given["alpha"] = real_number("alpha", given["alpha"], 0, 1, above=True, below=True)
        for name in "cluster", "weight", "design_strata":
            given[name] = one_column(name, given[name])
        given["measure"] = as_measure(given["measure"])
        if is_auto and given["adjust"] and given["k"] and arguments["time_limit"] is None:
            given["work_budget"] = WORK_BUDGET
        return cls(**given)

    def designed(self, data: Dataset, like: Design | None = None) -> Dataset:
        """The data in its strata and clusters. `like` is the design of the data that was mined."""
        obstacle = "a measure of your own" if isinstance(self.measure, CustomMeasure) else None
        return with_design(
            data,
            given=self.given,
            cluster=self.cluster,
            weight=self.weight,
            design_strata=self.design_strata,
            adjust=self.adjust,
            size_obstacle="negate" if self.negate else obstacle,
            like=like,
        )

    def recorded(self) -> dict[str, Any]:
        """As plain values, for a result to carry."""
        plain = vars(self) | {"measure": self.measure.name, "hierarchy": self.hierarchy is not None}
        is_plain = self.across is None or isinstance(self.across, str | int)
        plain["across"] = self.across if is_plain else True
        return {name: value for name, value in plain.items() if name not in _NOT_RECORDED}
