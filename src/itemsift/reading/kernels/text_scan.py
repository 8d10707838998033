"""SIMD scanning of text: an unaligned load, and compare-and-movemask."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from itemsift.kernels.simd import WORD, splat, vector_address

SCAN_BYTES = 64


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
