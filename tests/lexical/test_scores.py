import random

import numpy as np
import pytest
from datasketch import MinHash
from hypothesis import given
from hypothesis import strategies as st
from support import alphabets, oracles
from support.corpora import words

from reviewer import ScanSettings
from reviewer.arrays import strings
from reviewer.lexical import exact
from reviewer.lexical.banding import Banding
from reviewer.lexical.minhash import signatures
from reviewer.lexical.overlap import overlap
from reviewer.lexical.shingles import shingles
from reviewer.text.match import match_text
from reviewer.text.sources import MatchTexts
from reviewer.text.tokens import tokenise

repetitive = st.text("ab猫狗 ", max_size=30) | alphabets.texts


@given(repetitive, repetitive, st.integers(1, 5), st.sampled_from(["token", "character"]))
def test_jaccard_and_containment_are_those_of_the_shingle_sets(a, b, size, unit):
    settings = ScanSettings(shingle_size=size, unit=unit)
    jaccard, containment = overlap(match_text(strings([a, b])), np.array([0]), np.array([1]), settings)
    first, second = oracles.shingles(a, size, unit), oracles.shingles(b, size, unit)
    assert jaccard[0] == oracles.jaccard(first, second)
    assert containment[0] == len(first & second) / max(min(len(first), len(second)), 1)


@pytest.mark.parametrize("permutations", [128, 50])
def test_signatures_equal_those_of_datasketch(permutations):
    chance = random.Random(0)
    hashed = shingles(tokenise(strings(" ".join(words(chance, size)) for size in (0, 1, 3, 4, 6, 7, 200))), 3)
    for row, ours in enumerate(signatures(hashed, permutations)):
        theirs = MinHash(permutations, hashfunc=int, scheme="affine32")
        theirs.update_batch((hashed.values[hashed.offsets[row] : hashed.offsets[row + 1]] >> 32).tolist())
        assert ours.tolist() == theirs.hashvalues.tolist()


@pytest.mark.parametrize("floor", [0.1, 0.3, 0.5, 0.7, 0.8, 0.95, 1.0])
def test_bands_find_a_pair_at_the_floor_99_times_in_100(floor):
    banding = Banding.of(ScanSettings(floor=floor))
    assert banding.chance(floor) >= 0.99
    assert banding.bands * banding.rows <= 128


def test_bands_and_rows_can_be_set():
    banding = Banding.of(ScanSettings(bands=14, rows=8))
    assert (banding.bands, banding.rows) == (14, 8)
    assert banding.chance(0.5) == pytest.approx(1 - (1 - 0.5**8) ** 14, rel=0.01)


def test_equal_digests_are_confirmed_against_the_text():
    texts = ["a", "b", "a", "ab", "", "b"]
    documents = MatchTexts(strings(texts), np.arange(6), np.array(list(map(len, texts))), strip_html=False)
    numbers = exact.distinct_texts(documents, np.zeros(6, np.uint64)).text_of.tolist()
    assert (numbers[0], numbers[1], numbers[4]) == (numbers[2], numbers[5], exact.EMPTY)
    assert len(set(numbers)) == 4
