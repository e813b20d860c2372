import pytest
from playwright.sync_api import sync_playwright

from mlexam.frozen.model import Front
from mlexam.practice.page.writer import page_html

PHONE = {"width": 360, "height": 740}


@pytest.fixture(scope="module")
def browser(chromium):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def opened(browser, tmp_path):
    """Opens exercises on a phone with no network. A script error, a blocked style or a request fails the test."""
    context = browser.new_context(viewport=PHONE, offline=True)
    context.set_default_timeout(20_000)
    page, trouble = context.new_page(), []
    page.on("pageerror", trouble.append)
    page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
    page.on("request", lambda request: request.url.startswith("file:") or trouble.append(request.url))

    def open_page(exercises, front=None):
        path = tmp_path / "practice.html"
        path.write_text(page_html(front or Front(title="Practice"), list(exercises)), encoding="utf-8")
        page.goto(path.as_uri())
        return page

    yield open_page
    context.close()
    assert not trouble
