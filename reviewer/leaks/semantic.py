"""The semantic layers: paraphrases and translations.

While the corpus streams past, each item keeps its few best windows. Then the transformer reads them, and scores
each by its margin: how far its cosine with the item rises from the background towards 1.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviewer.arrays import sorted_set, strings, to_numpy
from reviewer.leaks.excerpts import Excerpts
from reviewer.leaks.items import Item, item_texts, languages_of, word_counts
from reviewer.leaks.matches import (
    PARAPHRASE,
    TRANSLATION,
    Matches,
    best_of_items,
    best_of_pairs,
    joined,
    new_matches,
    pair_keys,
    ranks,
)
from reviewer.leaks.units import Units, cut_units
from reviewer.leaks.views import Views, piece_counts
from reviewer.leaks.windows import FIT, LONGEST_VIEW, Targets, best_windows
from reviewer.progress import Progress, silent
from reviewer.semantic.encoder import Encoder
from reviewer.semantic.vectors import embed
from reviewer.text.digests import digests
from reviewer.text.tokens import tokenise

WINDOWS = 16
"""How many documents each item keeps for the transformer."""
FLOOR = 0.3
"""The lowest margin that is kept. An item's next window is read only after one that reaches it, or nearly ties."""

_BLOCK, _OVERLAP = 32_768, 512  # Units. A book's vectors would not fit in memory at once.
_NOMINATION_FLOOR = 0.35
_RIVALS, _TIE = 4, 0.08
_DOUBTFUL = (0.35, 0.85)
_MOVES = 2
_LONG_ENOUGH = 0.8


class Model(NamedTuple):
    encoder: Encoder
    views: Views
    full: bool
    cache: Path | None


def window_matches(model: Model, texts: pa.Array, known: Matches, progress: Progress = silent) -> Matches:
    """Each item's best windows, except where it is `known` to be. A pure function of its arguments."""
    units, views, keys, parts = cut_units(texts), model.views, digests(texts), []
    targets = Targets(
        views.vectors if model.full else views.rough, views.words, views.item, sorted_set(pair_keys(known))
    )
    for start in range(0, len(units.words), _BLOCK - _OVERLAP):
        block = Units(*(column[start : start + _BLOCK] for column in units))
        found = best_windows(block, _unit_vectors(model, texts, block, progress), targets, _NOMINATION_FLOOR, WINDOWS)
        rows, span = block.document[found.first], np.array([block.start[found.first], block.end[found.last]])
        kinds = np.full(len(rows), PARAPHRASE)
        parts.append(new_matches(views.item[found.view], rows, span, found.cosine, kinds, keys[rows]))
    return best_of_items(best_of_pairs(joined(parts)), WINDOWS)


def _unit_vectors(model: Model, texts: pa.Array, units: Units, progress: Progress) -> np.ndarray:
    distinct, table = pc.dictionary_encode(units.texts(texts)), model.views.table
    which = to_numpy(distinct.indices)
    if model.full:
        return embed(distinct.dictionary, model.encoder, model.cache, progress)[which] * units.words[:, None]
    return table.vectors(piece_counts(distinct.dictionary, model.encoder, len(table.rows)))[which]


