"""The export, and what it would remove."""

from functools import lru_cache, partial

import streamlit as st

from reviewer.language import _
from reviewer.results.result import Result
from reviewer.results.tables import pairs_table
from reviewer.ui.downloads import download_table
from reviewer.ui.exporting import parts

_preview = lru_cache(maxsize=1)(Result.preview)


def export(result: Result) -> None:
    top = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.subheader(_("Shares of tokens, before and after"), anchor=False, width="stretch")
        source = parts.pick_source(result, "export source")
    preview = _preview(result, source)
    rows, tokens = preview["rows"], preview["tokens"]
    with top:
        parts.figures(
            (_("Rows kept"), f"{rows['after']:,}", _("of {total:,}", total=rows["before"])),
            (_("Rows removed"), f"{rows['removed']:,}", _("{share:.1%} of the rows", share=rows["share"])),
            (_("Tokens kept"), f"{tokens['after']:,}", _("of {total:,}", total=tokens["before"])),
            (_("Tokens removed"), f"{tokens['removed']:,}", _("{share:.1%} of the tokens", share=tokens["share"])),
        )
        parts.warnings(preview)
        with st.container(horizontal=True, vertical_alignment="center"):
            annotate = st.toggle(
                _("Annotate only"),
                help=_("Remove nothing. Every row is written, with the columns group, verdict and kept_id."),
                width="stretch",
                key="export annotate only",
            )
            download_table(_("Download the candidates"), "pairs", lambda: pairs_table(result))
        parts.write_to_folder(result, "export", _("Export"), partial(result.export, annotate=annotate, source=source))
    for kind, values in preview["shares"].items():
        parts.share_table(kind, values, {"before": _("Before"), "after": _("After")}, rows=True)
