"""The export, and what it would remove."""

from functools import lru_cache, partial

import streamlit as st

from reviewer.results.result import Result
from reviewer.results.tables import pairs_table
from reviewer.ui.downloads import download_table
from reviewer.ui.exporting import parts

_preview = lru_cache(maxsize=1)(Result.preview)


def export(result: Result) -> None:
    top = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.subheader("Shares of tokens, before and after", anchor=False, width="stretch")
        source = parts.pick_source(result, "export source")
    preview = _preview(result, source)
    rows, tokens = preview["rows"], preview["tokens"]
    with top:
        parts.figures(
            ("Rows kept", f"{rows['after']:,}", f"of {rows['before']:,}"),
            ("Rows removed", f"{rows['removed']:,}", f"{rows['share']:.1%} of the rows"),
            ("Tokens kept", f"{tokens['after']:,}", f"of {tokens['before']:,}"),
            ("Tokens removed", f"{tokens['removed']:,}", f"{tokens['share']:.1%} of the tokens"),
        )
        parts.warnings(preview)
        with st.container(horizontal=True, vertical_alignment="center"):
            annotate = st.toggle(
                "Annotate only",
                help="Remove nothing. Every row is written, with the columns group, verdict and kept_id.",
                width="stretch",
            )
            download_table("Download the candidates", "pairs", lambda: pairs_table(result))
        parts.write_to_folder(result, "export", "Export", partial(result.export, annotate=annotate, source=source))
    for kind, values in preview["shares"].items():
        parts.share_table(kind, values, {"before": "Before", "after": "After"}, rows=True)
