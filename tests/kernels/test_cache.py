"""Compiled kernels are kept between runs, outside the install, and never go stale."""

import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import itemsift

MINE = "import itemsift; print(*itemsift.mine([['a', 'b']] * 20 + [['c']] * 20)[0].items)"
PROBE = "from itemsift.first.outer import outer; print(outer(1))"
FOLDERS = {"outer": "first", "middle": "kernels", "inner": "second.nested"}
MODULE = """
from itemsift.kernels.jit import kernel, routine
{imports}

@{decorator}
def {name}(x):
    return {body}
"""


class Install:
    """A copy of the package, with a cache of its own and a kernel that spans three folders."""

    def __init__(self, folder):
        self.package, self.cache = folder / "site" / "itemsift", folder / "cache"
        shutil.copytree(Path(itemsift.__file__).parent, self.package)
        self.define("inner", "x + 1")
        self.define("middle", "10 * inner(x)", calls="inner")
        self.define("outer", "middle(x)", calls="middle", decorator="kernel")

    def define(self, name, body, calls=None, decorator="routine"):
        imports = f"from itemsift.{FOLDERS[calls]}.{calls} import {calls}" if calls else ""
        source = MODULE.format(name=name, body=body, imports=imports, decorator=decorator)
        folder = self.package.joinpath(*FOLDERS[name].split("."))
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{name}.py").write_text(source)

    def run(self, script):
        """What a new process prints, and whether it said that it was compiling."""
        places = {"PYTHONPATH": str(self.package.parent), "ITEMSIFT_CACHE_DIR": str(self.cache)}
        command = [sys.executable, "-B", "-c", script]
        done = subprocess.run(command, env=os.environ | places, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        self.said = done.stderr
        return done.stdout.strip(), "compiling" in done.stderr


@pytest.fixture
def install(tmp_path):
    return Install(tmp_path)


def test_two_first_runs_at_once_from_a_read_only_install_and_then_a_warm_one(install):
    paths = {install.package, *install.package.rglob("*")}
    for path in paths:
        path.chmod(0o555)
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(install.run, [MINE] * 2)) == [("a b", True)] * 2
    assert install.run(MINE) == ("a b", False)
    assert {install.package, *install.package.rglob("*")} == paths  # root could have written there


def test_editing_a_nested_callee_two_files_away_compiles_again(install):
    assert install.run(PROBE) == ("20", True)
    assert install.run(PROBE) == ("20", False)
    install.define("inner", "x + 2")
    assert install.run(PROBE) == ("30", True)


def test_a_file_that_was_cut_short_is_compiled_again(install):
    install.run(PROBE)
    (saved,) = install.cache.iterdir()
    saved.write_bytes(saved.read_bytes()[:500])
    assert install.run(PROBE) == ("20", True)


def test_nowhere_to_write(install):
    install.cache.write_text("a file, where the folder should be")
    assert install.run(PROBE) == ("20", True)


def test_kernels_import_only_in_the_form_that_the_cache_key_follows():
    package = Path(itemsift.__file__).parent
    sources = {path: path.read_text() for path in package.rglob("*.py")}
    waiting = [path for path, text in sources.items() if re.search("@(kernel|routine)", text)]
    assert len(waiting) > 20
    for path in waiting:
        for line in re.findall(
            r"^ *(?:lazy )?(?:from|import) (?:itemsift|\.).*", sources[path], re.M
        ):
            module = re.match(r"from itemsift\.([\w.]+) import", line)
            imported = module and package / f"{module[1].replace('.', '/')}.py"
            assert imported in sources, (path.name, line)
            if imported not in waiting:
                waiting.append(imported)


@pytest.mark.parametrize("imported", ["first.outer", "second.nested.inner"])
def test_an_upgrade_under_a_running_process_leaves_no_stale_kernel(install, imported):
    inner = install.package / "second/nested/inner.py"
    upgrade = (
        f"import itemsift.{imported}, pathlib; path = pathlib.Path({str(inner)!r}); "
        "path.write_text(path.read_text().replace('x + 1', 'x + 22')); "
    )
    assert install.run(upgrade + PROBE) == ("20", True)
    assert install.run(PROBE) == ("230", True)


def test_a_damaged_block_is_compiled_again(install):
    install.run(PROBE)
    (saved,) = install.cache.iterdir()
    content = saved.read_bytes()
    start = content.index(b"\x7fELF") if b"\x7fELF" in content else len(content) // 4
    saved.write_bytes(content[:start] + bytes(512) + content[start + 512 :])
    assert install.run(PROBE) == ("20", True)
    assert install.run(PROBE) == ("20", False)


@pytest.mark.skipif(os.name != "posix", reason="needs owners and file modes")
def test_nothing_that_another_user_could_have_written_is_loaded(install):
    install.run(PROBE)
    (saved,) = install.cache.iterdir()
    assert (install.cache.stat().st_mode & 0o777, saved.stat().st_mode & 0o777) == (0o700, 0o600)
    stranger = "import os; os.geteuid = lambda: os.getuid() + 1; "
    for mode, script in (0o770, PROBE), (0o1707, PROBE), (0o700, stranger + PROBE):
        install.cache.chmod(mode)
        before = saved.stat().st_ino
        assert install.run(script) == ("20", True)
        assert install.said.count("other users can write") == 1 and saved.stat().st_ino == before
    saved.chmod(0o666)
    assert install.run(PROBE) == ("20", True)


def test_compiling_does_not_count_against_a_time_limit(install):
    script = """
import time
from numba.core import event
from itemsift.first.outer import outer
from itemsift.runtime.budget import Budget

class SlowCompiler(event.Listener):
    def on_start(self, _): time.sleep(0.4)
    def on_end(self, _): pass

event.register("numba:compile", SlowCompiler())
with Budget(1) as budget:
    outer(1)
    budget.check()
    print("compiled")
    time.sleep(1)
    budget.check()
print(budget.stopped_by)
"""
    assert install.run(script) == ("compiled\ntime_limit", True)
