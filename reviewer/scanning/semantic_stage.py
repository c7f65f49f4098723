"""The second half of the cascade: embeddings nominate their own candidates, and give every pair a cosine."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from reviewer.arrays import positions
from reviewer.progress import Progress
from reviewer.scanning.pairs import Channel, Pairs, join, measure, pair_ends, pair_keys
from reviewer.scanning.scan import Scan
from reviewer.semantic.encoder import CHUNKS, load_encoder
from reviewer.semantic.neighbours import Neighbours, neighbours
from reviewer.semantic.pace import in_words, stage_seconds
from reviewer.semantic.token_table import TokenTable, rough_vectors
from reviewer.semantic.vectors import cosines, cosines_among, embed, is_cached
from reviewer.text.sources import MatchTexts
from reviewer.threads import Engine

PROMISING = 0.4
"""The token-table cosine from which a pair is worth the transformer's time."""
CONVINCING = 0.75
"""The token-table cosine from which a pair stays a candidate though the budget did not reach it."""


class _Found(NamedTuple):
    keys: np.ndarray
    stays: np.ndarray
    """Whether the pair stays a candidate without a cosine."""
    crowded: np.ndarray

    def with_near(self, near: Neighbours, numbers: np.ndarray) -> "_Found":
        """`numbers` are those of the texts that were searched."""
        keys = pair_keys(numbers[near.a], numbers[near.b])
        keys = keys[positions(self.keys, keys) < 0]
        stays = np.append(self.stays, np.ones(len(keys), bool))
        return _Found(np.append(self.keys, keys), stays, np.union1d(self.crowded, numbers[near.crowded]))


def semantic_scan(scan: Scan, texts: MatchTexts, cache: Path, engine: Engine, report: Progress) -> Scan:
    settings = scan.record.settings
    report("Loading the model", 0, 0)
    encoder = load_encoder(settings.model)
    cost = np.minimum(scan.texts.tokens, CHUNKS * encoder.chunk_size)
    fits = cost.sum() <= settings.token_budget
    full = settings.semantic == "full" or (settings.semantic == "auto" and fits)
    budget, readable = int(cost.sum()) if full else settings.token_budget, texts.only(np.flatnonzero(cost))
    searches = not scan.record.engine_file
    table = TokenTable.learnt(readable, encoder) if searches and not full else None
    unpaid = cost * ~is_cached(scan.texts.digest, encoder, cache)
    took = in_words(stage_seconds(texts, cost, unpaid, budget, encoder, table, searches))
    # Only the search tells how much of the budget `fast` has a use for.
    told = f" (semantic stage: {'full, about' if full else 'fast, up to about'} {took} in all)" * bool(took)

    def progress(stage: str, done: int, total: int) -> None:
        report(stage + told, done, total)

    found = _Found(np.empty(0, np.int64), np.empty(0, bool), np.empty(0, np.int64))
    if table:
        found, chosen = _nominate_roughly(scan, rough_vectors(readable, table, engine, progress), cost, progress)
    else:
        chosen = np.flatnonzero(cost) if searches else _within_budget(scan.pair_keys, -scan.pairs.jaccard, cost, budget)
    vectors = embed(texts.only(chosen).read(), encoder, cache, progress, engine)
    if searches:  # In `fast` too: once texts have their vectors, their neighbours cost next to nothing.
        found = found.with_near(neighbours(vectors, settings.neighbours, settings.cosine_floor, progress), chosen)
    keys, stays, crowded = found
    counts = {"read_in_part": int(np.count_nonzero(scan.texts.tokens > cost)), "crowded": len(crowded)}
    progress("Scoring semantic pairs", 0, 0)
    cosine = cosines_among(chosen, vectors, *pair_ends(keys))
    counts["dropped_unreached"] = int(np.count_nonzero(np.isnan(cosine) & ~stays))
    counts["not_embedded"] = int(np.count_nonzero(cost)) - len(chosen)
    pairs = _merged(scan, texts, engine, keys[np.where(np.isnan(cosine), stays, cosine >= settings.cosine_floor)])
    record = replace(scan.record, semantic="full" if full else "fast", counts=scan.record.counts | counts)
    return replace(scan, pairs=pairs._replace(cosine=cosines_among(chosen, vectors, pairs.a, pairs.b)), record=record)


def _nominate_roughly(
    scan: Scan, vectors: np.ndarray, cost: np.ndarray, progress: Progress
) -> tuple[_Found, np.ndarray]:
    """The token table's pairs, and the texts that the transformer should read."""
    settings, lexical, readable = scan.record.settings, scan.pairs, np.flatnonzero(cost)
    near = neighbours(vectors, settings.neighbours, PROMISING, progress, crowded_from=CONVINCING)
    keys, rough = pair_keys(readable[near.a], readable[near.b]), cosines(vectors, near.a, near.b)
    new = positions(scan.pair_keys, keys) < 0
    # A cosine adds least to the pairs that Jaccard has all but settled.
    worth = cosines(vectors, positions(readable, lexical.a), positions(readable, lexical.b)) - lexical.jaccard / 2
    wanted, worth = np.concatenate([keys[new], scan.pair_keys]), np.concatenate([rough[new], worth])
    found = _Found(keys, rough >= CONVINCING, readable[near.crowded])
    return found, _within_budget(wanted, worth, cost, settings.token_budget)


def _within_budget(keys: np.ndarray, worth: np.ndarray, cost: np.ndarray, budget: int) -> np.ndarray:
    """The texts of the worthiest pairs, as far as the budget goes. Cached texts count, so a rescan agrees."""
    keys = keys[np.argsort(-worth, kind="stable")]
    numbers, first = np.unique(np.stack(pair_ends(keys), axis=1), return_index=True)
    queue = numbers[np.argsort(first)]
    return np.sort(queue[(np.cumsum(cost[queue]) <= budget) & (cost[queue] > 0)])


def _merged(scan: Scan, texts: MatchTexts, engine: Engine, keys: np.ndarray) -> Pairs:
    at = positions(scan.pair_keys, keys)
    channels = scan.pairs.channels.copy()
    channels[at[at >= 0]] |= np.uint8(Channel.semantic)
    new = measure(texts, keys[at < 0], Channel.semantic, scan.record.settings, engine)
    pairs = join([scan.pairs._replace(channels=channels), new])
    return pairs.take(np.argsort(pairs.keys))
