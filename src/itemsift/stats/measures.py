"""What itemsets are ranked by: leverage, lift or the user's own function. See also `revenue`."""

import math
from bisect import bisect_left
from collections.abc import Callable

import numpy as np

from itemsift.arrays import Codes, Counts, Floats, Int64s, Ranks
from itemsift.counting.tables import Tables
from itemsift.data.dataset import Dataset
from itemsift.errors import InputError
from itemsift.search.levelwise import Batch
from itemsift.stats.pruning.bounds import ItemBounds
from itemsift.stats.scores import SLACK, Scores, Thresholds

SupportFunction = Callable[[float, float, float], float]


class Measure:
    """Leverage. A subclass says how its values relate to the leverage and lift of the kernels."""

    name = "leverage"
    column = "leverage"  # of a result

    def on(self, data: Dataset, max_size: int | None, alpha: float) -> Measure:
        """Ready for one search."""
        return self

    def thresholds(self, min_value: float, max_log_p: float = math.inf) -> Thresholds:
        return Thresholds(min_leverage=min_value, max_log_p=max_log_p)

    def estimates(self, leverage: Floats, lift: Floats) -> Floats:
        """The most that the value can be, from the most that leverage and lift can be."""
        return leverage

    def batch_estimates(
        self, batch: Batch, rows: Int64s, leverage: Floats, lift: Floats, min_value: float
    ) -> Floats:
        """The same for some itemsets of a batch. Those below `min_value` may be rough."""
        return self.estimates(leverage, lift)

    def values(self, scores: Scores, tables: Tables) -> Floats:
        return self.estimates(scores.leverage, scores.lift)

    def raised(
        self, least: Counts, items: Ranks, order: Codes, bounds: ItemBounds, min_value: float
    ) -> Counts:
        """Minimum counts by any bound that `thresholds` cannot express."""
        return least


class Lift(Measure):
    name = column = "lift"

    def thresholds(self, min_value: float, max_log_p: float = math.inf) -> Thresholds:
        return Thresholds(min_lift=min_value, max_log_p=max_log_p)

    def estimates(self, leverage: Floats, lift: Floats) -> Floats:
        return lift


class CustomMeasure(Measure):
    """A function of the supports of an itemset and of the two parts of a partition.

    It must behave well: rise with the first support, and fall with the other two.
    """

    column = "value"

    def __init__(self, function: SupportFunction) -> None:
        self.name = getattr(function, "__name__", "<lambda>").replace("<lambda>", "value")
        self._function = function
        self._reached: dict[int, int] = {}  # by item count, the last minimum count

    def thresholds(self, min_value: float, max_log_p: float = math.inf) -> Thresholds:
        return Thresholds(max_log_p=max_log_p)

    def estimates(self, leverage: Floats, lift: Floats) -> Floats:
        return np.full(len(leverage), math.inf)

    def values(self, scores: Scores, tables: Tables) -> Floats:
        least = []
        for n, *parts, count in tables.counts[:, :, 0].tolist():
            partitions = zip(parts, parts[::-1], strict=True)
            least.append(min(self._value(count, y, z, n) for y, z in partitions))
        return np.array(least)

    def raised(
        self, least: Counts, items: Ranks, order: Codes, bounds: ItemBounds, min_value: float
    ) -> Counts:
        """Equation 19 with the user's function. `min_value` may only rise from call to call."""
        if not math.isfinite(min_value):
            return least
        min_value -= SLACK * abs(min_value)

        def least_count(most: int) -> int:
            def reaches(count: int) -> bool:
                return self._value(count, count, most, bounds.n_records) >= min_value

            low = self._reached.get(most, 1)
            if low <= most and not reaches(low):  # most often the last answer still holds
                self._reached[most] = low = bisect_left(range(most + 1), True, low, key=reaches)
            return low

        distinct, places = np.unique(bounds.facts.counts[items], return_inverse=True)
        return np.maximum(least, np.fromiter(map(least_count, distinct.tolist()), np.int64)[places])

    def _value(self, count: int, y: int, z: int, n: int) -> float:
        supports = count / n, y / n, z / n
        try:
            value = float(self._function(*supports))
        except (ArithmeticError, TypeError, ValueError) as error:
            raise InputError(f"The measure failed on the supports {supports}: {error}") from error
        if math.isnan(value):
            raise InputError(f"The measure gave NaN for the supports {supports}.")
        return value
