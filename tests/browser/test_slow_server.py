"""A slow answer to one change must not undo the next."""

from contextlib import contextmanager

from playwright.sync_api import expect
from support.app import AFTER_TIMERS, DEBOUNCE_MS, go, open_tab, rerunning
from support.corpora import planted, scan

from reviewer.calibration.team import set_overlap, stored_overlap
from reviewer.store.guideline import guideline

HOLD = """() => {
  const send = WebSocket.prototype.send
  window.held = []
  WebSocket.prototype.send = function (message) {
    const copy = message.slice()
    held.push(() => send.call(this, copy))
  }
  window.release = () => {
    WebSocket.prototype.send = send
    held.forEach(deliver => deliver())
  }
}"""


@contextmanager
def answered_late(page, first, then):
    """The server hears of `first` only after `then` is done, and of `then` only after the block."""
    page.evaluate(HOLD)
    first()
    page.wait_for_function("held.length > 0")
    then()
    page.evaluate(AFTER_TIMERS, DEBOUNCE_MS)
    with rerunning(page):
        page.evaluate("held.shift()()")
    yield
    with rerunning(page):
        page.evaluate("release()")


def test_widgets_keep_what_was_done_during_a_rerun_and_follow_changes_made_elsewhere(app, page):
    log = scan(planted(60, length=60), app.workspace).workspace.log
    app.start().open(page, "calibrate")
    slider = page.get_by_role("slider", name="Duplicate from Jaccard")
    with answered_late(page, lambda: slider.press("ArrowLeft"), lambda: slider.press("ArrowLeft")):
        expect(page.get_by_role("button", name="Discard")).to_be_enabled()
        assert slider.get_attribute("aria-valuetext") == "0.88"
    guard = page.get_by_text("Unless a number or negation changes", exact=True)
    with answered_late(page, guard.click, guard.click):
        assert page.get_by_role("checkbox", name="Unless a number").is_checked()
    with rerunning(page):
        page.get_by_role("button", name="Discard").click()
    expect(slider).to_have_attribute("aria-valuetext", "0.90")

    go(page, "Label")
    box = page.get_by_label("What counts as a duplicate here", exact=True)

    def write(text):
        box.fill(text)
        box.press("Control+Enter")

    with answered_late(page, lambda: write("One rule"), lambda: write("One rule, and another")):
        assert box.input_value() == "One rule, and another"
    assert guideline(log) == "One rule, and another"

    open_tab(page, "Labellers")
    slider = page.get_by_role("slider")
    with answered_late(page, lambda: slider.press("ArrowRight"), lambda: slider.press("ArrowRight")):
        assert slider.input_value() == "12"
    assert stored_overlap(log) == 0.12
    set_overlap(log, 0.5, "someone else")
    page.get_by_label("Your name").fill("one")
    page.keyboard.press("Enter")
    expect(slider).to_have_value("50")
    assert stored_overlap(log) == 0.5
