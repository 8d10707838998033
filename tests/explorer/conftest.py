from contextlib import ExitStack

import numpy as np
import pytest
from explorer.browsing import BROWSERS, launched, program
from playwright.sync_api import expect

import itemsift
from itemsift.cli.demo_data import demo_baskets

PATIENCE = 60_000  # milliseconds; a first question may have kernels to compile
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="session")
def baskets():
    return demo_baskets()


@pytest.fixture(scope="session")
def found(baskets):
    return itemsift.mine(baskets)


@pytest.fixture(scope="session")
def odd_names():
    return [
        "<img src=x onerror=document.title='run'>",
        "</script><!-- <script>",
        "\"double\" 'single' `back` \\ & &amp;",
        "Crème brûlée 抹茶 🍮",
        "W" * 200,
        "$main ${x} $\\frac$ __proto__",
    ]


@pytest.fixture(scope="session")
def odd_baskets(odd_names):
    return [odd_names[start : start + 2] for start in (0, 2, 4)] * 40


@pytest.fixture(scope="session")
def titanic(shared):
    return itemsift.read(shared / "data/wild/titanic.csv")


@pytest.fixture(scope="session")
def endless():
    """Data whose search, past pairs, does not end in any test's time."""
    data = np.random.default_rng(0).random((50_000, 200)) < 0.5
    data[:, 1] = data[:, 0]
    return itemsift.read(data)


@pytest.fixture(scope="module", params=BROWSERS)
def browser(request):
    if program(request.param) is None:
        pytest.skip(f"needs {request.param.title()} on the PATH")
    with launched(request.param) as browser:
        yield browser


@pytest.fixture
def visit(browser):
    """Opens an address. The test fails if the page logs an error or asks for anything outside."""
    context, faults = browser.new_context(viewport={"width": 1360, "height": 900}), []
    context.set_default_timeout(PATIENCE)

    def open_page(url, size=None):
        page = context.new_page()
        if size:
            page.set_viewport_size(size)
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda asked: asked.url.startswith(url) or faults.append(asked.url))
        page.goto(url)
        return page

    yield open_page
    context.close()
    assert faults == []


@pytest.fixture
def report(visit, tmp_path):
    def open_report(result, size=None):
        result.save(tmp_path / "report.html")
        return visit((tmp_path / "report.html").as_uri(), size)

    return open_report


@pytest.fixture
def serve():
    with ExitStack() as stack:
        yield lambda data, **options: stack.enter_context(
            itemsift.explore(data, browser=False, **options)
        )
