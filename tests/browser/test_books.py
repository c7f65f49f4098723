"""Documents of 20 MB, from the scan to the Label page and the export."""

import random

from playwright.sync_api import expect
from support.corpora import HAN, words, write_corpus

import reviewer
from reviewer.reading.limits import MB


def book():
    chance = random.Random(0)
    lines = [" ".join(words(chance, 8)) + "." if i % 2 else "".join(words(chance, 15, HAN)) + "。" for i in range(4000)]
    return "\n".join(" ".join(chance.choices(lines, k=6)) for _ in range(78_000))


def test_two_near_copies_of_a_book_are_found_labelled_and_exported(app, page, tmp_path):
    first = book()
    middle = first.index("\n", len(first) // 2)
    second = f"{first[:middle]} An inserted remark.{first[middle:]}"
    assert len(first.encode()) > 20 * MB
    corpus = write_corpus(tmp_path / "books.jsonl", [first, second, "A short note."])
    assert len(reviewer.scan(corpus, semantic="off", workspace=app.workspace).removed()) == 1

    app.start().open(page, "label")
    expect(page.locator(".card")).to_contain_text("An inserted remark")
    assert len(page.locator(".card").text_content()) < 20_000
    page.keyboard.press("2")
    expect(page.locator(".bar .state")).to_have_text("✓ Saved")
    reviewer.load(app.workspace).export(tmp_path / "out")
    assert (tmp_path / "out/kept.jsonl").read_bytes() == corpus.read_bytes()
    assert (tmp_path / "out/report.html").stat().st_size < MB
