"""Writing the cleaned corpus."""

import streamlit as st

from reviewer.language import _, later, ngettext
from reviewer.leaks.result import LeakResult
from reviewer.reading.files import typed_path
from reviewer.ui.downloads import download_folder
from reviewer.ui.language_switch import sticky
from reviewer.ui.text import notice, titled

_WAYS = {False: later("Drop the document"), True: later("Cut the span out")}


def export_form(result: LeakResult) -> None:
    unreviewed = result.summary()["unreviewed_semantic_hits"]
    cut = st.radio(
        _("Where there is a hit"),
        list(_WAYS),
        format_func=titled(_WAYS),
        key=sticky("cut spans"),
        horizontal=True,
    )
    drop = st.checkbox(
        ngettext(
            "Also remove the {n:,} semantic hit that nobody has reviewed",
            "Also remove the {n:,} semantic hits that nobody has reviewed",
            unreviewed,
        ),
        disabled=not unreviewed,
        key=f"drop unreviewed {unreviewed}",
    )
    documents = result.documents(result.removed(drop))
    st.metric(_("Documents to cut") if cut else _("Documents to drop"), f"{documents:,}")
    default = str(result.workspace.path / "cleaned")
    folder = typed_path(st.text_input(_("Folder on the server"), default, key="cleaning folder on"))
    overwrite = st.checkbox(_("Replace an earlier export there"), key="cleaning replace earlier")
    if st.button(_("Export the cleaned corpus"), type="primary"):
        with st.spinner(_("Writing…")):
            manifest = result.export(folder, cut=cut, drop_unreviewed=drop, overwrite=overwrite)
        notice(
            _("Wrote {files} and manifest.json to {folder}.", files=", ".join(manifest["files"]), folder=folder),
            "success",
        )
        with st.container(horizontal=True):
            download_folder(folder, [*manifest["files"], "manifest.json"])
            report = (folder / "report.html").read_bytes()
            st.download_button(
                _("Download the report"), report, "report.html", on_click="ignore", icon=":material/download:"
            )
