"""A leak search under thresholds and verdicts: a pure function of the three, so neither needs a new search."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from reviewer.arrays import positions, strings, table_of, to_arrow, whole
from reviewer.errors import ReviewerError
from reviewer.leaks import thresholds as stored_thresholds
from reviewer.leaks.items import ITEM_LANGUAGES
from reviewer.leaks.matches import KINDS, PARAPHRASE, Matches, pair_keys, ranks
from reviewer.leaks.stored import Searched, SearchFiles
from reviewer.leaks.thresholds import LAYER_OF, LAYERS, Suggestion, Thresholds, suggest
from reviewer.leaks.verdicts import (
    LEAK,
    TEMPLATE,
    UNREVIEWED,
    VERDICTS,
    Shown,
    Verdict,
    named,
    standing_verdicts,
    verdict_entry,
)
from reviewer.store.log import digests_of, key_of
from reviewer.store.workspace import Workspace

QUEUES = ("semantic hits", "near misses", "lexical hits")


@dataclass(frozen=True)
class LeakResult:
    workspace: Workspace
    searched: Searched
    thresholds: Thresholds
    verdicts: dict[tuple[str, str], Verdict]

    @classmethod
    def of(cls, workspace: Workspace, searched: Searched | None = None) -> "LeakResult":
        searched = searched or SearchFiles(workspace.path).load()
        if searched is None:
            raise ReviewerError(f"{workspace.path} has no leak search yet. Name a benchmark, and files with --corpus.")
        return cls(workspace, searched, stored_thresholds.current(workspace.log), standing_verdicts(workspace.log))

    def with_thresholds(self, thresholds: Thresholds) -> "LeakResult":
        return replace(self, thresholds=thresholds)

    @cached_property
    def matches(self) -> Matches:
        return standing_matches(self.searched.matches, self.searched.languages, self.thresholds)

    @cached_property
    def lead(self) -> np.ndarray:
        return self.thresholds.lead(self.matches, self.searched.languages)

    @cached_property
    def verdict(self) -> np.ndarray:
        """For each match: an index into `VERDICTS`, or `UNREVIEWED`."""
        return self._verdicts_on(self.matches)

    @cached_property
    def is_hit(self) -> np.ndarray:
        return np.where(self.verdict == UNREVIEWED, self.lead >= 0, self.verdict == LEAK)

    @cached_property
    def doubtful(self) -> np.ndarray:
        """Semantic hits that nobody has reviewed."""
        return self.is_hit & (self.verdict == UNREVIEWED) & (self.matches.kind >= PARAPHRASE)

    @cached_property
    def item_is_hit(self) -> np.ndarray:
        return np.bincount(self.matches.item[self.is_hit], minlength=len(self.searched.items)) > 0

    def lists(self) -> dict[str, np.ndarray]:
        """bool[matches], by name."""
        reviewed = self.verdict != UNREVIEWED
        return {"hits": self.is_hit, "near misses": ~self.is_hit & ~reviewed, "reviewed": reviewed}

    def removed(self, drop_unreviewed: bool) -> np.ndarray:
        """bool[matches]: the hits that an export acts on."""
        return self.is_hit & (drop_unreviewed | ~self.doubtful)

    def documents(self, which: np.ndarray) -> int:
        """How many documents hold these matches."""
        return len(np.unique(self.matches.row[which]))

    def hits(self) -> pa.Table:
        """`start` and `end` count characters of the document's original text."""
        return self.table(self.matches.take(self.is_hit))

    def table(self, matches: Matches) -> pa.Table:
        searched = self.searched
        doc_ids, items = whole(searched.excerpts.doc_ids(matches.excerpt)), to_arrow(matches.item)
        return table_of(
            {
                "item_id": self.item_ids.take(items),
                "doc_id": doc_ids.cast(pa.int64()) if searched.record.integer_ids else doc_ids,
                "kind": strings(KINDS).take(to_arrow(matches.kind)),
                "score": matches.score,
                "start": matches.start,
                "end": matches.end,
                "benchmark": strings(item.benchmark for item in searched.items).take(items),
                "verdict": named(self._verdicts_on(matches)),
            }
        )

    @cached_property
    def item_ids(self) -> pa.Array:
        ids = [item.id for item in self.searched.items]
        numbers = all(isinstance(each, int) and abs(each) < 2**63 for each in ids)
        return to_arrow(np.array(ids, np.int64)) if numbers else strings(map(str, ids))

    def summary(self) -> dict[str, Any]:
        """A hit counts once here, however often its item stands in its document."""
        items, record, once = self.searched.items, self.searched.record, self._once
        benchmark, unscanned = np.array([item.benchmark for item in items]), self.searched.unscanned

        def counts(members: np.ndarray) -> dict[str, Any]:
            mine = members[self.matches.item] & self.is_hit & once
            total, hit = int(members.sum()), int(self.item_is_hit[members].sum())
            return {
                "items": total,
                "items_hit": hit,
                "share_hit": hit / total,
                "items_unscanned": int(unscanned[members].sum()),
                "hits": int(mine.sum()),
                "kinds": dict(
                    zip(KINDS, np.bincount(self.matches.kind[mine], minlength=len(KINDS)).tolist(), strict=True)
                ),
            }

        reviewed = Counter(self.verdict[once].tolist())
        return counts(np.ones(len(items), bool)) | {
            "documents": int(record.counts["documents"]),
            "documents_hit": self.documents(self.is_hit),
            "unreviewed_semantic_hits": int((self.doubtful & once).sum()),
            "reviewed": {name: reviewed[code] for code, name in enumerate(VERDICTS)},
            "semantic": record.semantic,
            "benchmarks": {name: counts(benchmark == name) for name in dict.fromkeys(benchmark.tolist())},
        }

    def queue(self, name: str, skipped: Sequence[tuple[str, str]] = ()) -> np.ndarray:
        """Unreviewed matches, the nearest to their threshold first. Copies of one document stand in it once."""
        lexical, over = self.matches.kind < PARAPHRASE, self.lead >= 0
        wanted = np.flatnonzero(
            (over & ~lexical, ~over, over & lexical)[QUEUES.index(name)] & (self.verdict == UNREVIEWED)
        )
        pairs, first = np.unique(self._text_pairs(self.matches)[wanted], return_index=True)
        wanted = wanted[first[~np.isin(pairs, _key_digests(skipped))]]
        return wanted[np.argsort(abs(self.lead[wanted]), kind="stable")]

    def shown(self, match: int) -> Shown:
        item, _, start, end, score, kind, digest, row = (column[match].item() for column in self.matches)
        excerpt, over = self.searched.excerpts[row], bool(self.lead[match] >= 0)
        return Shown(self.searched.items[item], key_of(digest), *excerpt, start, end, KINDS[kind], score, over)

    def match_named(self, address: str) -> int | None:
        """The match whose key, joined, is `address`: the digests of its item and of its document."""
        if not re.fullmatch("[0-9a-f]{32}", address):
            return None
        in_document = np.flatnonzero(self.matches.digest == int(address[16:], 16)).tolist()
        return next((match for match in in_document if "".join(self.shown(match).key) == address), None)

    def suggestions(self) -> list[Suggestion]:
        """For each language and layer with verdicts. `template` argues neither way: such an item is suspect."""
        matches = self.matches
        best = ranks(matches, self._text_pairs(matches)) == 0
        judged, found = best & (self.verdict != UNREVIEWED) & (self.verdict != TEMPLATE), []
        for (language, layer), before in np.ndenumerate(self.thresholds.table()):
            cell = judged & (self.searched.languages[matches.item] == language) & (LAYER_OF[matches.kind] == layer)
            if cell.any():
                evidence = matches.score[cell], self.verdict[cell] == LEAK
                found.append(suggest(ITEM_LANGUAGES[language], LAYERS[layer], float(before), *evidence))
        return found

    def judge(self, judgements: Iterable[tuple[object, object, str]], who: str = "") -> "LeakResult":
        """Store verdicts, each an item's id, a document's id and one of `VERDICTS`. Returns the new result."""
        everything = self.table(self.matches)
        pairs = zip(*(map(str, everything[name].to_pylist()) for name in ("item_id", "doc_id")), strict=True)
        numbers, entries = {pair: number for number, pair in enumerate(pairs)}, []
        for item, document, verdict in judgements:
            if (str(item), str(document)) not in numbers:
                raise ReviewerError(
                    f"The search has no match of item {item} in document {document}. No verdict was stored."
                )
            entries.append(verdict_entry(self.shown(numbers[str(item), str(document)]), verdict, who))
        self.workspace.log.append(*entries)
        return replace(self, verdicts=standing_verdicts(self.workspace.log))

    def export(
        self, folder: str | Path, *, cut: bool = False, drop_unreviewed: bool = False, overwrite: bool = False
    ) -> dict[str, Any]:
        """Write the hits, the cleaned corpus, receipts, a report and a manifest, and return the manifest."""
        from reviewer.leaks.export import Removal, write_files
        from reviewer.writing.atomic import atomic_folder

        with atomic_folder(Path(folder), overwrite=overwrite, inputs=self.searched.record.paths) as draft:
            return write_files(self, Removal(cut, drop_unreviewed), draft)

    @cached_property
    def _once(self) -> np.ndarray:
        return ranks(self.matches, pair_keys(self.matches)) == 0

    def _text_pairs(self, matches: Matches) -> np.ndarray:
        return _pair_digest(self.searched.item_digests[matches.item], matches.digest)

    def _verdicts_on(self, matches: Matches) -> np.ndarray:
        keys = _key_digests(list(self.verdicts))
        codes, order = [VERDICTS.index(each.verdict) for each in self.verdicts.values()], np.argsort(keys)
        return np.append(np.array(codes, np.int64)[order], UNREVIEWED)[
            positions(keys[order], self._text_pairs(matches))
        ]


def standing_matches(matches: Matches, languages: np.ndarray, thresholds: Thresholds) -> Matches:
    """What speaks for each pair of an item and a document: its lexical hits, or else its one best match."""
    lead, pairs = thresholds.lead(matches, languages), pair_keys(matches)
    lexical_hit = (lead >= 0) & (matches.kind < PARAPHRASE)
    best = ranks(matches._replace(score=lead + lexical_hit), pairs) == 0
    kept = np.flatnonzero(lexical_hit | best)
    return matches.take(kept[np.lexsort((matches.start[kept], matches.row[kept], matches.item[kept]))])


def _pair_digest(items: np.ndarray, documents: np.ndarray) -> np.ndarray:
    return items * np.uint64(0x9E3779B97F4A7C15) + documents


def _key_digests(keys: Sequence[tuple[str, str]]) -> np.ndarray:
    return _pair_digest(digests_of([item for item, _ in keys]), digests_of([document for _, document in keys]))
