"""Makes the README's picture from the demo data. It needs `.venv`'s Python, and Chromium."""

import sys
from pathlib import Path

import itemsift
from itemsift.cli.demo_data import demo_baskets

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT / "tests/explorer"))
from browsing import launched  # noqa: E402

with launched() as browser:
    page = browser.new_page(viewport={"width": 1280, "height": 870}, device_scale_factor=1.5)
    page.set_content(itemsift.mine(demo_baskets()).to_html())
    page.click("#list tbody tr:has-text('pesto')")
    page.screenshot(path=ROOT / "docs/images/report.png")
