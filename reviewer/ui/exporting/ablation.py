"""The three arms side by side."""

from functools import lru_cache
from typing import Any

import streamlit as st

from reviewer.ablation.arms import ARMS, MEANINGS
from reviewer.ablation.experiment import Experiment
from reviewer.language import _, ngettext, translate
from reviewer.results.result import Result
from reviewer.ui.exporting import parts
from reviewer.ui.text import notice


def ablation(result: Result) -> None:
    with st.container(horizontal=True):
        budget = st.number_input(
            _("Tokens in each arm"),
            1,
            value=None,
            placeholder=_("As many as all can fill"),
            width=260,
            help=_("No row is repeated, so this is at most what the deduplicated pool holds."),
            key="ablation tokens each",
        )
        seed = st.number_input(_("Seed"), value=0, step=1, width=130, key="ablation seed")
        source = parts.pick_source(result, "ablation source")
    made, summary = _experiment(result, budget, seed, source)
    arms = summary["arms"]
    parts.figures(
        *(
            (
                translate(ARMS[name]),
                ngettext("{n:,} token", "{n:,} tokens", arm["tokens"]),
                ngettext("{n:,} row", "{n:,} rows", arm["rows"]),
            )
            for name, arm in arms.items()
        )
    )
    parts.warnings(summary)
    st.dataframe(_roles(arms), hide_index=True)
    parts.write_to_folder(result, "ablation", _("Write the arms"), made.write)

    st.subheader(_("If training gets worse, look in this order"), anchor=False)
    for number, each in enumerate(summary["if_training_gets_worse"], 1):
        notice(each["finding"], title=f"{number}. {translate(each['step'])}.")
    st.subheader(
        _(
            "What the strongest arm alone removes ({count:,})",
            count=summary["removed_by_near_alone"],
        ),
        anchor=False,
    )
    parts.removal_samples(result, made.removed_by_near_alone(), "near alone")
    st.subheader(_("Shares of tokens"), anchor=False)
    for kind, values in summary["shares"].items():
        parts.share_table(kind, values, ARMS, rows=False)
    if groups := _groups(arms):
        st.subheader(_("Groups left in each arm"), anchor=False)
        st.dataframe(groups, hide_index=True)


def _roles(arms: dict[str, Any]) -> list[dict[str, str]]:
    def cell(size: dict[str, int]) -> str:
        return _("{rows:,} ({tokens:,} tokens)", rows=size["rows"], tokens=size["tokens"])

    titles = {
        "stayed": _("Stayed"),
        "kept": _("Kept"),
        "stand-in": _("Stand-in"),
        "refill": _("Refill"),
        "went": _("Went"),
        "displaced": _("Displaced"),
    }
    return [
        {_("Rows"): titles[role], _("Meaning"): translate(meaning)}
        | {translate(ARMS[name]): cell(arm["roles"][role]) for name, arm in arms.items()}
        for role, meaning in MEANINGS.items()
    ]


def _groups(arms: dict[str, Any]) -> list[dict[str, Any]]:
    counts = {
        translate(ARMS[name]): {each["size"]: each["groups"] for each in arm["group_sizes"]}
        for name, arm in arms.items()
    }
    sizes = max(counts.values(), key=len)
    return [
        {_("Rows in a group"): translate(size)} | {title: each.get(size, 0) for title, each in counts.items()}
        for size in sizes
    ]


@lru_cache(maxsize=1)
def _experiment(result: Result, budget: int | None, seed: int, source: str | None) -> tuple[Experiment, dict[str, Any]]:
    made = result.experiment(budget, seed=seed, source=source)
    return made, made.summary()
