"""Making splits."""

from functools import lru_cache, partial
from typing import Any

import streamlit as st

from reviewer.deciding.keep_order import offered_values
from reviewer.exporting.shares import source_column
from reviewer.language import _, joined, later, ngettext, translate
from reviewer.results.result import Result
from reviewer.splitting.plan import Plan
from reviewer.splitting.splits import Splits
from reviewer.ui.exporting import parts
from reviewer.ui.language_switch import sticky
from reviewer.ui.text import notice, titled

_REPOSTS = {
    "keep-train": later("Drop the held-out side"),
    "keep-test": later("Drop the train side"),
    "move": later("Move them towards train"),
}
_UNITS = {"family": later("Family"), "source": later("Source"), "time": later("Time")}
_SHOWN_REPOSTS = 200


def splits(result: Result) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        by = st.segmented_control(
            _("Hold out by"),
            list(_UNITS),
            format_func=titled(_UNITS),
            default="family",
            required=True,
            key="splits hold out",
        )
        ratios = st.text_input(
            _("Ratios"),
            "90,5,5",
            width=120,
            help=_("Train, validation and test; or train and test."),
            key="splits ratios",
        )
        seed = st.number_input(_("Seed"), value=0, step=1, width=130, key="splits seed")
        parent = parts.pick_column(
            result,
            _("Parent column"),
            "parent",
            help=_("Rows that share a value, and the row with that id, stay together."),
        )
        chunk = st.number_input(
            _("Tokens a chunk"),
            1,
            value=None,
            placeholder=_("No chunks"),
            width=170,
            help=_("Chunks are cut after the split."),
            key="splits tokens chunk",
        )
        all_rows = st.checkbox(_("Split removed rows too"), key="splits split removed")
    boundary = {} if by == "family" else _boundary(result, by == "time")
    if boundary is None:
        st.info(_("Choose the column to hold out by."))
        return
    with st.spinner(_("Searching for pairs that must stay together…")):
        made, summary = _split(result, Plan(ratios, seed, parent, all_rows=all_rows, **boundary))
    _achieved(summary)
    parts.write_to_folder(result, "splits", _("Write the splits"), partial(made.write, chunk=chunk))
    if len(made.reposts):
        st.subheader(_("Reposts across the boundary"), anchor=False)
        st.dataframe(_reposts(made), hide_index=True)
        st.caption(
            _(
                "At most {most} are shown. The written splits list them all, and hold the dropped rows.",
                most=_SHOWN_REPOSTS,
            )
        )


def _reposts(made: Splits) -> dict[str, list[Any]]:
    columns = made.repost_table(_SHOWN_REPOSTS).to_pydict()
    return {_(name): list(map(_, cells)) if name in ("from", "now", "in") else cells for name, cells in columns.items()}


def _boundary(result: Result, timed: bool) -> dict[str, Any] | None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        guess = "date" if timed else source_column(result.scan)
        if not (name := parts.pick_column(result, _("Column"), f"boundary {timed}", guess)):
            return None
        held: dict[str, Any] = {}
        labels = {
            "validation": (_("Validation starts at"), _("Sources for validation")),
            "test": (_("Test starts at"), _("Sources for test")),
        }
        for split, (starts, sources) in labels.items():
            if timed:
                start = st.text_input(starts, key=f"{split} start", placeholder=_("By the ratios")).strip()
                held[split] = [start] if start else []
            else:
                held[split] = st.multiselect(
                    sources,
                    offered_values(result.scan, name),
                    placeholder=_("By the ratios"),
                    accept_new_options=True,
                    key=f"{split} sources {name}",
                )
        reposts = st.selectbox(
            _("Reposts across it"),
            list(_REPOSTS),
            format_func=titled(_REPOSTS),
            key=sticky("reposts"),
            width=240,
        )
    return held | {"by_time" if timed else "by_source": name, "reposts": reposts}


def _achieved(summary: dict[str, Any]) -> None:
    largest, reposts = summary["largest_family"], summary["reposts"]
    titles = {"train": _("Train rows"), "validation": _("Validation rows"), "test": _("Test rows")}
    sizes = [(titles[name], f"{each['rows']:,}", _share(each)) for name, each in summary["splits"].items()]
    families = ngettext(
        "{n:,} row; {families:,} families",
        "{n:,} rows; {families:,} families",
        largest["rows"],
        families=summary["families"],
    )
    parts.figures(*sizes, (_("Largest family"), f"{largest['share']:.1%}", families))
    if holds := [
        f"{_(name)}: {translate(each['holds'])}" for name, each in summary["splits"].items() if "holds" in each
    ]:
        st.text("\n".join(holds))
    parts.warnings(summary)
    said = [summary["guarantee"]]
    if reposts["families"]:
        said.append(
            ngettext(
                "{n:,} family lay across the boundary: {dropped:,} rows are dropped and {moved:,} moved.",
                "{n:,} families lay across the boundary: {dropped:,} rows are dropped and {moved:,} moved.",
                reposts["families"],
                dropped=reposts["dropped"],
                moved=reposts["moved"],
            )
        )
    if left_out := summary["left_out_as_duplicates"]:
        said.append(
            ngettext(
                "The {n:,} row that deduplication removes is in no split.",
                "The {n:,} rows that deduplication removes are in no split.",
                left_out,
            )
        )
    notice(joined(said))


def _share(split: dict[str, Any]) -> str:
    achieved, requested = split["achieved"], split["requested"]
    return (
        _("{achieved:.1%}, of {requested:.1%} requested", achieved=achieved, requested=requested)
        if requested
        else f"{achieved:.1%}"
    )


@lru_cache(maxsize=1)
def _split(result: Result, plan: Plan) -> tuple[Splits, dict[str, Any]]:
    made = result.split(plan)
    return made, made.summary()
