import random
import unicodedata

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.corpora import WORDS, words
from support.leaks import BAKER, CRISPS, ITEMS, TEA, asked, filler, found, hidden, search

from reviewer.arrays import strings
from reviewer.leaks.blind_spots import blind_spots
from reviewer.leaks.coverage import LEAST_EVIDENCE, LONG_SPAN, best_cover
from reviewer.leaks.item_index import item_index
from reviewer.leaks.items import Item
from reviewer.leaks.search import NEAR_MISSES
from reviewer.text.characters import characters
from reviewer.text.tokens import tokenise


@pytest.mark.parametrize("item", ITEMS, ids=lambda item: item["id"])
def test_a_span_counts_characters_of_the_original_text(tmp_path, item):
    text = "😀 cafe\u0301\u200b  \r\nＡＢＣ\r\n" + hidden(asked(item))
    (hit,) = search(tmp_path, [filler(5), text]).hits().to_pylist()
    assert (hit["item_id"], hit["doc_id"], hit["kind"], hit["score"]) == (item["id"], "d1", "verbatim", 1)
    assert text[hit["start"] : hit["end"]] == asked(item)


@pytest.mark.parametrize(
    ("item", "text", "kind"),
    [
        ("crisps", "<li>" + asked(CRISPS).upper().replace("\n", "</li>  <li>") + "</li>", "verbatim"),
        ("crisps", asked(CRISPS, [2, 0, 1]), "verbatim"),
        ("crisps", CRISPS["question"], "verbatim"),
        ("tea", asked(TEA).replace("，", ", ").replace("A.", "Ａ．"), "verbatim"),
        ("tea", asked(TEA).replace("很快", "").replace("主要", "大概").replace("冬天", "冬季"), "partial"),
        ("baker", BAKER["question"].replace("14", "15").replace("95", "80").replace("18", "7"), "partial"),
        ("baker", f"{BAKER['question']} The result: 55", "with_answer"),
        ("baker", f"{BAKER['question']}\n{BAKER['answer'].partition('#')[0]}", "with_answer"),
        ("crisps", f"{asked(CRISPS)}\nAnswer: A", "with_answer"),
        ("tea", f"{asked(TEA, [1, 0, 2, 3])}\n【答案】B", "with_answer"),
    ],
)
def test_an_item_is_found_through_reformatting_and_edits(tmp_path, item, text, kind):
    assert found(search(tmp_path, [hidden(text)])) == [(item, "d0", kind)]


def test_a_decomposed_copy_is_verbatim(tmp_path):
    question = "Où le général préfère-t-il déjeuner après être allé à l'école près de la rivière gelée ?"
    result = search(tmp_path, [hidden(unicodedata.normalize("NFD", question))], [{"id": "q", "question": question}])
    assert found(result) == [("q", "d0", "verbatim")]


def test_the_ranges_that_skip_normalising_hold_nothing_that_nfc_changes():
    assert not characters().unstable[:0x300].any()
    assert not characters().unstable[0x4000:0xA000].any()


def test_words_scattered_over_a_document_are_no_hit(tmp_path):
    tokens = BAKER["question"].split()
    scattered = " ".join(" ".join(tokens[i : i + 4]) + " " + filler(i) for i in range(0, len(tokens), 4))
    assert found(search(tmp_path, [scattered])) == []


def test_an_instruction_that_many_items_share_counts_for_nothing(tmp_path):
    chance, instruction = random.Random(71), " ".join(words(random.Random(72), 60))
    own = [" ".join(words(chance, 12)) for _ in range(20)]
    items = [{"id": f"q{i}", "question": f"{instruction} {text}"} for i, text in enumerate(own)]
    assert found(search(tmp_path, [hidden(instruction), hidden(own[3])], items)) == [("q3", "d1", "verbatim")]


def test_copies_of_an_item_do_not_make_it_a_stock_phrase(tmp_path):
    items = [BAKER | {"id": f"q{i}"} for i in range(12)]
    assert len(found(search(tmp_path, [hidden(BAKER["question"].replace("noon", "lunch"))], items))) == 12


def test_a_generic_stem_needs_its_choices(tmp_path):
    item = TEA | {"question": "下列说法正确的是"}
    assert found(search(tmp_path, [hidden(item["question"]), hidden(asked(item))], [item])) == [
        ("tea", "d1", "verbatim")
    ]


def test_a_brief_item_survives_edits_to_its_choices_but_the_choices_alone_are_no_hit(tmp_path):
    item = {"id": "q", "question": "下列属于乔木的是", "choices": ["银杏", "月季", "牡丹", "紫藤"]}
    texts = [asked(item).replace("银", "").replace("丹", ""), asked(item | {"question": "哪种花开得最早"})]
    assert found(search(tmp_path, list(map(hidden, texts)), [item])) == [("q", "d0", "partial")]


