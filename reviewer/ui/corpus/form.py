"""Setting up a scan: files, columns and settings."""

from dataclasses import replace
from pathlib import Path
from typing import get_args

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from reviewer.errors import ReviewerError
from reviewer.language import _, later, translate
from reviewer.reading.corpus import preview
from reviewer.reading.options import ReadOptions
from reviewer.reading.values import as_text
from reviewer.run import start_scan
from reviewer.scanning.scan import EngineFile, Record
from reviewer.settings import MAX_PERMUTATIONS, ScanSettings, SemanticMode, Unit
from reviewer.ui import session
from reviewer.ui.files import choose_files, reading_options, uploaded
from reviewer.ui.language_switch import sticky
from reviewer.ui.text import excerpt, notice

_MODES = {
    "off": later("Copies and small edits only. Needs no model."),
    "fast": later("Paraphrases too. The transformer reads only promising pairs."),
    "full": later("Translations too. The transformer reads every text."),
    "auto": later("Full if the corpus fits the token budget, else fast."),
}


def scan_form(earlier: Record | None) -> None:
    inputs = choose_files("corpus", default=earlier.inputs if earlier else ())
    if not inputs:
        st.caption(_("JSONL, JSON, CSV, TSV, Parquet, Arrow, xlsx or text. Your files are never changed."))
        return
    asked = earlier.asked if earlier and earlier.inputs == inputs else ReadOptions()
    layout = reading_options("corpus", asked)
    try:
        options = text_columns(inputs, layout, asked)
        basic, more = st.container(), st.expander(_("More settings"))
        settings = _settings(session.workspace().settings(), basic, more)
        with more:
            engine_file = _engine_file(earlier.engine_file if earlier and earlier.inputs == inputs else None)
    except ReviewerError as error:
        notice(str(error), "error")
        return
    status = session.workspace().scanning.status()
    if st.button(_("Start the scan"), type="primary", disabled=bool(status and status.active)):
        start_scan(session.workspace(), inputs, options, settings, engine_file)
        st.session_state["scans started"] = st.session_state.get("scans started", 0) + 1
        st.rerun()


def text_columns(inputs: list[str], layout: ReadOptions, asked: ReadOptions) -> ReadOptions:
    seen = preview(inputs, replace(layout, text=asked.text, id=asked.id), rows=5)
    st.dataframe({name: [excerpt(cell) for cell in as_text(seen.rows[name]).to_pylist()] for name in seen.columns})
    for note in seen.notes:
        notice(note)
    names = list(dict.fromkeys([*seen.columns, *seen.text, *filter(None, [seen.id])]))
    key = str([Path(each) for each in inputs])
    left, right = st.columns(2)
    text = left.multiselect(
        _("Text columns"), names, seen.text, key=f"text {key}", help=_("Several are joined, in this order.")
    )
    chosen = names.index(seen.id) if seen.id else None
    ids = right.selectbox(_("Id column"), names, chosen, key=f"id {key}", placeholder=_("none: number the rows"))
    if not text and seen.columns:
        raise ReviewerError(_("Choose the column that holds the text."))
    # A guess that was left alone stays a guess, since other files may name their columns differently.
    return replace(
        layout, text=asked.text if tuple(text) == seen.text else tuple(text), id=asked.id if ids == seen.id else ids
    )


def _engine_file(before: EngineFile | None) -> EngineFile | None:
    sources = {"own": _("This scan's own search"), "pairs": _("Another engine's pairs"), "clusters": _("Its clusters")}
    kind = st.radio(
        _("Candidates come from"),
        list(sources),
        list(sources).index(before.kind) if before else 0,
        format_func=sources.__getitem__,
        key=sticky(f"engine {before}"),
        horizontal=True,
        help=_(
            "What datatrove, text-dedup or NeMo Curator found in these files is rescored, and nothing else is sought."
        ),
    )
    if kind == "own":
        return None
    left, right = st.columns(2)
    upload = left.file_uploader(_("Upload the other engine's file"), key="form upload other")
    typed = right.text_input(
        _("Or give its path on the server"),
        before.path if before else "",
        disabled=bool(upload),
        key=f"engine path {before}",
    )
    if not (path := uploaded(upload) if upload else typed.strip()):
        raise ReviewerError(
            _("Choose the file or folder with the other engine's pairs.")
            if kind == "pairs"
            else _("Choose the file or folder with the other engine's clusters.")
        )
    return EngineFile.given(path, None) if kind == "pairs" else EngineFile.given(None, path)


def _settings(before: ScanSettings, basic: DeltaGenerator, more: DeltaGenerator) -> ScanSettings:
    modes, units = get_args(SemanticMode), get_args(Unit)
    semantic = basic.radio(
        _("Semantic stage"),
        modes,
        modes.index(before.semantic),
        format_func=_,
        key=sticky("semantic stage"),
        captions=[translate(_MODES[mode]) for mode in modes],
        horizontal=True,
    )
    with more:
        shingles, hashing, model = st.columns(3)
        return ScanSettings(
            semantic=semantic,
            unit=shingles.selectbox(_("Shingle unit"), units, units.index(before.unit), _, key=sticky("shingle unit")),
            shingle_size=shingles.number_input(_("Shingle size"), 1, 100, before.shingle_size, key="form shingle size"),
            floor=shingles.number_input(
                _("Jaccard floor"), 0.01, 1.0, max(float(before.floor), 0.01), 0.05, key="form jaccard floor"
            ),
            strip_html=shingles.checkbox(_("Strip HTML"), before.strip_html, key="form strip html"),
            passages=shingles.checkbox(
                _("Look for short texts inside long ones"), before.passages, key="form look short"
            ),
            permutations=hashing.number_input(
                _("Permutations"), 8, MAX_PERMUTATIONS, before.permutations, key="form permutations"
            ),
            bands=hashing.number_input(
                _("Bands"), 1, value=before.bands, placeholder=_("from the floor"), key="form bands"
            ),
            rows=hashing.number_input(
                _("Rows in a band"), 1, value=before.rows, placeholder=_("from the floor"), key="form rows band"
            ),
            model=model.text_input(_("Model"), before.model, key="form model").strip(),
            cosine_floor=model.number_input(
                _("Cosine floor"), 0.01, 1.0, max(float(before.cosine_floor), 0.01), 0.05, key="form cosine floor"
            ),
            neighbours=model.number_input(
                _("Neighbours a text"), 1, 1000, before.neighbours, key="form neighbours text"
            ),
            token_budget=model.number_input(
                _("Token budget"), 0, value=before.token_budget, step=500_000, key="form token budget"
            ),
        )
