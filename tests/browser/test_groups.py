import json

import pytest
from playwright.sync_api import expect
from support.app import click_row, go, open_tab, rerunning, saved, settle
from support.graphs import chain, receipts

import reviewer
from reviewer.deciding.policy import KeepRule
from reviewer.store.log import text_key

ROWS = chain(5)
MARKUP = "<img src=/x> ![y](/y) **z**"


@pytest.fixture
def scan(app, tmp_path):
    def scanned(rows):
        (tmp_path / "data.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        return reviewer.scan(tmp_path / "data.jsonl", semantic="off", workspace=app.workspace)

    return scanned


def exported(app, folder):
    reviewer.load(app.workspace).export(folder)
    return [json.loads(line)["id"] for line in (folder / "kept.jsonl").read_text().splitlines()]


def press(page, name):
    with rerunning(page):
        page.get_by_role("button", name=name).first.click()


def choose(page, label, option):
    box = page.get_by_role("combobox", name=label)
    box.scroll_into_view_if_needed()  # Scrolling closes an open list.
    settle(page)
    box.click()
    page.get_by_role("option", name=option).click()
    settle(page)


def test_cutting_a_chain_changes_the_export_until_it_is_undone(app, page, scan, tmp_path):
    scan(ROWS)
    assert exported(app, tmp_path / "before") == ["v0", "v2", "v4"]
    app.start().open(page, "groups")
    click_row(page, 0)
    expect(page.get_by_text("Its ends are 4 hops apart")).to_be_visible()
    choose(page, "Link", "v0")
    expect(page.locator(".card")).to_contain_text("v0")
    press(page, "Cut this link")
    expect(page.get_by_text("Cut the link between")).to_be_visible()
    assert exported(app, tmp_path / "after") == ["v0", "v1", "v3"]

    open_tab(page, "Actions")
    press(page, "Undo")
    expect(page.get_by_text("No actions yet")).to_be_visible()
    assert receipts(reviewer.load(app.workspace)) == {"v1": "v0", "v3": "v2"}


def test_a_shared_link_opens_a_group_to_be_walked_labelled_and_pinned(app, page, scan):
    scan([row | {"id": MARKUP + row["id"], "source": MARKUP} for row in ROWS])
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    app.start().open(page, f"groups?group={text_key(ROWS[2]['text'])}")
    expect(page.get_by_text(f"Group of document {MARKUP}v0")).to_be_visible()
    open_tab(page, "Members")
    click_row(page, 3, table=1)
    press(page, "Pin to keep")
    expect(page.get_by_text(f"Pinned {MARKUP}v1")).to_be_visible()
    assert reviewer.load(app.workspace).keep.tolist() == [False, True, False, True, False]

    open_tab(page, "Walk")
    page.get_by_text("Compare the two ends").click()
    for end in ("v0", "v4"):
        expect(page.locator(".card")).to_contain_text(end)
    settle(page)
    page.get_by_role("button", name="Distinct").click()
    saved(page)
    (pair,) = reviewer.load(app.workspace).decisions.labelled.values()
    assert (set(pair.key), pair.label) == ({text_key(ROWS[i]["text"]) for i in (0, 4)}, "distinct")
    assert not [url for url in requests if url.endswith(("/x", "/y"))]


def test_a_keep_rule_that_lost_its_column_is_replaced_after_a_preview(app, page, scan):
    scan([row | {"stars": 1} for row in ROWS]).with_policy(keep=KeepRule("highest", "stars")).apply()
    scan(ROWS[:4])
    app.start().open(page)
    go(page, "Groups")
    expect(page.get_by_role("alert")).to_contain_text("no column 'stars'")
    page.get_by_text("The highest value").click()
    settle(page)
    choose(page, "Column", "year")
    assert reviewer.load(app.workspace).policy.keep.column == "stars"
    press(page, "Apply this rule")
    expect(page.get_by_role("tab", name="What to keep")).to_be_visible()
    assert receipts(reviewer.load(app.workspace)) == {"v0": "v1", "v2": "v3"}
