"""The ways in which the project compiles a function."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from itemsift.kernels.cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """A function that Python calls. It compiles on first use, is cached and releases the GIL."""
    dispatcher = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    dispatcher._cache = KernelCache(function)
    return cast(Function, dispatcher)


def routine(function: Function) -> Function:
    """A function that only kernels call; calling it from Python crashes.

    It counts no references, which makes calls free. So it must not allocate or return an array.
    """
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
    return cast(Function, numba.njit(error_model="numpy", forceinline=True, **options)(function))
