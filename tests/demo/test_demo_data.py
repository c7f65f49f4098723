import json
import re
from importlib.resources import files
from itertools import pairwise

import pytest

from reviewer.data import build

DATA = files("reviewer.data")


def read(name):
    return [json.loads(line) for line in (DATA / name).read_text(encoding="utf-8").splitlines()]


def jaccard(a, b):
    def shingles(text):
        tokens = re.findall(r"[一-鿿]|[a-z0-9]+", text.casefold())
        return set(zip(tokens, tokens[1:], tokens[2:], strict=False))

    return len(shingles(a) & shingles(b)) / len(shingles(a) | shingles(b))


def test_the_committed_files_are_what_the_seeds_build():
    committed = {file.name: file.read_text("utf-8") for file in DATA.iterdir() if file.name.endswith(".jsonl")}
    assert committed == build.build()


def test_labels_are_on_different_corpus_texts_and_no_pair_has_two():
    texts = {row["text"] for row in read("corpus.jsonl")}
    labels = read("labels.jsonl")
    pairs = {frozenset((row["a"], row["b"])) for row in labels}
    assert len(pairs) == len(labels)
    assert all(len(pair) == 2 and pair <= texts for pair in pairs)
    assert {row["label"] for row in labels} == {"duplicate", "similar", "distinct"}
    assert {row["labeller"] for row in labels} == {"example (model-labelled)"}


@pytest.mark.parametrize("language", build.LANGUAGES)
def test_a_version_chain_has_close_neighbours_and_distant_ends(language):
    chain = build.read_seeds("series")["chain"][language]
    texts = [version.text for version in build.versions(language, chain)]
    assert min(jaccard(a, b) for a, b in pairwise(texts)) >= 0.9
    assert jaccard(texts[0], texts[-1]) < 0.5


def test_a_question_is_in_the_corpus_word_for_word_only_where_it_was_planted_so():
    corpus = read("corpus.jsonl")
    found = {
        (item["id"], document["id"])
        for item in read("benchmark.jsonl")
        for document in corpus
        if item["question"] in document["text"]
    }
    assert found == {
        (leak["item_id"], leak["doc_id"])
        for leak in read("planted.jsonl")
        if leak["kind"] in {"verbatim", "with answer", "reformatted"}
    }


@pytest.mark.parametrize("old", ["absent", "a"])
def test_an_edit_that_does_not_match_one_place_is_refused(old):
    with pytest.raises(ValueError, match="exactly once"):
        build.replace_once("a banana", old, "new")
