import sqlite3
from collections import Counter

import pytest
from playwright.sync_api import expect
from support.app import (
    AFTER_TIMERS,
    WATCH,
    chart,
    click_row,
    go,
    label,
    open_tab,
    rerunning,
    saved,
    settle,
    shown_texts,
)
from support.corpora import graded, planted, read_jsonl, scan, write_corpus, write_jsonl

import reviewer
from reviewer.calibration.standing import standing
from reviewer.store.guideline import guideline
from reviewer.store.labels import label_entry, labelled_pairs
from reviewer.store.log import Log

KEYS = {"duplicate": "1", "similar": "2", "distinct": "3"}
REFILL_MS = 250  # The deck asks for a rerun this long after an answer is saved.


def log_of(app):
    return Log(app.workspace / "review.sqlite")


def stored(app):
    """{(a, b): label}."""
    pairs = labelled_pairs(log := log_of(app))
    texts = log.texts(key for pair in pairs for key in pair.key)
    return {tuple(texts[key] for key in pair.key): pair.label for pair in pairs}


def name(page, who):
    page.get_by_label("Your name").fill(who)
    page.get_by_label("Your name").blur()
    settle(page)


@pytest.fixture
def labelling(app, page):
    scan(planted(200), app.workspace)
    app.start().open(page, "label")
    expect(page.locator(".card")).to_be_visible()


def test_the_whole_loop(app, page, tmp_path):
    texts = planted(150, length=60, most_edits=5)
    app.start().open(page)
    with rerunning(page):
        page.locator("input[type=file]").set_input_files(write_corpus(tmp_path / "corpus.jsonl", [*texts, texts[0]]))
    page.get_by_test_id("stRadio").get_by_text("off", exact=True).click()
    settle(page)
    page.get_by_role("button", name="Start the scan").click()
    expect(page.get_by_test_id("stMetric").first).to_contain_text("301")
    expect(page.get_by_role("button", name="Cancel")).to_have_count(0)
    settle(page)

    go(page, "Label")
    page.locator(".card").evaluate(WATCH)
    page.keyboard.type("1231" * 10, delay=30)
    saved(page)
    labels = {(a, b): next(each for each in KEYS if KEYS[each] == key) for a, b, key in page.evaluate("presses")}
    assert len(labels) == len(log_of(app).events("label")) == 40
    assert stored(app) == labels

    held = shown_texts(page)
    for _ in range(10):
        page.keyboard.down("2")
    page.keyboard.up("2")
    saved(page)
    assert stored(app) == labels | {held: "similar"}

    app.stop()
    app.start().open(page, "label")
    expect(page.get_by_text("Pairs labelled so far: 41.")).to_be_visible()
    assert shown_texts(page) not in stored(app)

    go(page, "Calibrate")
    removed = page.get_by_test_id("stMetric").filter(has_text="Rows removed").get_by_test_id("stMetricValue")
    expect(removed).to_have_text("21")
    page.get_by_text("Unless a short text has any replacement", exact=True).click()
    settle(page)
    for _ in range(10):
        page.get_by_role("slider", name="Duplicate from Jaccard").press("ArrowLeft")
    expected = len(reviewer.load(app.workspace).with_policy(jaccard=0.8, short_guard=False).removed())
    assert expected > 40
    expect(removed).to_have_text(str(expected))
    settle(page)
    page.get_by_role("button", name="Apply as the policy").click()
    expect(page.locator(".notice").first).to_contain_text("Estimated.")
    settle(page)

    go(page, "Export")
    page.get_by_label("Folder on the server").fill(str(tmp_path / "out"))
    page.get_by_label("Folder on the server").blur()
    settle(page)
    page.get_by_role("button", name="Export", exact=True).click()
    expect(page.locator(".notice.success")).to_contain_text("Wrote")
    assert (
        len(read_jsonl(tmp_path / "out/removed.jsonl"))
        == expected
        == 301 - len(read_jsonl(tmp_path / "out/kept.jsonl"))
    )


