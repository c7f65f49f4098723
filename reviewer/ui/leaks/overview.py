"""What a leak search found, what it could not see, and the self-test."""

import streamlit as st

from reviewer.language import _, later
from reviewer.leaks.blind_spots import blind_spots
from reviewer.leaks.result import LeakResult
from reviewer.leaks.run import leak_job
from reviewer.leaks.self_test import start_self_test, stored_self_test
from reviewer.statistics.estimates import Interval
from reviewer.ui.leaks.form import TAB
from reviewer.ui.text import bullets, excerpt, notice, percent
from reviewer.ui.words import kind_name


def overview(result: LeakResult) -> None:
    summary = result.summary()
    with st.container(horizontal=True):
        st.metric(_("Items hit"), _of(summary["items_hit"], summary["items"]), border=True)
        st.metric(_("Documents with a hit"), _of(summary["documents_hit"], summary["documents"]), border=True)
        st.metric(_("Semantic hits to review"), f"{summary['unreviewed_semantic_hits']:,}", border=True)
        st.metric(_("Reviewed"), f"{sum(summary['reviewed'].values()):,}", border=True)
    label, tab = (
        (_("Review the hits"), later("Review"))
        if summary["unreviewed_semantic_hits"]
        else (_("Go on to the export"), later("Export"))
    )
    st.button(label, type="primary", on_click=st.session_state.__setitem__, args=[TAB, tab])
    rows = [
        {_("benchmark"): name, _("items"): row["items"], _("items hit"): row["items_hit"], _("share"): row["share_hit"]}
        | {kind_name(kind): count for kind, count in row["kinds"].items()}
        for name, row in summary["benchmarks"].items()
    ]
    st.dataframe(rows, hide_index=True, column_config={_("share"): st.column_config.NumberColumn(format="percent")})
    for note in result.searched.record.notes:
        notice(note)
    unseen, tested = st.columns(2, gap="large")
    with unseen:
        _blind_spots(result)
    with tested:
        _self_test(result)


def _of(count: int, total: int) -> str:
    return _("{count:,} of {total:,}", count=count, total=total)


def _blind_spots(result: LeakResult) -> None:
    st.subheader(_("Not detected is not clean"), anchor=False)
    bullets(spot.message for spot in blind_spots(result))
    mode = _(result.searched.record.semantic)
    st.caption(
        _(
            "The semantic mode was {mode}. Items without a hit are not a random sample, so the score gap to them "
            "does not measure the gain from contamination.",
            mode=mode,
        )
    )
    if unscanned := result.searched.unscanned_items:
        st.dataframe(
            [{_("not scanned"): str(item.id), _("text"): excerpt(item.text)} for item in unscanned], hide_index=True
        )


def _self_test(result: LeakResult) -> None:
    st.subheader(_("Self-test"), anchor=False)
    st.caption(
        _(
            "Plants altered items in a sample of your corpus, and counts how many these settings and thresholds "
            "find. It can't reword or translate."
        )
    )
    if tested := stored_self_test(result):
        rows = [
            {_("alteration"): _(row["alteration"]), _("found"): _of(row["found"], row["planted"])}
            | {_("recall ({confidence:.0%} interval)", confidence=0.95): percent(Interval(**row["recall"]))}
            for row in tested
        ]
        st.dataframe(rows, hide_index=True)
    else:
        status = leak_job(result.workspace).status()
        st.button(
            _("Run the self-test"),
            on_click=start_self_test,
            args=[result.workspace],
            disabled=bool(status and status.active),
        )
