import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from support.app import App

expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def browser():
    """Chromium from REVIEWER_CHROMIUM or the PATH, else Playwright's own. Without one these tests fail."""
    found = os.environ.get("REVIEWER_CHROMIUM") or next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=found)
        yield launched
        launched.close()


@pytest.fixture
def new_page(browser):
    """Opens a page in a browser profile of its own."""
    contexts = []

    def opened(**options):
        contexts.append(browser.new_context(viewport={"width": 1366, "height": 900}, **options))
        contexts[-1].set_default_timeout(60_000)
        return contexts[-1].new_page()

    yield opened
    for context in contexts:
        context.close()


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture
def app(tmp_path):
    """A real server on an empty workspace. It is started by `app.start()`."""
    server = App(tmp_path / "review")
    yield server
    server.stop()
    assert "Traceback" not in server.output()
