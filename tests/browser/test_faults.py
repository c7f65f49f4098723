"""Labelling while things go wrong around the server."""

import resource
import signal
import subprocess
import threading
import time
from collections import Counter

import pytest
from playwright.sync_api import expect
from support.app import WATCH, App, go, label, rerunning, saved, shown_texts
from support.corpora import planted, write_corpus
from support.processes import UNPRIVILEGED, damage, finish, start, tables, wait_for_work

import reviewer
from reviewer.store.log import Log

TEXTS = planted(400)
LABELS = {"1": "duplicate", "2": "similar", "3": "distinct"}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("faults")
    reviewer.scan(write_corpus(folder / "corpus.jsonl", TEXTS), semantic="off", workspace=folder / "review")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("REVIEWER_TOKEN", "the-same-after-a-restart")
        yield (app := App(folder / "review").start(under=UNPRIVILEGED))
    app.stop()
    assert "Traceback" not in app.output()


def labelling(server, page):
    server.open(page, "label?queue=uncertain")
    page.locator(".card").evaluate(WATCH)
    return page


def stored(server):
    log = Log(server.workspace / "review.sqlite")
    labels = [event.payload for event in log.events("label")]
    texts = log.texts(each[side] for each in labels for side in "ab")
    return Counter((texts[each["a"]], texts[each["b"]], each["label"]) for each in labels)


def pressed(*pages):
    return Counter((a, b, LABELS[key]) for page in pages for a, b, key in page.evaluate("presses") if a)


def test_a_server_killed_during_typing_keeps_what_it_acknowledged_and_is_sent_the_rest(server, page):
    labelling(server, page)
    before = stored(server)
    label(page, "12")
    (killer := threading.Timer(0.4, server.stop)).start()
    page.keyboard.type("123" * 10, delay=30)
    killer.join()
    page.keyboard.type("33")
    expect(page.locator(".bar .state")).to_contain_text("not yet saved ⚠")
    acknowledged = 34 - int(page.locator(".bar .state").get_attribute("data-waiting"))
    assert Counter((a, b, LABELS[key]) for a, b, key in page.evaluate("presses")[:acknowledged]) <= stored(server)
    assert 2 <= acknowledged <= (stored(server) - before).total() <= 32

    server.start(under=UNPRIVILEGED)
    page.wait_for_function("!Object.keys(localStorage).some(key => key.startsWith('reviewer:'))")
    assert stored(server) - before == pressed(page)
    assert pressed(page).total() == 34


def test_labels_wait_out_a_full_disk_a_read_only_workspace_and_a_damaged_database(server, page):
    def label_until(cause, repair):
        page.keyboard.type("13")
        expect(page.get_by_text("2 not yet saved, and kept in this browser")).to_contain_text(cause)
        with rerunning(page):  # The refill must not meet the next fault: a page that fails shows no cards.
            repair()
            saved(page)
        assert stored(server) - before == pressed(page)

    def room(size):
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    def chmod(mode):
        subprocess.run(["chmod", "-R", mode, server.workspace], check=True)

    labelling(server, page)
    before = stored(server)
    room(1000)
    label_until("disk has room", lambda: room(resource.RLIM_INFINITY))
    chmod("a-w")
    label_until("writable", lambda: chmod("u+w"))
    (server.workspace / "review.sqlite").write_bytes(b"torn" * 1000)
    label_until("reviewer restore", lambda: finish("restore", "-w", server.workspace))
    assert pressed(page).total() == 6

    server.open(page, "label?queue=uncertain")
    chmod("a-w")
    page.get_by_label("What counts as a duplicate here", exact=True).fill("Another rule")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("writable")
    chmod("u+w")


def test_a_page_offers_to_restore_a_damaged_database(server, page):
    label(labelling(server, page), "1")
    before = stored(server)
    (server.workspace / "review.sqlite").write_bytes(b"torn" * 1000)
    go(page, "Calibrate")
    expect(page.get_by_role("alert")).to_contain_text("is damaged")
    page.get_by_role("button", name="Restore the latest backup").click()
    expect(page.locator(".notice.success")).to_contain_text("Restored")
    expect(page.get_by_text("Labels against verdicts")).to_be_visible()
    assert stored(server) == before


def test_eight_tabs_label_during_a_scan_and_every_label_lands_on_its_pair(server, page, tmp_path):
    tabs = [labelling(server, page if number == 0 else page.context.new_page()) for number in range(8)]
    before, since = stored(server), time.time()
    later = write_corpus(tmp_path / "later.jsonl", [*planted(2000, seed=1), *TEXTS[::-1]])
    scanning = start("scan", later, "--semantic", "off", "-w", server.workspace)

    def label_in_turns(keys):
        for key in keys:
            for tab in tabs:
                shown_texts(tab)
                tab.keyboard.press(key)

    try:
        wait_for_work(scanning, server.workspace, since)
        scanning.send_signal(signal.SIGSTOP)
        label_in_turns("12")
        scanning.send_signal(signal.SIGCONT)
        label_in_turns("312")
        assert scanning.wait() == 0
    finally:
        scanning.kill()
        scanning.communicate()
    label_in_turns("3")
    for tab in tabs:
        saved(tab)
    assert stored(server) - before == pressed(*tabs)
    assert pressed(*tabs).total() == 48
    assert len(reviewer.load(server.workspace).decisions.labelled) == len(
        {frozenset(each[:2]) for each in stored(server)}
    )


def test_the_app_rebuilds_a_damaged_table_unasked_and_asks_for_files_only_if_it_cannot(server, page, tmp_path):
    corpus = write_corpus(tmp_path / "corpus.jsonl", TEXTS[:50])
    reviewer.scan(corpus, semantic="off", workspace=server.workspace)
    damage(max(tables(server.workspace), key=lambda path: path.stat().st_size))
    server.open(page, "label")
    assert set(shown_texts(page)) < set(TEXTS[:50])
    expect(page.get_by_role("button", name="Cancel")).to_have_count(0)
    go(page, "Corpus")
    expect(page.get_by_test_id("stMetric").first).to_contain_text("50")

    page.goto("about:blank")
    reviewer.scan(corpus, semantic="off", workspace=server.workspace)
    tables(server.workspace)[0].unlink()
    corpus.unlink()
    server.open(page)
    expect(page.get_by_role("alert")).to_contain_text("corpus.jsonl is gone")
    expect(page.get_by_label("Or give paths on the server, one a line", exact=True)).to_be_visible()
