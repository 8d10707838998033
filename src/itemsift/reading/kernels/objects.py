"""Numbering the items in Python lists, several times faster than a loop in Python can.

Objects are passed by address and read through CPython's stable C interface, with the GIL held.
Only exact lists, tuples, ints and strs are touched, so no Python code runs that could change them.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.extending import intrinsic

from itemsift.arrays import Ints
from itemsift.kernels.casts import unsigned, wide
from itemsift.kernels.csr import CSR
from itemsift.kernels.jit import kernel_with_gil, routine


def _api(name: str, returns: Any, n_arguments: int) -> Any:
    return types.ExternalFunction(name, returns(*[types.intp] * n_arguments))


_length = _api("PyObject_Size", types.intp, 1)
_list_item = _api("PyList_GetItem", types.intp, 2)
_tuple_item = _api("PyTuple_GetItem", types.intp, 2)
_to_integer = _api("PyLong_AsLongLongAndOverflow", types.int64, 2)
_from_integer = _api("PyLong_FromSsize_t", types.intp, 1)
_set_item = _api("PyDict_SetItem", types.intc, 3)
_look_up = _api("PyDict_GetItem", types.intp, 2)
_release = _api("Py_DecRef", types.void, 1)
_TYPE_FIELD = object.__basicsize__ - np.intp().itemsize  # the last of an object's header


class Types(NamedTuple):
    """Their addresses, which differ between processes."""

    of_list: int
    of_tuple: int
    of_int: int
    of_str: int


TYPES = Types(id(list), id(tuple), id(int), id(str))


@intrinsic
def _word_at(_: Any, address: Any) -> Any:
    def emit(_: Any, builder: Any, __: Any, given: Any) -> Any:
        return builder.load(builder.inttoptr(given[0], given[0].type.as_pointer()))

    return types.intp(types.intp), emit


@kernel_with_gil
def measure_baskets(baskets: int, known: Types, starts: Ints) -> bool:
    """Fill the starts of rows for a list of baskets. False unless all are lists or tuples."""
    starts[0] = 0
    if _length(baskets) != len(starts) - 1:  # another thread has changed it
        return False
    for row in range(len(starts) - 1):
        basket = _list_item(baskets, row)
        kind = _word_at(basket + _TYPE_FIELD)
        if kind != known.of_list and kind != known.of_tuple:
            return False
        starts[row + 1] = starts[row] + _length(basket)
    return True


@routine
def _code(code_of: int, item: int, overflow: int) -> int:
    """The item's code in the dict, which it joins if it is new; -1 if memory runs out."""
    code = _look_up(code_of, item)
    if code:
        return int(_to_integer(code, overflow))
    number = _length(code_of)
    code = _from_integer(number)
    failed = not code or _set_item(code_of, item, code)
    _release(code)
    return -1 if failed else int(number)


@kernel_with_gil
def encode_baskets(baskets: int, known: Types, code_of: int, recent: Ints, rows: CSR) -> bool:
    """Fill the measured rows with codes. False unless every item is an int or a str.

    `recent` is a zeroed cache of keys and codes, with a power of two of rows and a spare one.
    """
    if _length(baskets) != len(rows.indptr) - 1:
        return False
    slots = len(recent) - 2
    overflow = wide(recent[-1].ctypes.data)  # a too large int sets a flag here, and gives -1
    for row in range(len(rows.indptr) - 1):
        basket, start = _list_item(baskets, row), rows.indptr[row]
        is_list = _word_at(basket + _TYPE_FIELD) == known.of_list
        if not is_list and _word_at(basket + _TYPE_FIELD) != known.of_tuple:
            return False
        if _length(basket) != rows.indptr[row + 1] - start:
            return False
        for i in range(rows.indptr[row + 1] - start):
            item = _list_item(basket, i) if is_list else _tuple_item(basket, i)
            kind = _word_at(item + _TYPE_FIELD)
            value = _to_integer(item, overflow) if kind == known.of_int else -1
            if value >= 0:  # known by its value, as a negative key; all else by its address
                key, slot = ~value, unsigned(value & slots)
            elif kind == known.of_int or kind == known.of_str:
                key, slot = item, unsigned(item >> 5 & slots)
            else:
                return False
            if recent[slot, 0] != key:
                recent[slot, 0], recent[slot, 1] = key, _code(code_of, item, overflow)
                if recent[slot, 1] < 0:
                    raise MemoryError
            rows.indices[unsigned(start + i)] = recent[slot, 1]
    return True
