"""Starting the system's browsers, for the tests, the benchmark and the README's picture."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

_KEEP_FOCUS = {"browser.download.alwaysOpenPanel": False}

# Each browser's programs, and how Playwright starts it. A stock Firefox speaks WebDriver BiDi.
BROWSERS = {
    "chromium": (
        ["chromium", "chromium-browser", "google-chrome"],
        {"args": ["--disable-gpu", "--disable-quic"]},
    ),
    "firefox": (
        ["firefox-esr", "firefox"],
        {"channel": "moz-firefox", "firefox_user_prefs": _KEEP_FOCUS},
    ),
}


def program(name):
    return next(filter(None, map(shutil.which, BROWSERS[name][0])), None)


@contextmanager
def launched(name="chromium"):
    with sync_playwright() as playwright:
        browser = playwright[name].launch(executable_path=program(name), **BROWSERS[name][1])
        yield browser
        browser.close()
