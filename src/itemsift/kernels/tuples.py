"""Python tuples from CSR rows, through the functions of CPython's stable ABI.

This takes under half the time of `zip`, the quickest way in Python, mostly because the garbage
collector is told to pass over the tuples. Objects go by their `id`, and the GIL is held.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from numba import types

from itemsift.arrays import Int64s
from itemsift.kernels.casts import unsigned, unsigned32
from itemsift.kernels.csr import CSR
from itemsift.kernels.jit import kernel

_OBJECT = _INDEX = types.intp
_new_tuple = types.ExternalFunction("PyTuple_New", _OBJECT(_INDEX))
_set_item = types.ExternalFunction("PyTuple_SetItem", types.intc(_OBJECT, _INDEX, _OBJECT))
_set_row = types.ExternalFunction("PyList_SetItem", types.intc(_OBJECT, _INDEX, _OBJECT))
_hold = types.ExternalFunction("Py_IncRef", types.void(_OBJECT))
_untrack = types.ExternalFunction("PyObject_GC_UnTrack", types.void(_OBJECT))
_clear_error = types.ExternalFunction("PyErr_Clear", types.void())


class TupleMaker:
    """Makes tuples of `objects`, which it keeps alive."""

    def __init__(self, objects: Sequence[Any]) -> None:
        self._objects = tuple(objects)
        self._ids = np.fromiter(map(id, self._objects), np.int64, len(objects))

    def __reduce__(self) -> Any:
        return TupleMaker, (self._objects,)  # a copy's objects have other ids

    def __call__(self, rows: CSR) -> list[Any]:
        """A tuple for each row of positions in `objects`."""
        tuples = [None] * rows.n_rows
        if not _fill(rows, self._ids, id(tuples)):
            raise MemoryError
        return tuples


@partial(kernel, nogil=False)
def _fill(rows: CSR, ids: Int64s, tuples: int) -> bool:
    """Write the list with the id `tuples`. Returns False if the memory ran out."""
    for row in range(len(rows.indptr) - 1):
        start, stop = rows.indptr[row], rows.indptr[row + 1]
        made = _new_tuple(stop - start)
        if not made:
            _clear_error()
            return False
        _untrack(made)
        for i in range(start, stop):
            item = ids[unsigned32(rows.indices[unsigned(i)])]
            _hold(item)
            _set_item(made, i - start, item)
        _set_row(tuples, row, made)
    return True
