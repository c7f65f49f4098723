"""Where labels and policy disagree, and whether other scores would do better."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import streamlit as st

from reviewer.calibration import evidence, separation
from reviewer.deciding.verdicts import NAMES
from reviewer.language import _, ngettext, translate
from reviewer.results.result import Result
from reviewer.ui.deck.cards import review_pair
from reviewer.ui.tables import pick_row
from reviewer.ui.text import excerpt
from reviewer.ui.waiting import waiting


def disagreements(result: Result) -> None:
    def rows(keys: Sequence[int]) -> dict[str, Any]:
        at = result.index_of(np.array(keys, np.int64))
        pairs = result.candidates.take(at)
        return {
            _("label"): [_(NAMES[code]) for code in result.labels[at]],
            _("verdict"): [_(NAMES[code]) for code in result.policy_verdicts[at]],
            "Jaccard": pairs.jaccard.round(2),
            _("cosine"): pairs.cosine.round(2),
            "a": [excerpt(result.scan.original(text), 60) for text in pairs.a],
            "b": [excerpt(result.scan.original(text), 60) for text in pairs.b],
        }

    keys = result.candidates.take(evidence.disagreements(result)).keys.tolist()
    if not keys:
        st.info(
            _("The policy agrees with every label.") if result.decisions.labelled else _("No pair has a label yet.")
        )
        return
    st.caption(
        ngettext(
            "{n:,} labelled pair, wrong removals first. The label wins. If it was a slip, change it here.",
            "{n:,} labelled pairs, wrong removals first. The label wins. If it was a slip, change it here.",
            len(keys),
        )
    )
    if (key := pick_row(keys, rows, f"disagreements {result.scan.fingerprint}")) is not None:
        review_pair(result, key, "disagreement deck")


def other_scores(result: Result) -> None:
    st.markdown(
        _("How well each score ranks labelled duplicates above the rest. An AUC of 0.5 is chance, and 1 is perfect.")
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        models = st.text_input(
            _("Other models to try, separated by commas"),
            placeholder="BAAI/bge-small-zh-v1.5",
            key="diagnosis other models",
        )
        asked = st.button(_("Compare shingles and models"), type="primary")
    found = separation.separation(result)
    if asked:
        with waiting(_("Scoring the labelled pairs")) as progress:
            found = separation.compare(
                result.workspace, [name.strip() for name in models.split(",") if name.strip()], progress
            )
    if not found:
        st.info(_("This needs five pairs labelled duplicate, and five labelled otherwise."))
        return
    rows = [
        {
            _("score"): translate(each.score),
            _("in use"): each.current,
            "AUC": round(each.auc, 3),
            _("average precision"): round(each.average_precision, 3),
            _("pairs"): each.pairs,
        }
        for each in found
    ]
    st.dataframe(rows, hide_index=True, height="content")
    st.caption(_("Only the labelled pairs are scored. To use other settings, scan again on the Corpus page."))
