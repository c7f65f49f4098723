"""Cutting hits out of their documents, so that nothing of an item is left."""

from collections import defaultdict
from functools import partial

import numpy as np

from reviewer.arrays import strings
from reviewer.leaks.item_index import item_index
from reviewer.leaks.lexical import lexical_matches
from reviewer.leaks.matches import Matches, joined, pair_keys
from reviewer.leaks.result import LeakResult
from reviewer.leaks.stored import Record
from reviewer.leaks.verdicts import UNREVIEWED
from reviewer.reading.corpus import stream_corpus
from reviewer.threads import in_threads, text_shards
from reviewer.writing.unchanged import check_unchanged


def with_weaker_matches(result: LeakResult, hits: Matches) -> Matches:
    """Also what else was matched of each hit's item in its document: a fragment, or the rewording around a hit."""
    every = result.searched.matches
    every = every.take(np.isin(pair_keys(every), pair_keys(hits)))
    return every.take(np.lexsort((every.start, every.row, every.item)))


def cut_texts(result: LeakResult, matches: Matches) -> dict[int, str]:
    """By row, what is left of each document. Those with no word left, or with an item left, are missing."""
    texts = {
        row: text for row, text in _remains(result.searched.record, matches).items() if any(map(str.isalnum, text))
    }
    leaking = set(_still_leaking(result, texts).tolist())
    return {row: text for row, text in texts.items() if row not in leaking}


def _remains(record: Record, matches: Matches) -> dict[int, str]:
    check_unchanged(record.sources)
    spans = defaultdict(list)
    for row, start, end in zip(matches.row.tolist(), matches.start.tolist(), matches.end.tolist(), strict=True):
        spans[row].append((start, end))
    rows, first, texts = np.array(sorted(spans), np.int64), 0, {}
    for batch in stream_corpus(record.files, record.request.options):
        for row in rows[slice(*np.searchsorted(rows, [first, first + len(batch)]))].tolist():
            texts[row] = _without(batch.texts[row - first].as_py(), spans[row])
        first += len(batch)
    return texts


def _without(text: str, spans: list[tuple[int, int]]) -> str:
    """Spans may overlap."""
    parts, at = [], 0
    for start, end in sorted(spans):
        parts.append(text[at:start])
        at = max(at, end)
    return "".join([*parts, text[at:]])


def _still_leaking(result: LeakResult, texts: dict[int, str]) -> np.ndarray:
    """The rows with a hit that nobody rejected. A cut can join the two halves of another item."""
    rows, column = np.fromiter(texts, np.int64), strings(texts.values())
    steps = text_shards(column)
    parts = in_threads(partial(lexical_matches, item_index(result.searched.items)), (column[step] for step in steps))
    found = joined(part._replace(row=rows[step][part.row]) for step, part in zip(steps, parts, strict=True))
    rejected = result.matches.take(~result.is_hit & (result.verdict != UNREVIEWED))
    over = result.thresholds.lead(found, result.searched.languages) >= 0
    return found.row[over & ~np.isin(pair_keys(found), pair_keys(rejected))]
