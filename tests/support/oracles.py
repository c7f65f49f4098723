"""Plain Python versions of the kernels, written from the definitions."""

import re
import unicodedata
from itertools import combinations

UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U0002a6df]")
NARROW = {point: point - 0xFEE0 for point in range(0xFF01, 0xFF5F)} | {0x3000: " ", 0xFFE5: "¥"}


def match_text(text):
    text = re.sub("[\u200b-\u200f\u2060\ufeff]", "", text).translate(NARROW)
    lines = re.split("\r\n|[\r\n\x85\u2028\u2029]", text)
    return unicodedata.normalize("NFC", "\n".join(line.rstrip() for line in lines).rstrip())


def tokens(text, unit="token"):
    found, open_word, open_token = [], False, False
    for character in match_text(text):
        kind = unicodedata.category(character)[0]
        alone = unit == "character" or bool(UNSPACED.match(character))
        if (kind == "M" and open_token) or (kind in "LN" and open_word and not alone):
            found[-1] += character.casefold()
        elif kind in "LN":
            found.append(character.casefold())
            open_word, open_token = not alone, True
        else:
            open_word = open_token = False
    return found


def shingles(text, size=3, unit="token"):
    units = tokens(text, unit)
    return {tuple(units[i : i + size]) for i in range(max(len(units) - size + 1, bool(units)))}


def jaccard(a, b):
    return len(a & b) / max(len(a | b), 1)


def pairs_above(texts, floor):
    """By brute force: {(i, j): Jaccard} for i < j."""
    sets = [shingles(text) for text in texts]
    scores = {(i, j): jaccard(sets[i], sets[j]) for i, j in combinations(range(len(sets)), 2)}
    return {pair: score for pair, score in scores.items() if score >= floor}
