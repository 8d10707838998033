"""Sizes, and the room that containers leave."""

from types import SimpleNamespace

import psutil
import pytest

from itemsift.runtime import memory

MACHINE = 10**9


@pytest.mark.parametrize(
    ("size", "n_bytes"),
    [("2GB", 2 * 10**9), (" 512 MiB", 2**29), ("1.5g", 15 * 10**8), ("7b", 7), (2e16, 2 * 10**16)],
)
def test_sizes(size, n_bytes):
    assert memory.parse_size(size) == n_bytes


@pytest.fixture
def room(tmp_path, monkeypatch):
    """The available memory, given /proc/self/cgroup and the files of each group's folder."""
    monkeypatch.setattr(memory, "_CGROUPS", tmp_path)
    monkeypatch.setattr(memory, "_MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=MACHINE))

    def room(membership, groups):
        if membership is not None:
            (tmp_path / "membership").write_text(membership)
        for folder, files in groups.items():
            (tmp_path / folder).mkdir(parents=True, exist_ok=True)
            for name, text in files.items():
                (tmp_path / folder / f"memory.{name}").write_text(f"{text}\n")
        return memory.available_memory()

    return room


def version_2(limit, used, cached=0):
    return {"max": limit, "current": used, "stat": f"anon 1\ninactive_file {cached}"}


def version_1(limit, used, cached=0):
    stat = f"inactive_file 1\ntotal_inactive_file {cached}"
    return {"limit_in_bytes": limit, "usage_in_bytes": used, "stat": stat}


CONTAINERS = {
    "no control groups": (None, {}, MACHINE),
    "no limit": ("0::/\n", {".": version_2("max", 5)}, MACHINE),
    "a limit above the machine's": ("0::/\n", {".": version_2(10**12, 5)}, MACHINE),
    "cached files can be reclaimed": ("0::/\n", {".": version_2(1000, 900, 300)}, 400),
    "over the limit": ("0::/\n", {".": version_2(1000, 1100)}, 0),
    "a tighter parent": ("0::/a/b\n", {"a": version_2(500, 400), "a/b": version_2(900, 9)}, 100),
    "a colon in the name": ("0::/pod:7\n", {"pod:7": version_2(500, 400)}, 100),
    "only its own folder is mounted": ("0::/docker/abc\n", {".": version_2(500, 100)}, 400),
    "version 1": ("5:cpu:/x\n4:memory:/j\n0::/\n", {"memory/j": version_1(900, 500, 50)}, 450),
    "version 1 without a limit": ("4:memory:/\n", {"memory": version_1(2**63 - 4096, 5)}, MACHINE),
    "no statistics, as under gVisor": (
        "4:memory:/\n",
        {"memory": {"limit_in_bytes": 900, "usage_in_bytes": 500}},
        400,
    ),
}


@pytest.mark.parametrize("name", CONTAINERS)
def test_containers(room, name):
    membership, groups, wanted = CONTAINERS[name]
    assert room(membership, groups) == wanted
