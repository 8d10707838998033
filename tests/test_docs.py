"""Every Python block of the manual runs, unless `<!-- not run -->` is on the line before it."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^(<!-- not run -->\s*)?```python\n(.*?)^```", re.MULTILINE | re.DOTALL)


def program(page):
    """The page's blocks as one program, each at its own line."""
    text, code = page.read_text("utf-8"), ""
    for block in BLOCK.finditer(text):
        if not block[1]:
            code += "\n" * (text.count("\n", 0, block.start(2)) - code.count("\n")) + block[2]
    return code


@pytest.mark.parametrize(
    "page",
    [page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))) if program(page)],
    ids=lambda page: page.name,
)
def test_the_code_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(compile(program(page), page, "exec"), {"__name__": "__main__"})
