"""Scoring a table of pairs under the policy, as `reviewer score` does."""

from pathlib import Path

import streamlit as st

from reviewer.language import _, ngettext, translate
from reviewer.reading.corpus import read_table
from reviewer.results.given_pairs import scored_table
from reviewer.results.result import Result
from reviewer.ui.downloads import download_table
from reviewer.ui.files import uploaded
from reviewer.ui.scores import TITLES
from reviewer.ui.text import excerpt
from reviewer.ui.waiting import waiting

_SHOWN = 200


def score_given_pairs(result: Result) -> None:
    upload = st.file_uploader(
        _("A table of your own pairs, with the columns a and b, to score under the policy"),
        key="given pairs table your",
    )
    if not upload:
        return
    asked = upload.file_id, result.policy, result.scan.record.settings
    if st.session_state.get("scored pairs", [None])[0] != asked:
        with waiting(_("Scoring")) as progress:
            given = read_table(Path(uploaded(upload)), required=("a", "b"))
            st.session_state["scored pairs"] = asked, scored_table(given, result.workspace, asked[2], progress)
    table = st.session_state["scored pairs"][1]
    shown = table[:_SHOWN].to_pydict()
    verdicts = {_("verdict"): list(map(_, shown["verdict"]))}
    scores = {translate(title): shown[score] for score, title in TITLES.items()}
    st.dataframe(verdicts | scores | {side: list(map(excerpt, shown[side])) for side in "ab"}, hide_index=True)
    download_table(ngettext("Download the {n:,} pair", "Download all {n:,} pairs", len(table)), "scored", lambda: table)
