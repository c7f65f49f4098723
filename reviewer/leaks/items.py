"""A benchmark item, and the measure of length that is fair to both Chinese and English."""

from collections.abc import Sequence
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from reviewer.arrays import strings
from reviewer.text.characters import HAN, UNSPACED
from reviewer.text.tokens import LANGUAGES, Tokens, languages, tokenise

WORDS = np.ones(HAN + 1, np.float32)
"""How much of a word a token of each kind is. A translation has about five Han characters for three words."""
WORDS[UNSPACED], WORDS[HAN] = 0.3, 0.6

ITEM_LANGUAGES = ("en", "zh", "other")
_FOLDED = np.array([ITEM_LANGUAGES.index("zh" if name == "mixed" else name) for name in LANGUAGES], np.uint8)


class Item(NamedTuple):
    id: str | int
    benchmark: str
    question: str
    choices: Sequence[str] = ()
    answer: str = ""
    """The short answer. Of an item with choices, the right choice's text."""
    explanation: str = ""

    @property
    def text(self) -> str:
        """What a model under test is shown. Verdicts are stored under its digest."""
        lettered = (f"{ascii_uppercase[i % 26]}. {choice}" for i, choice in enumerate(self.choices))
        return "\n".join([self.question, *lettered])

    @property
    def solution(self) -> str:
        return "\n".join(filter(None, [self.explanation, self.answer and f"Answer: {self.answer}"]))


def item_texts(items: Sequence[Item]) -> pa.Array:
    return strings(item.text for item in items)


def word_counts(tokens: Tokens) -> np.ndarray:
    """float64[texts]."""
    return sums(WORDS[tokens.kinds], tokens.offsets)


def sums(values: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """The total of each run of `values`. Runs may be empty."""
    return np.diff(np.append(0, np.cumsum(values, dtype=np.float64))[offsets])


def languages_of(texts: pa.Array) -> np.ndarray:
    """uint8[texts]: an index into `ITEM_LANGUAGES`. Chinese with formulas or option letters counts as Chinese."""
    tokens = tokenise(texts)
    return _FOLDED[languages(tokens.kinds, tokens.offsets)]
