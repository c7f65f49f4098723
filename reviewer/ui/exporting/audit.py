"""Auditing the split that a column gives, with a queue to review its matches."""

from functools import lru_cache
from typing import Any

import streamlit as st

from reviewer.deciding.keep_order import offered_values
from reviewer.language import _, ngettext, translate
from reviewer.results.result import Result
from reviewer.splitting.audit import SplitAudit
from reviewer.splitting.sides import split_column
from reviewer.store.labels import PICKED
from reviewer.ui.deck.cards import CHOICES, pair_cards
from reviewer.ui.deck.deck import deck
from reviewer.ui.downloads import download_table
from reviewer.ui.exporting import parts
from reviewer.ui.labelling.queue import PREFETCHED
from reviewer.ui.text import excerpt, notice


def audit(result: Result) -> None:
    with st.container(horizontal=True):
        name = parts.pick_column(result, _("Column that gives the split"), "audited", split_column(result.scan))
        values = offered_values(result.scan, name) if name else []
        train = st.multiselect(
            _("Train values"), values, key=f"train {name}", placeholder=_("Guessed"), accept_new_options=True
        )
        test = st.multiselect(
            _("Test values"), values, key=f"test {name}", placeholder=_("All the others"), accept_new_options=True
        )
    if not name:
        st.info(
            _(
                "If your data is already split, choose the column that says so. If it is one file a split, scan "
                "the files together and choose the column file."
            )
        )
        return
    with st.spinner(_("Searching for matches…")):
        checked, summary = _audit(result, name, tuple(train), tuple(test))
    _rates(summary)
    st.subheader(_("Clear the matches"), anchor=False)
    st.caption(
        ngettext(
            "This drops {n:,} train row, and leaves the test set whole.",
            "This drops {n:,} train rows, and leaves the test set whole.",
            summary["train_rows_to_drop"],
        )
    )
    parts.write_to_folder(result, "audited", _("Write the cleaned split"), checked.write)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(_("Review the matches"), anchor=False, width="stretch")
        download_table(_("Download the matches"), "matches", checked.table)
    queue = checked.queue()
    st.caption(
        ngettext(
            "{n:,} pair is unlabelled. A pair labelled distinct is no match. Exact copies are not queued. Only "
            "test rows are reviewed here, so labels lower their rate and not the background's.",
            "{n:,} pairs are unlabelled. A pair labelled distinct is no match. Exact copies are not queued. Only "
            "test rows are reviewed here, so labels lower their rate and not the background's.",
            len(queue),
        )
    )
    cards, empty = pair_cards(result, queue[:PREFETCHED].tolist()), _("No match is left to review.")
    deck(cards, CHOICES, key=f"audit {name} {train} {test}", kind="label", context={"queue": PICKED}, empty=empty)


def _rates(summary: dict[str, Any]) -> None:
    test, background = summary["test"], summary["background"]

    parts.figures(
        (_("Test rows with a match in train"), f"{test['rate']:.1%}", _interval(test)),
        (_("Background: train against train"), f"{background['rate']:.1%}", _interval(background)),
        (_("Train rows to drop"), f"{summary['train_rows_to_drop']:,}", _("of {total:,}", total=background["rows"])),
    )
    notice(summary["finding"], "warning" if test["matched"] else "success")
    values = ", ".join(summary["train_values"][:5])
    rates = [*summary["by_value"].items(), (_("Background ({values})", values=values), background)]
    counts = {
        "rows": _("Rows"),
        "matched": _("Matched"),
        "exact": _("Exact"),
        "duplicate": _("Duplicate"),
        "similar": _("Similar"),
    }
    table = [
        {_("Side"): excerpt(side, 60), _("Rate"): f"{rate['rate']:.1%}"}
        | {title: rate[each] for each, title in counts.items()}
        for side, rate in rates
    ]
    st.dataframe(table, hide_index=True)
    st.caption(translate(summary["coverage"]))


def _interval(rate: dict[str, Any]) -> str:
    return _("{confidence:.0%} interval {low:.1%} to {high:.1%}", low=rate["low"], high=rate["high"], confidence=0.95)


@lru_cache(maxsize=1)
def _audit(
    result: Result, name: str, train: tuple[str, ...], test: tuple[str, ...]
) -> tuple[SplitAudit, dict[str, Any]]:
    checked = result.audit_split(name, train=train, test=test)
    return checked, checked.summary()
