"""Cells that hold lists: `a;b`, `['a', 'b']`, or a frame's own."""

import numpy as np
import polars as pl

from itemsift.errors import InputError
from itemsift.kernels.csr import CSR
from itemsift.reading.heuristics import LIST_LITERAL
from itemsift.reading.sheet import CodedColumn, as_text

_LITERAL_ITEM = r""""[^"]*"|'[^']*'|[^,\s][^,]*"""


def split_cells(cells: pl.Series, split: str | None) -> tuple[CSR, pl.Series]:
    """The item codes in each cell, and the items."""
    if cells.dtype != pl.List:
        cells = as_text(cells)
        if split == "," and cells.str.contains(LIST_LITERAL).all():
            quoted = cells.str.slice(1).str.head(-1).str.extract_all(_LITERAL_ITEM)
            cells = quoted.list.eval(pl.element().str.replace(r"""^["'](.*)["']$""", "$1"))
        else:
            cells = cells.str.split(split or ",")
    lengths = cells.list.len().fill_null(0).to_numpy().astype(np.int64)
    flat = cells.filter(lengths > 0).explode()
    if flat.dtype.is_nested():
        raise InputError("The lists must hold items, not lists or objects.")
    items = CodedColumn.of(flat)
    owners, filled = np.repeat(np.arange(len(cells)), lengths), items.codes >= 0
    return CSR.from_pairs(owners[filled], items.codes[filled], len(cells)), items.values
