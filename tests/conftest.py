import os
import shutil

import pytest

from mlexam.parallel import collect_garbage_seldom

collect_garbage_seldom()


def _program(purpose, *names):
    found = next(filter(None, map(shutil.which, names)), None)
    if found is None:
        pytest.skip(f"needs {purpose}: {names[0]} is not on PATH")
    return found


@pytest.fixture(scope="session")
def pdflatex():
    return _program("TeX", "pdflatex")


@pytest.fixture(scope="session")
def chromium():
    return _program("a browser", "chromium", "chromium-browser", "google-chrome")


@pytest.fixture(scope="module")
def browser(chromium):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def new_page(browser):
    """Each page has a browser profile of its own. A script error or a blocked resource fails the test."""
    pages, errors = [], []

    def start():
        pages.append(page := browser.new_page())
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: "Content Security" in message.text and errors.append(message.text))
        return page

    yield start
    for page in pages:
        page.close()
    assert errors == []


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"nothing may be skipped in CI: {report.longrepr}"
    return report
