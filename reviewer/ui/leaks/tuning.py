"""Leak thresholds by language: moved by hand, or to where the verdicts put them."""

import streamlit as st

from reviewer.leaks import thresholds
from reviewer.leaks.items import ITEM_LANGUAGES
from reviewer.leaks.lexical import FLOOR
from reviewer.leaks.result import LeakResult
from reviewer.leaks.thresholds import FEWEST_VERDICTS, LAYERS, MISS_COST, Thresholds
from reviewer.ui import session

_NAMES = {"en": "English", "zh": "Chinese", "other": "Other"}


def tuning(result: LeakResult) -> None:
    by_hand, suggested = st.columns(2, gap="large")
    with by_hand:
        tried = result.with_thresholds(_sliders(result))
        now, then = result.summary(), tried.summary()
        with st.container(horizontal=True):
            for label, name in (("Items hit", "items_hit"), ("Hits", "hits")):
                st.metric(label, f"{then[name]:,}", then[name] - now[name] or None, delta_color="off")
        with st.container(horizontal=True):
            _apply("Apply", result, tried.thresholds, "set by hand")
            _apply("Back to the defaults", result, Thresholds(), "the defaults")
    with suggested:
        _suggestions(result)


def _sliders(result: LeakResult) -> Thresholds:
    st.subheader("By hand", anchor=False)
    chosen = result.thresholds
    for language in (name for code, name in enumerate(ITEM_LANGUAGES) if code in result.searched.languages):
        for column, layer in zip(st.columns(len(LAYERS)), LAYERS, strict=True):
            stored, label = float(result.thresholds.values[language][layer]), f"{_NAMES[language]}, {layer}"
            key = f"{label} {result.thresholds}"
            chosen = chosen.replace(language, layer, column.slider(label, FLOOR, 1.0, stored, 0.01, key=key))
    return chosen


def _suggestions(result: LeakResult) -> None:
    st.subheader("From your verdicts", anchor=False)
    st.caption(
        f"A threshold moves once its language and layer have {FEWEST_VERDICTS} verdicts. A missed leak counts as "
        f"{MISS_COST} false hits. The errors are counted on those same verdicts, so they promise nothing."
    )
    suggestions = result.suggestions()
    if not suggestions:
        st.info("There are no verdicts yet. Review some hits and near misses first.")
        return
    rows = [
        {"items": f"{_NAMES[each.language]}, {each.layer}", "verdicts": each.verdicts, "now": each.before}
        | {"suggested": each.threshold, "missed": each.missed, "false hits": each.false_hits}
        for each in suggestions
    ]
    st.dataframe(rows, hide_index=True)
    _apply(
        "Use the suggested thresholds", result, thresholds.tuned(result.thresholds, suggestions), "tuned on verdicts"
    )


def _apply(label: str, result: LeakResult, chosen: Thresholds, reason: str) -> None:
    arguments = result.workspace.log, chosen, reason, session.who()
    st.button(label, on_click=thresholds.apply, args=arguments, disabled=chosen == result.thresholds)
