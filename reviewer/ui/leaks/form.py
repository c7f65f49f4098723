"""Setting up a leak search: benchmarks, corpus and settings."""

from dataclasses import asdict, replace
from typing import Any, get_args

import streamlit as st

from reviewer.errors import ReviewerError
from reviewer.language import _, later, ngettext, translate
from reviewer.leaks.benchmark import column_names, read_benchmarks
from reviewer.leaks.run import leak_job, start_search
from reviewer.leaks.settings import ItemColumns, LeakSettings, Request
from reviewer.settings import SemanticMode
from reviewer.ui import session
from reviewer.ui.corpus.form import text_columns
from reviewer.ui.files import choose_files, reading_options
from reviewer.ui.language_switch import sticky
from reviewer.ui.text import excerpt, notice

TAB = "leaks tab"

_ROLES = {
    "question": later("Question"),
    "choices": later("Choices"),
    "answer": later("Answer"),
    "explanation": later("Explanation"),
    "item_id": later("Item id"),
}
_MODES = {
    "off": later("Copies and edits. Needs no model."),
    "fast": later("Paraphrases and many translations too."),
    "full": later("More translations. Slow on a CPU."),
    "auto": later("Full within the token budget, else fast."),
}


def search_form(earlier: Request | None) -> None:
    earlier = earlier or _from_scan()
    st.subheader(_("Benchmarks"), anchor=False)
    benchmarks = choose_files("benchmarks", _("Upload benchmarks"), earlier.benchmarks)
    columns = None
    try:
        columns = _item_columns(benchmarks, earlier.columns if benchmarks == earlier.benchmarks else ItemColumns())
    except ReviewerError as error:
        notice(str(error), "error")
    st.subheader(_("Corpus"), anchor=False)
    corpus = choose_files("leak corpus", _("Upload the corpus"), earlier.corpus)
    if not corpus:
        return
    asked = earlier.options if corpus == earlier.corpus else Request([], []).options
    options = text_columns(corpus, reading_options("leak corpus", asked), asked)
    settings, status = _settings(earlier.settings), leak_job(session.workspace()).status()
    request = Request(benchmarks, corpus, columns or ItemColumns(), options, settings)
    busy = bool(status and status.active)
    st.button(_("Start the search"), type="primary", disabled=busy or columns is None, on_click=_start, args=[request])


def _start(request: Request) -> None:
    start_search(session.workspace(), request)
    st.session_state[TAB] = later("Overview")


def _from_scan() -> Request:
    """The corpus that was scanned for copies is the likeliest one."""
    scan = session.workspace().scan()
    return Request([], scan.record.inputs, options=scan.record.asked) if scan else Request([], [])


def _item_columns(benchmarks: list[str], before: ItemColumns) -> ItemColumns | None:
    if not benchmarks:
        st.caption(_("The layouts of GSM8K, MMLU, CMMLU and HumanEval are recognised. A benchmark is never changed."))
        return None
    names = column_names(benchmarks)
    chosen: dict[str, Any] = {}
    with st.container(horizontal=True):
        for role, value in asdict(before).items():
            label, key = translate(_ROLES[role]), f"{role} {benchmarks}"
            if isinstance(value, tuple):
                default = [name for name in value if name in names]
                chosen[role] = st.multiselect(label, names, default, key=key, placeholder=_("guess"))
            else:
                index = names.index(value) if value in names else None
                chosen[role] = st.selectbox(label, names, index, key=key, placeholder=_("guess"))
    columns = replace(before, **chosen)
    items = read_benchmarks(benchmarks, columns).items
    rows = [item._asdict() | {"choices": " | ".join(item.choices)} for item in items[:3]]
    st.dataframe([{_(name): excerpt(str(value)) for name, value in row.items()} for row in rows], hide_index=True)
    st.caption(
        ngettext(
            "The first of {n:,} item, as it will be read.",
            "The first of {n:,} items, as they will be read.",
            len(items),
        )
    )
    return columns


def _settings(before: LeakSettings) -> LeakSettings:
    modes = get_args(SemanticMode)
    captions = [translate(_MODES[mode]) for mode in modes]
    semantic = st.radio(
        _("Semantic layers"),
        modes,
        modes.index(before.semantic),
        _,
        key=sticky("semantic layers"),
        captions=captions,
        horizontal=True,
    )
    with st.expander(_("More settings")), st.container(horizontal=True):
        model = st.text_input(_("Model"), before.model, key="leak model").strip()
        return LeakSettings(
            semantic,
            model,
            st.number_input(_("Token budget"), 0, value=before.token_budget, step=500_000, key="leak token budget"),
        )