def test_scores_notes_skips_undo_the_guideline_and_changing_a_past_label(app, page, labelling):
    expect(page.locator(".score")).to_have_count(0)
    page.keyboard.press("v")
    expect(page.locator(".score").first).to_contain_text("Jaccard")

    first = shown_texts(page)
    page.keyboard.press("1")
    second = shown_texts(page)
    page.keyboard.press("u")
    assert shown_texts(page) == first
    page.keyboard.type("nsee 123\n3")
    assert shown_texts(page) == second
    label(page, "s")
    assert stored(app) == {first: "distinct", second: "skip"}
    assert labelled_pairs(log_of(app))[0].latest.note == "see 123"

    page.get_by_label("What counts as a duplicate here", exact=True).fill("")
    page.keyboard.type("Only 1 rule")
    open_tab(page, "Past labels")
    assert guideline(log_of(app)) == "Only 1 rule"
    click_row(page, 1)
    assert shown_texts(page) == first
    page.keyboard.press("2")
    saved(page)
    assert stored(app) == {first: "similar", second: "skip"}


def test_labels_made_while_the_server_is_down_are_shown_as_unsaved_and_delivered_later(app, page, labelling):
    page.locator(".card").evaluate(WATCH)
    page.keyboard.type("111")
    saved(page)
    app.stop()
    page.keyboard.type("333")
    expect(page.get_by_text("3 not yet saved, and kept in this browser")).to_be_attached()
    pressed = {(a, b): "duplicate" if key == "1" else "distinct" for a, b, key in page.evaluate("presses")}
    assert len(stored(app)) == 3
    page.on("dialog", lambda dialog: dialog.accept())
    app.start().open(page)
    page.wait_for_function("!Object.keys(localStorage).some(key => key.startsWith('reviewer:'))")
    assert stored(app) == pressed
    assert sqlite3.connect(app.workspace / "review.sqlite").execute("PRAGMA integrity_check").fetchone() == ("ok",)


def test_from_no_labels_to_an_applied_certificate(app, page):
    texts, truth = graded(600)
    scan(texts, app.workspace)
    app.start().open(page, "label")
    certified = page.get_by_role("button", name="Apply the certified thresholds")
    for _ in range(400):
        expect(page.locator(".card").or_(certified).first).to_be_visible()
        if certified.count():
            break
        page.keyboard.press(KEYS[truth(*shown_texts(page))])
    expect(page.locator(".notice.success")).to_contain_text("At least 90% of these")
    saved(page)
    page.evaluate(AFTER_TIMERS, REFILL_MS)
    settle(page)
    certified.click()
    expect(page.get_by_text("These certified thresholds are the policy.")).to_be_visible()
    settle(page)
    go(page, "Calibrate")
    expect(page.locator(".notice").first).to_contain_text("Certified.")
    assert standing(reviewer.load(app.workspace)).kind == "certified"
    for tab in ("Precision and recall", "Disagreements", "Other scores", "Audit", "Regression set", "History"):
        open_tab(page, tab)
        expect(page.locator(".notice.error")).to_have_count(0)


def test_two_people_get_different_pairs_and_settle_a_conflict(app, page, new_page, labelling):
    other = new_page()
    app.open(other, "label")
    name(page, "one")
    name(other, "two")
    open_tab(page, "Labellers")
    with rerunning(page):
        page.get_by_role("slider").press("Home")
    open_tab(page, "Queue")
    for _ in range(4):
        for each in (page, other):
            label(each, "111")
    assert sorted(who for pair in labelled_pairs(log_of(app)) for who in pair.by) == ["one"] * 12 + ["two"] * 12
    assert len(stored(app)) == 24

    a, b = next(iter(stored(app)))
    log_of(app).append(label_entry(a + " ", b, "distinct", "three"))  # On an exact copy of the pair.
    open_tab(page, "Labellers")
    click_row(page, 0, table=1)
    assert shown_texts(page) == (a + " ", b)
    expect(page.locator(".about")).to_contain_text("three: distinct")
    label(page, "3")
    expect(page.get_by_text("None.", exact=True)).to_be_visible()
    assert Counter(pair.label for pair in reviewer.load(app.workspace).decisions.labelled.values()) == {
        "duplicate": 23,
        "distinct": 1,
    }


