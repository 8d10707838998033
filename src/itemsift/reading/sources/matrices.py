"""One-hot data from NumPy arrays and SciPy sparse matrices."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from itemsift.data.transactions import Transactions
from itemsift.errors import InputError
from itemsift.kernels.csr import CSR
from itemsift.reading.context import ReadContext
from itemsift.reading.options import check_size

_CELLS_AT_ONCE = 1 << 24


def column_names(matrix: Any, context: ReadContext) -> Sequence[Hashable]:
    if len(matrix.shape) != 2:
        raise InputError(f"An array must have two dimensions, not {len(matrix.shape)}.")
    names, width = context.options.names, matrix.shape[1]
    if names and not len(names) == len(set(names)) == width:
        raise InputError(f"names must hold {width:,} different names, one for each column.")
    return names or range(width)


def read_matrix(matrix: Any, context: ReadContext) -> Transactions:
    """A record holds an item where its cell is above zero."""
    names = column_names(matrix, context)
    check_size(*matrix.shape)
    if context.options.layout not in (None, "onehot"):
        raise InputError(
            f"A sparse matrix is one-hot; it cannot be read as {context.options.layout}."
        )
    rows = _dense_rows(matrix) if isinstance(matrix, np.ndarray) else _sparse_rows(matrix)
    data = Transactions.from_rows(rows, names, summary="one-hot columns")
    data.labels = list(data.labels)
    unused = {name for name in context.options.exclude if name in names} - set(data.labels)
    context.options.exclude = tuple(name for name in context.options.exclude if name not in unused)
    if unknown := set(context.options.columns).difference(names):
        raise InputError(f"The matrix has no column {unknown.pop()!r}.")
    if wanted := set(context.options.columns):
        data = data.keeping(np.array([label in wanted for label in data.labels], bool))
    return data


def _dense_rows(matrix: Any) -> CSR:
    step = max(1, _CELLS_AT_ONCE // max(1, matrix.shape[1]))
    parts = []
    for start in range(0, len(matrix), step):
        present = np.asarray(matrix[start : start + step]) > 0
        rows, items = np.divmod(np.flatnonzero(present), matrix.shape[1])
        parts.append(CSR.from_lengths(np.bincount(rows, minlength=len(present)), items))
    return CSR.stack(parts)


def _sparse_rows(matrix: Any) -> CSR:
    present = matrix.tocsr(copy=True) > 0
    return CSR.from_lengths(np.diff(present.indptr), present.indices)
