from hypothesis import strategies as st

AWKWARD = (
    "abAB ß İé e\u0301 09 ²_-.'\t\r\n\u2028\u3000\u00a0\u200b\ufeff"
    "Ａ１，￥。猫狗𠀀\uf900かか\u3099กิمرकि한\u1112\u1161😀\ufe0f"
)
texts = st.text(AWKWARD, max_size=40)
