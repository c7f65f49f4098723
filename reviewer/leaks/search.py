"""Streaming documents past the benchmark. What stays in memory depends on the items and the hits alone."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviewer.arrays import strings, to_arrow, utf8_buffers
from reviewer.leaks.excerpts import Excerpts, Spool
from reviewer.leaks.item_index import ItemIndex, item_index
from reviewer.leaks.items import ITEM_LANGUAGES, Item, item_texts, languages_of
from reviewer.leaks.lexical import lexical_matches
from reviewer.leaks.matches import KINDS, NO_MATCHES, Matches, best_windows_of, joined, new_matches, pair_keys, ranks
from reviewer.leaks.settings import LeakSettings
from reviewer.leaks.thresholds import Thresholds
from reviewer.leaks.verdicts import Shown
from reviewer.progress import Progress, silent
from reviewer.store.log import text_key
from reviewer.text.digests import digests
from reviewer.text.tokens import tokenise
from reviewer.threads import Engine, in_threads, text_shards

if TYPE_CHECKING:
    from reviewer.leaks.nomination import Model

NEAR_MISSES = 5
"""How many lexical matches under the threshold each item keeps."""

_PLAINLY_THERE = 0.8  # From this lexical score on, the transformer has nothing to add.
_OPENING = 8  # Characters.


class Found(NamedTuple):
    matches: Matches
    paths: np.ndarray
    """Each item's, as in `item_index`."""
    counts: dict[str, int]
    dropped: list[float]
    """By language: the highest lexical score that was not kept."""


class Search:
    """Good for one `run`. The mode in `settings` must not be `auto`."""

    def __init__(
        self,
        items: Sequence[Item],
        settings: LeakSettings,
        thresholds: Thresholds,
        spool: Path,
        cache: Path | None = None,
        confirmed: Iterable[Shown] = (),
        progress: Progress = silent,
        engine: Engine = in_threads,
    ) -> None:
        progress("Indexing the benchmark", 0, 0)
        self._items, self._budget, self._progress = items, settings.token_budget, progress
        self._index = item_index(items)
        self._model = _load_model(items, self._index, settings, cache, progress)
        self._languages = languages_of(item_texts(items))
        self._keep_from = np.minimum(thresholds.table(), Thresholds().table())[self._languages, 0]
        self._confirmed = _by_document(confirmed, items)
        self._spool_path, self._engine = spool, engine
        self._hits: list[Matches] = []
        self._near, self._windows = NO_MATCHES, NO_MATCHES
        self._rows = self._bytes = self._wordless = 0
        self._dropped = np.zeros(len(ITEM_LANGUAGES))

    def run(self, batches: Iterable[tuple[pa.Array, pa.Array]], total_bytes: int = 0) -> Found:
        """`batches` are ids and texts."""
        with closing(Spool(self._spool_path)) as spool:
            for ids, texts in batches:
                self._add(ids, texts, spool, total_bytes)
        counts = {"documents": self._rows, "empty": self._wordless}
        parts = [*self._hits, self._near]
        if self._model:
            from reviewer.leaks.reader import Reader

            reader = Reader(self._model, len(self._items), Excerpts(self._spool_path), self._budget, self._progress)
            parts.append(reader.read(self._windows))
            counts |= reader.counts()
        return Found(joined(parts), self._index.entries.path[: len(self._items)], counts, self._dropped.tolist())

    def _add(self, ids: pa.Array, texts: pa.Array, spool: Spool, total_bytes: int) -> None:
        offsets, steps = utf8_buffers(texts)[1], text_shards(texts)
        done = self._bytes

        def report(*_: object) -> None:
            self._progress("Searching the corpus", min(done, total_bytes), total_bytes)

        lexical, windows = [], self._windows
        work, parts = partial(search_shard, self._index, self._model), (texts[step] for step in steps)
        if self._engine is not in_threads:  # A slice would be sent with the whole batch's buffer.
            found = self._engine(work, (pa.concat_arrays([part]) for part in parts))
        elif self._model and self._model.full:  # The transformer has its own threads.
            found = map(partial(work, progress=report), parts)
        else:
            found = in_threads(work, parts)
        for step, (in_words, in_meaning) in zip(steps, found, strict=True):
            first_row = self._rows + step.start
            lexical.append(in_words._replace(row=in_words.row + first_row))
            if in_meaning.size:
                windows = best_windows_of(joined([windows, in_meaning._replace(row=in_meaning.row + first_row)]))
            done = self._bytes + int(offsets[step.stop] - offsets[0])
            report()
        save = partial(spool.save, ids=ids, texts=texts, first_row=self._rows)
        matches = joined(lexical)
        sure = matches.score >= self._keep_from[matches.item]
        self._hits.append(save(joined([matches.take(sure), self._recalled(texts, matches.take(sure))])))
        self._near, self._windows = save(self._best_near_misses(matches.take(~sure))), save(windows)
        self._rows, self._bytes = self._rows + len(texts), done
        self._wordless += _without_words(texts)

    def _best_near_misses(self, new: Matches) -> Matches:
        near = joined([self._near, new])
        kept = ranks(near, near.item) < NEAR_MISSES
        np.maximum.at(self._dropped, self._languages[near.item[~kept]], near.score[~kept])
        return near.take(kept)

    def _recalled(self, texts: pa.Array, found: Matches) -> Matches:
        """Leaks that a person confirmed stay hits, even where this search would not find them."""
        if not self._confirmed:
            return NO_MATCHES
        keys, entries = digests(texts), []
        for row in np.flatnonzero(np.isin(keys, np.fromiter(self._confirmed, np.uint64))):
            text = texts[row].as_py()
            for item, shown in self._confirmed[int(keys[row])]:
                span = len(text[: shown.start].encode()), len(text[: shown.end].encode())
                entries.append((item, row, *span, KINDS.index(shown.kind), shown.score))
        item, row, start, end, kind, score = np.array(entries).reshape(-1, 6).T
        recalled = new_matches(item, row + self._rows, np.array([start, end]), score, kind, keys[row.astype(np.int64)])
        return recalled.take(~np.isin(pair_keys(recalled), pair_keys(found)))