def test_a_long_span_of_a_much_longer_item_is_partial(tmp_path):
    tokens = words(random.Random(73), 400)
    texts = [hidden(" ".join(tokens[100:145])), hidden(" ".join(tokens[100:112]))]
    assert found(search(tmp_path, texts, [{"id": "q", "question": " ".join(tokens)}])) == [("q", "d0", "partial")]


def test_a_long_explanation_is_found_without_its_question(tmp_path):
    explanation = " ".join(words(random.Random(73), 40))
    assert found(search(tmp_path, [hidden(explanation)], [CRISPS | {"explanation": explanation}])) == [
        ("crisps", "d0", "partial")
    ]


def test_a_short_item_counts_only_where_it_stands_whole_and_a_shorter_one_is_listed(tmp_path):
    items = [{"id": "short", "question": "Who painted the ceiling?"}, {"id": "tiny", "question": "Why?"}]
    texts = [
        "Quiz. Who painted the ceiling? Guess.",
        "We met the man who painted the ceiling there.",
        "Who painted the wall? Why?",
    ]
    result = search(tmp_path, texts, items)
    assert found(result) == [("short", "d0", "verbatim")]
    assert [result.shown(match).doc_id for match in result.queue("near misses")] == ["d1"]
    counts = {spot.name: spot.count for spot in blind_spots(result)}
    assert (counts["short_items"], counts["unscanned_items"]) == (1, 1)


def test_a_whole_item_from_a_template_is_a_hit_even_within_a_sentence(tmp_path):
    form = "A farmer has {} sheep in the north field and sells half at the spring market. How many are left?"
    items = [{"id": count, "question": form.format(count)} for count in range(100, 112)]
    assert found(search(tmp_path, [f"Now consider {form.format(104)} and so on"], items)) == [(104, "d0", "verbatim")]


def test_every_copy_in_a_document_is_within_a_span(tmp_path):
    text = hidden(BAKER["question"]) + "\n".join([BAKER["question"]] * 300)
    covered = np.zeros(len(text), bool)
    for hit in search(tmp_path, [text]).hits().to_pylist():
        covered[hit["start"] : hit["end"]] = True
    left = "".join(np.array(list(text))[~covered])
    assert left.split() == hidden("").split()


def test_hits_are_all_kept_and_near_misses_are_bounded(tmp_path):
    part = " ".join(BAKER["question"].split()[:13])
    result = search(tmp_path, [hidden(text, i) for i in range(40) for text in (part, BAKER["question"])])
    assert (len(found(result)), len(result.queue("near misses"))) == (40, NEAR_MISSES)
    lowered = result.with_thresholds(result.thresholds.replace("en", "lexical", 0.3))
    assert "lowered" in {spot.name for spot in blind_spots(lowered)} - {spot.name for spot in blind_spots(result)}


def test_the_order_of_rows_and_the_size_of_batches_change_nothing(tmp_path, monkeypatch):
    chance = random.Random(0)
    texts = [hidden(asked(item)[: chance.randrange(20, 160)], i) for i, item in enumerate(ITEMS * 40)]

    def matches(texts):
        result = search(tmp_path, texts)
        return sorted(
            (each.item.id, each.excerpt, each.start, each.end, each.score)
            for each in map(result.shown, range(result.matches.size))
        )

    expected = matches(texts)
    monkeypatch.setattr("reviewer.reading.corpus.stream_corpus.__defaults__", (None, 4000))
    assert matches(chance.sample(texts, len(texts))) == expected != []


def plain_score(item, document):
    """For a question of different words, and a document that fits in one window."""

    def longest_run(at):
        runs = (item[i:j] for i in range(at + 1) for j in range(at + 1, len(item) + 1))
        return max((len(run) for run in runs if f" {' '.join(run)} " in f" {' '.join(document)} "), default=0)

    runs = list(map(longest_run, range(len(item))))
    if runs[0] == len(item):
        return 1
    covered = sum(1 if run >= 3 else 0.5 if run == 2 else 0 for run in runs)
    return min(max(covered / max(len(item), LEAST_EVIDENCE), max(runs) / LONG_SPAN * (covered > 0)), 0.99)


@settings(max_examples=150)
@given(st.integers(7, 20), st.lists(st.tuples(st.integers(0, 22), st.integers(1, 20)), min_size=1, max_size=8))
def test_coverage_agrees_with_plain_python(size, pieces):
    item = WORDS[:size]
    document = [word for start, length in pieces for word in WORDS[start : start + length]][: size + 16]
    entries = item_index([Item("q", "b", " ".join(item))]).entries
    cover = best_cover(entries, 0, tokenise(strings([" ".join(document)])).hashes, 0, len(document))
    assert cover.score == pytest.approx(plain_score(item, document), abs=1e-5)


@pytest.mark.parametrize("question", ["", "?!", "0 1 " * 2000], ids=["empty", "symbols", "repetitive"])
def test_a_degenerate_item_is_found_or_listed(tmp_path, question):
    result = search(tmp_path, ["", "0 1 " * 5000], [{"id": "q", "question": question}])
    assert result.summary()["items_unscanned"] == (len(question) < 3)
    assert result.matches.size == (len(question) > 3)
