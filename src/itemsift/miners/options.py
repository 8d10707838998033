"""The options that `mine` and `drivers` share, checked."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Self

from itemsift.data.dataset import Dataset
from itemsift.data.design import Design
from itemsift.data.labels import as_list
from itemsift.design.resolve import one_column, with_design
from itemsift.errors import flag, real_number, whole_number
from itemsift.search.work import WORK_BUDGET


@dataclass(kw_only=True)
class SearchOptions:
    least_size: ClassVar[int]

    k: int | None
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
    work_budget: float = math.inf

    @classmethod
    def checked(cls, arguments: Mapping[str, Any]) -> Self:
        """From the arguments of the verb, by name."""
        given = {one.name: arguments[one.name] for one in fields(cls) if one.name in arguments}
        is_auto = isinstance(given["max_size"], str) and given["max_size"] == "auto"
        given["max_size"] = None if is_auto else given["max_size"]
        for name, least in ("k", 1), ("max_size", cls.least_size):
            if given[name] is not None:
                given[name] = whole_number(name, given[name], least)
        for name in "excluding", "given", "negate":
            if given[name] is not None and not (name == "negate" and isinstance(given[name], bool)):
                given[name] = as_list(given[name])
        given["given"] = list(map(str, given["given"] or ())) or None
        for name in (one.name for one in fields(cls) if one.type is bool):
            given[name] = flag(name, given[name])
        given["alpha"] = share("alpha", given["alpha"])
        for name in "cluster", "weight", "design_strata":
            given[name] = one_column(name, given[name])
        if is_auto and given["adjust"] and given["k"] and arguments["time_limit"] is None:
            given["work_budget"] = WORK_BUDGET
        return cls(**given | cls._checked_own(given))

    @staticmethod
    def _checked_own(given: Mapping[str, Any]) -> dict[str, Any]:
        """Those of one verb, other than its switches."""
        raise NotImplementedError

    @property
    def size_obstacle(self) -> str | None:
        """What keeps basket size from being allowed for."""
        return "negate" if self.negate else None

    def designed(self, data: Dataset, like: Design | None = None) -> Dataset:
        """The data in its strata and clusters. `like` is the design of the searched data."""
        return with_design(
            data,
            given=self.given,
            cluster=self.cluster,
            weight=self.weight,
            design_strata=self.design_strata,
            adjust=self.adjust,
            size_obstacle=self.size_obstacle,
            like=like,
        )

    def recorded(self) -> dict[str, Any]:
        """As plain values, for a result to carry."""
        return {name: value for name, value in vars(self).items() if name != "work_budget"}


def share(name: str, value: Any) -> float:
    return real_number(name, value, 0, 1, above=True, below=True)
