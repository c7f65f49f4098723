"""Making splits."""

from functools import lru_cache, partial
from typing import Any

import streamlit as st

from reviewer.deciding.keep_order import codes, column
from reviewer.exporting.shares import source_column
from reviewer.results.result import Result
from reviewer.splitting.plan import Plan
from reviewer.splitting.splits import Splits
from reviewer.ui.exporting import parts
from reviewer.ui.text import notice

_REPOSTS = {
    "keep-train": "Drop the held-out side",
    "keep-test": "Drop the train side",
    "move": "Move them towards train",
}
_MOST_CHOICES, _SHOWN_REPOSTS = 1_000, 200


def splits(result: Result) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        by = st.segmented_control("Hold out by", ["Family", "Source", "Time"], default="Family", required=True)
        ratios = st.text_input("Ratios", "90,5,5", width=120, help="Train, validation and test; or train and test.")
        seed = st.number_input("Seed", value=0, step=1, width=130)
        parent = parts.pick_column(
            result, "Parent column", "parent", help="Rows that share a value, and the row with that id, stay together."
        )
        chunk = st.number_input(
            "Tokens a chunk", 1, value=None, placeholder="No chunks", width=170, help="Chunks are cut after the split."
        )
        all_rows = st.checkbox("Split removed rows too")
    boundary = {} if by == "Family" else _boundary(result, by == "Time")
    if boundary is None:
        st.info("Choose the column to hold out by.")
        return
    with st.spinner("Searching for pairs that must stay together…"):
        made, summary = _split(result, Plan(ratios, seed, parent, all_rows=all_rows, **boundary))
    _achieved(summary)
    parts.write_to_folder(result, "splits", "Write the splits", partial(made.write, chunk=chunk))
    if len(made.reposts):
        st.subheader("Reposts across the boundary", anchor=False)
        st.dataframe(made.repost_table(_SHOWN_REPOSTS), hide_index=True)
        st.caption(f"At most {_SHOWN_REPOSTS} are shown. The written splits list them all, and hold the dropped rows.")


def _boundary(result: Result, timed: bool) -> dict[str, Any] | None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        guess = "date" if timed else source_column(result.scan)
        if not (name := parts.pick_column(result, "Column", f"boundary {timed}", guess)):
            return None
        held: dict[str, Any] = {}
        for split in ("validation", "test"):
            if timed:
                start = st.text_input(f"{split.capitalize()} starts at", placeholder="By the ratios").strip()
                held[split] = [start] if start else []
            else:
                held[split] = st.multiselect(
                    f"Sources for {split}",
                    codes(column(result.scan, name))[1][:_MOST_CHOICES],
                    placeholder="By the ratios",
                    accept_new_options=True,
                )
        reposts = st.selectbox("Reposts across it", list(_REPOSTS), format_func=_REPOSTS.__getitem__, width=240)
    return held | {"by_time" if timed else "by_source": name, "reposts": reposts}


def _achieved(summary: dict[str, Any]) -> None:
    largest, reposts = summary["largest_family"], summary["reposts"]
    sizes = [
        (
            f"{name.capitalize()} rows",
            f"{each['rows']:,}",
            f"{each['achieved']:.1%}" + (f", of {each['requested']:.1%} requested" if each["requested"] else ""),
        )
        for name, each in summary["splits"].items()
    ]
    parts.figures(
        *sizes,
        ("Largest family", f"{largest['share']:.1%}", f"{largest['rows']:,} rows; {summary['families']:,} families"),
    )
    if holds := [f"{name}: {each['holds']}" for name, each in summary["splits"].items() if "holds" in each]:
        st.text("\n".join(holds))
    parts.warnings(summary)
    crossing = " {families:,} families lay across the boundary: {dropped:,} rows are dropped and {moved:,} moved."
    left_out = summary["left_out_as_duplicates"]
    notice(
        summary["guarantee"]
        + crossing.format(**reposts) * bool(reposts["families"])
        + f" The {left_out:,} rows that deduplication removes are in no split." * bool(left_out)
    )


@lru_cache(maxsize=1)
def _split(result: Result, plan: Plan) -> tuple[Splits, dict[str, Any]]:
    made = result.split(plan)
    return made, made.summary()
