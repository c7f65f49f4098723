"""A search on disk. Its files get new names each time, and one rename of `search.json` publishes them all."""

import json
import uuid
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from reviewer.arrays import table_of, to_numpy
from reviewer.errors import ReviewerError
from reviewer.leaks.excerpts import Excerpts
from reviewer.leaks.items import Item, item_texts, languages_of
from reviewer.leaks.matches import Matches
from reviewer.leaks.settings import Request
from reviewer.reading.files import fingerprint
from reviewer.reading.options import ReadOptions, Source
from reviewer.settings import SemanticMode
from reviewer.store.moves import Moves
from reviewer.text.digests import digests
from reviewer.writing.atomic import atomic_file, writing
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
    record: Record
    items: list[Item]
    paths: np.ndarray
    """Each item's, as in `item_index`."""
    matches: Matches
    excerpts: Excerpts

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
        self._folder = workspace / "leaks"
        self._pointer = self._folder / "search.json"

    def new_name(self) -> str:
        with writing(self._folder):
            self._folder.mkdir(parents=True, exist_ok=True)
        with suppress(ValueError, KeyError, TypeError):  # What a killed search left would pile up.
            self._remove_all_but(json.loads(version)["name"] if (version := self.version()) else "")
        return uuid.uuid4().hex[:12]

    def path(self, name: str, role: str) -> Path:
        return self._folder / f"{name}-{role}"

    def version(self) -> bytes | None:
        try:
            return self._pointer.read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return None

    def publish(self, name: str, record: Record, items: list[Item], paths: np.ndarray, matches: Matches) -> Searched:
        """The excerpts are already at `path(name, "excerpts.arrow")`."""
        table = table_of(matches._asdict())
        with atomic_file(self.path(name, "matches.arrow")) as path, pa.ipc.new_file(str(path), table.schema) as writer:
            writer.write_table(table)
        with atomic_file(self.path(name, "items.json")) as path:
            path.write_text(json.dumps({"items": items, "paths": paths.tolist()}))
        files = {
            role: fingerprint(str(self.path(name, role))) for role in ("excerpts.arrow", "matches.arrow", "items.json")
        }
        with atomic_file(self._pointer) as path:
            path.write_text(
                json.dumps({"format": FORMAT, "name": name, "files": files, "record": asdict(record)}, indent=1)
            )
        self._remove_all_but(name)
        return Searched(name, record, items, paths, matches, Excerpts(self.path(name, "excerpts.arrow")))

    def load(self) -> Searched | None:
        while (version := self.version()) is not None:
            try:
                return self._load(json.loads(version))
            except (OSError, ValueError, KeyError, TypeError) as error:
                if self.version() == version:  # Else a search published, and swept, while we were reading.
                    raise DamagedSearch(str(error), self._repeatable(version)) from error
        return None

    def _repeatable(self, version: bytes) -> Request | None:
        with suppress(ReviewerError, ValueError, KeyError, TypeError):
            record = Record.from_json(json.loads(version)["record"]).followed(self._folder.parent)
            check_unchanged(record.sources)
            return record.request
        return None

    def _remove_all_but(self, name: str) -> None:
        for old in set(self._folder.glob("????????????-*")) - set(self._folder.glob(f"{name}-*")):
            with suppress(OSError):  # Windows can't remove what the app has mapped. The next search does.
                old.unlink()

    def _load(self, stored: dict[str, Any]) -> Searched:
        if stored["format"] != FORMAT:
            raise ValueError("another version of reviewer made it")
        name = stored["name"]
        for role, expected in stored["files"].items():
            if list(fingerprint(str(self.path(name, role)))) != expected:
                raise ValueError(f"{self.path(name, role)} is damaged")
        benchmark = json.loads(self.path(name, "items.json").read_bytes())
        table = pa.ipc.open_file(self.path(name, "matches.arrow").read_bytes()).read_all()
        return Searched(
            name,
            Record.from_json(stored["record"]).followed(self._folder.parent),
            [Item(*each) for each in benchmark["items"]],
            np.array(benchmark["paths"], np.uint8),
            Matches(*map(to_numpy, table.columns)),
            Excerpts(self.path(name, "excerpts.arrow")),
        )
