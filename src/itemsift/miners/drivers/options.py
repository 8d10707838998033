"""The options of `drivers`, checked."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

from itemsift.data.labels import as_list
from itemsift.errors import InputError, one_of, shown, whole_number
from itemsift.miners.options import SearchOptions, share


@dataclass(kw_only=True)
class DriverOptions(SearchOptions):
    least_size = 1

    target: Hashable
    measure: str
    follow_ups: bool
    holdout: float | None
    seed: int

    @staticmethod
    def _checked_own(given: Mapping[str, Any]) -> dict[str, Any]:
        return {
            "target": _one("target", given["target"]),
            "measure": one_of("measure", given["measure"], "leverage", "lift"),
            "holdout": None if given["holdout"] is None else share("holdout", given["holdout"]),
            "seed": whole_number("seed", given["seed"], 0),
        }


def _one(name: str, value: Any) -> Hashable:
    if len(names := as_list(value)) != 1 or not isinstance(names[0], Hashable) or value is None:
        raise InputError(f"{name} takes one name, not {shown(value)}.")
    return names[0]
