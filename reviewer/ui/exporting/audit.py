"""Auditing the split that a column gives, with a queue to review its matches."""

from functools import lru_cache
from typing import Any

import streamlit as st

from reviewer.deciding.keep_order import codes, column
from reviewer.results.result import Result
from reviewer.splitting.audit import SplitAudit
from reviewer.splitting.sides import MOST_VALUES
from reviewer.store.labels import PICKED
from reviewer.ui.deck.cards import CHOICES, pair_cards
from reviewer.ui.deck.deck import deck
from reviewer.ui.downloads import download_table
from reviewer.ui.exporting import parts
from reviewer.ui.labelling.queue import PREFETCHED
from reviewer.ui.text import excerpt, notice


def audit(result: Result) -> None:
    with st.container(horizontal=True):
        name = parts.pick_column(result, "Column that gives the split", "audited", "split")
        values = codes(column(result.scan, name))[1][: 2 * MOST_VALUES] if name else []
        train = st.multiselect("Train values", values, placeholder="Guessed", accept_new_options=True)
        test = st.multiselect("Test values", values, placeholder="All the others", accept_new_options=True)
    if not name:
        st.info(
            "If your data is already split, choose the column that says so. If it is one file a split, scan the "
            "files together and choose the column file."
        )
        return
    with st.spinner("Searching for matches…"):
        checked, summary = _audit(result, name, tuple(train), tuple(test))
    _rates(summary)
    st.subheader("Clear the matches", anchor=False)
    st.caption(f"This drops {summary['train_rows_to_drop']:,} train rows, and leaves the test set whole.")
    parts.write_to_folder(result, "audited", "Write the cleaned split", checked.write)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("Review the matches", anchor=False, width="stretch")
        download_table("Download the matches", "matches", checked.table)
    queue = checked.queue()
    st.caption(
        f"{len(queue):,} pairs are unlabelled. A pair labelled distinct is no match. Exact copies are not queued. "
        "Only test rows are reviewed here, so labels lower their rate and not the background's."
    )
    cards, empty = pair_cards(result, queue[:PREFETCHED].tolist()), "No match is left to review."
    deck(cards, CHOICES, key=f"audit {name} {train} {test}", kind="label", context={"queue": PICKED}, empty=empty)


def _rates(summary: dict[str, Any]) -> None:
    test, background = summary["test"], summary["background"]
    interval = "95% interval {low:.1%} to {high:.1%}"
    parts.figures(
        ("Test rows with a match in train", f"{test['rate']:.1%}", interval.format(**test)),
        ("Background: train against train", f"{background['rate']:.1%}", interval.format(**background)),
        ("Train rows to drop", f"{summary['train_rows_to_drop']:,}", f"of {background['rows']:,}"),
    )
    notice(summary["finding"], "warning" if test["matched"] else "success")
    rates = [*summary["by_value"].items(), (f"Background ({', '.join(summary['train_values'][:5])})", background)]
    counts = ("rows", "matched", "exact", "duplicate", "similar")
    table = [
        {"Side": excerpt(side, 60), "Rate": f"{rate['rate']:.1%}"} | {each.capitalize(): rate[each] for each in counts}
        for side, rate in rates
    ]
    st.dataframe(table, hide_index=True)
    st.caption(summary["coverage"])


@lru_cache(maxsize=1)
def _audit(
    result: Result, name: str, train: tuple[str, ...], test: tuple[str, ...]
) -> tuple[SplitAudit, dict[str, Any]]:
    checked = result.audit_split(name, train=train, test=test)
    return checked, checked.summary()
