import json
from pathlib import Path

from playwright.sync_api import expect
from support.app import click_row, open_tab, saved, settle, shown_texts
from support.leaks import BAKER, TEA, asked, filler, hidden, search, write_inputs

import reviewer

PART = " ".join(BAKER["question"].split()[:13])
MARKUP = '<img src="x.png">'
TEXTS = [hidden(asked(TEA)), filler(1), "line\n" * 200 + f"{MARKUP} {PART}\n" + "line\n" * 200]


def test_a_search_is_run_a_match_reviewed_and_the_cleaned_corpus_exported(app, page, tmp_path):
    app.start().open(page, "leaks")
    for number, path in enumerate(write_inputs(tmp_path, TEXTS)):
        box = page.get_by_label("Or give paths on the server").and_(page.locator("textarea")).nth(number)
        box.fill(str(path))
        box.press("Control+Enter")
        settle(page)
    page.get_by_text("off", exact=True).click()
    settle(page)
    page.get_by_role("button", name="Start the search").click()
    expect(page.get_by_test_id("stMetric").filter(has_text="Items hit")).to_contain_text("1 of 3")

    open_tab(page, "Review")
    expect(page.locator(".card .left").last).to_contain_text(BAKER["question"])
    expect(page.locator("mark.found")).to_have_text(PART)
    expect(page.locator("mark.found")).to_be_in_viewport()
    expect(page.locator(".card")).to_contain_text(MARKUP)
    page.keyboard.press("1")
    expect(page.get_by_text("Nothing is left in this queue")).to_be_visible()
    saved(page)

    open_tab(page, "Export")
    page.get_by_role("button", name="Export the cleaned corpus").click()
    expect(page.get_by_role("button", name="Download as a zip file")).to_be_visible()
    clean = (app.workspace / "cleaned/clean.jsonl").read_text("utf-8").splitlines()
    assert [json.loads(line)["id"] for line in clean] == ["d1"]


def test_a_verdict_is_given_from_the_list_a_threshold_applied_and_the_self_test_run(app, page, tmp_path):
    search(tmp_path, TEXTS)
    app.start().open(page, "leaks")
    open_tab(page, "Matches")
    click_row(page, 0)
    expect(page.locator("mark.found")).to_have_text(asked(TEA))
    page.keyboard.press("3")
    expect(page.locator(".about")).to_contain_text("related")

    open_tab(page, "Thresholds")
    page.get_by_role("slider", name="English, lexical").press("Home")
    expect(page.get_by_test_id("stMetric").first).to_contain_text("1")
    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_role("button", name="Apply")).to_be_disabled()
    assert reviewer.load_leaks(app.workspace).hits()["doc_id"].to_pylist() == ["d2"]

    open_tab(page, "Overview")
    page.get_by_role("button", name="Run the self-test").click()
    expect(page.get_by_text("numbers changed")).to_be_attached()


def test_a_link_opens_its_hit(app, page):
    data = Path(__file__).parents[2] / "data"
    reviewer.find_leaks(data / "benchmark.jsonl", data / "corpus.jsonl", semantic="off", workspace=app.workspace)
    app.start().open(page, "leaks")
    open_tab(page, "Review")
    texts, link = shown_texts(page), page.locator(".card .link").get_attribute("href")
    app.open(page, link)
    expect(page.get_by_role("tab")).to_have_count(0)
    assert shown_texts(page) == texts
