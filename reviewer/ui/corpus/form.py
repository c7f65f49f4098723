"""Setting up a scan: files, columns and settings."""

from dataclasses import replace
from pathlib import Path
from typing import get_args

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from reviewer.errors import ReviewerError
from reviewer.reading.corpus import preview
from reviewer.reading.options import ReadOptions
from reviewer.scanning.ranks import as_text
from reviewer.scanning.run import start_scan
from reviewer.scanning.scan import EngineFile, Record
from reviewer.settings import MAX_PERMUTATIONS, ScanSettings, SemanticMode, Unit
from reviewer.ui import session
from reviewer.ui.files import choose_files, reading_options, uploaded
from reviewer.ui.text import excerpt, notice

_MODES = {
    "off": "Copies and small edits only. Needs no model.",
    "fast": "Paraphrases too. The transformer reads only promising pairs.",
    "full": "Translations too. The transformer reads every text.",
    "auto": "Full if the corpus fits the token budget, else fast.",
}


def scan_form(earlier: Record | None) -> None:
    inputs = choose_files("corpus", default=earlier.inputs if earlier else ())
    if not inputs:
        st.caption("JSONL, JSON, CSV, TSV, Parquet, Arrow, xlsx or text. Your files are never changed.")
        return
    asked = earlier.asked if earlier and earlier.inputs == inputs else ReadOptions()
    layout = reading_options("corpus", asked)
    try:
        options = text_columns(inputs, layout, asked)
        basic, more = st.container(), st.expander("More settings")
        settings = _settings(session.workspace().settings(), basic, more)
        with more:
            engine_file = _engine_file(earlier.engine_file if earlier and earlier.inputs == inputs else None)
    except ReviewerError as error:
        notice(str(error), "error")
        return
    status = session.workspace().scanning.status()
    if st.button("Start the scan", type="primary", disabled=bool(status and status.active)):
        start_scan(session.workspace(), inputs, options, settings, engine_file)
        st.session_state["scans started"] = st.session_state.get("scans started", 0) + 1
        st.rerun()


def text_columns(inputs: list[str], layout: ReadOptions, asked: ReadOptions) -> ReadOptions:
    seen = preview(inputs, replace(layout, text=asked.text, id=asked.id), rows=5)
    st.dataframe({name: [excerpt(cell) for cell in as_text(seen.rows[name]).to_pylist()] for name in seen.columns})
    for note in seen.notes:
        notice(note)
    names, key = (
        list(dict.fromkeys([*seen.columns, *seen.text, *filter(None, [seen.id])])),
        str([Path(each) for each in inputs]),
    )
    left, right = st.columns(2)
    text = left.multiselect(
        "Text columns", names, seen.text, key=f"text {key}", help="Several are joined, in this order."
    )
    chosen = names.index(seen.id) if seen.id else None
    ids = right.selectbox("Id column", names, chosen, key=f"id {key}", placeholder="none: number the rows")
    if not text and seen.columns:
        raise ReviewerError("Choose the column that holds the text.")
    # A guess that was left alone stays a guess, since other files may name their columns differently.
    return replace(
        layout, text=asked.text if tuple(text) == seen.text else tuple(text), id=asked.id if ids == seen.id else ids
    )


def _engine_file(before: EngineFile | None) -> EngineFile | None:
    sources = {"own": "This scan's own search", "pairs": "Another engine's pairs", "clusters": "Its clusters"}
    kind = st.radio(
        "Candidates come from",
        list(sources),
        list(sources).index(before.kind) if before else 0,
        format_func=sources.__getitem__,
        horizontal=True,
        help="What datatrove, text-dedup or NeMo Curator found in these files is rescored, and nothing else is sought.",
    )
    if kind == "own":
        return None
    left, right = st.columns(2)
    upload = left.file_uploader("Upload the other engine's file")
    typed = right.text_input("Or give its path on the server", before.path if before else "", disabled=bool(upload))
    if not (path := uploaded(upload) if upload else typed.strip()):
        raise ReviewerError(f"Choose the file or folder with the other engine's {kind}.")
    return EngineFile.given(path, None) if kind == "pairs" else EngineFile.given(None, path)


def _settings(before: ScanSettings, basic: DeltaGenerator, more: DeltaGenerator) -> ScanSettings:
    modes, units = get_args(SemanticMode), get_args(Unit)
    semantic = basic.radio(
        "Semantic stage",
        modes,
        modes.index(before.semantic),
        captions=[_MODES[mode] for mode in modes],
        horizontal=True,
    )
    with more:
        shingles, hashing, model = st.columns(3)
        return ScanSettings(
            semantic=semantic,
            unit=shingles.selectbox("Shingle unit", units, units.index(before.unit)),
            shingle_size=shingles.number_input("Shingle size", 1, 100, before.shingle_size),
            floor=shingles.number_input("Jaccard floor", 0.01, 1.0, max(float(before.floor), 0.01), 0.05),
            strip_html=shingles.checkbox("Strip HTML", before.strip_html),
            passages=shingles.checkbox("Look for short texts inside long ones", before.passages),
            permutations=hashing.number_input("Permutations", 8, MAX_PERMUTATIONS, before.permutations),
            bands=hashing.number_input("Bands", 1, value=before.bands, placeholder="from the floor"),
            rows=hashing.number_input("Rows in a band", 1, value=before.rows, placeholder="from the floor"),
            model=model.text_input("Model", before.model).strip(),
            cosine_floor=model.number_input("Cosine floor", 0.01, 1.0, max(float(before.cosine_floor), 0.01), 0.05),
            neighbours=model.number_input("Neighbours a text", 1, 1000, before.neighbours),
            token_budget=model.number_input("Token budget", 0, value=before.token_budget, step=500_000),
        )
