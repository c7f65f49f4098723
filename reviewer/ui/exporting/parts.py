"""What the tabs share: figures, a column picker, tables of shares, sample removals and the way to write."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import streamlit as st

from reviewer.arrays import to_arrow
from reviewer.deciding.removal import EXACT
from reviewer.errors import ReviewerError
from reviewer.exporting.report import sample_rows
from reviewer.exporting.shares import source_column
from reviewer.language import _, translate
from reviewer.reading.files import typed_path
from reviewer.reading.values import as_text
from reviewer.results.result import Result
from reviewer.ui.deck.cards import review_pair
from reviewer.ui.downloads import download_folder
from reviewer.ui.tables import pick_row
from reviewer.ui.text import excerpt, notice

_SAMPLES = 50


def figures(*shown: tuple[str, str, str]) -> None:
    """Each is a title, a value and a detail. None may hold users' text."""
    for column, (title, value, detail) in zip(st.columns(len(shown)), shown, strict=True):
        column.metric(title, value, detail, delta_color="off", delta_arrow="off", border=True)


def warnings(summary: dict[str, Any]) -> None:
    for warning in summary["warnings"]:
        notice(warning, "warning")


def pick_column(result: Result, label: str, key: str, guess: str | None = None, help: str | None = None) -> str | None:
    names = result.scan.columns.column_names
    index = names.index(guess) if guess in names else None
    return st.selectbox(label, names, index, key=key, help=help, width=220, placeholder=_("None"))


def pick_source(result: Result, key: str) -> str | None:
    return pick_column(result, _("Source column"), key, source_column(result.scan), help=_("What shares are given by."))


def share_table(kind: str, values: list[dict[str, Any]], titles: Mapping[str, str], rows: bool) -> None:
    """Shares of tokens as bars, with or without the numbers of rows."""
    heading = {"source": _("Source"), "language": _("Language"), "length": _("Length")}[kind]
    names = [excerpt(_(each["value"]) if kind == "language" else translate(each["value"]), 60) for each in values]
    counted = {"before": _("Rows before"), "after": _("Rows after")} if rows else {}
    counts = {title: [each[name]["rows"] for each in values] for name, title in counted.items()}
    bars = {translate(title): [100 * each[name]["share"] for each in values] for name, title in titles.items()}
    first, *_between, last = titles
    shifts = [100 * (each[last]["share"] - each[first]["share"]) for each in values]
    table = {heading: names, **counts, **bars, _("Shift"): shifts}
    bar = st.column_config.ProgressColumn(format="%.1f%%", min_value=0, max_value=100, color="blue")
    shift = st.column_config.NumberColumn(format="%+.2f", help=_("In percentage points of the tokens."))
    config = (
        dict.fromkeys(bars, bar)
        | dict.fromkeys(counts, st.column_config.NumberColumn(format="%,d"))
        | {_("Shift"): shift}
    )
    st.dataframe(table, hide_index=True, height="content", column_config=config)


def removal_samples(result: Result, removed: np.ndarray, key: str) -> None:
    """Near copies, the least alike first. One that is clicked opens to be labelled."""
    scan, receipts = result.scan, result.receipts
    rows = sample_rows(result, removed[receipts.pair[removed] != EXACT], _SAMPLES)
    keys = result.candidates.take(receipts.pair[rows]).keys.tolist()

    def described(page: Sequence[int]) -> dict[str, Any]:
        shown = rows[list(page)]
        return {
            _("Removed"): as_text(scan.ids.take(to_arrow(shown))).to_pylist(),
            _("Kept"): as_text(scan.ids.take(to_arrow(receipts.kept_row[shown]))).to_pylist(),
            "Jaccard": result.candidates.jaccard[receipts.pair[shown]].round(3),
            _("Text"): [excerpt(scan.originals[row].as_py()) for row in shown.tolist()],
        }

    if not len(rows):
        st.caption(_("There are none."))
    elif (chosen := pick_row(range(len(rows)), described, key, keys.__getitem__)) and result.is_candidate(chosen):
        review_pair(result, chosen, f"{key} pair")


def write_to_folder(result: Result, name: str, button: str, write: Callable[..., dict[str, Any]]) -> None:
    """`write` takes the folder and `overwrite`, and returns the manifest."""
    with st.container(horizontal=True, vertical_alignment="bottom", border=True):
        typed = st.text_input(
            _("Folder on the server"), str(result.workspace.path / name), key=f"{name} folder"
        ).strip()
        overwrite = st.checkbox(_("Replace earlier output there"), key=f"{name} overwrite")
        pressed = st.button(button, type="primary", key=f"{name} write", disabled=not typed)
    if not pressed:
        return
    folder = typed_path(typed)
    try:
        with st.spinner(_("Writing…")):
            files = write(folder, overwrite=overwrite)["files"]
    except ReviewerError as error:
        notice(str(error), "error")
        return
    notice(_("Wrote {files} and manifest.json to {folder}.", files=", ".join(files), folder=folder), "success")
    with st.container(horizontal=True):
        download_folder(folder, [*files, "manifest.json"])
        if "report.html" in files:
            report = (folder / "report.html").read_bytes
            st.download_button(_("Download the report"), report, "report.html", "text/html", on_click="ignore")
