"""Items made from other items."""

from typing import Any

import numpy as np

from itemsift.arrays import Ints
from itemsift.data.dataset import Dataset


def derive(
    data: Dataset, *, negate: Any, hierarchy: Any, level: int | None
) -> tuple[Dataset, Ints]:
    """The data with its negations and categories, and the pairs of codes that may not meet."""
    if negate or hierarchy is not None or level is not None:
        raise NotImplementedError
    return data, np.empty((0, 2), np.int64)
