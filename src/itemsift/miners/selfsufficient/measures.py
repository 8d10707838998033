"""What itemsets are ranked by: leverage, lift or the user's own function."""

import math
from collections.abc import Callable

import numpy as np

from itemsift.arrays import Floats, Ints
from itemsift.errors import InputError
from itemsift.stats.bounds import SLACK
from itemsift.stats.scoring import LEVERAGE, LIFT, OTHER, Scores

SupportFunction = Callable[[float, float, float], float]


class Measure:
    """Leverage or lift, which the kernels know by their `code`."""

    def __init__(self, name: str, code: int) -> None:
        self.name, self.code = name, code

    def best_possible(self, counts: Ints, n: int) -> Floats:
        """Equation 19 for single items, up to a constant factor."""
        return 1 / counts if self.code == LIFT else counts * (1 - counts / n)

    def values(self, scores: Scores, tables: Ints) -> Floats:
        return scores.lift if self.code == LIFT else scores.leverage


class CustomMeasure(Measure):
    """A function of the supports of an itemset and of the two parts of a partition.

    It must behave well: rise with the first support, and fall with the other two.
    """

    def __init__(self, function: SupportFunction) -> None:
        super().__init__(
            getattr(function, "__name__", "<lambda>").replace("<lambda>", "value"), OTHER
        )
        self._function = function
        self._reached: dict[int, int] = {}  # by item count, the last minimum count

    def best_possible(self, counts: Ints, n: int) -> Floats:
        distinct, places = np.unique(counts, return_inverse=True)
        return np.array([self._value(c, c, c, n) for c in distinct.tolist()])[places]

    def values(self, scores: Scores, tables: Ints) -> Floats:
        least = []
        for table in tables[:, :, 0].tolist():
            n, *parts, count = table
            least.append(
                min(self._value(count, y, z, n) for y, z in zip(parts, parts[::-1], strict=True))
            )
        return np.array(least)

    def min_counts(self, item_counts: Ints, value: float, n: int) -> Ints:
        """For each item's count, the least count at which equation 19 reaches a rising value."""
        value -= SLACK * abs(value)
        distinct, places = np.unique(item_counts, return_inverse=True)
        for most in distinct.tolist():
            low, high = self._reached.get(most, 1), most + 1
            probe = low  # most often the last answer still holds
            while low < high:
                if self._value(probe, probe, most, n) >= value:
                    high = probe
                else:
                    low = probe + 1
                probe = (low + high) // 2
            self._reached[most] = low
        return np.array([self._reached[most] for most in distinct.tolist()])[places]

    def _value(self, count: int, y: int, z: int, n: int) -> float:
        supports = count / n, y / n, z / n
        try:
            value = float(self._function(*supports))
        except (ArithmeticError, TypeError, ValueError) as error:
            raise InputError(f"The measure failed on the supports {supports}: {error}") from error
        if math.isnan(value):
            raise InputError(f"The measure gave NaN for the supports {supports}.")
        return value


def as_measure(measure: str | SupportFunction) -> Measure:
    if callable(measure):
        return CustomMeasure(measure)
    if not isinstance(measure, str) or measure not in ("leverage", "lift"):
        raise InputError(
            f'Unknown measure {measure!r}. Use "leverage", "lift" or a function of three supports.'
        )
    return Measure(measure, LIFT if measure == "lift" else LEVERAGE)
