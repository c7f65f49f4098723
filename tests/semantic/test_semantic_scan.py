"""These load the real default model."""

import random
import re
import subprocess
import sys

import numpy as np
import pytest
from support.corpora import found_pairs, scan, words, write_corpus

import reviewer
from reviewer.arrays import strings
from reviewer.semantic import pace
from reviewer.semantic.encoder import Encoder, load_encoder
from reviewer.semantic.vectors import embed
from reviewer.settings import DEFAULT_MODEL

PARAPHRASES = [
    "我喜欢猫",
    "猫是我最喜欢的动物",
    "How do I reset my password?",
    "What should I do to reset the password for my account?",
    "The train to the airport leaves every ten minutes.",
    "开往机场的火车每十分钟一班。",
]


@pytest.fixture
def encoded(monkeypatch):
    """The texts that reach the transformer."""
    seen, encode = [], Encoder.encode
    monkeypatch.setattr(Encoder, "encode", lambda self, texts: (seen.extend(texts), encode(self, texts))[1])
    return seen


@pytest.mark.parametrize("mode", ["full", "fast", "auto"])
def test_a_paraphrase_is_a_semantic_candidate_and_is_not_removed(mode):
    result = scan(PARAPHRASES[:4], semantic=mode)
    found = found_pairs(result)
    assert found.keys() == {(0, 1), (2, 3)}
    assert (found[0, 1].channels, found[0, 1].jaccard) == ("semantic", 0)
    assert found[0, 1].cosine > 0.8
    assert result.keep.all()


@pytest.mark.parametrize("mode", ["full", "fast"])
@pytest.mark.parametrize("texts", [["cat", "dog", "", "", " ", "?!", "!?"], [], [""], ["one"]])
def test_unrelated_words_and_empty_rows_do_not_pair(mode, texts):
    assert not found_pairs(scan(texts, semantic=mode))


def test_full_sees_translations():
    assert found_pairs(scan(PARAPHRASES, semantic="full"))[4, 5].cosine > 0.85


def test_fast_also_pairs_the_texts_that_it_embedded_for_other_reasons():
    texts = [*PARAPHRASES[4:], "The train to the airport goes every ten minutes.", "去机场的火车每十分钟一班。"]
    assert found_pairs(scan(texts, semantic="fast"))[0, 1].cosine > 0.85


def test_the_estimate_leaves_out_cached_texts(tmp_path, monkeypatch):
    monkeypatch.setattr(pace, "_WORTH_TELLING", 1)
    monkeypatch.setattr(pace, "_TRIAL_TOKENS", 10)
    monkeypatch.setattr(pace, "_seconds", lambda work: 600)
    corpus, stages, told = write_corpus(tmp_path / "c.jsonl", PARAPHRASES), [], []
    for _ in range(2):
        stages.clear()
        reviewer.scan(corpus, semantic="full", workspace=tmp_path / "w", progress=lambda *step: stages.append(step[0]))
        told.append(int(re.search(r"full, about (\d+) min", " ".join(stages))[1]))
    assert told[0] > 10
    assert told[1] == 1


def test_auto_is_full_within_the_budget_and_fast_above_it():
    assert scan(PARAPHRASES, semantic="auto").summary()["semantic"] == "full"
    assert scan(PARAPHRASES, semantic="auto", token_budget=30).summary()["semantic"] == "fast"


def test_a_pair_past_the_budget_has_no_cosine_and_is_counted(encoded):
    long = " ".join(words(random.Random(0), 60))
    result = scan([*PARAPHRASES[2:4], long, long + " again"], semantic="fast", token_budget=30)
    found = found_pairs(result)
    assert sorted(encoded) == sorted(PARAPHRASES[2:4])
    assert found[0, 1].cosine > 0.8
    assert np.isnan(found[2, 3].cosine)
    assert {spot.name: spot.count for spot in result.blind_spots()}["no_cosine"] == 1


def test_a_rescan_embeds_only_new_text_and_gives_the_same_cosines(tmp_path, encoded):
    first = found_pairs(scan(PARAPHRASES, tmp_path, "full"))
    encoded.clear()
    second = found_pairs(scan([*PARAPHRASES, "Something new."], tmp_path, "full"))
    assert encoded == ["Something new."]
    assert {pair: row.cosine for pair, row in first.items()} == {pair: row.cosine for pair, row in second.items()}


def test_a_damaged_cache_is_rebuilt(tmp_path, encoded):
    encoder = load_encoder(DEFAULT_MODEL)
    before = embed(strings(PARAPHRASES), encoder, tmp_path)
    [file] = tmp_path.rglob("*.parquet")
    content = bytearray(file.read_bytes())
    content[len(content) // 2] ^= 0xFF
    file.write_bytes(content)
    assert np.array_equal(embed(strings(PARAPHRASES), encoder, tmp_path), before)
    assert len(encoded) == 2 * len(PARAPHRASES)


def test_cosines_agree_with_plain_sentence_transformers():
    from sentence_transformers import SentenceTransformer

    plain = SentenceTransformer(DEFAULT_MODEL).encode(PARAPHRASES, normalize_embeddings=True)
    ours = reviewer.score(PARAPHRASES[:-1], PARAPHRASES[1:]).cosine
    assert ours.to_numpy() == pytest.approx((plain[:-1] * plain[1:]).sum(axis=1), abs=0.005)


def test_the_end_of_a_long_text_counts():
    start = "The committee met on the usual day and went through the minutes of its last meeting. " * 12
    cooking, football = "Fry the onions in butter and add the rice. " * 300, "The striker scored in extra time. " * 300
    assert reviewer.score([start + cooking], [start + football]).cosine[0] < 0.7


def test_a_model_that_cannot_be_loaded_leaves_the_lexical_results(run, tmp_path):
    write_corpus(tmp_path / "c.jsonl", ["same", "same", "other"])
    (tmp_path / "empty").mkdir()
    cause = run("scan", "c.jsonl", "--model", "./empty", exit_code=2).stderr.splitlines()[-1]
    assert "Can't load the model ./empty" in cause
    assert "--semantic off" in cause
    exported = run("export", "-o", "out", "--json")
    assert exported["removed"] == 1
    assert "semantic_pending" in [spot["name"] for spot in exported["blind_spots"]]


def test_off_imports_neither_torch_nor_pandas(tmp_path):
    corpus = write_corpus(tmp_path / "c.jsonl", ["a b c d", "a b c d e", "a b c d"])
    script = (
        "import sys; from reviewer.cli.main import main; main(sys.argv[1:], standalone_mode=False);"
        "assert not {'torch', 'faiss', 'pandas', 'streamlit'} & set(sys.modules)"
    )
    subprocess.run(
        [sys.executable, "-c", script, "scan", corpus, "--semantic", "off", "-w", tmp_path / "w"], check=True
    )
