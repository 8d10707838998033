"""The source of each of the package's modules, as it was when the module was imported.

The files may have changed since, as when the package is upgraded under a running process.
"""

import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any
lazy import hashlib

_IMPORT = re.compile(rb"^from (itemsift\.[\w.]+) import", re.MULTILINE)


class ModuleSource:
    def __init__(self, text: bytes) -> None:
        self._text = text

    @cached_property
    def digest(self) -> bytes:
        """Of this module, and of those that it imports at top level, at any depth."""
        imported = (sources.get(name.decode()) for name in _IMPORT.findall(self._text))
        digests = b"".join(source.digest for source in imported if source)
        return hashlib.sha256(self._text + digests).digest()


sources: dict[str, ModuleSource] = {}


class _SourceRecorder:
    """An import hook that finds what Python would find, and keeps its text."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: Any = None
    ) -> ModuleSpec | None:
        spec: Any = PathFinder.find_spec(name, path) if name.startswith("itemsift.") else None
        if spec and spec.has_location:
            with suppress(OSError, AttributeError):  # its kernels are then not cached
                sources[name] = ModuleSource(spec.loader.get_data(spec.origin))
        return spec  # type: ignore[no-any-return]


def record_sources() -> None:
    sys.meta_path.insert(0, _SourceRecorder())
