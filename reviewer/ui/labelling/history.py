"""Past labels: browsing, changing, importing and exporting them."""

from collections.abc import Sequence
from pathlib import Path

import streamlit as st

from reviewer.calibration.label_files import import_labels, labels_table, outside_message, outside_scan
from reviewer.language import _, ngettext
from reviewer.store.labels import LABELS, SKIP, Labelled, matching
from reviewer.ui import session
from reviewer.ui.deck.cards import review_labelled
from reviewer.ui.downloads import download_table
from reviewer.ui.files import uploaded
from reviewer.ui.tables import pick_row
from reviewer.ui.text import excerpt, minute, notice


def past_labels() -> None:
    log = session.workspace().log
    with st.container(horizontal=True, vertical_alignment="bottom"):
        kinds = st.pills(_("Show"), [*LABELS, SKIP], format_func=_, selection_mode="multi", key="history show")
        words = st.text_input(_("Search texts, notes and names"), icon=":material/search:", key="history search texts")
        _import()
        download_table(_("Export labels"), "labels", lambda: labels_table(log))
    pairs = matching(log, session.labelled()[::-1], kinds, words)
    if pairs:
        browse(pairs, "past labels")
    else:
        st.info(_("No label matches.") if kinds or words else _("No labels yet. Label a queue, or import some."))


def browse(pairs: Sequence[Labelled], key: str, settles: bool = False) -> None:
    """A table of labelled pairs. The selected one opens below it, to be labelled again."""

    def rows(page: Sequence[Labelled]) -> list[dict[str, str]]:
        texts = session.workspace().log.texts(key for pair in page for key in pair.key)
        return [
            {
                _("label"): _("conflict" if pair.conflict else pair.label),
                "a": excerpt(texts.get(pair.key[0], ""), 60),
                "b": excerpt(texts.get(pair.key[1], ""), 60),
                _("by"): ", ".join(
                    f"{each.who}: {_(each.label)}" if pair.conflict else each.who
                    for each in pair.standing or [pair.latest]
                ),
                _("when"): minute(pair.latest.at),
                _("note"): pair.latest.note,
            }
            for pair in page
        ]

    opened = pick_row(pairs, rows, key, identity=lambda pair: pair.key)
    if pair := next((each for each in session.labelled() if each.key == opened), None):
        review_labelled(session.latest_result(), pair, f"{key} deck", settles)


def _import() -> None:
    with st.popover(_("Import labels"), icon=":material/upload:"):
        upload = st.file_uploader(_("A table with the columns a, b and label"), key="history table columns")
        if upload and st.button(_("Import"), type="primary"):
            notes: list[str] = []
            counts = import_labels(session.workspace().log, Path(uploaded(upload)), who=session.who(), notes=notes)
            for note in notes:
                notice(note)
            notice(
                ngettext(
                    "Imported {n:,} label; {unchanged:,} were already here.",
                    "Imported {n:,} labels; {unchanged:,} were already here.",
                    counts.imported,
                    unchanged=counts.unchanged,
                ),
                "success",
            )
            if outside := outside_scan(session.workspace()):
                notice(outside_message(outside), "warning")
