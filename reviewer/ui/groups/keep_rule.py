"""Choosing the keep rule, and seeing what it would change before it applies."""

from typing import Any

import streamlit as st

from reviewer.deciding.keep_order import offered_values
from reviewer.deciding.policy import KeepBy, KeepRule
from reviewer.errors import ReviewerError
from reviewer.grouping.keep_change import STALE, KeepChange
from reviewer.language import _, joined, later, ngettext
from reviewer.results.result import Result
from reviewer.scanning.scan import Scan
from reviewer.ui import session
from reviewer.ui.language_switch import sticky
from reviewer.ui.text import excerpt, notice, titled

_BY: dict[KeepBy, str] = {
    "longest": later("The longest"),
    "shortest": later("The shortest"),
    "highest": later("The highest value, or latest date"),
    "lowest": later("The lowest value, or earliest date"),
    "priority": later("The first in a priority list"),
}
_SHOWN = 1000


def keep_rule(result: Result) -> None:
    form, effect = st.columns([1, 2.4], gap="large")
    with effect:
        notice(result.policy.keep.describe(), "info", _("In force:"))
    try:
        with form:
            fields = _fields(result.scan, result.policy.keep)
        change = KeepChange.to(KeepRule(**fields), result)
    except ReviewerError as error:
        with effect:
            notice(str(error), "warning")
        return
    with effect:
        _effect(change)


def _fields(scan: Scan, rule: KeepRule) -> dict[str, Any]:
    names = [*scan.columns.column_names, *filter(None, [scan.record.options.id])]

    def choose(label: str, field: str, placeholder: str) -> str | None:
        name = getattr(rule, field)
        index = names.index(name) + 1 if name in names else 0
        return st.selectbox(label, [None, *names], index, _or(placeholder), key=sticky(f"{field} {rule}"))

    def values(label: str, field: str, name: str | None, before: str | None) -> tuple[str, ...]:
        if not name:
            return ()
        chosen = getattr(rule, field) * (name == before)
        options = list(dict.fromkeys([*chosen, *offered_values(scan, name)]))
        return tuple(st.multiselect(label, options, chosen, key=f"{field} {name} {rule}", accept_new_options=True))

    fits = rule.column is None or rule.column in names
    by = st.radio(
        _("Of duplicates, keep"),
        list(_BY),
        list(_BY).index(rule.by) * fits,
        titled(_BY),
        key=sticky(f"by {rule}"),
    )
    column = None if by in ("longest", "shortest") else choose(_("Column"), "column", _("choose one"))
    ordered = column if by == "priority" else None
    priority = values(_("Values, the most wanted first"), "priority", ordered, rule.column)
    copies = st.number_input(_("Copies to keep"), 1, 2**31 - 1, rule.copies, key=f"copies {rule}")
    within = choose(_("Deduplicate within each"), "within", _("no column: across all rows"))
    protect = choose(_("Never remove rows whose"), "protect_column", _("no column: protect none"))
    protected = values(_("is one of"), "protect_values", protect, rule.protect_column)
    return {
        "by": by,
        "column": column,
        "priority": priority,
        "copies": copies,
        "within": within,
        "protect_column": protect,
        "protect_values": protected,
    }


def _or(placeholder: str) -> Any:
    return lambda name: placeholder if name is None else name


def _effect(change: KeepChange) -> None:
    summary, differs = change.summary(), change.after is not change.before
    with st.container(horizontal=True, vertical_alignment="center"):
        before = summary["removed_before"]
        more = f"{(summary['removed'] or 0) - before:+,}" if differs and before is not None else None
        st.metric(_("Rows removed"), f"{summary['removed']:,}", more, delta_color="off")
        if more:
            st.metric(_("Newly removed"), f"{summary['newly_removed']:,}")
            st.metric(_("Newly kept"), f"{summary['newly_kept']:,}")
        st.button(
            _("Apply this rule"), type="primary", disabled=not differs, on_click=change.apply, args=[session.who()]
        )
    if summary["certificate_goes_stale"]:
        notice(joined([STALE, _("Choose the rule first and certify afterwards.")]), "warning")
    if not differs:
        st.caption(_("Change the rule to see which rows would go or stay. Nothing is stored until you apply it."))
    elif len(change.rows):
        st.dataframe(_changed_rows(change), hide_index=True)
        shown = min(len(change.rows), _SHOWN)
        st.caption(
            ngettext(
                "{shown:,} of the {n:,} row whose fate changes.",
                "{shown:,} of the {n:,} rows whose fate changes.",
                len(change.rows),
                shown=shown,
            )
        )


def _changed_rows(change: KeepChange) -> list[dict[str, str]]:
    scan, rule, rows = change.after.scan, change.after.policy.keep, change.rows[:_SHOWN]
    named = [name for name in (rule.column, rule.within, rule.protect_column) if name in scan.columns.column_names]
    return [
        {_("id"): str(each["id"]), _("becomes"): _(each["becomes"])}
        | {_("in favour of"): "" if each["kept_id"] is None else str(each["kept_id"])}
        | {_("its {name}", name=name): excerpt(str(scan.columns[name][row]), 40) for name in named}
        | {_("text"): excerpt(scan.originals[row].as_py())}
        for row, each in zip(rows.tolist(), change.table(rows).to_pylist(), strict=True)
    ]
