"""The text columns are found where that is clear, and asked for where it isn't."""

import pandas as pd
import pytest

from reviewer.errors import ReviewerError
from reviewer.reading.corpus import preview, read_corpus, stream_corpus
from reviewer.reading.options import ReadOptions

ROWS = range(300)
WORDS = [a + b + c for a in "bcdfghjklm" for b in "aeiou" for c in "nprstv"]
SENTENCES = [f"The {word} was delivered late again" for word in WORDS]
CHINESE = [f"这件{chr(0x4E00 + row)}商品的质量比想象中好" for row in ROWS]
DAYS = pd.date_range("2024-01-01", periods=len(ROWS))
NOT_TEXT = {
    "day": DAYS.strftime("%Y-%m-%d"),
    "posted": DAYS.strftime("%A, %B %d, %Y at 10:00 AM"),
    "日期": [f"{day.year}年{day.month}月{day.day}日 星期二" for day in DAYS],
    "link": [f"https://example.org/a/long/path/to/the/page/of/{word}" for word in WORDS],
    "department": ["Health and Personal Care", "Home and Garden Tools"] * 150,
    "类别": ["体育新闻", "财经新闻"] * 150,
    "code": [f"A{row % 9}" for row in ROWS],
    "document": [f"{row % 9}.pdf" for row in ROWS],
    "notice": ["This row may be shared under the terms that are set out in the licence of the data set."] * 300,
}


@pytest.fixture(params=["csv", "jsonl"])
def save(request, put):
    def save(columns):
        frame = pd.DataFrame(columns)
        content = frame.to_csv(index=False) if request.param == "csv" else frame.to_json(orient="records", lines=True)
        return put(f"a.{request.param}", content)

    return save


def guessed(path):
    text = read_corpus([path]).sources[0].text
    assert preview([path]).text == text
    assert list(stream_corpus([path], batch_bytes=4096))[-1].sources[0].text == text
    return list(text)


@pytest.mark.parametrize("name", NOT_TEXT)
def test_a_file_without_text_is_refused_until_a_column_is_given(save, name):
    path = save({"id": ROWS, name: NOT_TEXT[name], "amount": ROWS})
    with pytest.raises(ReviewerError, match=f"no column that is clearly its text.*--text.*{name}"):
        read_corpus([path])
    assert preview([path]).text == ()
    assert read_corpus([path], ReadOptions(text=(name,))).texts.to_pylist() == list(NOT_TEXT[name])


def test_two_columns_of_short_phrases_are_ambiguous(save):
    with pytest.raises(ReviewerError, match="--text"):
        read_corpus([save({"buyer": [f"Ann {word}" for word in WORDS], "town": [f"Port {word}" for word in WORDS]})])


@pytest.mark.parametrize("remarks", [SENTENCES, CHINESE, [f"quite {word}" for word in WORDS]])
def test_text_is_found_among_dates_links_categories_and_notices(save, remarks):
    path = save(NOT_TEXT | {"remark": remarks})
    assert guessed(path) == ["remark"]
    assert "--text" in read_corpus([path]).notes[0]


def test_a_lone_column_is_the_text_whatever_it_holds(save):
    assert guessed(save({"word": WORDS})) == ["word"]
    assert guessed(save({"id": ROWS, "remark": SENTENCES[:1] * 300})) == ["remark"]


def test_text_that_starts_below_the_first_rows_is_found(save):
    stories = [None] * 300 + [sentence * 9 for sentence in SENTENCES]
    assert guessed(save({"headline": SENTENCES * 2, "story": stories})) == ["story"]
    assert guessed(save({"question": SENTENCES * 2, "story": stories})) == ["question", "story"]


@pytest.mark.parametrize(
    "columns",
    [
        {"question": SENTENCES[:1] * 300, "answer": ["42"] * 300, "reasoning": SENTENCES},
        {"image": [f"{row}.jpg" for row in ROWS], "prompt": ["What is it?"] * 300, "response": ["A cat."] * 300},
        {"text": SENTENCES[:1] * 300, "response": SENTENCES},
        {"thread": SENTENCES[:100] * 3, "reply": [f"thanks, {word * 4}" for word in WORDS]},
        {"code": [f"def {word}(a, b): return a" for word in WORDS], "blurb": SENTENCES},
    ],
    ids=lambda columns: "-".join(columns),
)
def test_text_that_tells_rows_apart_is_not_left_out(save, columns):
    assert guessed(save(columns)) == list(columns)
