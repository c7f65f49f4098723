"""One workspace in which every text, id and name is markup, and the token that guards it."""

import csv
import io
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest
from playwright.sync_api import expect
from support.app import AFTER_TIMERS, App, click_row, go, open_tab, settle, shown_texts
from support.corpora import planted, write_jsonl
from support.graphs import chain
from support.leaks import BAKER

import reviewer
from reviewer.deciding.policy import KeepRule
from reviewer.grouping import actions
from reviewer.store.guideline import set_guideline
from reviewer.store.labels import label_entry
from reviewer.store.log import text_key
from reviewer.ui.shell import PAGES

# Addresses are relative, so they point at the test's own server. There is no slash, so this can name a file.
MARKUP = "=1+1<a href=bait>![](bait) <img src=bait>`$x^2$"
MADE = "img[src*=bait], a[href*=bait], svg text a, .katex"
COLUMN, CHAIN = f"{MARKUP} column", [f"{MARKUP} {row['text']}" for row in chain(4)]
TEXTS = [*CHAIN, *(f"{MARKUP} {text}" for text in planted(6, length=150, most_edits=2))]
ITEM = {"id": MARKUP, "question": f"{MARKUP} {BAKER['question']}"}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("markup")
    rows = [
        {"id": f"{MARKUP}{i}", MARKUP: text, COLUMN: i, "source": f"{MARKUP}{i % 2}", "split": (MARKUP, "train")[i % 2]}
        for i, text in enumerate([*TEXTS, TEXTS[0], ITEM["question"]])
    ]
    corpus = write_jsonl(folder / f"{MARKUP}.jsonl", rows)
    corpus.write_bytes(corpus.read_bytes() + f"{MARKUP}\n".encode())
    options, workspace = reviewer.ReadOptions(text=MARKUP, skip_bad_rows=True), folder / f"{MARKUP} review"
    result = reviewer.scan(corpus, semantic="off", options=options, workspace=workspace)
    benchmark = write_jsonl(folder / f"{MARKUP} test.jsonl", [ITEM])
    reviewer.find_leaks(benchmark, corpus, semantic="off", options=options, workspace=workspace)
    log = result.workspace.log
    for who, label in ((MARKUP, "distinct"), (f"{MARKUP} too", "similar")):
        log.append(label_entry(*TEXTS[4:6], label, who, MARKUP))
    set_guideline(log, MARKUP, MARKUP)
    actions.pin(result, 0, MARKUP)
    result.with_policy(keep=KeepRule("highest", COLUMN)).apply(f"read from {MARKUP}", MARKUP)
    yield (app := App(workspace).start())
    app.stop()
    assert "Traceback" not in app.output()


@pytest.fixture
def inert(page):
    """Sees that nothing on the page was made from markup, and at the end that nothing was fetched for it."""
    requests = []
    page.context.on("request", lambda request: requests.append(request.url))

    def check():
        assert page.locator(MADE).count() == 0

    yield check
    assert [url for url in requests if url.endswith("/bait")] == []


def hover_over_charts(page, inert):
    for chart in page.get_by_test_id("stPlotlyChart").filter(visible=True).all():
        chart.scroll_into_view_if_needed()
        for point in chart.locator(".scatterlayer .point").all()[-2:]:
            if box := point.bounding_box():
                page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
                page.evaluate(AFTER_TIMERS, 60)  # Plotly hovers within 50 ms.
                inert()
                yield from chart.locator(".hovertext").all_text_contents()


def test_on_every_page_tab_and_tooltip(server, page, inert):
    server.open(page, f"groups?group={text_key(CHAIN[0])}")
    page.get_by_label("Your name").fill(MARKUP)
    page.get_by_label("Your name").blur()
    settle(page)
    expect(page.locator(".scatterlayer .point").last).to_be_visible()
    tooltips = []
    for _ in range(20):  # A chart that is drawn again loses its tooltip.
        tooltips += hover_over_charts(page, inert)
        if any("<a href=bait>" in tooltip for tooltip in tooltips):
            break
    for tab in ("Walk", "Shared text", "Members"):
        open_tab(page, tab)
        inert()
    for title, _ in PAGES.values():
        go(page, title)
        for number, tab in enumerate(page.get_by_role("tab").all_inner_texts() or [None]):
            if number and page.get_by_role("tab", name=tab, exact=True).count():
                open_tab(page, tab)
            if tab in ("Past labels", "Matches", "Disagreements"):
                click_row(page, 0)
                assert "bait" in shown_texts(page)[0]
            if tab == "Look up a row":
                page.get_by_label("Id of a row").fill(f"{MARKUP}1")
                page.keyboard.press("Enter")
                expect(page.locator(".card")).to_contain_text(f"{MARKUP}1")
            inert()
            expect(page.locator(".notice.error")).to_have_count(0)
    assert any("<a href=bait>" in tooltip for tooltip in tooltips), tooltips


def test_in_every_report(server, page, inert, tmp_path):
    result = reviewer.load(server.workspace)
    result.export(tmp_path / "export")
    result.experiment().write(tmp_path / "arms")
    reviewer.load_leaks(server.workspace).export(tmp_path / "leaks")
    for name in ("export", "arms", "leaks"):
        page.goto((tmp_path / name / "report.html").as_uri())
        assert MARKUP in page.locator("body").text_content()
        inert()


def test_pages_the_websocket_uploads_and_downloads_need_the_token(server, page, new_page):
    sockets = []
    page.on("websocket", lambda socket: sockets.append(socket.url))
    server.open(page, "export")
    assert "token" not in page.url
    page.get_by_role("button", name="Download the candidates").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="pairs.csv").click()
    cells = [cell for row in csv.reader(io.StringIO(download.value.path().read_text("utf-8-sig"))) for cell in row]
    assert f"'{MARKUP}1" in cells
    assert not [cell for cell in cells if cell.startswith("=")]
    server.open(page)
    page.get_by_text("Scan again, or scan other files").click()
    upload = {"name": f"{MARKUP}.txt", "mimeType": "text/plain", "buffer": b"a line"}
    with page.expect_request(lambda request: request.method == "PUT") as uploaded:
        page.locator("input[type=file]").first.set_input_files(upload)
    settle(page)
    assert page.locator(MADE).count() == 0

    root = page.url.rstrip("/")
    (cookie,) = [each for each in page.context.cookies() if each["httpOnly"] and each["name"].startswith("reviewer-")]
    signed = f"{cookie['name']}={cookie['value']}"
    urlopen(Request(f"{root}/label", headers={"Cookie": signed})).close()
    guarded = [(f"{root}/{path}", "GET") for path in ("", "label", "?token=wrong", "deck/rows", "_stcore/health")]
    guarded += [(download.value.url, "GET"), (uploaded.value.url, "PUT"), (f"{root}/deck/answers", "POST")]
    for url, method in guarded:
        for headers in ({}, {"Cookie": f"{cookie['name']}=wrong"}, {"Cookie": signed, "Origin": "null"}):
            with pytest.raises(HTTPError) as refusal:
                urlopen(Request(url, method=method, headers=headers))
            with refusal.value:
                assert (refusal.value.code, b"access token" in refusal.value.read()) == (403, True)

    connect = """url => new Promise(done => {
        Object.assign(new WebSocket(url), {onopen: () => done("open"), onerror: () => done("refused")})
    })"""
    (stranger := new_page()).goto(root)
    assert (page.evaluate(connect, sockets[0]), stranger.evaluate(connect, sockets[0])) == ("open", "refused")
