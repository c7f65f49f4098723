import random

import pytest
from support.corpora import HAN, words

import reviewer

ENGLISH = " ".join(words(random.Random(1), 300))
CHINESE = "".join(words(random.Random(2), 300, HAN))


def verdict(a, b, **policy):
    scored = reviewer.score([a, b], [b, a], semantic="off", policy=reviewer.Policy(**policy))
    assert scored.jaccard[0] >= 0.9, "the case must reach the guard"
    assert scored.verdict[0] == scored.verdict[1]
    return scored.verdict[0]


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("lr 0.001", "lr 0.01"),
        ("it fell to -5 today", "it fell to 5 today"),
        ("1,200 units", "1.200 units"),
        ("use v2 here", "use v3 here"),
        ("3 apples and 5 pears", "5 apples and 3 pears"),
        ("within three days", "within five days"),
        ("5 million", "5 billion"),
        ("处三年以下", "处五年以下"),
        ("须在5日内退货", "2024年5月17号\n须在7日内退货"),
        ("罚款二十万元", "罚款二十元"),
        ("it is safe", "it is not safe"),
        ("you can go", "you can't go"),
        ("you do go", "you don’t go"),
        ("it is legal", "it is illegal"),
        ("cats do not swim and dogs really run", "cats do swim and dogs never run"),
        ("可以退货", "不可以退货"),
    ],
)
def test_a_changed_number_or_negation_keeps_long_texts_apart(a, b):
    pair = f"{ENGLISH} {a} {CHINESE}", f"{ENGLISH} {b} {CHINESE}"
    assert verdict(*pair) == "similar"
    assert verdict(*pair, guard=False) == "duplicate"


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("sold 40 units", "Published 2024-05-17\nsold 40 units"),
        ("共40件", "2024年5月17日\n共40件"),
        ("sold 1,200 units", "sold 1200 units"),
        ("sold twenty-one units", "sold 21 units"),
        ("共三百二十件", "共320件"),
        ("it is not ready", "it isn't ready"),
        ("效果好", "效果非常好"),
        ("sold 40 new cars", "sold 40 fresh cars"),
        ("a big change", "a large change"),
        ("Sold 40 cars. Hired 7 people.", "Hired 7 people. Sold 40 cars."),
    ],
)
def test_other_small_edits_leave_long_texts_duplicates(a, b):
    assert verdict(f"{a} {ENGLISH} {CHINESE}", f"{b} {ENGLISH} {CHINESE}") == "duplicate"


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("git branch -d topic", "git branch -D topic"),
        ("if a < b then stop", "if a > b then stop"),
        ("if a = b then stop", "if a != b then stop"),
        ("how to learn C well", "how to learn C++ well"),
        ("the food was 😀", "the food was 🤮"),
        ("if x:\n    a()\n    b()", "if x:\n    a()\nb()"),
        (f"{ENGLISH[:400]} cat", f"{ENGLISH[:400]} dog"),
    ],
)
def test_any_replacement_keeps_short_texts_apart(a, b):
    assert verdict(a, b) == "similar"
    assert verdict(a, b, short_guard=False) == "duplicate"


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ('she said "go home" twice', "she said “go home” twice"),
        ("他说「回家」（两次）", "他说“回家”【两次】"),
        ("x = f(a, b)", "x=f( a,b )"),
        ("the line is\nwrapped here", "the line is wrapped\nhere"),
        ("where is my card", "where is my card?"),
        ("see you soon", "see you soon!"),
    ],
)
def test_styles_and_added_punctuation_are_no_replacement(a, b):
    assert verdict(a, b) == "duplicate"
