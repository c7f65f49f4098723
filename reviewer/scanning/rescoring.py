"""Another engine's pairs or clusters as candidates, scored exactly like any others."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from reviewer.arrays import offsets_of, positions, sorted_set
from reviewer.components import components
from reviewer.errors import ReviewerError
from reviewer.lexical.lsh import BUCKET_LIMITS
from reviewer.reading.corpus import Corpus
from reviewer.scanning.engine_files import UNKNOWN, Entries, read_entries
from reviewer.scanning.pairs import Channel, Pairs, join, measure, pair_keys
from reviewer.scanning.scan import EngineFile
from reviewer.settings import ScanSettings
from reviewer.text.sources import MatchTexts

PIVOTS = 8
"""The most members of one oversized cluster that the rest are compared with."""

_PAIRS_A_TEXT, _PAIRS_ANYWAY = 20, 1_000_000
_SETTLED = 0.9


class Rescored(NamedTuple):
    pairs: Pairs
    pivot: np.ndarray
    """bool[texts]."""
    counts: dict[str, int]
    note: str


def rescore(
    engine: EngineFile, corpus: Corpus, text_of: np.ndarray, texts: MatchTexts, settings: ScanSettings
) -> Rescored:
    """Every pair is kept, however low it scores: the other engine's mistakes are what there is to review."""
    entries, name = read_entries(engine, corpus), Path(engine.path).name
    unknown = int((entries.rows == UNKNOWN).any(axis=1).sum())
    if 2 * unknown > len(entries.rows):
        raise ReviewerError(
            f"{unknown:,} of the {len(entries.rows):,} entries in {name} name no document by {entries.named_by}. "
            "Scan the data that the other engine read, before it removed any, and give its id column with --id."
        )
    note = f"The candidates are the {engine.kind} in {name}, matched to documents by {entries.named_by}."
    numbers = np.append(text_of, -1)[entries.rows]
    known = (numbers >= 0).all(axis=1)
    if engine.kind == "pairs" and entries.cluster is None:
        a, b = numbers[known].T
        pairs = measure(texts, sorted_set(pair_keys(a, b)[a != b]), Channel.imported, settings)
        return Rescored(pairs, np.zeros(len(texts), bool), {"unknown_ids": unknown}, note)
    if engine.kind == "pairs":
        raise ReviewerError(f"{name} holds clusters, not pairs. Give it as --clusters.")
    cluster, members = _clusters(entries, numbers, known, texts)
    pairs, pivot, counts = _within_clusters(cluster, members, texts, settings)
    return Rescored(pairs, pivot, counts | {"unknown_ids": unknown}, note)


def _clusters(entries: Entries, numbers: np.ndarray, known: np.ndarray, texts: MatchTexts) -> tuple[np.ndarray, ...]:
    """Each cluster's number beside its different texts, the longest first. Pairs make clusters by connecting."""
    members = numbers[known].ravel()
    cluster = components(len(texts), *numbers[known].T)[members] if entries.cluster is None else entries.cluster[known]
    both = sorted_set(cluster.astype(np.int64) << 31 | members)
    cluster, members = both >> 31, both & 0x7FFFFFFF
    order = np.lexsort((-texts.lengths[members], cluster))
    return cluster[order], members[order]


def _within_clusters(
    cluster: np.ndarray, members: np.ndarray, texts: MatchTexts, settings: ScanSettings
) -> tuple[Pairs, np.ndarray, dict[str, int]]:
    """All the pairs of a small cluster. In an oversized one, members are compared with the longest, the pivot.

    Those that it does not clearly duplicate are a cluster again.
    """
    sizes = np.unique(cluster, return_counts=True)[1]
    limit = _limit(sizes, max(_PAIRS_A_TEXT * len(texts), _PAIRS_ANYWAY))
    counts = {"oversized_clusters": int((sizes > limit).sum()), "pivoted_texts": int(sizes[sizes > limit].sum())}
    pivot, parts = np.zeros(len(texts), bool), []
    for _ in range(PIVOTS):
        _, starts, sizes = np.unique(cluster, return_index=True, return_counts=True)
        oversized = np.repeat(sizes > limit, sizes)
        first, end = np.repeat(starts, sizes), np.repeat(starts + sizes, sizes)
        at = np.arange(len(members))
        keys = _with_later(members, np.where(oversized & (at > first), 0, end - at - 1))
        parts.append(measure(texts, sorted_set(keys), Channel.imported, settings))
        if not oversized.any():
            break
        pivot[members[first[oversized]]] = True
        close = parts[-1].take(parts[-1].jaccard >= _SETTLED)
        settled = positions(close.keys[close.guard == 0], pair_keys(members[first], members)) >= 0
        left = oversized & (at > first) & ~settled
        cluster, members = cluster[left], members[left]
    pairs = join(parts)
    return pairs.take(np.unique(pairs.keys, return_index=True)[1]), pivot, counts


def _limit(sizes: np.ndarray, budget: int) -> int:
    """The size up to which clusters are expanded to all their pairs."""
    affordable = (limit for limit in BUCKET_LIMITS if (sizes[sizes <= limit] ** 2).sum() // 2 <= budget)
    return next(affordable, BUCKET_LIMITS[-1])


def _with_later(members: np.ndarray, partners: np.ndarray) -> np.ndarray:
    """The pair keys of each member and the next `partners` members."""
    left = np.repeat(np.arange(len(members)), partners)
    return pair_keys(members[left], members[left + 1 + np.arange(len(left)) - offsets_of(partners)[left]])
