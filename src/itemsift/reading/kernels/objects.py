"""Dictionary encoding of the items in Python lists, behind a direct-mapped cache.

It calls only functions of CPython's stable ABI. Objects go by their `id`, and the GIL is held.
"""

from functools import partial

from numba import types

from itemsift.arrays import Int64s, Out
from itemsift.kernels.casts import unsigned
from itemsift.kernels.csr import CSR
from itemsift.kernels.jit import kernel

_OBJECT = _INDEX = types.intp
_item_of = types.ExternalFunction("PyList_GetItem", _OBJECT(_OBJECT, _INDEX))
_length = types.ExternalFunction("PyList_Size", _INDEX(_OBJECT))
_look_up = types.ExternalFunction("PyObject_GetItem", _OBJECT(_OBJECT, _OBJECT))
_as_number = types.ExternalFunction("PyLong_AsSsize_t", _INDEX(_OBJECT))
_hold = types.ExternalFunction("Py_IncRef", types.void(_OBJECT))
_release = types.ExternalFunction("Py_DecRef", types.void(_OBJECT))
_clear_error = types.ExternalFunction("PyErr_Clear", types.void())


@partial(kernel, nogil=False)
def measure_lists(baskets: int, indptr: Out[Int64s]) -> bool:
    """Fill `indptr`, which starts with 0. Returns False unless every basket is a list."""
    for row in range(len(indptr) - 1):
        length = _length(_item_of(baskets, row))
        if length < 0:
            _clear_error()
            return False
        indptr[row + 1] = indptr[row] + length
    return True


@partial(kernel, nogil=False)
def encode_lists(
    baskets: int,  # a list of lists, which no other thread has
    code_of: int,  # a dict that numbers its missing keys
    are_numbers: bool,  # whether to try an item's value as its key in the cache, before its id
    cache: Out[Int64s],  # zeros; a power of two of rows, each a key and its code
    rows: Out[CSR],  # with its `indptr` filled
) -> bool:
    """Fill the rows with codes. Returns False if Python raised an error, which is cleared."""
    for row in range(len(rows.indptr) - 1):
        basket, start = _item_of(baskets, row), rows.indptr[row]
        for i in range(rows.indptr[row + 1] - start):
            item = _item_of(basket, i)
            if not item:
                _clear_error()
                return False
            value = _as_number(item) if are_numbers else -1
            if are_numbers and value == -1:
                _clear_error()
            key, place = (~value, value) if value >= 0 else (item, item >> 5)
            slot = unsigned(place & (len(cache) - 1))
            if cache[slot, 0] != key:
                _hold(item)  # its `__hash__` may run any code
                code = _look_up(code_of, item)
                _release(item)
                if not code:
                    _clear_error()
                    return False
                cache[slot, 0], cache[slot, 1] = key, _as_number(code)
                _release(code)
            rows.indices[unsigned(start + i)] = cache[slot, 1]
    return True
