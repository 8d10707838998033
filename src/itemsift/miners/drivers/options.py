"""The options of `drivers`, checked."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any, Self

from itemsift.data.dataset import Dataset
from itemsift.data.design import Design
from itemsift.data.labels import as_list
from itemsift.design.resolve import one_column, with_design
from itemsift.errors import InputError, flag, one_of, real_number, shown, whole_number
from itemsift.search.work import WORK_BUDGET


@dataclass(kw_only=True)
class DriverOptions:
    target: Hashable
    k: int | None
    measure: str
    alpha: float
    max_size: int | None
    excluding: list[Hashable] | None
    negate: list[Hashable] | bool | None
    given: list[str] | None
    cluster: str | None
    weight: str | None
    design_strata: str | None
    adjust: bool
    filter: bool
    follow_ups: bool
    holdout: float | None
    seed: int
    work_budget: float

    @classmethod
    def checked(cls, arguments: Mapping[str, Any]) -> Self:
        """From the arguments of `drivers`, by name."""

        def optional(name: str, check: Any, *bounds: Any, **how: Any) -> Any:
            return None if arguments[name] is None else check(name, arguments[name], *bounds, **how)

        is_auto = isinstance(arguments["max_size"], str) and arguments["max_size"] == "auto"
        adjust = flag("adjust", arguments["adjust"])
        is_bounded = is_auto and adjust and arguments["k"] is not None
        negate = arguments["negate"]
        return cls(
            target=_one("target", arguments["target"]),
            k=optional("k", whole_number),
            measure=one_of("measure", arguments["measure"], "leverage", "lift"),
            alpha=real_number("alpha", arguments["alpha"], 0, 1, above=True, below=True),
            max_size=None if is_auto else optional("max_size", whole_number),
            excluding=optional("excluding", _several),
            negate=negate if isinstance(negate, bool) else optional("negate", _several),
            given=list(map(str, optional("given", _several) or ())) or None,
            cluster=optional("cluster", one_column),
            weight=optional("weight", one_column),
            design_strata=optional("design_strata", one_column),
            adjust=adjust,
            filter=flag("filter", arguments["filter"]),
            follow_ups=flag("follow_ups", arguments["follow_ups"]),
            holdout=optional("holdout", real_number, 0, 1, above=True, below=True),
            seed=whole_number("seed", arguments["seed"], 0),
            work_budget=WORK_BUDGET if is_bounded and arguments["time_limit"] is None else math.inf,
        )

    def designed(self, data: Dataset, like: Design | None = None) -> Dataset:
        """The data in its strata and clusters. `like` is the design of the searched data."""
        return with_design(
            data,
            given=self.given,
            cluster=self.cluster,
            weight=self.weight,
            design_strata=self.design_strata,
            adjust=self.adjust,
            size_obstacle="negate" if self.negate else None,
            like=like,
        )

    def recorded(self) -> dict[str, Any]:
        """As plain values, for a result to carry."""
        return {name: value for name, value in vars(self).items() if name != "work_budget"}


def _several(_: str, value: Any) -> list[Any]:
    return as_list(value)


def _one(name: str, value: Any) -> Hashable:
    if len(names := as_list(value)) != 1 or not isinstance(names[0], Hashable) or value is None:
        raise InputError(f"{name} takes one name, not {shown(value)}.")
    return names[0]
