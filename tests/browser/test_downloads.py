from playwright.sync_api import expect
from support.app import open_tab

import reviewer
from reviewer.cli.main import main
from reviewer.reading.corpus import read_table


def test_xlsx_is_offered_only_while_every_text_fits_a_cell(app, page, tmp_path):
    def label(text):
        (tmp_path / "labels.csv").write_text(f"a,b,label\n{text},other words,distinct\n")
        main(["labels", "import", str(tmp_path / "labels.csv"), "-w", str(app.workspace)], standalone_mode=False)
        app.open(page, "label")
        open_tab(page, "Past labels")
        page.get_by_role("button", name="Export labels").click()

    def downloaded(name):
        with page.expect_download() as download:
            page.get_by_role("button", name=name).click()
        download.value.save_as(tmp_path / "saved" / name)
        return sorted(read_table(tmp_path / "saved" / name)[side][-1].as_py() for side in "ab")

    (tmp_path / "a.txt").write_text("one row\nanother row\n")
    reviewer.scan(tmp_path / "a.txt", workspace=app.workspace, semantic="off")
    app.start()
    label("a short text")
    assert downloaded("labels.xlsx") == ["a short text", "other words"]
    label("long" * 10_000)
    expect(page.get_by_role("status").filter(has_text="Too large for xlsx")).to_contain_text("40,000 characters")
    expect(page.get_by_role("button", name="labels.xlsx")).to_have_count(0)
    assert downloaded("labels.csv") == ["long" * 10_000, "other words"]
