from playwright.sync_api import expect
from support.app import click_row, open_tab, saved, settle, shown_texts
from support.corpora import planted, read_jsonl, write_jsonl

import reviewer

TEXTS = planted(10, length=200, most_edits=1)
"""Ten originals, which are train, each followed by a duplicate. The first two duplicates are test."""


def scanned(app, tmp_path, texts):
    rows = [
        {"id": f"d{at}", "text": text, "split": "test" if at in (1, 3) else "train", "source": f"**{at % 2}**"}
        for at, text in enumerate(texts)
    ]
    reviewer.scan(write_jsonl(tmp_path / "in.jsonl", rows), semantic="off", workspace=app.workspace)


def enter(page, label, value):
    page.get_by_role("textbox", name=label, exact=True).fill(str(value))
    page.keyboard.press("Enter")
    settle(page)


def write(page, button, folder):
    enter(page, "Folder on the server", folder)
    page.get_by_role("button", name=button, exact=True).click()
    expect(page.get_by_role("status").filter(has_text=str(folder))).to_contain_text("Wrote")
    settle(page)


def ids(path):
    return [row["id"] for row in read_jsonl(path)]


def test_each_tab_writes_what_it_shows(app, page, tmp_path):
    scanned(app, tmp_path, TEXTS)
    app.start().open(page, "export")
    expect(page.get_by_test_id("stMetric").filter(has_text="Rows removed")).to_contain_text("50.0% of the rows")
    page.get_by_text("Annotate only", exact=True).click()
    write(page, "Export", tmp_path / "marked")
    assert [row["verdict"] for row in read_jsonl(tmp_path / "marked" / "annotated.jsonl")].count("duplicate") == 10

    open_tab(page, "Splits")
    enter(page, "Ratios", "six")
    expect(page.get_by_role("alert")).to_contain_text("three numbers")
    enter(page, "Ratios", "6,2,2")
    write(page, "Write the splits", tmp_path / "splits")
    assert [len(ids(tmp_path / "splits" / f"{name}.jsonl")) for name in ("train", "validation", "test")] == [6, 2, 2]

    open_tab(page, "Ablation")
    write(page, "Write the arms", tmp_path / "arms")
    assert len(ids(tmp_path / "arms" / "near.jsonl")) == 10
    click_row(page, 0, table=1)
    expect(page.locator(".card")).to_be_visible()

    open_tab(page, "Look up a row")
    removed = reviewer.load(app.workspace).removed().iloc[0]
    enter(page, "Id of a row", removed.id)
    expect(page.get_by_role("status").filter(has_text="Removed.")).to_contain_text(f"duplicates {removed.kept_id}:")


def test_a_label_in_the_audits_queue_spares_a_train_row(app, page, tmp_path):
    texts = planted(10, length=12, most_edits=1)
    texts[1], texts[3] = f"{texts[0]} again", f"{texts[2]}转载"
    scanned(app, tmp_path, texts)
    app.start().open(page, "export")
    open_tab(page, "Audit a split")
    rate = page.get_by_test_id("stMetric").filter(has_text="Test rows with a match")
    expect(rate.get_by_test_id("stMetricValue")).to_have_text("100.0%")
    spared = min(map(texts.index, shown_texts(page)))
    page.keyboard.press("3")
    saved(page)
    expect(rate.get_by_test_id("stMetricValue")).to_have_text("50.0%")
    write(page, "Write the cleaned split", tmp_path / "clean")
    assert ids(tmp_path / "clean" / "test.jsonl") == ["d1", "d3"]
    assert ids(tmp_path / "clean" / "dropped.jsonl") == [f"d{2 - spared}"]
