"""The lexical layers: an item's own words in a document, and its answer near them."""

import numpy as np
import pyarrow as pa

from reviewer.arrays import to_arrow, utf8_buffers
from reviewer.compiling import inlined, kernel
from reviewer.leaks.coverage import LEAST_EVIDENCE, Cover, best_cover, window_tokens
from reviewer.leaks.item_index import SHINGLE, SHORT, Answers, Entries, ItemIndex, Postings
from reviewer.leaks.matches import NO_MATCHES, PARTIAL, VERBATIM, WITH_ANSWER, Matches, new_matches
from reviewer.leaks.units import closing
from reviewer.lexical.passage_index import PassageIndex, find, may_hold
from reviewer.lexical.shingles import shingles
from reviewer.text.characters import characters, decode
from reviewer.text.characters import entry as table_row
from reviewer.text.digests import digests
from reviewer.text.match import match_text
from reviewer.text.tokens import hashes_of, tokenise

FLOOR = 0.3
"""The lowest score that is kept."""
NEARBY = 40
"""The most tokens between a question and its answer."""
EXPLANATION_ALONE = 20
"""The words of an explanation that must be covered for it to count without its question."""

_IN_A_SENTENCE = 0.4  # A short item that runs on in a longer sentence is offered for review, and is no hit.
_CUES = ["answer", "ans", "solution", "correct", "答", "选"]
_CUE_REACH = 5
_ENTRY, _ROW, _START, _END, _KIND, _SCORE = range(6)
_SCALE = 10_000


def lexical_matches(index: ItemIndex, texts: pa.Array) -> Matches:
    """A pure function of its arguments. Rows count from the first of `texts`."""
    # The tokeniser folds all that match text does, except for NFC.
    tokens = tokenise(match_text(texts) if _nfc_may_matter(*utf8_buffers(texts), characters().unstable) else texts)
    regions = _nominate(index.postings, index.entries, *shingles(tokens, SHINGLE))
    marks = hashes_of(_CUES), hashes_of(list("abcdefghij"))
    found = _examine(index.entries, index.answers, regions, tokens.hashes, tokens.offsets, *marks)
    if not len(found):
        return NO_MATCHES
    rows, local = np.unique(found[:, _ROW], return_inverse=True)
    holders = texts.take(to_arrow(rows))
    _, _, starts, ends, bounds = tokenise(holders)
    span, apart = _locate(*utf8_buffers(holders), starts, ends, bounds, local, found[:, _START : _END + 1].copy())
    score = found[:, _SCORE] / _SCALE
    # An item from a template has few words of its own, but it is too long to stand whole in a sentence by chance.
    by_chance = ((index.entries.path == SHORT) & (index.words < LEAST_EVIDENCE))[found[:, _ENTRY]]
    score[by_chance & ~apart & (found[:, _KIND] != WITH_ANSWER)] = _IN_A_SENTENCE
    matches = new_matches(found[:, _ENTRY], found[:, _ROW], span, score, found[:, _KIND], digests(holders)[local])
    return _with_explanations(matches, found[:, _START], found[:, _END], index.own_words)


