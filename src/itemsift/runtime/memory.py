"""How much memory there really is."""

import contextlib
import math
import re
import sys
from collections.abc import Iterator
from pathlib import Path

lazy import psutil

from itemsift.errors import InputError, as_float, shown

SURELY_FITS = 32 << 20  # bytes, for which it is not worth asking what is available

_M_ARENA_MAX = -8
_CGROUPS = Path("/sys/fs/cgroup")
_MEMBERSHIP = Path("/proc/self/cgroup")
# By controller name (version 2 has none): the files of limit and use, and the reclaimable part.
_CGROUP_FILES = {
    "": ("memory.max", "memory.current", "inactive_file"),
    "memory": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
}


def parse_size(size: int | float | str) -> int:
    """Bytes, from a number or from text such as `"2GB"` or `"512 MiB"`."""
    text = size.strip().lower() if isinstance(size, str) else str(as_float(size))
    match = re.fullmatch(r"(\d+\.?\d*(?:e\+?\d+)?) ?(?:([kmgt])(i?))?b?", text)
    unit = (1024 if match[3] else 1000) ** " kmgt".index(match[2] or " ") if match else 0
    if isinstance(size, bool) or not match or not 1 <= float(match[1]) * unit < math.inf:
        raise InputError(
            f'memory_limit must be a size such as "2GB" or "500MB", not {shown(size)}.'
        )
    return int(float(match[1]) * unit)


def available_memory() -> int:
    """The bytes that this process can still take, within any container or address-space limit."""
    room = [psutil.virtual_memory().available, *_cgroup_room()]
    if hasattr(psutil, "RLIMIT_AS"):
        process = psutil.Process()
        limit = process.rlimit(psutil.RLIMIT_AS)[0]
        if limit != psutil.RLIM_INFINITY:
            room.append(limit - process.memory_info().vms)
    return max(min(room), 0)


def spare_address_space() -> None:
    """Under `ulimit -v`, stop glibc from setting 64 MB of it aside for each thread.

    Polars starts several threads for each core, and aborts when it is refused memory.
    """
    if sys.platform == "linux":
        import resource

        if resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY:
            import ctypes

            with contextlib.suppress(AttributeError):  # another C library
                ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def _cgroup_room() -> Iterator[int]:
    """What is left under the limit of each control group that holds this process."""
    memberships = _MEMBERSHIP.read_text().splitlines() if _MEMBERSHIP.exists() else []
    for _, controller, group in (line.split(":", 2) for line in memberships):
        if controller not in _CGROUP_FILES:
            continue
        limit, used, reclaimable = _CGROUP_FILES[controller]
        for ancestor in (Path(group), *Path(group).parents):
            folder = _CGROUPS / controller / ancestor.relative_to("/")
            with contextlib.suppress(OSError, ValueError):  # not visible from here, or "max"
                room = int((folder / limit).read_text()) - int((folder / used).read_text())
                yield room + _statistic(folder / "memory.stat", reclaimable)


def _statistic(path: Path, name: str) -> int:
    lines = path.read_text().splitlines() if path.exists() else []
    return int(dict(map(str.split, lines)).get(name, 0))
