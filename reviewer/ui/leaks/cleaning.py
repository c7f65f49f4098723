"""Writing the cleaned corpus."""

import numpy as np
import streamlit as st

from reviewer.leaks.export import Removal
from reviewer.leaks.result import LeakResult
from reviewer.reading.files import typed_path
from reviewer.ui.downloads import download_folder
from reviewer.ui.text import notice

_WAYS = {False: "Drop the document", True: "Cut the span out"}


def export_form(result: LeakResult) -> None:
    unreviewed = result.summary()["unreviewed_semantic_hits"]
    cut = st.radio("Where there is a hit", list(_WAYS), format_func=_WAYS.__getitem__, horizontal=True)
    drop = st.checkbox(
        f"Also remove the {unreviewed:,} semantic hits that nobody has reviewed", disabled=not unreviewed
    )
    documents = len(np.unique(result.matches.row[Removal(cut, drop).applies(result)]))
    st.metric("Documents to cut" if cut else "Documents to drop", f"{documents:,}")
    default = str(result.workspace.path / "cleaned")
    folder = typed_path(st.text_input("Folder on the server", default))
    overwrite = st.checkbox("Replace an earlier export there")
    if st.button("Export the cleaned corpus", type="primary"):
        with st.spinner("Writing…"):
            manifest = result.export(folder, cut=cut, drop_unreviewed=drop, overwrite=overwrite)
        notice(f"Wrote {', '.join(manifest['files'])} and manifest.json to {folder}.", "success")
        with st.container(horizontal=True):
            download_folder(folder, [*manifest["files"], "manifest.json"])
            report = (folder / "report.html").read_bytes()
            st.download_button(
                "Download the report", report, "report.html", on_click="ignore", icon=":material/download:"
            )
