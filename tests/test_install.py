"""The package as users get it: installed by pip, away from the checkout, without any extra."""

import json
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SCRIPTS = "Scripts" if os.name == "nt" else "bin"


def run(*arguments, folder, **variables):
    inherited = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    ran = subprocess.run(
        arguments, cwd=folder, env=inherited | variables, capture_output=True, text=True
    )
    assert ran.returncode == 0, ran.stderr
    return ran


def pip(*arguments, home):
    python = home / "venv" / SCRIPTS / "python"
    return run(sys.executable, "-m", "pip", "--python", python, *arguments, folder=home)


def itemsift(*arguments, home):
    command = home / "venv" / SCRIPTS / "itemsift"
    return run(command, *arguments, folder=home, ITEMSIFT_CACHE_DIR=str(home / "cache"))


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A folder with a copy of the source, and a new environment that has its wheel."""
    home = tmp_path_factory.mktemp("home")
    shutil.copytree(ROOT / "src", home / "copy/src", ignore=shutil.ignore_patterns("__pycache__"))
    for name in "pyproject.toml", "README.md", "LICENSE":
        shutil.copy(ROOT / name, home / "copy")
    venv.create(home / "venv", symlinks=os.name != "nt")
    pip("wheel", "--no-deps", "./copy", home=home)
    pip("install", "--no-compile", *home.glob("itemsift-*-py3-none-any.whl"), home=home)
    return home


def test_the_wheel_compiles_once_and_mines(home):
    shutil.rmtree(home / "cache", ignore_errors=True)
    first, second = itemsift("demo", home=home), itemsift("demo", home=home)
    assert "{bread, butter}" in first.stdout
    assert first.stdout == second.stdout
    assert ("compiling" in first.stderr, "compiling" in second.stderr) == (True, False)


def test_pandas_and_pyarrow_are_optional(home):
    program = """
import itemsift
found = itemsift.mine([["a", "b"]] * 50 + [["c"]] * 50)
for name in "found.csv", "found.json", "found.parquet":
    found.save(name)
print(found.to_polars()["items"].to_list())
for export in found.to_pandas, found.to_arrow:
    try:
        export()
    except ImportError as error:
        print(error)
"""
    python = home / "venv" / SCRIPTS / "python"
    ran = run(python, "-c", program, folder=home, ITEMSIFT_CACHE_DIR=str(home / "cache"))
    rows, no_pandas, no_arrow = ran.stdout.splitlines()
    assert rows == "[['a', 'b']]"
    assert "pip install pandas" in no_pandas
    assert "pip install pyarrow" in no_arrow


def test_the_wheel_has_every_file_of_the_package(home):
    def files(package):
        paths = package.rglob("*")
        return {path.relative_to(package) for path in paths if "__pycache__" not in path.parts}

    (installed,) = (home / "venv").glob("[Ll]ib/**/site-packages/itemsift")
    assert files(installed) == files(home / "copy/src/itemsift")


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_a_git_url_mines_a_file(home):
    identity = "-c user.name=test -c user.email=test@example.com -c commit.gpgsign=false"
    for step in "init", "add .", f"{identity} commit -m copy":
        run("git", *step.split(), folder=home / "copy")
    url = f"git+{(home / 'copy').as_uri()}"
    pip("install", "--no-deps", "--force-reinstall", url, home=home)
    itemsift("demo", "--baskets", "-o", "shop.csv", home=home)
    found = json.loads(itemsift("mine", "shop.csv", "--format", "json", home=home).stdout)
    assert found["itemsets"][0]["items"] == ["bread", "butter"]
