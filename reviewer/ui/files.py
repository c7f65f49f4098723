"""Choosing input files, by upload or by path, and how to read them."""

from collections.abc import Sequence

import streamlit as st

from reviewer.language import _
from reviewer.reading.limits import MAX_UPLOAD_MB
from reviewer.reading.options import FORMATS, ReadOptions
from reviewer.store.uploads import save_upload
from reviewer.ui import session


def choose_files(key: str, label: str = "", default: Sequence[str] = ()) -> list[str]:
    """Paths on the server. Uploads are saved in the workspace, and go before any typed path."""
    upload, typed = st.columns(2)
    uploads = upload.file_uploader(label or _("Upload files"), accept_multiple_files=True, key=f"{key}-upload")
    paths = typed.text_area(
        _("Or give paths on the server, one a line"),
        "\n".join(default),
        height=68,
        key=f"{key}-paths",
        placeholder="data/*.jsonl",
        disabled=bool(uploads),
        help=_(
            "Files, folders or globs. They are not copied, and may exceed the upload limit, {limit:,} MB.",
            limit=MAX_UPLOAD_MB,
        ),
    )
    return [uploaded(each) for each in uploads] or [
        line.strip().strip('"') for line in paths.splitlines() if line.strip()
    ]


def uploaded(upload: "st.runtime.uploaded_file_manager.UploadedFile") -> str:
    """The path of an upload's copy in the workspace."""
    saved = st.session_state.setdefault("saved uploads", {})
    if upload.file_id not in saved:
        saved[upload.file_id] = str(save_upload(session.workspace().inputs, upload.name, upload.getbuffer()))
    return saved[upload.file_id]


def reading_options(key: str, before: ReadOptions | None = None) -> ReadOptions:
    """For files whose layout is guessed wrong."""
    before = before or ReadOptions()
    with st.expander(_("If the file is misread")), st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = FORMATS.index(before.format) if before.format else None
        return ReadOptions(
            format=st.selectbox(_("Format"), FORMATS, chosen, placeholder=_("guess"), key=f"{key}-format"),
            encoding=st.text_input(_("Encoding"), before.encoding or "", placeholder=_("guess"), key=f"{key}-encoding")
            or None,
            delimiter=st.text_input(
                _("Delimiter"), before.delimiter or "", placeholder=_("guess"), key=f"{key}-delimiter"
            )
            or None,
            sheet=st.text_input(_("Sheet"), before.sheet or "", placeholder=_("guess"), key=f"{key}-sheet") or None,
            header_row=st.number_input(
                _("Header row"), 0, value=before.header_row, placeholder=_("guess"), key=f"{key}-header"
            ),
            skip_bad_rows=st.checkbox(_("Skip bad rows"), before.skip_bad_rows, key=f"{key}-skip"),
        )
