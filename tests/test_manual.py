"""The manual's links lead somewhere, and its map of the kernels is whole."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_map_names_every_kernel_module():
    text = (ROOT / "docs/architecture.md").read_text("utf-8")
    section = text.partition("## The kernels")[2].partition("\n## ")[0]
    mapped = re.findall(r"`(\w+)`", "".join(re.findall(r"\|([^|\n]*)\|\n", section)))
    modules = {path.stem for path in ROOT.glob("src/itemsift/kernels/*.py")} - {"__init__"}
    assert sorted(mapped) == sorted(modules)
