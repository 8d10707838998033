"""Pieces of LLVM code that the vector operations are built from."""

from typing import Any

from llvmlite import ir
from numba import config
from numba.core import cgutils

WORD = ir.IntType(64)


def call(builder: Any, name: str, returns: Any, *arguments: Any) -> Any:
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
