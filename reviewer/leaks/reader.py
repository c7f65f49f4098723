"""The second half of the semantic layers: the transformer reads the windows that the items kept.

It scores each by its margin: how far its cosine with the item rises from the background towards 1.
"""

import numpy as np
import pyarrow as pa

from reviewer.arrays import strings
from reviewer.leaks.excerpts import Excerpts
from reviewer.leaks.items import languages_of, word_counts
from reviewer.leaks.matches import FLOOR, PARAPHRASE, TRANSLATION, WINDOWS, Matches, joined, pair_keys, ranks
from reviewer.leaks.nomination import Model
from reviewer.leaks.units import cut_units
from reviewer.leaks.windows import FIT, LONGEST_VIEW
from reviewer.progress import Progress
from reviewer.semantic.vectors import embed
from reviewer.text.tokens import tokenise

_RIVAL = 0.95  # The share of the nearest other item's cosine that a paraphrase must rise above. Empirical.
_CONTENDERS = 4
_TIES = {PARAPHRASE: 0.08, TRANSLATION: 0.03}
_DOUBTFUL = (0.35, 0.85)
_MOVES = 2
_LONG_ENOUGH = 0.8


class Reader:
    """Reads the windows with the transformer, best first, within a budget of tokens."""

    def __init__(self, model: Model, items: int, excerpts: Excerpts, budget: int, progress: Progress) -> None:
        self._model, self._excerpts, self._budget, self._progress = model, excerpts, budget, progress
        self._items, views = items, model.views
        self._background = views.background(views.vectors, views.item)
        self._views = np.full((2, items), -1)  # An item's shorter view, and its longer one.
        self._views[0, views.item[::-1]] = np.arange(len(views.item))[::-1]
        self._views[1, views.item] = np.arange(len(views.item))
        self._crowded = np.zeros(items, bool)
        self._unread = 0

    def read(self, windows: Matches) -> Matches:
        """The best match of each item in each document."""
        found = joined(self._read(windows.take(windows.kind == kind), tie) for kind, tie in _TIES.items())
        return found.take(ranks(found, pair_keys(found)) == 0)

    def counts(self) -> dict[str, int]:
        """Of blind spots."""
        return {"unread_windows": self._unread, "crowded": int(self._crowded.sum())}

    def _read(self, windows: Matches, tie: float) -> Matches:
        """An item's next window is read only after one that reaches the floor, or if it nearly ties with the first."""
        rank, parts = ranks(windows, windows.item), []
        leading, promising = np.zeros(self._items), np.ones(self._items, bool)
        leading[windows.item[rank == 0]] = windows.score[rank == 0]
        contending = (rank < _CONTENDERS) & (windows.score >= leading[windows.item] - tie)
        for turn in range(WINDOWS):
            wanted = windows.take((rank == turn) & (contending | promising[windows.item]))
            affordable = self._affordable(wanted)
            self._unread += wanted.size - affordable.size
            scored = self._scored(affordable, f"Scoring windows, round {turn + 1}")
            parts.append(scored.take(scored.score >= FLOOR))
            if turn == 0:  # A better use of a tight budget than the runners-up are.
                parts[0] = self._with_better_edges(parts[0])
            promising[:] = False
            promising[parts[-1].item] = True
        self._crowded |= promising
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
        fit = np.minimum(share, 1) ** (2 * FIT)
        view = own[(_margin(cosine, background) * fit).argmax(axis=0), np.arange(matches.size)]
        same = languages_of(texts) == views.language[view]
        # In one script, a look-alike scores nearly as a paraphrase does, but it is about as near to some other item.
        background = np.maximum(background, same * _RIVAL * views.rival(vectors, view))
        score = (_margin(cosine, background) * fit).max(axis=0).round(4)
        return matches._replace(score=score, kind=np.where(same, PARAPHRASE, TRANSLATION).astype(np.uint8))

    def _texts(self, matches: Matches) -> pa.Array:
        spans = zip(map(self._excerpts.__getitem__, matches.excerpt), matches.start, matches.end, strict=True)
        return strings(each.text[start - each.offset : end - each.offset] for each, start, end in spans)


def _margin(cosine: np.ndarray, background: np.ndarray) -> np.ndarray:
    return np.clip((cosine - background) / (1 - background), 0, 1)
