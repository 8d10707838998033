"""The examples of the manual and of `--help` run, in a folder that holds the demo's files.

`<!-- not run -->` on the line before a block leaves it out. So is a shell block left out that
never calls `itemsift`: it installs, or runs a benchmark.
"""

import re
import runpy
import shlex
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import pytest

import itemsift
from itemsift.cli import COMMANDS, main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^(<!-- not run -->\s*)?```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def blocks(text, *languages):
    return [block for block in BLOCK.finditer(text) if not block[1] and block[2] in languages]


def program(page):
    """The page's Python blocks as one program, each at its own line."""
    text, code = page.read_text("utf-8"), ""
    for block in blocks(text, "python"):
        code += "\n" * (text.count("\n", 0, block.start(3)) - code.count("\n")) + block[3]
    return code


def script(page):
    codes = [block[3] for block in blocks(page.read_text("utf-8"), "sh", "bash", "shell")]
    return "".join(code for code in codes if re.search(r"^itemsift ", code, re.MULTILINE))


@pytest.fixture(scope="session")
def demo_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    assert main(["demo", "--files", str(folder)]) == 0
    return folder


@pytest.fixture
def in_demo_folder(demo_files, tmp_path, monkeypatch):
    shutil.copytree(demo_files, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def shell(in_demo_folder, monkeypatch):
    """Runs a plain `itemsift` line in this process, and any other line in a shell."""

    def ctrl_c(seconds):
        raise KeyboardInterrupt

    monkeypatch.setattr("itemsift.cli.explore.time", SimpleNamespace(sleep=ctrl_c))
    monkeypatch.setattr("webbrowser.open", lambda url: True)
    prelude = f'itemsift() {{ {shlex.quote(sys.executable)} -m itemsift "$@"; }}; '

    def run(lines):
        for line in lines.replace("\\\n", " ").splitlines():
            lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
            lexer.whitespace_split = True
            words = list(lexer)
            if words[:1] == ["itemsift"] and not {"|", ">", ">>", "<", "&&", ";"} & set(words):
                assert main(words[1:]) == 0, line
            elif words:
                subprocess.run(["bash", "-eo", "pipefail", "-c", prelude + line], check=True)

    return run


@pytest.mark.parametrize("page", list(filter(program, PAGES)), ids=lambda page: page.name)
def test_the_code_runs(page, in_demo_folder):
    exec(compile(program(page), page, "exec"), {"__name__": "__main__"})


@pytest.mark.parametrize("page", list(filter(script, PAGES)), ids=lambda page: page.name)
def test_the_commands_run(page, shell):
    shell(script(page))


@pytest.mark.parametrize("name", COMMANDS)
def test_the_examples_in_help_run(name, shell):
    examples = re.findall(r"^  (itemsift .*)", import_module(f"itemsift.cli.{name}").__doc__, re.M)
    assert examples
    shell("\n".join(examples))


def test_the_reference_is_current_and_complete():
    page = (ROOT / "docs/reference.md").read_text("utf-8")
    made = runpy.run_path(str(ROOT / "scripts/reference.py"))["reference"]()
    assert page == made, "Run scripts/reference.py."
    for name in [*itemsift.__all__, *itemsift.synthetic.__all__, *COMMANDS]:
        assert re.search(rf"(^### |`itemsift |`)(synthetic\.)?{name}\b", page, re.MULTILINE), name
    assert not re.search(r"\|  \||\n\n\n", page), "A public name has no docstring."
