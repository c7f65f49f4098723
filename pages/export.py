"""Write the kept rows, the receipts and the manifest."""

from pathlib import Path

import streamlit as st

from reviewer.results.tables import pairs_table
from reviewer.ui import session
from reviewer.ui.downloads import download_folder, download_table
from reviewer.ui.scores import policy_notice
from reviewer.ui.text import notice

result = session.result()
policy_notice(result)
summary = result.summary()
with st.container(horizontal=True):
    st.metric("Rows kept", f"{summary['kept']:,}")
    st.metric("Rows removed", f"{summary['removed']:,}")
    download_table("Download the candidates", "pairs", lambda: pairs_table(result))

folder = Path(st.text_input("Folder on the server", str(result.workspace.path / "export"))).expanduser()
overwrite = st.checkbox("Replace an earlier export there")
if st.button("Export", type="primary"):
    with st.spinner("Writing…"):
        manifest = result.export(folder, overwrite=overwrite)
    notice(f"Wrote {', '.join(manifest['files'])} and manifest.json to {folder}.", "success")
    download_folder(folder, [*manifest["files"], "manifest.json"])
