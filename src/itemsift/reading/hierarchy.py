"""A hierarchy as users have it: a mapping, rows, a frame or a file."""

import os
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

from itemsift.errors import InputError
from itemsift.reading.sources.delimited import Delimited
from itemsift.reading.sources.files import File


def read_hierarchy(source: Any) -> list[tuple[Any, Any]]:
    """Pairs of a name and its parent. A row is an item and then ever wider categories."""
    rows: Any
    if isinstance(source, str | os.PathLike):
        rows = Delimited.of(File.of(source, None), None).all_rows()
    elif hasattr(source, "columns"):
        import narwhals

        rows = narwhals.from_native(source, eager_only=True).rows()
    else:
        rows = source.items() if hasattr(source, "items") else source
    rows = list(rows) if isinstance(rows, Iterable) else [rows]
    if not all(isinstance(row, tuple | list) for row in rows):
        raise InputError(
            "hierarchy must be a mapping from each item to its parent, or a file or table whose "
            "first column holds items and whose second holds their parents."
        )
    return [pair for row in rows for pair in pairwise(row)]
