"""Matching new data to the columns that were fitted on by position, as scikit-learn does."""

from collections.abc import Hashable, Sequence
from typing import Any

import narwhals
import numpy as np

from itemsift.data.derivation import Translator

_FLAGS = {0, 1, None}


def is_frame(X: Any) -> bool:
    return hasattr(X, "columns") and hasattr(X, "shape")


def column_names(frame: Any) -> list[Hashable]:
    return list(frame.column_names if hasattr(type(frame), "column_names") else frame.columns)


def holds_baskets(X: Any) -> bool:
    """Whether it is an array or a series with a list in each entry."""
    array = np.asarray(X)
    return array.ndim == 1 and array.dtype == object


def holds_cells(rows: Any, n_columns: int, layout: str, items: Translator) -> bool:
    """Whether a list holds rows of cells, as from `array.tolist()`, rather than baskets."""
    if layout not in ("onehot", "table") or not isinstance(rows, list | tuple) or not rows:
        return False
    if not all(
        isinstance(row, list | tuple | np.ndarray) and len(row) == len(rows[0]) for row in rows
    ):
        return False
    cells = {cell for row in rows for cell in row if isinstance(cell, Hashable)}
    if any(isinstance(cell, str) and not items.is_unknown(cell) for cell in cells):
        return layout == "onehot" and len(rows[0]) == n_columns > 2 and cells <= {"0", "1"}
    if len(rows[0]) == n_columns:
        return True
    # Rows of the wrong width are to be refused, and not taken for baskets that hold nothing.
    if layout == "table":
        return any(not isinstance(cell, str) for cell in cells)
    return len(rows[0]) > 2 and cells <= _FLAGS


def renamed(frame: Any, names: Sequence[Hashable]) -> Any:
    """The frame under these names, which need not be text."""
    if hasattr(frame, "set_axis"):
        return frame.set_axis(names, axis=1)
    columns = narwhals.from_native(frame, eager_only=True).iter_columns()
    return dict(zip(names, (column.to_list() for column in columns), strict=True))
