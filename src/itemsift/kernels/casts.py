"""Integer conversions for kernels, typed so that their results still count as `int`."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np

# Widens, and keeps a constant from being a literal, for which Numba would compile a routine again.
wide = cast(Callable[[Any], int], np.int64)
# For a word of bits, and for an index that cannot be negative: Numba then leaves out its test for
# counting from the end.
unsigned = cast(Callable[[Any], int], np.uint64)
# The same, for a 32-bit value.
unsigned32 = cast(Callable[[Any], int], np.uint32)
