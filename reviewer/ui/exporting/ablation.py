"""The three arms side by side."""

from functools import lru_cache
from typing import Any

import streamlit as st

from reviewer.ablation.arms import ARMS, MEANINGS
from reviewer.ablation.experiment import Experiment
from reviewer.results.result import Result
from reviewer.ui.exporting import parts
from reviewer.ui.text import notice


def ablation(result: Result) -> None:
    with st.container(horizontal=True):
        budget = st.number_input(
            "Tokens in each arm",
            1,
            value=None,
            placeholder="As many as all can fill",
            width=260,
            help="No row is repeated, so this is at most what the deduplicated pool holds.",
        )
        seed = st.number_input("Seed", value=0, step=1, width=130)
        source = parts.pick_source(result, "ablation source")
    made, summary = _experiment(result, budget, seed, source)
    arms = summary["arms"]
    parts.figures(*((ARMS[name], f"{arm['tokens']:,} tokens", f"{arm['rows']:,} rows") for name, arm in arms.items()))
    parts.warnings(summary)
    st.dataframe(_roles(arms), hide_index=True)
    parts.write_to_folder(result, "ablation", "Write the arms", made.write)

    st.subheader("If training gets worse, look in this order", anchor=False)
    for number, each in enumerate(summary["if_training_gets_worse"], 1):
        notice(each["finding"], title=f"{number}. {each['step']}.")
    st.subheader(f"What the strongest arm alone removes ({summary['removed_by_near_alone']:,})", anchor=False)
    parts.removal_samples(result, made.removed_by_near_alone(), "near alone")
    st.subheader("Shares of tokens", anchor=False)
    for kind, values in summary["shares"].items():
        parts.share_table(kind, values, ARMS, rows=False)
    if groups := _groups(arms):
        st.subheader("Groups left in each arm", anchor=False)
        st.dataframe(groups, hide_index=True)


def _roles(arms: dict[str, Any]) -> list[dict[str, str]]:
    return [
        {"Rows": role.capitalize(), "Meaning": meaning}
        | {ARMS[name]: "{rows:,} ({tokens:,} tokens)".format(**arm["roles"][role]) for name, arm in arms.items()}
        for role, meaning in MEANINGS.items()
    ]


def _groups(arms: dict[str, Any]) -> list[dict[str, Any]]:
    counts = {ARMS[name]: {each["size"]: each["groups"] for each in arm["group_sizes"]} for name, arm in arms.items()}
    sizes = max(counts.values(), key=len)
    return [{"Rows in a group": size} | {title: each.get(size, 0) for title, each in counts.items()} for size in sizes]


@lru_cache(maxsize=1)
def _experiment(result: Result, budget: int | None, seed: int, source: str | None) -> tuple[Experiment, dict[str, Any]]:
    made = result.experiment(budget, seed=seed, source=source)
    return made, made.summary()
