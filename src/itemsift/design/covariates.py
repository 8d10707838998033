"""The levels of a covariate: its values, or ranges of its numbers."""

import math
from typing import Any

import numpy as np

from itemsift.arrays import Counts, Floats
from itemsift.data.dataset import Dataset
from itemsift.data.design import Covariate
from itemsift.errors import InputError
from itemsift.reading.bins import bins_for
from itemsift.reading.refusals import Fences

_FEW_VALUES, _FEW_WHOLE_VALUES = 12, 1000
_MOST_RANGES = 500


def covariate(data: Dataset, name: str, bins: Any = "auto") -> Covariate:
    """`bins` holds unless the data was read with its own for this column."""
    column, counts = data.value_counts(name)
    if not counts.any():
        raise InputError(f"given={name!r} leaves no records: the column is blank in all of them.")
    bins = bins if _is_auto(column.bins) else column.bins
    levels, n_ranges = np.arange(len(counts)), 0
    if column.numbers is not None:
        is_code = Fences.of(column.numbers[counts > 0]).are_codes(column.numbers)
        is_number = ~np.isnan(column.numbers) & ~is_code
        numbers, places = np.unique(column.numbers[is_number], return_inverse=True)
        counted = np.bincount(places, counts[is_number]).astype(np.int64)
        if (cut := _narrow_ranges(numbers, counted) if _is_auto(bins) else bins) is not None:
            ranges = bins_for(numbers, counted, cut, name)
            bins = bins if _is_auto(bins) else ranges.edges or bins
            used, range_of = np.unique(ranges.of(numbers), return_inverse=True)
            n_ranges, places = len(used), range_of[places]
        levels += places.max() + 1  # each word or refusal code among the numbers is a level
        levels[is_number] = places
    is_flag = np.count_nonzero(counts) == 1  # as in a tick box, a blank then means "no"
    of_blank = levels.max() + 1 if is_flag else -1
    return Covariate(
        name, column.values, np.append(levels, of_blank).astype(np.int32), n_ranges, bins
    )


def _is_auto(bins: Any) -> bool:
    return isinstance(bins, str) and bins == "auto"


def _narrow_ranges(numbers: Floats, counts: Counts) -> int | None:
    """How many ranges to cut distinct, rising numbers into, or None to keep them as they are.

    What confounding is left within a range grows as the root of n over the number of ranges.
    """
    n = int(counts.sum())
    n_ranges = max(min(2 * math.isqrt(n), n // 10, _MOST_RANGES), _FEW_VALUES)
    # Whole numbers that recur may be codes, as of stores, which a range would mix up.
    recur = n >= 2 * len(numbers) and bool(np.all(numbers == np.floor(numbers)))
    are_codes = len(numbers) <= _FEW_WHOLE_VALUES or np.ptp(numbers) < 2 * len(numbers)
    return None if len(numbers) <= n_ranges or (recur and are_codes) else n_ranges