def test_a_point_on_the_scatter_opens_its_pair_and_a_region_becomes_a_queue(app, page):
    texts = planted(1, length=150, most_edits=1, seed=1) + planted(29, length=30, most_edits=2)
    scan(texts, app.workspace)
    log_of(app).append(label_entry(*texts[:2], "duplicate"))
    app.start().open(page, "calibrate")
    for keys in ("", "2"):  # The same point opens again.
        point = chart(page).locator(".scatterlayer .trace").last.locator(".point").bounding_box()
        x, y = point["x"] + point["width"] / 2, point["y"] + point["height"] / 2
        page.mouse.move(x - 40, y + 20)
        page.mouse.click(x, y, delay=100)  # Without coming to rest first.
        assert set(shown_texts(page)) == set(texts[:2])
        if keys:
            label(page, keys)
        with rerunning(page):
            page.keyboard.press("Escape")
    assert list(stored(app).values()) == ["similar"]

    with rerunning(page):
        page.get_by_text("Drag selects a region").click()
    area = chart(page).locator(".nsewdrag").bounding_box()
    page.mouse.move(area["x"] + 5, area["y"] + 5)
    page.mouse.down()
    page.mouse.move(area["x"] + area["width"] - 5, area["y"] + area["height"] - 5, steps=5)
    with rerunning(page):
        page.mouse.up()
    page.get_by_text("Label the selected region (29 unlabelled pairs)").click()
    expect(page.get_by_text("The pairs in the region selected on the scatter.")).to_be_visible()
    assert set(shown_texts(page)) < set(texts[2:])


def test_an_import_says_how_many_labels_lie_outside_the_scan(app, page, labelling, tmp_path):
    a, b = shown_texts(page)
    rows = [{"a": a, "b": other, "label": "similar"} for other in (b, "a text of no scan")]
    open_tab(page, "Past labels")
    page.get_by_role("button", name="Import labels").click()
    with rerunning(page):
        page.locator("input[type=file]").set_input_files(write_jsonl(tmp_path / "labels.jsonl", rows))
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.locator(".notice.success")).to_contain_text("Imported 2 labels")
    expect(page.locator(".notice.warning")).to_contain_text("1 labelled pair has a text that is not in the scan")


def test_a_fold_opens_to_the_whole_text(app, page):
    texts = planted(1, length=3000, most_edits=2)
    scan(texts, app.workspace)
    app.start().open(page, "label")
    expect(page.locator(".fold").first).to_contain_text("characters unchanged")
    while count := page.locator(".fold").count():
        page.locator(".fold").first.click()
        expect(page.locator(".fold")).to_have_count(count - 1)
    assert set(shown_texts(page)) == set(texts)


def test_the_demo_opens_with_labels_to_calibrate_on(app, page):
    app.start("demo").open(page, "calibrate")
    expect(page.get_by_text("Labels against verdicts")).to_be_visible()
    page.get_by_role("button", name="Suggest for removal").click()
    expect(page.get_by_text("It is not certified.")).to_be_visible()
    assert reviewer.load(app.workspace).summary()["semantic"] == "full"


def test_a_link_opens_its_pair_after_a_rescan_in_another_order(app, page, labelling):
    texts, link = shown_texts(page), page.locator(".card .link").get_attribute("href")
    scan(planted(201)[::-1], app.workspace)
    app.open(page, link)
    assert set(shown_texts(page)) == set(texts)
    page.keyboard.press("3")
    saved(page)
    assert list(stored(app).values()) == ["distinct"]
    app.open(page, "label?pair=" + "0" * 32)
    expect(page.get_by_text("not in this scan")).to_be_visible()
