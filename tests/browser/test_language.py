import re

from playwright.sync_api import expect
from support.app import go, label, open_tab, rerunning, saved, settle, shown_texts

import reviewer
from reviewer.store.labels import labelled_pairs
from reviewer.store.workspace import Workspace

PAGES = {
    "语料": "盲区",
    "标注": "在这里，什么算重复",
    "校准": "这是保守的默认策略",
    "重复组": "点击某一行即可打开",
    "泄漏": "基准",
    "导出": "保留行数",
}


def switch(page, name):
    with rerunning(page):
        page.get_by_role("radio", name=name, exact=True).click()


def test_each_browser_has_its_own_language_and_a_switch_loses_nothing(app, new_page, tmp_path):
    start(app, tmp_path)
    page, english = new_page(locale="zh-CN"), new_page(locale="en-GB")
    app.open(page)
    app.open(english)
    for title, words in PAGES.items():
        go(page, title)
        expect(page.get_by_test_id("stMain")).to_contain_text(words)
    expect(page.locator("html")).to_have_attribute("lang", "zh")

    go(page, "标注")
    expect(page.locator(".bar")).to_contain_text("撤销")
    label(page, "1")
    # What a browser sends for the key 3 while an input method is on.
    page.locator("body").dispatch_event("keydown", {"key": "Process", "code": "Digit3"})
    saved(page)
    labels = [pair.label for pair in labelled_pairs(Workspace(app.workspace).log)]
    assert sorted(labels) == ["distinct", "duplicate"]

    texts = shown_texts(page)
    switch(page, "English")
    expect(page.locator(".bar")).to_contain_text("Undo")
    assert shown_texts(page) == texts

    switch(page, "中文")
    go(page, "重复组")
    open_tab(page, "保留规则")
    page.get_by_text("最短的", exact=True).click()
    settle(page)
    switch(page, "English")
    expect(page.get_by_role("heading", level=1)).to_have_text("Groups")
    expect(page.get_by_role("tab", name="What to keep")).to_have_attribute("aria-selected", "true")
    page.get_by_label("Copies to keep").fill("2")
    page.keyboard.press("Enter")
    settle(page)
    page.get_by_role("button", name="Apply this rule").click()
    expect(page.locator(".notice").first).to_contain_text("Keep the shortest, 2 copies.")

    with rerunning(page):
        page.reload()
    expect(page.get_by_role("heading", level=1)).to_have_text("Groups")

    switch(page, "中文")
    go(english, "Export")
    expect(english.get_by_test_id("stMain")).to_contain_text("Rows kept")
    assert not re.search("[一-龥]", english.locator(".notice").first.inner_text())


def start(app, folder):
    corpus = folder / "corpus.txt"
    words = [[f"w{topic}{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"] for topic in range(8)]
    corpus.write_text("\n".join(" ".join(each + extra) for each in words for extra in ([], ["again"])))
    reviewer.scan(corpus, workspace=app.workspace, semantic="off")
    app.start()
