"""Vector and bit operations for kernels.

A *block* is 8 words, or 512 bits; blocks support `& | ^ +` with each other and `<< >>` by a
number, word by word. Everything is emitted as portable LLVM code, which LLVM lowers to the best
that the user's CPU has: AVX-512, AVX2 or NEON.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 8
BLOCK_BITS = 64 * LANES
SCAN_WIDTH = 16
SHORT_COPY = 16  # bytes

WORD = ir.IntType(64)
_BLOCK = ir.VectorType(WORD, LANES)
_SCANNED = ir.VectorType(ir.IntType(32), SCAN_WIDTH)


class _BlockType(types.Type):  # type: ignore[misc]
    pass


_block = _BlockType("Block")
register_model(_BlockType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _BLOCK))


def _call(builder: Any, name: str, returns: Any, *arguments: Any) -> Any:
    """Call one of LLVM's own functions."""
    signature = ir.FunctionType(returns, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


def splat(builder: Any, value: Any, width: int) -> Any:
    """A vector with the value in every lane."""
    single = builder.insert_element(ir.VectorType(value.type, width)(None), value, WORD(0))
    return builder.shuffle_vector(single, single, ir.VectorType(ir.IntType(32), width)(None))


def vector_address(context: Any, builder: Any, kind: Any, given: Any, vector: Any) -> Any:
    """A pointer to the vector that starts at the given array and index, checked as in Numba."""
    array, index = context.make_array(kind)(context, builder, given[0]), given[1]
    if config.BOUNDSCHECK:
        for end in (index, builder.add(index, WORD(vector.count - 1))):
            cgutils.do_boundscheck(context, builder, end, array.nitems)
    return builder.bitcast(builder.gep(array.data, [index]), vector.as_pointer())


def _define_operator(symbol: Callable[..., Any], instruction: str, right: Any) -> None:
    def emit(context: Any, builder: Any, signature: Any, operands: Any) -> Any:
        other = operands[1]
        if right is types.Integer:
            amount = context.cast(builder, other, signature.args[1], types.int64)
            other = splat(builder, amount, LANES)
        return getattr(builder, instruction)(operands[0], other)

    def typer(a: Any, b: Any) -> Any:
        return _block if a == _block and isinstance(b, right) else None

    type_callable(symbol)(lambda _: typer)
    lower_builtin(symbol, _BlockType, right)(emit)


for _name in "and_", "or_", "xor", "add":
    for _symbol in _name, f"i{_name.rstrip('_')}":  # `a &= b` as well as `a & b`
        _define_operator(getattr(operator, _symbol), _name, _BlockType)
_define_operator(operator.lshift, "shl", types.Integer)
_define_operator(operator.rshift, "lshr", types.Integer)


@intrinsic
def fill(_: Any, word: Any) -> Any:
    """A block with `word` in every lane."""
    return _block(types.int64), lambda _, builder, __, given: splat(builder, given[0], LANES)


@intrinsic
def load(_: Any, words: Any, index: Any) -> Any:
    """The block that starts at `words[index]`. It spans 16 values of 32 bits, or 64 bytes."""

    def emit(context: Any, builder: Any, _: Any, given: Any) -> Any:
        return builder.load(vector_address(context, builder, words, given, _BLOCK), align=1)

    return _block(words, types.int64), emit


@intrinsic
def store(_: Any, words: Any, index: Any, block: Any) -> Any:
    """Write a block, starting at `words[index]`."""

    def emit(context: Any, builder: Any, _: Any, given: Any) -> Any:
        builder.store(given[2], vector_address(context, builder, words, given, _BLOCK), align=1)

    return types.void(words, types.int64, _block), emit


@intrinsic
def copy_short(_: Any, source: Any, start: Any, target: Any, place: Any) -> Any:
    """Copy SHORT_COPY bytes. Unlike a block, they seldom straddle two cache lines."""

    def emit(context: Any, builder: Any, _: Any, given: Any) -> Any:
        vector = ir.VectorType(ir.IntType(8), SHORT_COPY)
        loaded = builder.load(vector_address(context, builder, source, given, vector), align=1)
        builder.store(loaded, vector_address(context, builder, target, given[2:], vector), align=1)

    return types.void(source, types.int64, target, types.int64), emit


def _calling(name: str, returns: Any) -> Any:
    return lambda _, builder, __, given: _call(builder, f"llvm.{name}", returns, *given)


@intrinsic
def popcount(_: Any, bits: Any) -> Any:
    """The number of set bits in a word, or in each word of a block."""
    if bits == _block:
        return _block(_block), _calling("ctpop.v8i64", _BLOCK)
    return types.int64(types.uint64), _calling("ctpop.i64", WORD)


@intrinsic
def total(_: Any, block: Any) -> Any:
    """The sum of a block's words."""
    return types.int64(_block), _calling("vector.reduce.add.v8i64", WORD)


@intrinsic
def nonzero_lanes(_: Any, block: Any) -> Any:
    """A bit for each word of a block that is not zero."""

    def emit(_: Any, builder: Any, __: Any, given: Any) -> Any:
        lanes = builder.icmp_unsigned("!=", given[0], _BLOCK(None))
        return builder.zext(builder.bitcast(lanes, ir.IntType(LANES)), WORD)

    return types.int64(_block), emit


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start bringing `array[index]` into the cache."""

    def emit(context: Any, builder: Any, _: Any, given: Any) -> Any:
        data = context.make_array(array)(context, builder, given[0]).data
        address = builder.bitcast(builder.gep(data, [given[1]]), cgutils.voidptr_t)
        for_reading_data = (cgutils.int32_t(flag) for flag in (0, 3, 1))
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, *for_reading_data)

    return types.void(array, types.int64), emit


@intrinsic
def trailing_zeros(_: Any, word: Any) -> Any:
    """The position of the lowest set bit, or 64 if there is none."""
    return types.int64(types.uint64), lambda _, b, __, given: b.cttz(*given, cgutils.false_bit)


@intrinsic
def fold(_: Any, front: Any, back: Any) -> Any:
    """The sums of neighbouring words: four from one block, then four from the other."""

    def emit(_: Any, builder: Any, __: Any, given: Any) -> Any:
        picks = ir.VectorType(ir.IntType(32), LANES)
        even, odd = (picks(list(range(start, 2 * LANES, 2))) for start in (0, 1))
        return builder.add(
            builder.shuffle_vector(*given, even), builder.shuffle_vector(*given, odd)
        )

    return _block(_block, _block), emit


def _scan(comparison: str) -> Any:
    """A function that compares SCAN_WIDTH 32-bit values with one, and gives a bit for each."""

    def scan(_: Any, values: Any, index: Any, other: Any) -> Any:
        def emit(context: Any, builder: Any, _: Any, given: Any) -> Any:
            loaded = builder.load(
                vector_address(context, builder, values, given, _SCANNED), align=4
            )
            hits = builder.icmp_unsigned(comparison, loaded, splat(builder, given[2], SCAN_WIDTH))
            return builder.zext(builder.bitcast(hits, ir.IntType(SCAN_WIDTH)), WORD)

        return types.int64(values, types.int64, types.uint32), emit

    return intrinsic(scan)


equal_to = _scan("==")
at_least = _scan(">=")


@intrinsic
def inserted(_: Any, block: Any, value: Any) -> Any:
    """A block of ascending unsigned 32-bit values, with one more in its place, less the first."""

    def emit(_: Any, builder: Any, __: Any, given: Any) -> Any:
        old, new = builder.bitcast(given[0], _SCANNED), splat(builder, given[1], SCAN_WIDTH)
        later = builder.shuffle_vector(old, new, _SCANNED(list(range(1, SCAN_WIDTH + 1))))
        lowered = _call(builder, "llvm.umin.v16i32", _SCANNED, later, new)
        return builder.bitcast(_call(builder, "llvm.umax.v16i32", _SCANNED, old, lowered), _BLOCK)

    return _block(_block, types.uint32), emit


@intrinsic
def fused_multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    """`a * b + c` with a single rounding."""
    return types.float64(*[types.float64] * 3), _calling("fma.f64", ir.DoubleType())


@intrinsic
def fill_float(_: Any, value: Any) -> Any:
    """A block with the bits of a float in every lane. For zero, that is `fill(0)`."""
    return _block(types.float64), lambda _, b, __, given: splat(b, b.bitcast(*given, WORD), LANES)


@intrinsic
def as_floats(_: Any, block: Any) -> Any:
    """A block of floats, from one of whole numbers."""

    def emit(_: Any, builder: Any, __: Any, given: Any) -> Any:
        return builder.bitcast(
            builder.sitofp(*given, ir.VectorType(ir.DoubleType(), LANES)), _BLOCK
        )

    return _block(_block), emit


@intrinsic
def multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    """`a * b + c`, for blocks of floats."""

    def emit(_: Any, builder: Any, __: Any, given: Any) -> Any:
        kind = ir.VectorType(ir.DoubleType(), LANES)
        floats = (builder.bitcast(block, kind) for block in given)
        return builder.bitcast(_call(builder, "llvm.fmuladd.v8f64", kind, *floats), _BLOCK)

    return _block(_block, _block, _block), emit


@intrinsic
def choose(_: Any, flags: Any, chosen: Any, other: Any) -> Any:
    """Each word from `chosen` where that of `flags` is not zero, and else from `other`."""

    def emit(_: Any, builder: Any, __: Any, given: Any) -> Any:
        return builder.select(builder.icmp_unsigned("!=", given[0], _BLOCK(None)), *given[1:])

    return _block(_block, _block, _block), emit
