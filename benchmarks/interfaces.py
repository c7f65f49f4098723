"""What a person waits for, in Chromium, on a large scan; and the command's start-up.

    python benchmarks/interfaces.py SOURCE... [--documents 1000000]

The corpus has about as many candidates as documents. Times are taken in the browser.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from measuring import timed, write_jsonl
from playwright.sync_api import Page, expect, sync_playwright
from synthetic import documents

REVIEWER = [sys.executable, "-m", "reviewer"]
CONTENT = {
    "": "[data-testid=stPlotlyChart]",
    "label": ".card",
    "calibrate": "[data-testid=stPlotlyChart]",
    "groups": "[data-testid=stDataFrame]",
    "leaks": "[data-testid=stFileUploader]",
    "export": "[data-testid=stMetric]",
}

# From the key's own timestamp to the end of the frame that shows the next pair.
TIME_PRESSES = """() => {
  window.waits = []
  addEventListener("keydown", ({ timeStamp }) =>
    requestAnimationFrame(() => setTimeout(() => waits.push(performance.now() - timeStamp))))
}"""
# From the key that moves the slider to the frame in which both the count and the plot's regions are new.
TIME_A_MOVE = """() => {
  const state = () => [
    document.querySelector("[data-testid=stMetricValue]")?.textContent,
    JSON.stringify(document.querySelector(".js-plotly-plot")?._fullLayout?.shapes.map(shape => shape.path)),
  ]
  const before = state()
  window.moved = new Promise(done => addEventListener("keydown", ({ timeStamp }) => {
    const look = () => state().every((now, i) => now && now !== before[i])
      ? done(performance.now() - timeStamp) : requestAnimationFrame(look)
    look()
  }, { once: true, capture: true }))
}"""


@contextmanager
def running(*arguments: str | Path) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen([*REVIEWER, *arguments], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


def paint(page: Page, url: str, name: str) -> tuple[float, float]:
    """Seconds from asking for a page to its title, and to its main content."""
    start = time.perf_counter()
    page.goto(url.replace("/?", f"/{name}?"), wait_until="commit")
    page.wait_for_selector("h1")
    title = time.perf_counter() - start
    page.wait_for_selector(CONTENT[name])
    content = time.perf_counter() - start
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning", timeout=120_000)
    return title, content


def presses(page: Page, count: int) -> list[float]:
    page.evaluate("window.waits = []")
    for _ in range(count):
        shown = page.locator(".card").get_attribute("data-id")
        page.keyboard.press("2")
        assert page.locator(".card").get_attribute("data-id") != shown
        page.wait_for_timeout(120)
    return page.evaluate("waits")


def moves(page: Page) -> list[float]:
    waits = []
    for key in ["ArrowLeft"] * 10 + ["ArrowRight"] * 10:
        page.evaluate(TIME_A_MOVE)
        page.get_by_role("slider", name="Duplicate from Jaccard").press(key)
        waits.append(page.evaluate("moved"))
        page.wait_for_timeout(500)
    return waits


def show(what: str, milliseconds: list[float]) -> None:
    print(f"{what}: median {np.median(milliseconds):.0f} ms, p95 {np.percentile(milliseconds, 95):.0f} ms", flush=True)


def in_browser(url: str, rescan: list[str | Path]) -> None:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(120_000)
        for name in CONTENT:
            (title, content), (_, again) = paint(page, url, name), paint(page, url, name)
            print(
                f"/{name}: first paint {title:.1f} s, content {content:.1f} s, on a second visit {again:.1f} s",
                flush=True,
            )
        paint(page, url, "calibrate")
        show("Threshold moved", moves(page))
        paint(page, url, "label")
        page.evaluate(TIME_PRESSES)
        show("Key press", presses(page, 40))
        paint(page, url, "calibrate")
        show("Threshold moved, with labels and their histograms", moves(page))
        paint(page, url, "label")
        page.evaluate(TIME_PRESSES)
        with running(*rescan):
            show("Key press during a scan", presses(page, 40))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sources", nargs="+", type=Path)
    parser.add_argument("--documents", type=int, default=1_000_000)
    asked = parser.parse_args()
    print(f"reviewer --help: {min(timed([*REVIEWER, '--help']).seconds for _ in range(5)):.2f} s")
    with tempfile.TemporaryDirectory() as folder:
        corpus = write_jsonl(Path(folder, "corpus.jsonl"), documents(asked.sources, asked.documents, 1000, copies=0.67))
        scan: list[str | Path] = ["scan", corpus, "--semantic", "off", "-w", Path(folder, "review")]
        small = ["scan", write_jsonl(Path(folder, "small.jsonl"), documents(asked.sources, 100, 1000)), *scan[2:]]
        os.environ["NUMBA_CACHE_DIR"] = str(Path(folder, "kernels"))
        first, second = timed([*REVIEWER, *small]), timed([*REVIEWER, *small])
        print(f"A scan of 100 documents: {first.seconds:.1f} s while compiling, then {second.seconds:.1f} s")
        del os.environ["NUMBA_CACHE_DIR"]
        summary = json.loads(subprocess.run([*REVIEWER, *scan, "--json"], capture_output=True, check=True).stdout)
        print("{documents:,} documents, {candidates:,} candidates".format(**summary), flush=True)
        with running("serve", "--no-browser", "--port", "0", "--json", *scan[-2:]) as server:
            assert server.stdout
            in_browser(json.loads(server.stdout.readline())["url"], scan)


if __name__ == "__main__":
    main()
