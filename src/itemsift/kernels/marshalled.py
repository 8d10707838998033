"""Reading lists of integers back from version 2 of Python's `marshal` format.

There a list is a tag byte and a 4-byte length, and a small integer is a tag byte and its 4 bytes.
"""

import numpy as np

from itemsift.arrays import Bytes
from itemsift.kernels.jit import kernel, routine
from itemsift.kernels.ragged import Ragged

_LIST, _TUPLE, _SET, _FROZENSET, _INTEGER = b"[(<>i"
_FIELD = 5


@kernel
def unpack_lists(packed: Bytes, rows: Ragged) -> int:
    """Fill `rows`. Returns the largest value, or -1 unless all are whole numbers from 0."""
    position, n_values, largest = _FIELD, 0, 0
    for row in range(len(rows.starts) - 1):
        rows.starts[row] = n_values
        tag = packed[position]
        if not (tag == _LIST or tag == _TUPLE or tag == _SET or tag == _FROZENSET):  # noqa: SIM109
            return -1
        for _ in range(_number(packed, position)):
            position += _FIELD
            if packed[np.uint64(position)] != _INTEGER:
                return -1
            value = _number(packed, position)
            largest = max(largest, value)
            rows.values[np.uint64(n_values)] = value
            n_values += 1
        position += _FIELD
    rows.starts[len(rows.starts) - 1] = n_values
    return largest if largest < 2**31 else -1


@routine
def _number(packed: Bytes, position: int) -> int:
    """The unsigned number after the tag at `position`."""
    number = 0
    for byte in range(4):
        number |= int(packed[np.uint64(position + 1 + byte)]) << (8 * byte)
    return number