def _with_explanations(matches: Matches, first: np.ndarray, last: np.ndarray, own_words: np.ndarray) -> Matches:
    """Entries become items: what stands close together of one item, in tokens `first:last`, is one match."""
    item, explains = matches.item % (len(own_words) // 2), matches.item >= len(own_words) // 2
    alone = np.minimum(matches.score, matches.score * own_words[matches.item] / (2 * EXPLANATION_ALONE))
    order = np.lexsort((first, item, matches.row))
    order = order[~explains[order] | (matches.score[order] >= 0.5)]
    if not len(order):
        return NO_MATCHES
    gaps = first[order[1:]] - last[order[:-1]]
    heads = np.flatnonzero(
        np.append(True, (np.diff(item[order]) != 0) | (np.diff(matches.row[order]) != 0) | (gaps > NEARBY))
    )

    def highest(values: np.ndarray) -> np.ndarray:
        return np.maximum.reduceat(values[order], heads)

    answered = highest(~explains & (matches.kind == WITH_ANSWER)) | (highest(explains) & highest(~explains))
    kind = np.select([answered, highest(~explains & (matches.kind == VERBATIM))], [WITH_ANSWER, VERBATIM], PARTIAL)
    score = highest(np.where(explains, alone, matches.score)).round(4)
    merged = matches._replace(item=item).take(order[heads])
    return merged._replace(end=highest(matches.end), score=score, kind=kind.astype(np.uint8)).take(score >= FLOOR)


@kernel
def _nfc_may_matter(data: np.ndarray, offsets: np.ndarray, unstable: np.ndarray) -> bool:
    for start in range(offsets[0], offsets[-1], 64):
        block, suspects = data[start : min(start + 64, offsets[-1])], 0
        for i in range(len(block)):
            suspects += _is_suspect(block[i])
        for i in range(len(block) if suspects else 0):
            if _is_suspect(block[i]) and unstable[table_row(decode(data, start + i)[0])]:
                return True
    return False


@inlined
def _is_suspect(byte: int) -> bool:
    """NFC changes nothing below U+0300, nor from U+4000 to U+9FFF, where most Han characters are."""
    return (byte >= 0xCC) & ((byte < 0xE4) | (byte > 0xE9))


@kernel
def _nominate(postings: Postings, entries: Entries, values: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """int64[regions, 4]: an entry, a text, and the tokens between which enough of the entry's shingles stand."""
    _, bounds, owners, _, _, _ = postings.passages
    needed, reach = postings.needed, np.diff(entries.bounds) + 8
    latest, opened = np.full(len(needed), -1), np.zeros(len(needed), np.int64)
    votes, region = np.zeros(len(needed), np.int64), np.zeros(len(needed), np.int64)
    voted, (places, keys) = np.full(len(owners), -1, np.int32), _known_shingles(postings.passages, values)
    out = np.empty(((bounds[keys + 1] - bounds[keys]).sum(), 4), np.int64)  # Only what is written takes memory.
    count = text = 0
    for i in range(len(places)):
        at = places[i]
        while offsets[text + 1] <= at:
            text += 1
        base = offsets[text]
        for posting in range(bounds[keys[i]], bounds[keys[i] + 1]):
            entry = owners[posting]
            if latest[entry] < max(base, at - reach[entry]):
                opened[entry], votes[entry] = at, 0
            latest[entry] = at
            if voted[posting] < opened[entry]:
                voted[posting] = at
                votes[entry] += 1
                if votes[entry] == needed[entry]:
                    out[count, 0], out[count, 1], out[count, 2] = entry, text, opened[entry] - base
                    region[entry] = count
                    count += 1
            if votes[entry] >= needed[entry]:
                out[region[entry], 3] = at - base + SHINGLE
    return out[:count]


@kernel
def _known_shingles(index: PassageIndex, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The positions of the shingles that the index holds, and their keys."""
    all_keys, _, _, words, first_key, shift = index
    places, count = np.empty(len(values), np.int64), 0
    for at in range(len(values)):
        places[np.uint64(count)] = at
        count += may_hold(words, shift, values[at])
    keys = np.empty(count, np.int64)
    for i in range(count):
        keys[i] = find(all_keys, first_key, shift, values[places[i]])
    return places[:count][keys >= 0], keys[keys >= 0]


@kernel
def _examine(
    entries: Entries,
    answers: Answers,
    regions: np.ndarray,
    hashes: np.ndarray,
    offsets: np.ndarray,
    cues: np.ndarray,
    letters: np.ndarray,
) -> np.ndarray:
    """int64[found, 6], with the columns `_ENTRY` to `_SCORE`. A region may hold an item more than once."""
    out = [0][:0]
    for entry, text, start, end in regions:
        document, margin = hashes[offsets[text] : offsets[text + 1]], window_tokens(entries, entry) // 2
        pending = [(max(start - margin, 0), min(end + margin, len(document)))]
        while pending:
            low, high = pending.pop()
            stop = min(high, low + 16 * margin)  # So that a page of one repeated line costs no more than its length.
            cover = best_cover(entries, entry, document, low, stop)
            if stop < high and (cover.score < FLOOR or cover.start >= stop - 2 * margin):
                pending.append((stop - 2 * margin, high))
                stop, high = stop - 2 * margin, stop - 2 * margin
                cover = best_cover(entries, entry, document, low, stop)
            if cover.score < FLOOR:
                continue
            answered = (
                _answer_end(answers, entry, document, cover, cues, letters) if entry < len(answers.choices) else 0
            )
            kind = WITH_ANSWER if answered else VERBATIM if cover.verbatim else PARTIAL
            out.extend((entry, text, cover.start, max(cover.end, answered), kind, int(cover.score * _SCALE)))
            if cover.start > start:
                pending.append((low, cover.start))
            if cover.end < end:
                pending.append((cover.end, high))
    return np.array(out, np.int64).reshape(-1, 6)


@kernel
def _answer_end(
    answers: Answers, item: int, document: np.ndarray, cover: Cover, cues: np.ndarray, letters: np.ndarray
) -> int:
    """Where the answer ends, or 0. A choice is on the page anyway, so it needs a cue such as `Answer:`.

    Any letter will do after a cue, since the choices may have been shuffled.
    """
    answer, choices = answers.hashes[answers.bounds[item] : answers.bounds[item + 1]], answers.choices[item]
    cue = -_CUE_REACH - 1
    for at in range(cover.question_end, min(cover.end + NEARBY // 2, len(document))):
        cued = at - cue <= _CUE_REACH
        rest = document[at : at + len(answer)]
        if len(answer) and (cued or not choices) and len(rest) == len(answer) and (rest == answer).all():
            return at + len(answer)
        if cued and at >= cover.end and (letters[:choices] == document[at]).any():
            return at + 1
        if (cues == document[at]).any():
            cue = at
    return 0


@kernel
def _locate(
    data: np.ndarray,
    offsets: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    bounds: np.ndarray,
    texts: np.ndarray,
    tokens: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Token spans as bytes of the original texts, and whether punctuation or a line's end sets each apart."""
    span, apart = np.empty((2, len(texts)), np.int64), np.empty(len(texts), np.bool_)
    for i, text in enumerate(texts):
        own, final = data[offsets[text] : offsets[text + 1]], bounds[text + 1] - 1
        first, last = min(bounds[text] + tokens[i, 0], final), min(bounds[text] + tokens[i, 1] - 1, final)
        following = len(own) if last == final else starts[last + 1]
        span[0, i], span[1, i] = starts[first], closing(own, ends[last], following)
        opens = first == bounds[text] or _is_break(own, ends[first - 1], starts[first])
        apart[i] = opens and (last == final or _is_break(own, ends[last], following))
    return span, apart


@inlined
def _is_break(text: np.ndarray, start: int, end: int) -> bool:
    return end - start > 1 or (end > start and text[start] != ord(" "))
