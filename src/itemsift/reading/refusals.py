"""Refusal codes: numbers such as 77, 9999 or -9 that lie far from the rest of their column."""

import math
from typing import NamedTuple

import numpy as np

from itemsift.arrays import Flags, Floats
from itemsift.reading import thresholds

_NINES = [10**digits - 1 for digits in range(2, 11)]
_REPEATS = [nines // 9 * digit for nines in _NINES for digit in (7, 8)]
_HIGH = [7, 8, 9, *_REPEATS, *(nines - less for nines in _NINES for less in range(5))]
_HIGH += [float(f"{nines}.9") for nines in _NINES]
_CODES = np.sort([*_HIGH, *(-code for code in _HIGH), *range(-6, 0)])
LEAST_CODE = min(_HIGH)


class Fences(NamedTuple):
    """A number that looks like a code is one if it lies on or beyond these."""

    low: float = -math.inf
    high: float = math.inf

    @classmethod
    def of(cls, numbers: Floats) -> Fences:
        values = np.unique(numbers[np.isfinite(numbers)])
        plain = np.flatnonzero(~look_like_codes(values))
        if len(plain) < 2:
            return cls()
        # The real values grow from those that look like no code, until a wide gap stops them.
        start, stop = plain[0], plain[-1] + 1
        least = 0 if 9 in values else thresholds.LONE_CODE_GAP
        while True:
            far = max(least, _far(values[start:stop]))
            if stop == len(values) or values[stop] >= values[stop - 1] + far:
                break
            stop += 1
        # Below amounts that are never negative, a code need not be far.
        sign = -1.0 if values[stop - 1] >= thresholds.LARGE_AMOUNT else -LEAST_CODE
        sign = -math.inf if values[start] < 0 else sign
        while start and values[start - 1] > max(sign, values[start] - far):
            start, sign = start - 1, -math.inf
        # Other data may range more widely, so it takes a code seen here or one very far out.
        bottom, top = float(values[start]), float(values[stop - 1])
        room = thresholds.CODE_ROOM * (top - bottom)
        low = max([bottom - room, *values[:start].tolist()])
        return cls(low, min([top + room, *values[stop:].tolist()]))

    def without_codes(self, numbers: Floats) -> Floats:
        """With NaN for each, as for a word."""
        return np.where(self.are_codes(numbers), np.nan, numbers)

    def are_codes(self, numbers: Floats) -> Flags:
        return ((numbers <= self.low) | (numbers >= self.high)) & look_like_codes(numbers)


def look_like_codes(numbers: Floats) -> Flags:
    found: Flags = _CODES[_CODES[:-1].searchsorted(numbers)] == numbers
    return found


def _far(values: Floats) -> float:
    """A gap that is wide beside both the range of these rising values, and the gaps among them."""
    span, widest = float(values[-1]) - float(values[0]), float(np.diff(values).max())
    step = min(thresholds.CODE_STEPS * widest, thresholds.CODE_SPANS * span)
    return max(thresholds.CODE_GAP * span, step)
