"""Where compiled kernels are kept between runs.

Numba's own cache goes stale when a callee in another file changes, and two first runs at once can
mix up its index. This one is keyed on the source of a kernel's module and of every module of the
package that it imports, at any depth, and has one file for each compiled signature, written
atomically. It lives in the user's cache folder, so installs may be read-only.
"""

import contextlib
import functools
import hashlib
import os
import pickle
import re
import sys
import tempfile
from collections.abc import Callable
from importlib import resources
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from itemsift.text import note


class KernelCache(NullCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any]) -> None:
        self._module = function.__module__.removeprefix("itemsift.")
        self._name = function.__name__

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)  # all that loading needs; compiling sets up the rest itself
        try:
            saved = pickle.loads(self._path(signature, context.codegen()).read_bytes())
        except (OSError, EOFError, pickle.UnpicklingError):
            _announce_compiling()
            return None
        return CompileResult._rebuild(context, *saved)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        path = self._path(signature, compiled.codegen)
        with contextlib.suppress(OSError):  # with nowhere to write, every run compiles
            path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
                file.write(dumps(compiled._reduce()))
            os.replace(file.name, path)

    def _path(self, signature: Any, codegen: Any) -> Path:
        folder = os.environ.get("ITEMSIFT_CACHE_DIR") or platformdirs.user_cache_dir("itemsift")
        compiler = sys.version, numba.__version__, numba.config.BOUNDSCHECK, codegen.magic_tuple()
        # An argument that is a named tuple may bring methods from its own module.
        tuples = (kind.instance_class for kind in signature if hasattr(kind, "instance_class"))
        modules = [self._module, *(kind.__module__.removeprefix("itemsift.") for kind in tuples)]
        key = _digest(repr((list(map(_source_digest, modules)), signature, compiler)))
        return Path(folder, f"{self._module}.{self._name}.{key}")


@functools.cache
def _source_digest(module: str) -> str:
    source = (
        resources.files("itemsift").joinpath(f"{module.replace('.', '/')}.py").read_text("utf-8")
    )
    imported = re.findall(r"^from itemsift\.([\w.]+) import", source, re.MULTILINE)
    return _digest(source + "".join(map(_source_digest, imported)))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:20]


@functools.cache
def _announce_compiling() -> None:
    note("itemsift is compiling for this machine. That takes up to 20 s, the first time only.")
