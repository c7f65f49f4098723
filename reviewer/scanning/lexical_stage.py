"""The first half of the cascade: exact copies, MinHash and passages, all verified exactly."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from reviewer.arrays import offsets_of, table_of
from reviewer.lexical.banding import Banding
from reviewer.lexical.exact import EMPTY, distinct_texts
from reviewer.lexical.lsh import Sketches, collide
from reviewer.lexical.passages import CONTAINED, find_passages
from reviewer.progress import Progress
from reviewer.reading.corpus import Corpus
from reviewer.scanning.pairs import Channel, Pairs, measure, nominated, pair_keys
from reviewer.scanning.profiles import TASK_BYTES, profile_documents
from reviewer.scanning.ranks import document_ranks
from reviewer.scanning.scan import Record, Scan, Texts
from reviewer.settings import ScanSettings
from reviewer.text.guard import guard_keys
from reviewer.text.sources import MatchTexts, TextFile
from reviewer.threads import Engine, shards


def lexical_scan(
    corpus: Corpus, originals: TextFile, record: Record, scratch: Path, engine: Engine, progress: Progress
) -> tuple[Scan, MatchTexts]:
    """The scan, and its different match texts for the next stage.

    With another engine's file in the record, its pairs are rescored and no others are sought.
    """
    settings = record.settings
    profiles, sketches, token_bytes = profile_documents(originals, settings, scratch, engine, progress)
    progress("Finding exact copies", 0, 0)
    everyone = MatchTexts(originals, np.arange(len(corpus)), profiles.length, settings.strip_html)
    text_of = distinct_texts(everyone, profiles.digest, engine).text_of
    ranks = document_ranks(corpus, text_of, profiles.original_digest)
    first = _representatives(text_of, ranks)
    texts, tokens = everyone.only(first), profiles.tokens[first]
    if record.engine_file:
        from reviewer.scanning.rescoring import rescore

        progress("Rescoring the other engine's pairs", 0, 0)
        pairs, pivot, counts, note = rescore(record.engine_file, corpus, text_of, texts, settings)
        record = replace(record, notes=[*record.notes, note])
    else:
        progress("Comparing signatures", 0, 0)
        keys, pivot, counts = _minhash(texts, tokens, text_of, sketches, Banding.of(settings), engine)
        found = {Channel.minhash: keys}
        if settings.passages:
            progress("Finding passages", 0, 0)
            starts = offsets_of(profiles.tokens)[first]
            passages = find_passages(token_bytes, starts, tokens, profiles.anchors[first], scratch, engine)
            found[Channel.passage] = pair_keys(passages.short, passages.long)
            counts["unsearched_passages"] = passages.unsearched
        pairs = measure(texts, *nominated(found), settings, engine, progress)
        counts["verified"], pairs = pairs.size, _holding(pairs, settings)
    counts["without_tokens"] = int(np.count_nonzero(tokens == 0))
    documents = {
        "id": corpus.ids,
        "text": corpus.texts,
        "digest": profiles.original_digest,
        "text_number": text_of,
        "rank": ranks,
    }
    table = Texts(profiles.digest[first], first, tokens, texts.lengths, profiles.language[first], pivot)
    return Scan(table_of(documents), corpus.columns, table, pairs, replace(record, counts=counts)), texts


def _representatives(text_of: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    order = np.empty_like(ranks)
    order[ranks] = np.arange(len(ranks))
    return order[np.flatnonzero(np.diff(text_of[order], prepend=EMPTY))]


def _minhash(
    texts: MatchTexts, tokens: np.ndarray, text_of: np.ndarray, sketches: Sketches, banding: Banding, engine: Engine
) -> tuple[np.ndarray, np.ndarray, dict[str, int]]:
    """Pair keys, which texts were pivots, and counts for the record."""
    order = np.argsort(-texts.lengths, kind="stable")  # The default keep order, so that pivots are the texts kept.
    salt = np.zeros(len(text_of), np.uint32)
    rounds = [collide(sketches, texts.rows[order[tokens[order] > 0]], salt, banding, engine)]
    truncated = rounds[0].truncated
    if len(truncated):
        # A pivot that the guard tells apart from the rest removes none of them. So they meet once more,
        # each only with those that have its numbers and negations.
        crowd = texts.only(text_of[np.sort(truncated)])
        parts = (crowd.only(step) for step in shards(offsets_of(crowd.lengths), TASK_BYTES))
        salt[crowd.rows] = np.concatenate(list(engine(_guard_keys, parts)))
        if np.ptp(salt[truncated]):
            rounds.append(collide(sketches, truncated, salt, banding, engine))
    pivot = np.zeros(len(texts), bool)
    pivot[text_of[np.concatenate([each.pivots for each in rounds])]] = True
    keys = np.concatenate([pair_keys(text_of[each.a], text_of[each.b]) for each in rounds])
    return keys, pivot, {"truncated_buckets": rounds[0].truncated_buckets, "truncated_texts": len(truncated)}


def _guard_keys(texts: MatchTexts) -> np.ndarray:
    return guard_keys(texts.read())


def _holding(pairs: Pairs, settings: ScanSettings) -> Pairs:
    """Those that are what some channel took them for, or reach the floor anyway."""
    holds = (pairs.jaccard >= settings.floor) * np.uint8(Channel.minhash)
    holds |= (pairs.containment >= CONTAINED) * np.uint8(Channel.passage)
    kept = ((pairs.channels & holds) > 0) | (pairs.jaccard >= settings.floor)
    return pairs._replace(channels=np.where(pairs.channels & holds, pairs.channels & holds, pairs.channels)).take(kept)
