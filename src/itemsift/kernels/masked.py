"""Sums of the values that a bitmap selects, by masked vector additions."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from itemsift.arrays import Int64s
from itemsift.kernels.jit import routine
from itemsift.kernels.simd import LANES, fill, load, nonzero_lanes, trailing_zeros


@intrinsic
def _lane(_: Any, block: Any, number: Any) -> Any:
    """One word of a block."""
    return types.int64(block, types.int64), lambda _, b, __, given: b.extract_element(*given)


@intrinsic
def product(_: Any, first: Any, second: Any) -> Any:
    """Of two blocks, word by word."""
    return first(first, second), lambda _, builder, __, given: builder.mul(*given)


@intrinsic
def _selected(_: Any, block: Any, bits: Any) -> Any:
    """The block, with zero in each lane whose bit, among the lowest eight, is not set."""

    def emit(_: Any, builder: Any, __: Any, given: Any) -> Any:
        byte = builder.trunc(given[1], ir.IntType(LANES))
        flags = builder.bitcast(byte, ir.VectorType(ir.IntType(1), LANES))
        return builder.select(flags, given[0], given[0].type(None))

    return block(block, types.int64), emit


@routine
def masked_sum(bits: Any, values: Int64s, start: int) -> Any:
    """A block whose lanes add up to those of the 512 values from `start` whose bits are set."""
    even, odd, lanes = fill(0), fill(0), nonzero_lanes(bits)
    while lanes:
        lane, lanes = trailing_zeros(lanes), lanes & (lanes - 1)
        word, at = _lane(bits, lane), start + 64 * lane
        for shift in range(0, 64, 2 * LANES):
            even += _selected(load(values, at + shift), word >> shift)
            odd += _selected(load(values, at + shift + LANES), word >> (shift + LANES))
    return even + odd
