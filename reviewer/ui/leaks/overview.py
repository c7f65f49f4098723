"""What a leak search found, what it could not see, and the self-test."""

import streamlit as st

from reviewer.leaks.blind_spots import blind_spots
from reviewer.leaks.item_index import UNSCANNED
from reviewer.leaks.result import LeakResult
from reviewer.leaks.run import leak_job
from reviewer.leaks.self_test import start_self_test, stored_self_test
from reviewer.statistics.estimates import Interval
from reviewer.ui.leaks.form import TAB
from reviewer.ui.text import excerpt, notice, percent


def overview(result: LeakResult) -> None:
    summary = result.summary()
    with st.container(horizontal=True):
        st.metric("Items hit", f"{summary['items_hit']:,} of {summary['items']:,}", border=True)
        st.metric("Documents with a hit", f"{summary['documents_hit']:,} of {summary['documents']:,}", border=True)
        st.metric("Semantic hits to review", f"{summary['unreviewed_semantic_hits']:,}", border=True)
        st.metric("Reviewed", f"{sum(summary['reviewed'].values()):,}", border=True)
    label, tab = (
        ("Review the hits", "Review") if summary["unreviewed_semantic_hits"] else ("Go on to the export", "Export")
    )
    st.button(label, type="primary", on_click=st.session_state.__setitem__, args=[TAB, tab])
    rows = [
        {"benchmark": name, "items": row["items"], "items hit": row["items_hit"], "share": row["share_hit"]}
        | {kind.replace("_", " "): count for kind, count in row["kinds"].items()}
        for name, row in summary["benchmarks"].items()
    ]
    st.dataframe(rows, hide_index=True, column_config={"share": st.column_config.NumberColumn(format="percent")})
    for note in result.searched.record.notes:
        notice(note)
    unseen, tested = st.columns(2, gap="large")
    with unseen:
        _blind_spots(result)
    with tested:
        _self_test(result)


def _blind_spots(result: LeakResult) -> None:
    st.subheader("Not detected is not clean", anchor=False)
    st.markdown("\n".join(f"- {spot.message}" for spot in blind_spots(result)))
    st.caption(
        f"The semantic mode was {result.searched.record.semantic}. Items without a hit are not a random sample, so "
        "the score gap to them does not measure the gain from contamination."
    )
    unscanned = [
        item for item, path in zip(result.searched.items, result.searched.paths, strict=True) if path == UNSCANNED
    ]
    if unscanned:
        st.dataframe([{"not scanned": str(item.id), "text": excerpt(item.text)} for item in unscanned], hide_index=True)


def _self_test(result: LeakResult) -> None:
    st.subheader("Self-test", anchor=False)
    st.caption(
        "Plants altered items in a sample of your corpus, and counts how many these settings and thresholds find. "
        "It can't reword or translate."
    )
    if tested := stored_self_test(result):
        rows = [
            {"alteration": row["alteration"], "found": f"{row['found']} of {row['planted']}"}
            | {"recall (95% interval)": percent(Interval(**row["recall"]))}
            for row in tested
        ]
        st.dataframe(rows, hide_index=True)
    else:
        status = leak_job(result.workspace).status()
        st.button(
            "Run the self-test",
            on_click=start_self_test,
            args=[result.workspace],
            disabled=bool(status and status.active),
        )
