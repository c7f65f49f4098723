"""The lexical layers: an item's own words in a document, and its answer near them."""

import numpy as np
import pyarrow as pa

from reviewer.arrays import to_arrow, utf8_buffers
from reviewer.compiling import inlined, kernel
from reviewer.leaks.coverage import LEAST_EVIDENCE, best_cover, window_tokens
from reviewer.leaks.item_index import SHINGLE, SHORT, Answers, Entries, ItemIndex, Postings
from reviewer.leaks.matches import FLOOR, NO_MATCHES, PARTIAL, VERBATIM, WITH_ANSWER, Matches, new_matches
from reviewer.leaks.spans import in_bytes, whole_span
from reviewer.lexical.passage_index import PassageIndex, find, may_hold
from reviewer.lexical.shingles import shingles
from reviewer.text.characters import characters, decode
from reviewer.text.characters import entry as table_row
from reviewer.text.digests import digests
from reviewer.text.match import match_text
from reviewer.text.tokens import tokenise

NEARBY = 40
"""The most tokens between a question and its answer."""
EXPLANATION_ALONE = 20
"""The words of an explanation that must be covered for it to count without its question."""

_IN_A_SENTENCE = 0.4  # A short item that runs on in a longer sentence is offered for review, and is no hit.
_ENTRY, _ROW, _START, _END, _KIND, _SCORE = range(6)
_SCALE = 10_000


def lexical_matches(index: ItemIndex, texts: pa.Array) -> Matches:
    """A pure function of its arguments. Rows count from the first of `texts`."""
    # The tokeniser folds all that match text does, except for NFC.
    composed = match_text(texts) if _nfc_may_matter(*utf8_buffers(texts), characters().unstable) else texts
    tokens = tokenise(composed)
    regions = _nominate(index.postings, *shingles(tokens, SHINGLE))
    found = _examine(index.entries, index.answers, regions, tokens.hashes, tokens.offsets)
    if not len(found):
        return NO_MATCHES
    rows = found[:, _ROW].copy()
    _, _, starts, ends, bounds = tokens if composed is texts else tokenise(texts)
    span, apart = in_bytes(*utf8_buffers(texts), starts, ends, bounds, rows, found[:, _START : _END + 1].copy())
    score = found[:, _SCORE] / _SCALE
    # An item from a template has few words of its own, but it is too long to stand whole in a sentence by chance.
    by_chance = ((index.entries.path == SHORT) & (index.words < LEAST_EVIDENCE))[found[:, _ENTRY]]
    score[by_chance & ~apart & (found[:, _KIND] != WITH_ANSWER)] = _IN_A_SENTENCE
    holders, local = np.unique(rows, return_inverse=True)
    keys = digests(texts.take(to_arrow(holders)))[local]
    matches = new_matches(found[:, _ENTRY], rows, span, score, found[:, _KIND], keys)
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
def _nominate(postings: Postings, values: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """int64[regions, 4]: an entry, a text, and the tokens between which enough of the entry's shingles stand."""
    _, bounds, owners, _, _, _ = postings.passages
    needed, reach = postings.needed, postings.reach
    latest, opened = np.full(len(needed), -1), np.zeros(len(needed), np.int64)
    votes, region = np.zeros(len(needed), np.int64), np.zeros(len(needed), np.int64)
    voted, (places, keys) = np.full(len(owners), -1, np.int32), _known_shingles(postings.passages, values)
    count = text = room = 0
    for key in keys:
        room += bounds[key + 1] - bounds[key]
    out = np.empty((room, 4), np.int64)  # Only what is written takes memory.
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
    keys, known = np.empty(count, np.int64), 0
    for i in range(count):
        places[known], keys[known] = places[i], find(all_keys, first_key, shift, values[places[i]])
        known += keys[known] >= 0
    return places[:known], keys[:known]


@kernel
def _examine(
    entries: Entries, answers: Answers, regions: np.ndarray, hashes: np.ndarray, offsets: np.ndarray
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
            span = whole_span(entries, answers, entry, document, cover)
            kind = WITH_ANSWER if span.answered else VERBATIM if cover.verbatim else PARTIAL
            out.extend((entry, text, span.start, span.end, kind, int(cover.score * _SCALE)))
            if span.start > max(start, low):
                pending.append((low, span.start))
            if span.own_end < min(end, high):
                pending.append((span.own_end, high))
    return np.array(out, np.int64).reshape(-1, 6)
