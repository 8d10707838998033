"""Where compiled kernels are kept between runs.

Numba's own cache goes stale when a callee in another file changes, and two first runs at once can
mix up its index. This one is keyed on the imported source of a kernel's module and of every module
of the package that it imports, at any depth, and has one file for each compiled signature, written
atomically and with a checksum. It lives in the user's cache folder, so installs may be read-only.
Loading a file runs it, so only what no other user could have written is loaded.
"""

import functools
import hashlib
import os
import pickle
import stat
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import llvmlite
import numba
import platformdirs
from numba.core import event
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from itemsift.kernels.clock import pause, resume
from itemsift.kernels.sources import sources
from itemsift.text import note

_CHECKSUM_BYTES = 32


class KernelCache(NullCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any]) -> None:
        self._name = f"{function.__module__.removeprefix('itemsift.')}.{function.__name__}"
        self._source = sources.get(function.__module__)

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)  # all that loading needs; compiling sets up the rest itself
        path = self._path(signature, context.codegen())
        if path and (saved := _read(path)):
            return CompileResult._rebuild(context, *pickle.loads(saved))
        _say_once(
            "itemsift is compiling for this machine. That takes up to 20 s, the first time only."
        )
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if path := self._path(signature, compiled.codegen):
            with suppress(OSError):  # with nowhere to write, every run compiles
                _write(path, dumps(compiled._reduce()))

    def _path(self, signature: Any, codegen: Any) -> Path | None:
        if self._source is None or (folder := _private_folder()) is None:
            return None
        versions = sys.version, numba.__version__, llvmlite.__version__
        compiler = versions, numba.config.BOUNDSCHECK, codegen.magic_tuple()
        # An argument that is a named tuple may bring methods from its own module.
        tuples = (kind.instance_class for kind in signature if hasattr(kind, "instance_class"))
        modules = self._source, *(sources.get(kind.__module__) for kind in tuples)
        key = repr(([module and module.digest for module in modules], signature, compiler))
        return folder / f"{self._name}.{hashlib.sha256(key.encode()).hexdigest()[:20]}"


def _private_folder() -> Path | None:
    given = os.environ.get("ITEMSIFT_CACHE_DIR")
    folder = Path(given or platformdirs.user_cache_path("itemsift") / "kernels")
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if _is_private(folder.stat()):
            return folder
    except OSError:
        return None
    _say_once(
        f"itemsift is not using the cache in {folder}, as other users can write to it, so each run "
        "compiles privately. Set ITEMSIFT_CACHE_DIR to a folder that only you can write to."
    )
    return None


def _is_private(status: os.stat_result) -> bool:
    if not hasattr(os, "geteuid"):  # Windows has neither owners nor modes here
        return True
    return status.st_uid == os.geteuid() and not status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)


def _read(path: Path) -> bytes | None:
    """What `_write` stored, if it is whole. LLVM would abort the process on damaged code."""
    with suppress(OSError), path.open("rb") as file:
        if _is_private(os.fstat(file.fileno())):
            checksum, content = file.read(_CHECKSUM_BYTES), file.read()
            if checksum == _checksum(path, content):
                return content
    return None


def _write(path: Path, content: bytes) -> None:
    descriptor, draft = tempfile.mkstemp(dir=path.parent)
    try:
        with open(descriptor, "wb") as file:
            file.write(_checksum(path, content) + content)
        os.replace(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)


def _checksum(path: Path, content: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + content).digest()


@functools.cache
def _say_once(message: str) -> None:
    note(message)


class _ClockStopper(event.Listener):  # type: ignore[misc]
    def on_start(self, _: Any) -> None:
        pause()

    def on_end(self, _: Any) -> None:
        resume()


event.register("numba:compiler_lock", _ClockStopper())
