"""Allowing for many tests: layered critical values (Webb and Vreeken, equation 15), and Holm."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from itemsift.arrays import Floats
from itemsift.errors import real_number

ROUNDING = 1e-10  # lets a p that equals its critical value pass, however their logs round


@dataclass(frozen=True)
class CriticalValues:
    alpha: float
    n_items: int
    correction: bool = True

    def __post_init__(self) -> None:
        alpha = real_number("alpha", self.alpha, 0, 1, above=True, below=True)
        object.__setattr__(self, "alpha", alpha)

    def log(self, size: int) -> float:
        """The natural logarithm of the critical value for itemsets of this size."""
        return math.log(self.alpha) - (_log_tests(self.n_items, size) if self.correction else 0)

    def passing(self, size: int) -> float:
        """The greatest computed log p that counts as significant."""
        return self.log(size) + ROUNDING


@lru_cache(256)
def _log_tests(n_items: int, size: int) -> float:
    sizes = range(1, min(size, n_items) + 1)
    return math.log(max((math.comb(n_items, i) << (i - 1) for i in sizes), default=1))


def holm(log_p: Floats) -> Floats:
    """The logarithms of Holm's adjusted p-values."""
    order, adjusted = np.argsort(log_p), np.empty(len(log_p))
    adjusted[order] = np.maximum.accumulate(log_p[order] + np.log(np.arange(len(order), 0, -1)))
    return np.minimum(adjusted, 0)
