import pytest
import xxhash
from hypothesis import given
from hypothesis import strategies as st
from support import alphabets, oracles

from reviewer.arrays import strings
from reviewer.text.digests import digests
from reviewer.text.match import match_text
from reviewer.text.tokens import LANGUAGES, languages, tokenise

batches = st.lists(alphabets.texts, max_size=6)


@given(batches)
def test_match_text_follows_its_definition(texts):
    assert match_text(strings(texts)).to_pylist() == list(map(oracles.match_text, texts))


@pytest.mark.parametrize(("a", "b"), [("10²", "102"), ("Cat", "cat"), ("  x", "x"), ("a b", "a  b"), ("0.1", "0.10")])
def test_match_text_keeps_digits_case_and_indentation(a, b):
    assert len(set(match_text(strings([a, b])).to_pylist())) == 2


def test_html_is_stripped_only_on_request():
    page = strings(["<p>a &lt; b</p><script>x = '<p>'</script>"])
    assert match_text(page, strip_html=True).to_pylist() == ["a < b"]
    assert match_text(page) == page


@given(st.lists(st.text(max_size=90), max_size=5))
def test_digests_are_xxh64(texts):
    assert digests(strings(texts)).tolist() == [xxhash.xxh64_intdigest(text.encode()) for text in texts]


@given(batches, st.sampled_from(["token", "character"]))
def test_tokens_have_equal_hashes_exactly_when_they_are_equal(texts, unit):
    tokens, expected = tokenise(match_text(strings(texts)), unit), [oracles.tokens(text, unit) for text in texts]
    assert (tokens.offsets[1:] - tokens.offsets[:-1]).tolist() == list(map(len, expected))
    words, hashes = [word for each in expected for word in each], tokens.hashes.tolist()
    assert len(set(words)) == len(set(hashes)) == len(set(zip(words, hashes, strict=True)))


@given(st.text("azAZ09@[`{/: \x00\x10\x7f", max_size=30), st.text("azZ9 éａ猫\u0301\u200b", max_size=30))
def test_a_word_is_the_same_token_whether_or_not_it_is_read_eight_bytes_at_a_time(plain, mixed):
    text = plain + mixed + plain
    wide = "".join(chr(ord(each) + 0xFEE0) if "!" <= each <= "~" else each for each in text)
    quick, slow = tokenise(strings([text])), tokenise(strings([wide]))
    assert (quick.hashes.tolist(), quick.kinds.tolist()) == (slow.hashes.tolist(), slow.kinds.tolist())
    spans = [text.encode()[start:end].decode() for start, end in zip(quick.starts, quick.ends, strict=True)]
    assert [oracles.tokens(span) for span in spans] == [[token] for token in oracles.tokens(text)]


def test_long_words_that_differ_in_one_place_have_different_hashes():
    letters = "abcdefghijklmnopqrstuvwxyz0123456789é한"
    words = {
        "a" * at + letter + "a" * (size - at) for size in range(70) for at in range(size + 1) for letter in letters
    }
    assert len(set(tokenise(strings(words)).hashes.tolist())) == len(words)


@given(alphabets.texts)
def test_spans_in_the_original_hold_the_tokens_of_the_match_text(text):
    tokens = tokenise(strings([text]))
    spans = [text.encode()[start:end].decode() for start, end in zip(tokens.starts, tokens.ends, strict=True)]
    assert [oracles.tokens(span) for span in spans] == [[token] for token in oracles.tokens(text)]


def test_language_is_told_by_script():
    tokens = tokenise(strings(["the cat sat", "猫坐在垫子上", "用 git rebase 整理 commit", "猫が好きです", "123"]))
    assert [LANGUAGES[code] for code in languages(tokens.kinds, tokens.offsets)] == [
        "en",
        "zh",
        "mixed",
        "other",
        "other",
    ]
