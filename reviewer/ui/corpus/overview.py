"""What a scan found, and what it could not see."""

import numpy as np
import streamlit as st

from reviewer.calibration.standing import standing
from reviewer.lexical.banding import Banding
from reviewer.results.distributions import second_score
from reviewer.results.result import Result
from reviewer.settings import ScanSettings
from reviewer.ui import charts, session
from reviewer.ui.scores import distribution
from reviewer.ui.text import excerpt, notice


def funnel(result: Result) -> None:
    record, summary = result.scan.record, result.summary()
    names = excerpt(", ".join(source.name for source in record.sources[:20]))
    st.text(f"{names}  ·  text: {', '.join(record.options.text)}  ·  semantic stage: {record.semantic}")
    verdicts = summary["verdicts"]
    steps = {
        "Documents": (summary["documents"], f"{summary['empty']:,} empty"),
        "Different texts": (len(result.scan.texts.digest), f"{summary['exact_copies']:,} exact copies"),
        "Candidate pairs": (
            summary["candidates"],
            f"{verdicts['similar']:,} similar, {verdicts['distinct']:,} distinct",
        ),
        "Duplicate pairs": (verdicts["duplicate"], "by policy or label"),
        "Rows to remove": (summary["removed"], f"{summary['kept']:,} stay"),
    }
    for column, (title, (count, detail)) in zip(st.columns(len(steps)), steps.items(), strict=True):
        column.metric(title, f"{count:,}", detail, delta_color="off", delta_arrow="off", border=True)
    for note in record.notes:
        notice(note)


def next_step(result: Result) -> None:
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        if not result.scan.pairs.size:
            st.markdown("**Next:** there are no candidates to judge. Export to drop any exact copies.")
            session.link("export", "Export")
        elif standing(result).kind == "certified":
            st.markdown("**Next:** the thresholds are certified, so the result is ready.")
            session.link("export", "Export")
        else:
            st.markdown("**Next:** label about 300 pairs, to certify thresholds and know their error.")
            session.link("label", "Start labelling")


def distributions(result: Result) -> None:
    pairs, second = result.candidates, second_score(result.scan)
    left, middle, right = st.columns(3)
    for column, score in ((left, "jaccard"), (middle, second)):
        with column:
            st.subheader(f"Candidates by {'Jaccard' if score == 'jaccard' else score}", anchor=False)
            charts.show(distribution(getattr(pairs, score), result.verdicts, score, "pairs"))
    if not result.scan.record.engine_file:
        with right:
            _lsh_curve(result.scan.record.settings)


def blind_spots(result: Result) -> None:
    st.subheader("Blind spots", anchor=False)
    st.markdown("\n".join(f"- {spot.message}" for spot in result.blind_spots()))
    if skipped := result.scan.record.skipped:
        st.dataframe(skipped[:1000])


def _lsh_curve(settings: ScanSettings) -> None:
    banding, jaccard = Banding.of(settings), np.linspace(0, 1, 51)
    st.subheader("Chance of finding a pair", anchor=False)
    curve = {
        "type": "scatter",
        "mode": "lines",
        "name": f"{banding.bands} bands of {banding.rows} rows",
        "showlegend": True,
        "x": jaccard,
        "y": [banding.chance(value) for value in jaccard.tolist()],
        "line": {"color": charts.ACCENT},
    }
    floor = charts.line("x", settings.floor, "floor", faint=True)
    charts.show(charts.figure([curve], "Jaccard", "found by MinHash", shapes=[floor], yaxis={"tickformat": ".0%"}))