class Reader:
    """Reads the windows with the transformer, best first, within a budget of tokens."""

    def __init__(
        self, model: Model, items: Sequence[Item], excerpts: Excerpts, budget: int, progress: Progress
    ) -> None:
        self._model, self._excerpts, self._budget, self._progress = model, excerpts, budget, progress
        self._languages, views = languages_of(item_texts(items)), model.views
        self._background = views.background(views.vectors, views.item)
        self._views = np.full((2, len(items)), -1)  # An item's shorter view, and its longer one.
        self._views[0, views.item[::-1]] = np.arange(len(views.item))[::-1]
        self._views[1, views.item] = np.arange(len(views.item))
        self.unread = 0

    def read(self, windows: Matches) -> Matches:
        rank, parts = ranks(windows, windows.item), []
        leading, promising = np.zeros(len(self._languages)), np.ones(len(self._languages), bool)
        leading[windows.item[rank == 0]] = windows.score[rank == 0]
        rivals = (rank < _RIVALS) & (windows.score >= leading[windows.item] - _TIE)
        for turn in range(WINDOWS):
            wanted = windows.take((rank == turn) & (rivals | promising[windows.item]))
            affordable = self._affordable(wanted)
            self.unread += wanted.size - affordable.size
            scored = self._scored(affordable, f"Scoring windows, round {turn + 1}")
            parts.append(scored.take(scored.score >= FLOOR))
            if turn == 0:  # A better use of a tight budget than the runners-up are.
                parts[0] = self._with_better_edges(parts[0])
            promising[:] = False
            promising[parts[-1].item] = True
        return joined([parts[0], self._with_better_edges(joined(parts[1:]))])

    def _with_better_edges(self, matches: Matches) -> Matches:
        """A clause too many or too few costs more margin than the rewording does, so each edge may move by a unit."""
        moving = matches
        for move in range(_MOVES):
            doubtful = moving.take((moving.score >= _DOUBTFUL[0]) & (moving.score < _DOUBTFUL[1]))
            tried = self._scored(self._affordable(self._neighbours(doubtful)), f"Fitting windows, pass {move + 1}")
            both = joined([matches, tried])
            best = ranks(both, both.excerpt) == 0
            matches, moving = both.take(best), tried.take(best[matches.size :])
        return matches

    def _neighbours(self, matches: Matches) -> Matches:
        moved = []
        for i, (start, end) in enumerate(zip(matches.start, matches.end, strict=True)):
            starts, ends = self._edges(matches.excerpt[i])
            spans = [(each, end) for each in (*starts[starts < start][-1:], *starts[starts > start][:1])]
            spans += [(start, each) for each in (*ends[ends < end][-1:], *ends[ends > end][:1])]
            moved += [(i, low, high) for low, high in spans if low < high]
        which, starts, ends = np.array(moved, np.int64).reshape(-1, 3).T
        return matches.take(which)._replace(start=starts, end=ends)

    def _edges(self, row: int) -> list[np.ndarray]:
        """The characters of the document at which an excerpt's units start, and those at which they end."""
        excerpt = self._excerpts[row]
        units = cut_units(strings([excerpt.text]))
        leads = np.flatnonzero(np.frombuffer(excerpt.text.encode(), np.uint8) & 0xC0 != 0x80)
        return [excerpt.offset + np.searchsorted(leads, edges) for edges in (units.start, units.end)]

    def _affordable(self, matches: Matches) -> Matches:
        matches = matches.take(np.argsort(ranks(matches, np.zeros(matches.size, np.int64))))
        spent = tokenise(self._texts(matches)).offsets
        count = np.searchsorted(spent, self._budget, "right") - 1
        self._budget -= int(spent[count])
        return matches.take(np.arange(count))

    def _scored(self, matches: Matches, stage: str) -> Matches:
        if not matches.size:
            return matches
        (encoder, views, _, cache), texts = self._model, self._texts(matches)
        vectors = embed(texts, encoder, cache, lambda _, done, total: self._progress(stage, done, total))
        own = self._views[:, matches.item]
        cosine = np.einsum("vij,ij->vi", views.vectors[own], vectors)
        background = (self._background[own] + views.background(vectors, matches.item)) / 2
        share = word_counts(tokenise(texts)) / (_LONG_ENOUGH * np.minimum(views.words[own], LONGEST_VIEW))
        margin = (cosine - background) / (1 - background) * np.minimum(share, 1) ** (2 * FIT)
        kind = np.where(languages_of(texts) == self._languages[matches.item], PARAPHRASE, TRANSLATION)
        return matches._replace(score=margin.max(axis=0).clip(0, 1).round(4), kind=kind.astype(np.uint8))

    def _texts(self, matches: Matches) -> pa.Array:
        spans = zip(map(self._excerpts.__getitem__, matches.excerpt), matches.start, matches.end, strict=True)
        return strings(each.text[start - each.offset : end - each.offset] for each, start, end in spans)
