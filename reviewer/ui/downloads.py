"""Downloads, made only when they are asked for."""

import io
import tempfile
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pyarrow as pa
import streamlit as st

from reviewer.errors import ReviewerError
from reviewer.language import _
from reviewer.ui.text import notice
from reviewer.writing.tables import write_table
from reviewer.writing.workbook import check_fits

LARGEST_DOWNLOAD = 1 << 30
"""Streamlit holds a download in memory."""


def download_table(label: str, stem: str, table: Callable[[], pa.Table]) -> None:
    def content(suffix: str) -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            write_table(table(), path := Path(folder, f"{stem}.{suffix}"))
            return path.read_bytes()

    def offer(suffix: str) -> None:
        name = f"{stem}.{suffix}"
        st.download_button(name, partial(content, suffix), name, key=name, on_click="ignore", width="stretch")

    menu = st.popover(label, icon=":material/download:", key=f"download {stem}", on_change="rerun")
    if not menu.open:
        return
    with menu:
        for suffix in ("jsonl", "csv", "parquet"):
            offer(suffix)
        try:
            check_fits(table())  # Once a download has started, Streamlit can't say why it failed.
            offer("xlsx")
        except ReviewerError as error:
            notice(str(error), title=_("Too large for xlsx"))


def download_folder(folder: Path, names: list[str]) -> None:
    """The named files and folders of an export, as one archive."""
    paths = [path for name in names for path in (folder / name, *(folder / name).rglob("*")) if path.is_file()]
    if sum(path.stat().st_size for path in paths) > LARGEST_DOWNLOAD:
        st.caption(_("That is too large to download here. Copy it from the server."))
        return

    def content() -> bytes:
        archive = io.BytesIO()
        with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
            for path in paths:
                packed.write(path, path.relative_to(folder))
        return archive.getvalue()

    st.download_button(
        _("Download as a zip file"),
        content,
        "export.zip",
        on_click="ignore",
        icon=":material/download:",
        key=f"zip {folder}",
    )
