"""The first half of the semantic layers: while the corpus streams past, each item keeps its few best windows."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from reviewer.arrays import sorted_set, to_numpy
from reviewer.leaks.items import languages_of
from reviewer.leaks.matches import (
    PARAPHRASE,
    TRANSLATION,
    WINDOWS,
    Matches,
    best_windows_of,
    joined,
    new_matches,
    pair_keys,
)
from reviewer.leaks.units import Units, cut_units
from reviewer.leaks.views import Views, piece_counts
from reviewer.leaks.windows import Targets, Windows, best_windows
from reviewer.progress import Progress, silent
from reviewer.semantic.encoder import Encoder
from reviewer.semantic.vectors import embed
from reviewer.text.digests import digests

_BLOCK, _OVERLAP = 32_768, 512  # Units. A book's vectors would not fit in memory at once.
_FLOOR, _FOREIGN_FLOOR = 0.35, 0.1
_BARRIER = 1000  # Words. No window can hold a unit of this length.


class Model(NamedTuple):
    encoder: Encoder
    views: Views
    full: bool
    cache: Path | None


def window_matches(model: Model, texts: pa.Array, known: Matches, progress: Progress = silent) -> Matches:
    """Each item's best windows, except where it is `known` to be. A pure function of its arguments."""
    units, keys, pairs, parts = cut_units(texts), digests(texts), sorted_set(pair_keys(known)), []
    for start in range(0, len(units.words), _BLOCK - _OVERLAP):
        block = Units(*(column[start : start + _BLOCK] for column in units))
        for kind, found in _windows(model, block, block.texts(texts), pairs, progress):
            rows, span = block.document[found.first], np.array([block.start[found.first], block.end[found.last]])
            items = model.views.item[found.view]
            parts.append(new_matches(items, rows, span, found.cosine, np.full(len(rows), kind), keys[rows]))
    return best_windows_of(joined(parts))


def _windows(
    model: Model, units: Units, texts: pa.Array, known: np.ndarray, progress: Progress
) -> Iterator[tuple[int, Windows]]:
    """The transformer sees through languages. To the token table any text in the item's own script is nearer than
    a translation is, so there the windows in other scripts compete only among themselves.
    """
    distinct, views = pc.dictionary_encode(texts), model.views
    which = to_numpy(distinct.indices)
    if model.full:
        vectors = embed(distinct.dictionary, model.encoder, model.cache, progress)[which] * units.words[:, None]
        targets = Targets(views.vectors, views.words, views.item, known)
        yield PARAPHRASE, best_windows(units, vectors, targets, _FLOOR, WINDOWS)
        return
    counts = piece_counts(distinct.dictionary, model.encoder)
    targets = Targets(views.rough, views.words, views.item, known)
    yield PARAPHRASE, best_windows(units, views.table.vectors(counts)[which], targets, _FLOOR, WINDOWS)
    languages, lettered = languages_of(texts), to_numpy(pc.match_substring_regex(texts, r"\pL"))
    for language in np.unique(views.language):
        if (foreign := (languages != language) & lettered).any():
            yield TRANSLATION, _foreign_windows(views, language, units, counts[which], foreign, known)


def _foreign_windows(
    views: Views, language: int, units: Units, counts: sparse.csr_array, foreign: np.ndarray, known: np.ndarray
) -> Windows:
    """Of the other units, only the first after each foreign run is kept, to bar a window from going on."""
    kept, own = np.flatnonzero(foreign | np.roll(foreign, 1)), np.flatnonzero(views.language == language)
    barred = units._replace(words=np.where(foreign, units.words, np.float32(_BARRIER)))
    targets = Targets(views.bridged[own], views.words[own], views.item[own], known)
    vectors = views.bridge.vectors(counts[kept])
    found = best_windows(Units(*(column[kept] for column in barred)), vectors, targets, _FOREIGN_FLOOR, WINDOWS)
    return Windows(own[found.view], kept[found.first], kept[found.last], found.cosine)
