"""A pair opened from a link. The link names its two texts by digest, so it outlives ids and rescans."""

import re

import streamlit as st

from reviewer.language import _
from reviewer.results.decisions import text_numbers
from reviewer.scanning.pairs import pair_keys
from reviewer.ui import session
from reviewer.ui.deck.cards import review_pair
from reviewer.ui.text import notice


def shared_pair(address: str) -> None:
    result = session.result()
    keys = [address[:16], address[16:]] if re.fullmatch("[0-9a-f]{32}", address) else []
    numbers = text_numbers(result.scan, result.workspace.log, keys)
    if len(set(numbers[numbers >= 0].tolist())) == 2:
        review_pair(result, int(pair_keys(numbers[:1], numbers[1:])[0]), "shared deck")
    else:
        notice(_("The link's two texts are not in this scan."), "warning")
    st.button(_("Go to the queue"), on_click=st.query_params.clear, icon=":material/arrow_forward:")
