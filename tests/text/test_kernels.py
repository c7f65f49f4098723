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
