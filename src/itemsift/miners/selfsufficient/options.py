"""The options of `mine`, checked. A new one is a field here and a parameter there."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

from itemsift.data.labels import as_list
from itemsift.errors import InputError
from itemsift.miners.options import SearchOptions
from itemsift.stats.measures import CustomMeasure, Lift, Measure, SupportFunction
from itemsift.stats.revenue import ExcessRevenue

_NOT_RECORDED = "value_bound", "fisher_bound"  # the others settle the result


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
class MineOptions(SearchOptions):
    least_size = 2

    measure: Measure
    including: list[Hashable] | None
    across: Any
    hierarchy: Any
    level: int | None
    correction: bool
    redundancy: bool  # whether redundant itemsets are dropped
    closures: bool
    value_bound: bool
    fisher_bound: bool

    @staticmethod
    def _checked_own(given: Mapping[str, Any]) -> dict[str, Any]:
        including = None if given["including"] is None else as_list(given["including"])
        return {"including": including, "measure": as_measure(given["measure"])}

    @property
    def size_obstacle(self) -> str | None:
        is_custom = isinstance(self.measure, CustomMeasure)
        return super().size_obstacle or ("a measure of your own" if is_custom else None)

    def recorded(self) -> dict[str, Any]:
        plain = super().recorded() | {
            "measure": self.measure.name,
            "hierarchy": self.hierarchy is not None,
        }
        is_plain = self.across is None or isinstance(self.across, str | int)
        plain["across"] = self.across if is_plain else True
        return {name: value for name, value in plain.items() if name not in _NOT_RECORDED}
