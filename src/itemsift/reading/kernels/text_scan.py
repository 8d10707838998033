"""SIMD scanning of text: an unaligned load, compare-and-movemask, and popcount of the mask."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from itemsift.arrays import Bytes, Int32s, Out
from itemsift.kernels.casts import unsigned
from itemsift.kernels.jit import kernel
from itemsift.kernels.simd import WORD, popcount, splat, trailing_zeros, vector_address

SCAN_BYTES = 64
_NEWLINE = ord("\n")


def _load_bytes(context: Any, builder: Any, kind: Any, given: Any, count: int) -> Any:
    vector = ir.VectorType(ir.IntType(8), count)
    return builder.load(vector_address(context, builder, kind, given, vector), align=1)


@intrinsic
def word_at(_: Any, text: Any, index: Any) -> Any:
    """The 8 bytes from `text[index]` as one word, the first byte lowest."""

    def emit(context: Any, builder: Any, _: Any, given: Any) -> Any:
        return builder.bitcast(_load_bytes(context, builder, text, given, 8), WORD)

    return types.uint64(text, types.int64), emit


@intrinsic
def positions_of(_: Any, text: Any, index: Any, byte: Any) -> Any:
    """A word with a bit set for each of the SCAN_BYTES bytes from `text[index]` that is `byte`."""

    def emit(context: Any, builder: Any, _: Any, given: Any) -> Any:
        loaded = _load_bytes(context, builder, text, given, SCAN_BYTES)
        equal = builder.icmp_unsigned("==", loaded, splat(builder, given[2], SCAN_BYTES))
        return builder.bitcast(equal, ir.IntType(SCAN_BYTES))

    return types.uint64(text, types.int64, types.uint8), emit


@kernel
def count_cells(text: Bytes, separator: int, widths: Out[Int32s]) -> None:
    """The number of cells on each line. `widths` has an entry for each line end."""
    line, width = 0, 1
    whole = len(text) - len(text) % SCAN_BYTES
    for block in range(0, whole, SCAN_BYTES):
        cuts, ends = positions_of(text, block, separator), positions_of(text, block, _NEWLINE)
        while ends:
            later = cuts >> unsigned(trailing_zeros(ends)) << unsigned(trailing_zeros(ends))
            widths[line] = width + popcount(cuts ^ later)
            line, width, cuts = line + 1, 1, later
            ends &= ends - unsigned(1)
        width += popcount(cuts)
    for byte in text[whole:]:
        width += byte == separator
        if byte == _NEWLINE:
            widths[line], line, width = width, line + 1, 1
