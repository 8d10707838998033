"""The ways in which the project compiles a function."""

import functools
from collections.abc import Callable
from typing import Any, cast

import numba
from numba.extending import overload_method

from itemsift.kernels.cache import KernelCache

_METHOD_NAMES: set[str] = set()
_INLINED = {"error_model": "numpy", "forceinline": True, "no_cfunc_wrapper": True, "_nrt": False}


def kernel[Function: Callable[..., Any]](function: Function, *, nogil: bool = True) -> Function:
    """A function that Python calls. It compiles on first use, is cached and releases the GIL."""
    dispatcher = numba.njit(nogil=nogil, error_model="numpy", no_cfunc_wrapper=True)(function)
    dispatcher._cache = KernelCache(function)
    return cast(Function, dispatcher)


def routine[Function: Callable[..., Any]](function: Function) -> Function:
    """A function that only kernels call; calling it from Python crashes.

    It counts no references, which makes calls free. So it must not allocate or return an array.
    """
    return cast(Function, numba.njit(no_cpython_wrapper=True, **_INLINED)(function))


def method[Function: Callable[..., Any]](function: Function) -> Function:
    """A routine in the class of a named tuple. A kernel is compiled for each class that it gets.

    In kernels, its name hides any named tuple's field of that name.
    """
    name = function.__name__

    @functools.wraps(function)  # for its signature, which every method of that name must have
    def of_class(self: Any, *_: Any) -> Any:
        return getattr(self.instance_class, name, None)

    if name not in _METHOD_NAMES:
        _METHOD_NAMES.add(name)
        overload_method(numba.types.BaseNamedTuple, name, jit_options=_INLINED)(of_class)
    return function
