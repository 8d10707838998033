"""Checks of the generators' options."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from itemsift.errors import InputError, real_number, shown, whole_number
from itemsift.runtime.memory import available_memory

_MOST = 2**31 - 1
_BYTES_PER_OCCURRENCE = 8  # stored by item, and again by record or while being gathered
_BYTES_PER_RECORD_OR_ITEM = 48


def seeded(seed: int) -> np.random.Generator:
    return np.random.default_rng(whole_number("seed", seed, 0, math.inf))


def count(name: str, value: object, least: int = 1) -> int:
    """A number of records, items or itemsets."""
    return whole_number(name, value, least, _MOST)


def number(name: str, value: Any, least: float = 0, most: float = 1) -> float:
    return real_number(name, value, least, most)


def span[Number: (int, float)](
    name: str, ends: object, check: Callable[[str, Any], Number]
) -> tuple[Number, Number]:
    """A pair of a lowest and a highest value, each of which passes `check`."""
    if not isinstance(ends, Sequence) or len(ends) != 2:
        raise InputError(f"{name} must be a pair, lowest and highest, not {shown(ends)}.")
    low, high = (check(f"Each end of {name}", end) for end in ends)
    if low > high:
        raise InputError(f"{name} must have its lowest value first, not {shown(ends)}.")
    return low, high


def check_fits(n_records: int, n_items: int, mean_length: float) -> None:
    """Refuse, before anything is drawn, data that this machine cannot hold."""
    needed = _BYTES_PER_OCCURRENCE * n_records * mean_length
    needed += _BYTES_PER_RECORD_OR_ITEM * (n_records + n_items)
    if needed > (memory := available_memory()):
        raise InputError(
            f"{n_records:,} records of {n_items:,} items need about {needed / 2**30:,.1f} GiB, and "
            f"{memory / 2**30:,.1f} GiB are free. Ask for fewer records or items."
        )
