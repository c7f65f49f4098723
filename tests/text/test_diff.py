import random

from hypothesis import given
from support import alphabets
from support.corpora import HAN, edited, words

from reviewer.text import diff as diffs
from reviewer.text.diff import diff


def marked(a, b):
    rows = diff(a, b)
    return [[segment for row in rows for segment in row[side] if segment[1] != "same"] for side in (0, 1)]


def joined(rows):
    return tuple("".join(text for row in rows for text, _ in row[side]) for side in (0, 1))


@given(alphabets.texts, alphabets.texts)
def test_the_rows_spell_both_texts(a, b):
    assert joined(diff(a, b)) == (a, b)


def test_english_differs_by_word_and_chinese_by_character():
    assert marked("the quick fox", "the quiet fox") == [[("quick", "changed")], [("quiet", "changed")]]
    assert marked("我喜欢小猫", "我喜欢小狗") == [[("猫", "changed")], [("狗", "changed")]]


def test_changed_numbers_and_negations_are_marked_and_unchanged_ones_are_not():
    assert marked("第3条 可以退 20 元", "第3条 不可以退 50 元") == [
        [("20", "number")],
        [("不", "negation"), ("50", "number")],
    ]


def test_case_symbols_and_indentation_show():
    assert marked("a -d <\n  x", "a -D >\nx") == [[("d <\n  x", "changed")], [("D >\nx", "changed")]]


def test_long_unchanged_stretches_are_folded_and_edits_stay_in_view():
    tokens = words(random.Random(0), 1000)
    a, b = " ".join(tokens), " ".join([*tokens[:500], "EDIT", *tokens[501:]])
    rows = diff(a, b)
    assert [row.fold for row in rows] == ["", "unchanged", "", "unchanged", ""]
    assert ("EDIT", "changed") in rows[2].right
    assert joined(rows) == (a, b)


def test_a_passage_is_found_in_one_piece():
    chance = random.Random(0)
    short, before, after = ("".join(words(chance, size, HAN[:40])) for size in (40, 2000, 2000))
    assert marked(short, before + short + after)[0] == []
    assert any((short, "same") in row.right for row in diff(short, before + short + after))


def test_what_is_too_long_to_compare_says_so(monkeypatch):
    monkeypatch.setattr(diffs, "MOST_COMPARED", 300)
    chance = random.Random(0)
    tokens = words(chance, 2000)
    a, b = " ".join(tokens), " ".join(edited(chance, tokens, 20))
    assert diff(a, b)[-1].fold == "not compared"
    assert joined(diff(a, b)) == (a, b)
