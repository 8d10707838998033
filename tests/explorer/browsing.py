"""Starting Chromium, for the tests, the benchmark and the README's picture."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

_NAMES = "chromium", "chromium-browser", "google-chrome"
CHROMIUM = next(filter(None, map(shutil.which, _NAMES)), None)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=flags)
