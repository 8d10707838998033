"""Array types, for annotations.

`Code` and `Rank` are both int32 at run time, but a type checker keeps them apart.
"""

from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:

    class Code(np.int32): ...

    class Rank(np.int32): ...

else:
    Code = Rank = np.int32

Codes = NDArray[Code]  # items, by their positions in a data set's labels
Ranks = NDArray[Rank]  # items, by their positions in one search's order
Counts = NDArray[np.int64]  # numbers of records
Int32s = NDArray[np.int32]
Int64s = NDArray[np.int64]
UInt32s = NDArray[np.uint32]
Ints = NDArray[np.integer[Any]]  # of any width, so not for a kernel's parameters
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Bytes = NDArray[np.uint8]
Words = NDArray[np.uint64]

type Out[Array] = Annotated[Array, "written"]  # a kernel only reads its other parameters
