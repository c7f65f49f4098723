"""A search on disk, published by `search.json`."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from reviewer.arrays import table_of, to_numpy
from reviewer.errors import ReviewerError
from reviewer.leaks.excerpts import Excerpts
from reviewer.leaks.item_index import UNSCANNED
from reviewer.leaks.items import Item, item_texts, languages_of
from reviewer.leaks.matches import Matches
from reviewer.leaks.settings import LeakSettings, Request
from reviewer.reading.options import ReadOptions, Source
from reviewer.settings import SemanticMode
from reviewer.store.moves import Moves
from reviewer.store.published import UNREADABLE, Published, stored_table
from reviewer.text.digests import digests
from reviewer.writing.unchanged import check_unchanged

FORMAT = 1
"""Raised when tables or scores change, so that older ones are searched again and not misread."""


@dataclass(frozen=True)
class Record:
    request: Request
    started: str
    semantic: SemanticMode
    """The mode that ran: never `auto`."""
    columns: dict[str, dict[str, Any]]
    """By benchmark file."""
    options: ReadOptions
    sources: list[Source]
    integer_ids: bool
    skipped: list[dict[str, Any]]
    notes: list[str]
    counts: dict[str, int]
    dropped: list[float]
    """By language: the highest lexical score that was not kept."""

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Record":
        return replace(
            cls(**stored),
            request=Request.from_json(stored["request"]),
            options=ReadOptions(**stored["options"]),
            sources=[Source(**each) for each in stored["sources"]],
        )

    def followed(self, workspace: Path) -> "Record":
        """With the paths that its inputs have now."""
        moves = Moves(workspace, self.sources)
        benchmarks, corpus = (list(map(moves.path, each)) for each in (self.request.benchmarks, self.request.corpus))
        return replace(
            self,
            request=replace(self.request, benchmarks=benchmarks, corpus=corpus),
            columns={moves.path(path): columns for path, columns in self.columns.items()},
            sources=moves.sources(self.sources),
        )

    @property
    def settings(self) -> LeakSettings:
        """Those that were asked for, in the mode that ran."""
        return replace(self.request.settings, semantic=self.semantic)

    @property
    def files(self) -> list[str]:
        """Of the corpus, in the order in which they were read."""
        return [source.path for source in self.sources]

    @property
    def paths(self) -> list[str]:
        """The files that no output may replace."""
        return [*self.columns, *self.files]


@dataclass(frozen=True)
class Searched:
    name: str
    """Different for every search."""
    record: Record
    items: list[Item]
    paths: np.ndarray
    """Each item's, as in `item_index`."""
    matches: Matches
    excerpts: Excerpts

    @property
    def unscanned(self) -> np.ndarray:
        """bool[items]."""
        return self.paths == UNSCANNED

    @property
    def unscanned_items(self) -> list[Item]:
        return [self.items[number] for number in np.flatnonzero(self.unscanned)]

    @cached_property
    def languages(self) -> np.ndarray:
        return languages_of(item_texts(self.items))

    @cached_property
    def item_digests(self) -> np.ndarray:
        return digests(item_texts(self.items))


class DamagedSearch(ReviewerError):
    """`request` rebuilds it. There is none if the corpus has changed, since that would be another search."""

    def __init__(self, cause: str, request: Request | None) -> None:
        super().__init__(f"The stored leak search can't be used: {cause}. Search again; verdicts are kept.")
        self.request = request


class SearchFiles:
    def __init__(self, workspace: Path) -> None:
        self._workspace, folder = workspace, workspace / "leaks"
        self._files = Published(folder / "search.json", folder, FORMAT)
        self.version = self._files.version
        self.self_test = folder / "self-test.json"

    @contextmanager
    def drafting(self) -> Iterator[Path]:
        """For whoever holds the search's lock: where to spool the excerpts."""
        with self._files.drafting():
            yield self._files.new("excerpts.arrow")

    def publish(self, record: Record, items: list[Item], paths: np.ndarray, matches: Matches, spool: Path) -> Searched:
        (benchmark := self._files.new("items.json")).write_text(json.dumps({"items": items, "paths": paths.tolist()}))
        table = self._files.write("matches.arrow", table_of(matches._asdict()))
        self._files.publish(asdict(record), {"excerpts.arrow": spool, "matches.arrow": table, "items.json": benchmark})
        return Searched(spool.name, record, items, paths, matches, Excerpts(spool))

    def load(self) -> Searched | None:
        return self._files.load(self._read, self._damaged)

    def _read(self, record: dict[str, Any], paths: dict[str, Path]) -> Searched:
        benchmark, spool = json.loads(paths["items.json"].read_bytes()), paths["excerpts.arrow"]
        return Searched(
            spool.name,
            Record.from_json(record).followed(self._workspace),
            [Item(*each) for each in benchmark["items"]],
            np.array(benchmark["paths"], np.uint8),
            Matches(*map(to_numpy, stored_table(paths["matches.arrow"]).columns)),
            Excerpts(spool),
        )

    def _damaged(self, cause: str, stored: Any) -> DamagedSearch:
        with suppress(ReviewerError, *UNREADABLE):
            record = Record.from_json(stored).followed(self._workspace)
            check_unchanged(record.sources)
            return DamagedSearch(cause, record.request)
        return DamagedSearch(cause, None)
