"""The app as a real process, and the steps that browser tests repeat."""

import json
import subprocess
import sys
import time
from contextlib import contextmanager
from urllib.parse import urlsplit
from weakref import WeakKeyDictionary

from playwright.sync_api import expect
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

PATIENCE = 60
"""Seconds. Only a test that fails waits this long."""

SIDES = """root => [".left", ".right"].map(
  side => [...root.querySelectorAll(side)].map(row => row.textContent).join(""))"""
# Notes what is on screen at each key press, before the deck hears of it.
WATCH = f"""card => {{
  window.presses = []
  const root = card.getRootNode()
  addEventListener("keydown", event => presses.push([...({SIDES})(root), event.key]), true)
}}"""

# Timers fire in order, so on a machine of any speed this ends after those that were set before it.
AFTER_TIMERS = "delay => new Promise(done => requestAnimationFrame(() => setTimeout(done, delay)))"
DEBOUNCE_MS = 160  # Streamlit's tables report a selection after 150.

_reruns = WeakKeyDictionary()


class Reruns:
    """What a page has asked the server to run, read from its WebSocket. The page's own state lags behind that."""

    def __init__(self, page):
        self.asked = 0
        self._reset()
        page.on("websocket", self._follow)

    @property
    def done(self):
        """A fragment that was removed meanwhile is never run, and nothing says so."""
        dropped = "" not in self._waiting and time.monotonic() > self._heard + 10
        return not self._running and (not self._waiting or dropped)

    def _reset(self):
        self._waiting, self._running, self._heard = set(), False, time.monotonic()

    def _follow(self, socket):
        self._reset()
        socket.on("framesent", lambda frame: self._sent(BackMsg.FromString(frame)))
        socket.on("framereceived", lambda frame: self._received(ForwardMsg.FromString(frame)))

    def _sent(self, message):
        if message.HasField("rerun_script") and not message.rerun_script.is_auto_rerun:
            fragment = message.rerun_script.fragment_id  # Empty for the whole script, which replaces other requests.
            self._waiting = self._waiting | {fragment} if fragment else {""}
            self.asked, self._heard = self.asked + 1, time.monotonic()

    def _received(self, message):
        self._heard = time.monotonic()
        if message.HasField("new_session"):
            self._waiting -= set(message.metadata.run.fragment_ids or [""])
            self._running = True
        elif message.HasField("script_finished"):
            self._running = message.script_finished == ForwardMsg.FINISHED_EARLY_FOR_RERUN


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
        if page not in _reruns:
            _reruns[page] = Reruns(page)
        page.goto(self.url.replace("/?", f"/{path}{'&' if '?' in path else '?'}"))
        expect(page.get_by_role("heading", level=1)).to_be_visible()
        settle(page)


def until(page, holds, seconds=PATIENCE):
    """Whether a condition came true in time. The page's events go on arriving meanwhile."""
    deadline = time.monotonic() + seconds
    while not holds():
        if time.monotonic() > deadline:
            return False
        page.wait_for_timeout(20)
    return True


def settle(page):
    """Wait until every rerun that the page has asked for is on screen, and see that it raised nothing."""
    reruns, asked = _reruns[page], None
    page.evaluate(AFTER_TIMERS, DEBOUNCE_MS)
    while asked != reruns.asked:
        assert until(page, lambda: reruns.done)
        asked = reruns.asked
        page.evaluate(AFTER_TIMERS, 0)
        expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
        expect(page.get_by_test_id("stSkeleton")).to_have_count(0)  # Stands for a widget whose code is loading.
    assert page.get_by_test_id("stException").all_inner_texts() == []


@contextmanager
def rerunning(page):
    """Around steps that must lead to a rerun, however late. It ends when that is on screen."""
    reruns = _reruns[page]
    asked = reruns.asked
    yield
    assert until(page, lambda: reruns.asked > asked)
    settle(page)


def go(page, name):
    with rerunning(page):
        page.get_by_test_id("stTopNavLink").filter(has_text=name).last.click()
    expect(page.get_by_role("heading", level=1)).to_have_text(name)


def open_tab(page, name):
    tab = page.get_by_role("tab", name=name, exact=True)
    if tab.get_attribute("aria-selected") != "true":
        with rerunning(page):
            tab.click()


def click_row(page, row, table=0):
    """Tables are drawn on a canvas, so a row is found by where it is."""
    grid = page.get_by_test_id("stDataFrame").nth(table)
    grid.scroll_into_view_if_needed()
    cell = grid.locator(f"#glide-cell-0-{row}")  # The canvas's text for screen readers.
    expect(cell).to_be_attached()
    settle(page)
    with rerunning(page):
        grid.click(position={"x": 60, "y": 35 * row + 50}, delay=50)


def chart(page, number=0):
    """Once Plotly has drawn it and listens to the mouse."""
    plot = page.get_by_test_id("stPlotlyChart").nth(number)
    expect(plot.locator(".nsewdrag")).to_be_visible()
    plot.scroll_into_view_if_needed()
    settle(page)
    return plot


def shown_texts(page):
    """The two texts of the card on screen, which must have no folds."""
    card = page.locator(".card")
    expect(card).to_be_visible()
    return tuple(card.evaluate(SIDES))


def saved(page):
    expect(page.locator(".bar .state")).to_have_attribute("data-waiting", "0")


def label(page, keys):
    """Presses the keys, and waits for the rerun that follows once they are saved."""
    expect(page.locator(".card")).to_be_visible()
    settle(page)
    with rerunning(page):
        page.keyboard.type(keys)
        saved(page)
