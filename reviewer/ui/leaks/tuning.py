"""Leak thresholds by language: moved by hand, or to where the verdicts put them."""

import streamlit as st

from reviewer.language import _, later
from reviewer.leaks import thresholds
from reviewer.leaks.items import ITEM_LANGUAGES
from reviewer.leaks.matches import FLOOR
from reviewer.leaks.result import LeakResult
from reviewer.leaks.thresholds import FEWEST_VERDICTS, LAYERS, MISS_COST, Thresholds
from reviewer.ui import session

_NAMES = {"en": later("English"), "zh": later("Chinese"), "other": later("Other")}


def tuning(result: LeakResult) -> None:
    by_hand, suggested = st.columns(2, gap="large")
    with by_hand:
        tried = result.with_thresholds(_sliders(result))
        now, then = result.summary(), tried.summary()
        with st.container(horizontal=True):
            for label, name in ((_("Items hit"), "items_hit"), (_("Hits"), "hits")):
                st.metric(label, f"{then[name]:,}", then[name] - now[name] or None, delta_color="off")
        with st.container(horizontal=True):
            _apply(_("Apply"), result, tried.thresholds, "set by hand")
            _apply(_("Back to the defaults"), result, Thresholds(), "the defaults")
    with suggested:
        _suggestions(result)


def _sliders(result: LeakResult) -> Thresholds:
    st.subheader(_("By hand"), anchor=False)
    chosen = result.thresholds
    for language in (name for code, name in enumerate(ITEM_LANGUAGES) if code in result.searched.languages):
        for column, layer in zip(st.columns(len(LAYERS)), LAYERS, strict=True):
            stored, label = float(result.thresholds.values[language][layer]), _title(language, layer)
            key = f"{language} {layer} {result.thresholds}"
            chosen = chosen.replace(language, layer, column.slider(label, FLOOR, 1.0, stored, 0.01, key=key))
    return chosen


def _suggestions(result: LeakResult) -> None:
    st.subheader(_("From your verdicts"), anchor=False)
    st.caption(
        _(
            "A threshold moves once its language and layer have {fewest_verdicts} verdicts. A missed leak counts "
            "as {miss_cost} false hits. The errors are counted on those same verdicts, so they promise nothing.",
            fewest_verdicts=FEWEST_VERDICTS,
            miss_cost=MISS_COST,
        )
    )
    suggestions = result.suggestions()
    if not suggestions:
        st.info(_("There are no verdicts yet. Review some hits and near misses first."))
        return
    rows = [
        {_("items"): _title(each.language, each.layer), _("verdicts"): each.verdicts, _("now"): each.before}
        | {_("suggested"): each.threshold, _("missed"): each.missed, _("false hits"): each.false_hits}
        for each in suggestions
    ]
    st.dataframe(rows, hide_index=True)
    _apply(
        _("Use the suggested thresholds"), result, thresholds.tuned(result.thresholds, suggestions), "tuned on verdicts"
    )


def _title(language: str, layer: str) -> str:
    return _("{language}, {layer}", language=_NAMES[language], layer=_(layer))


def _apply(label: str, result: LeakResult, chosen: Thresholds, reason: str) -> None:
    arguments = result.workspace.log, chosen, reason, session.who()
    st.button(label, on_click=thresholds.apply, args=arguments, disabled=chosen == result.thresholds)
