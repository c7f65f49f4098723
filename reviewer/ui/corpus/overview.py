"""What a scan found, and what it could not see."""

import numpy as np
import streamlit as st

from reviewer.calibration.standing import standing
from reviewer.language import _, ngettext
from reviewer.lexical.banding import Banding
from reviewer.results.distributions import second_score
from reviewer.results.result import Result
from reviewer.settings import ScanSettings
from reviewer.ui import charts, session
from reviewer.ui.scores import distribution
from reviewer.ui.text import bullets, excerpt, notice


def funnel(result: Result) -> None:
    record, summary = result.scan.record, result.summary()
    names = excerpt(", ".join(source.name for source in record.sources[:20]))
    columns, mode = ", ".join(record.options.text), _(record.semantic)
    st.text(_("{names}  ·  text: {columns}  ·  semantic stage: {mode}", names=names, columns=columns, mode=mode))
    verdicts = summary["verdicts"]
    steps = {
        _("Documents"): (summary["documents"], _("{empty:,} empty", empty=summary["empty"])),
        _("Different texts"): (
            len(result.scan.texts.digest),
            ngettext("{n:,} exact copy", "{n:,} exact copies", summary["exact_copies"]),
        ),
        _("Candidate pairs"): (
            summary["candidates"],
            _("{similar:,} similar, {distinct:,} distinct", similar=verdicts["similar"], distinct=verdicts["distinct"]),
        ),
        _("Duplicate pairs"): (verdicts["duplicate"], _("by policy or label")),
        _("Rows to remove"): (summary["removed"], _("{kept:,} stay", kept=summary["kept"])),
    }
    for column, (title, (count, detail)) in zip(st.columns(len(steps)), steps.items(), strict=True):
        column.metric(title, f"{count:,}", detail, delta_color="off", delta_arrow="off", border=True)
    for note in record.notes:
        notice(note)


def next_step(result: Result) -> None:
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        if (status := result.workspace.scanning.status()) and status.active:
            st.markdown(
                _("**Next:** wait for the scan, or look at its lexical pairs. The pilot is drawn again when it ends.")
            )
            session.link("label", _("Start labelling"))
        elif not result.scan.pairs.size:
            st.markdown(_("**Next:** there are no candidates to judge. Export to drop any exact copies."))
            session.link("export", _("Export"))
        elif standing(result).kind == "certified":
            st.markdown(_("**Next:** the thresholds are certified, so the result is ready."))
            session.link("export", _("Export"))
        else:
            st.markdown(_("**Next:** label about 300 pairs, to certify thresholds and know their error."))
            session.link("label", _("Start labelling"))


def distributions(result: Result) -> None:
    pairs, second = result.candidates, second_score(result.scan)
    titles = {
        "jaccard": _("Candidates by Jaccard"),
        "cosine": _("Candidates by cosine"),
        "containment": _("Candidates by containment"),
    }
    left, middle, right = st.columns(3)
    for column, score in ((left, "jaccard"), (middle, second)):
        with column:
            st.subheader(titles[score], anchor=False)
            charts.show(distribution(getattr(pairs, score), result.verdicts, score, _("pairs")))
    if not result.scan.record.engine_file:
        with right:
            _lsh_curve(result.scan.record.settings)


def blind_spots(result: Result) -> None:
    st.subheader(_("Blind spots"), anchor=False)
    bullets(spot.message for spot in result.blind_spots())
    if skipped := result.scan.record.skipped:
        st.dataframe(skipped[:1000])


def _lsh_curve(settings: ScanSettings) -> None:
    banding, jaccard = Banding.of(settings), np.linspace(0, 1, 51)
    st.subheader(_("Chance of finding a pair"), anchor=False)
    curve = {
        "type": "scatter",
        "mode": "lines",
        "name": _("{bands} bands of {rows} rows", bands=banding.bands, rows=banding.rows),
        "showlegend": True,
        "x": jaccard,
        "y": [banding.chance(value) for value in jaccard.tolist()],
        "line": {"color": charts.ACCENT},
    }
    floor = charts.line("x", settings.floor, _("floor"), faint=True)
    charts.show(charts.figure([curve], "Jaccard", _("found by MinHash"), shapes=[floor], yaxis={"tickformat": ".0%"}))
