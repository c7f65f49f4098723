"""These load the real default model."""

import random
import re
from collections import Counter

import numpy as np
import pytest
from support.corpora import words

from reviewer.arrays import strings, utf8_buffers
from reviewer.semantic import token_table
from reviewer.semantic.encoder import load_encoder, unit_length
from reviewer.semantic.token_table import TokenTable, rough_vectors
from reviewer.settings import DEFAULT_MODEL
from reviewer.text.sources import MatchTexts


def source(texts):
    column = strings(texts)
    return MatchTexts(column, np.arange(len(texts)), np.diff(utf8_buffers(column)[1]), False)


def rough(texts):
    return rough_vectors(source(texts), TokenTable.learnt(source(texts), load_encoder(DEFAULT_MODEL)))


def test_a_vector_is_the_weighted_sum_of_its_words_pieces_in_or_out_of_the_sample():
    encoder = load_encoder(DEFAULT_MODEL)
    table = TokenTable.learnt(source(["the cat sat", "我喜欢猫"]), encoder)
    texts = ["The unbelievable CAT, the 2 cats.", "猫和狗 sat", "ねこ", "がいる 猫 です", "แมว กิน"]
    expected = []
    for text in texts:
        spellings = encoder.token_ids(re.findall("[一-鿿]|[ก-๛]+|[^\\W一-鿿]+", text.lower()))
        pieces = Counter(piece for spelling in spellings for piece in spelling)
        ids, counts = np.array(list(pieces.items())).T
        expected.append(((1 + np.log(counts)) * table.idf[ids]) @ encoder.token_table(ids))
    assert table(source(texts)) == pytest.approx(unit_length(unit_length(np.array(expected)) - table.centre), abs=1e-5)


def test_long_texts_are_not_alike_for_being_in_the_same_one_of_two_languages():
    chance = random.Random(0)
    english = [" ".join(words(chance, 200)) for _ in range(600)]
    chinese = ["".join(chr(0x4E00 + chance.randrange(3000)) for _ in range(300)) for _ in range(600)]
    vectors = rough([*english, *chinese, chinese[0][:280]])
    assert (vectors[601:1200] @ vectors[600]).max() < 0.6
    assert (vectors[1:600] @ vectors[0]).max() < 0.6
    assert vectors[600] @ vectors[-1] > 0.9


def test_vectors_do_not_depend_on_the_number_of_threads(monkeypatch):
    monkeypatch.setattr(token_table, "_STEP_BYTES", 10_000)
    texts = [" ".join(words(random.Random(seed), 20)) for seed in range(600)]
    monkeypatch.setenv("REVIEWER_THREADS", "1")
    alone = rough(texts)
    monkeypatch.setenv("REVIEWER_THREADS", "3")
    assert np.array_equal(rough(texts), alone)
