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
        for line in re.findall(r"^ *(?:from|import) (?:itemsift|\.).*", sources[path], re.M):
            module = re.match(r"from itemsift\.([\w.]+) import", line)
            imported = module and package / f"{module[1].replace('.', '/')}.py"
            assert imported in sources, (path.name, line)
            if imported not in waiting:
                waiting.append(imported)
