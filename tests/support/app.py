"""The app as a real process, and the steps that browser tests repeat."""

import json
import subprocess
import sys
from urllib.parse import urlsplit

from playwright.sync_api import expect

# Notes what is on screen at each key press, before the deck hears of it.
WATCH = """card => {
  window.presses = []
  const root = card.getRootNode(), side = name => [...root.querySelectorAll(name)].map(row => row.textContent).join("")
  addEventListener("keydown", event => presses.push([side(".left"), side(".right"), event.key]), true)
}"""


class App:
    def __init__(self, workspace):
        self.workspace = workspace
        self.port = 0
        self.process = None
        self._errors = workspace.with_name("server.log")
        self._errors.touch()

    def start(self, *command, under=()):
        """On the same port as last time, if there was one."""
        arguments = [*(command or ["serve"]), "-w", self.workspace, "--port", str(self.port), "--no-browser", "--json"]
        with self._errors.open("ab") as errors:
            self.process = subprocess.Popen(
                [*under, sys.executable, "-m", "reviewer", *arguments], stdout=subprocess.PIPE, stderr=errors
            )
        line = self.process.stdout.readline()
        assert line, self.output()
        self.url = json.loads(line)["url"]
        self.port = urlsplit(self.url).port
        return self

    def stop(self):
        """Without warning, as a crash would."""
        if self.process:
            self.process.kill()
            self.process.communicate()
            self.process = None

    def output(self):
        return self._errors.read_text()

    def open(self, page, path=""):
        page.goto(self.url.replace("/?", f"/{path}{'&' if '?' in path else '?'}"))
        expect(page.get_by_role("heading", level=1)).to_be_visible()
        settle(page)


def settle(page):
    """Wait until the script has run, and see that it raised nothing."""
    page.wait_for_timeout(300)
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    assert page.get_by_test_id("stException").all_inner_texts() == []


def go(page, name):
    page.get_by_test_id("stTopNavLink").filter(has_text=name).last.click()
    expect(page.get_by_role("heading", level=1)).to_have_text(name)
    settle(page)


def open_tab(page, name):
    page.get_by_role("tab", name=name, exact=True).click()
    settle(page)


def click_row(page, row, table=0):
    """Tables are drawn on a canvas, so a row is found by where it is."""
    grid = page.get_by_test_id("stDataFrame").nth(table)
    grid.scroll_into_view_if_needed()
    grid.click(position={"x": 60, "y": 35 * row + 50}, delay=50)
    settle(page)


def shown_texts(page):
    """The two texts of the card on screen, which must have no folds."""
    card = page.locator(".card")
    expect(card).to_be_visible()
    return tuple("".join(card.locator(side).all_text_contents()) for side in (".left", ".right"))


def saved(page):
    expect(page.locator(".bar .state")).to_have_attribute("data-waiting", "0")
