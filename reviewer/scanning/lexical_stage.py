"""The first half of the cascade: exact copies, MinHash and passages, all verified exactly."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from reviewer.arrays import table_of, to_arrow, to_numpy, utf8_buffers
from reviewer.lexical.banding import Banding
from reviewer.lexical.exact import EMPTY, distinct_texts
from reviewer.lexical.lsh import Sketches, collide, sketch
from reviewer.lexical.minhash import signatures
from reviewer.lexical.passages import CONTAINED, anchors, find_passages
from reviewer.lexical.shingles import shingles
from reviewer.progress import Progress, tracked
from reviewer.reading.corpus import Corpus
from reviewer.scanning.pairs import Channel, Pairs, guarded, measure, nominated, pair_keys
from reviewer.scanning.ranks import document_ranks
from reviewer.scanning.scan import Record, Scan, Texts
from reviewer.settings import ScanSettings
from reviewer.text.digests import digests
from reviewer.text.guard import guard_keys
from reviewer.text.match import match_text
from reviewer.text.tokens import languages, tokenise
from reviewer.threads import in_threads, text_shards


class _Profiles(NamedTuple):
    """All that one pass over the texts keeps of them."""

    keys: np.ndarray
    low_bytes: np.ndarray
    anchors: np.ndarray
    tokens: np.ndarray
    language: np.ndarray


def lexical_scan(corpus: Corpus, record: Record, progress: Progress) -> tuple[Scan, pa.Array]:
    """The scan, and its different match texts for the next stage.

    With another engine's file in the record, its pairs are rescored and no others are sought.
    """
    settings = record.settings
    progress("Finding exact copies", 0, 0)
    documents, texts, keys, representatives = _documents(corpus, settings)
    profiles = _profiles(texts, settings, progress)
    lengths = np.diff(utf8_buffers(texts)[1])
    if record.engine_file:
        from reviewer.scanning.engines import rescore

        progress("Rescoring the other engine's pairs", 0, 0)
        text_of = to_numpy(documents["text_number"])
        pairs, pivot, counts, note = rescore(record.engine_file, corpus, text_of, texts, settings)
        record = replace(record, notes=[*record.notes, note])
    else:
        pairs, pivot, counts = _search(texts, profiles, lengths, settings, progress)
    counts["without_tokens"] = int(np.count_nonzero(profiles.tokens == 0))
    progress("Checking numbers and negations", 0, 0)
    table = Texts(keys, representatives, profiles.tokens, lengths, profiles.language, pivot)
    return Scan(documents, corpus.columns, table, guarded(texts, pairs), replace(record, counts=counts)), texts


def _documents(corpus: Corpus, settings: ScanSettings) -> tuple[pa.Table, pa.Array, np.ndarray, np.ndarray]:
    """The document table, then each different match text with its digest and its representative."""
    matched = match_text(corpus.texts, settings.strip_html)
    text_of, examples, keys = distinct_texts(matched)
    originals = digests(corpus.texts)
    ranks = document_ranks(corpus, text_of, originals)
    order = np.empty_like(ranks)
    order[ranks] = np.arange(len(ranks))
    representatives = order[np.flatnonzero(np.diff(text_of[order], prepend=EMPTY))]
    columns = {
        "id": corpus.ids,
        "text": corpus.texts,
        "digest": originals,
        "text_number": text_of,
        "rank": ranks,
    }
    return table_of(columns), matched.take(to_arrow(examples)), keys, representatives


def _profiles(texts: pa.Array, settings: ScanSettings, progress: Progress) -> _Profiles:
    banding, steps = Banding.of(settings), text_shards(texts)

    def profile(step: slice) -> _Profiles:
        tokens = tokenise(texts[step])
        units = tokens if settings.unit == "token" else tokenise(texts[step], settings.unit)
        sketches = sketch(signatures(shingles(units, settings.shingle_size), settings.permutations), banding)
        sizes = np.diff(tokens.offsets).astype(np.int32)
        return _Profiles(*sketches, anchors(tokens), sizes, languages(tokens.kinds, tokens.offsets))

    parts = tracked(in_threads(profile, steps), len(steps), "Hashing shingles", progress)
    return _Profiles(*map(np.concatenate, zip(*parts, strict=True)))


def _search(
    texts: pa.Array,
    profiles: _Profiles,
    lengths: np.ndarray,
    settings: ScanSettings,
    progress: Progress,
) -> tuple[Pairs, np.ndarray, dict[str, int]]:
    """Verified candidates, which texts were pivots, and counts for the record."""
    progress("Comparing signatures", 0, 0)
    order = np.argsort(-lengths, kind="stable")  # The default keep order, so that pivots are the texts kept.
    sketches, banding = Sketches(profiles.keys, profiles.low_bytes), Banding.of(settings)
    rounds = [collide(sketches, order[profiles.tokens[order] > 0], banding)]
    truncated = rounds[0].truncated
    counts = {"truncated_buckets": rounds[0].truncated_buckets, "truncated_texts": len(truncated)}
    if len(truncated):
        # A pivot that the guard tells apart from the rest removes none of them. So they meet once more,
        # each only with those that have its numbers and negations.
        sketches.keys[truncated] ^= guard_keys(texts.take(to_arrow(truncated)))[:, None]
        rounds.append(collide(sketches, truncated, banding))
    pivot = np.zeros(len(texts), bool)
    pivot[np.concatenate([each.pivots for each in rounds])] = True
    found = {Channel.minhash: np.concatenate([pair_keys(each.a, each.b) for each in rounds])}
    if settings.passages:
        progress("Finding passages", 0, 0)
        passages = find_passages(texts, profiles.anchors, profiles.tokens)
        found[Channel.passage] = pair_keys(passages.short, passages.long)
        counts["unsearched_passages"] = passages.unsearched
    progress("Verifying pairs", 0, 0)
    pairs = measure(texts, *nominated(found), settings)
    counts["verified"] = pairs.size
    holds = (pairs.jaccard >= settings.floor) * np.uint8(Channel.minhash)
    holds |= (pairs.containment >= CONTAINED) * np.uint8(Channel.passage)
    kept = ((pairs.channels & holds) > 0) | (pairs.jaccard >= settings.floor)
    channels = np.where(pairs.channels & holds, pairs.channels & holds, pairs.channels)
    return pairs._replace(channels=channels).take(kept), pivot, counts