def hit_pairs(
    items: Sequence[Item],
    texts: list[str],
    settings: LeakSettings,
    thresholds: Thresholds,
    cache: Path | None,
    progress: Progress,
) -> set[tuple[int, int]]:
    """The positions of the item and the text of each hit, for texts that fit in memory."""
    with TemporaryDirectory(prefix="reviewer-", ignore_cleanup_errors=True) as folder:
        search = Search(items, settings, thresholds, Path(folder, "excerpts.arrow"), cache, (), progress)
        column = strings(texts)
        matches = search.run([(to_arrow(np.arange(len(texts))), column)], column.nbytes).matches
    hits = matches.take(thresholds.lead(matches, languages_of(item_texts(items))) >= 0)
    return set(zip(hits.item.tolist(), hits.row.tolist(), strict=True))


def search_shard(
    index: ItemIndex, model: "Model | None", texts: pa.Array, progress: Progress = silent
) -> tuple[Matches, Matches]:
    """Lexical matches, and windows for the transformer. A pure function of the benchmark and the texts."""
    lexical = lexical_matches(index, texts)
    if model is None:
        return lexical, NO_MATCHES
    from reviewer.leaks.nomination import window_matches

    return lexical, window_matches(model, texts, lexical.take(lexical.score >= _PLAINLY_THERE), progress)


def _without_words(texts: pa.Array) -> int:
    """How many texts have no token. Nearly all others show one at once."""
    openings = tokenise(pc.utf8_slice_codeunits(texts, 0, _OPENING)).offsets
    doubtful = texts.filter(to_arrow(np.diff(openings) == 0))
    return int(np.count_nonzero(np.diff(tokenise(doubtful).offsets) == 0))


def _load_model(
    items: Sequence[Item], index: ItemIndex, settings: LeakSettings, cache: Path | None, progress: Progress
) -> "Model | None":
    if settings.semantic == "off":
        return None
    progress("Loading the model", 0, 0)
    from reviewer.leaks.nomination import Model
    from reviewer.leaks.views import item_views
    from reviewer.semantic.encoder import load_encoder

    encoder = load_encoder(settings.model)
    views = item_views(items, index, encoder, cache, progress)
    return None if views is None else Model(encoder, views, settings.semantic == "full", cache)


def _by_document(confirmed: Iterable[Shown], items: Sequence[Item]) -> dict[int, list[tuple[int, Shown]]]:
    numbers: dict[str, list[int]] = defaultdict(list)
    by_document: dict[int, list[tuple[int, Shown]]] = defaultdict(list)
    for number, item in enumerate(items):
        numbers[text_key(item.text)].append(number)
    for shown in confirmed:
        by_document[int(shown.document, 16)] += [(number, shown) for number in numbers[shown.key[0]]]
    return by_document
