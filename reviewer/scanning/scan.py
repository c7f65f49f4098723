"""What a scan leaves behind: documents, their different texts, scored candidates and a record."""

from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import pyarrow as pa
import xxhash

from reviewer.arrays import positions, to_numpy, whole
from reviewer.errors import ReviewerError
from reviewer.reading.files import typed_path
from reviewer.reading.options import ReadOptions, Source
from reviewer.scanning.pairs import Channel, Pairs, measure, pair_ends, pair_keys
from reviewer.settings import ScanSettings
from reviewer.text.sources import MatchTexts


class Texts(NamedTuple):
    """One entry for each different match text, in digest order. Pairs refer to these by number."""

    digest: np.ndarray
    representative: np.ndarray
    """The row of the document that stands for the text's exact copies."""
    tokens: np.ndarray
    length: np.ndarray
    """In bytes."""
    language: np.ndarray
    pivot: np.ndarray
    """bool: members of an oversized bucket were compared with this text, and not with each other."""


class EngineFile(NamedTuple):
    """What another engine found, to be rescored instead of searching for candidates."""

    kind: Literal["pairs", "clusters"]
    path: str

    @classmethod
    def given(cls, pairs: str | Path | None, clusters: str | Path | None) -> "EngineFile | None":
        if pairs and clusters:
            raise ReviewerError("Give the other engine's pairs or its clusters, not both.")
        path = pairs or clusters
        return cls("pairs" if pairs else "clusters", str(typed_path(path).absolute())) if path else None


@dataclass(frozen=True)
class Record:
    """How a scan was made, and what it could not see."""

    settings: ScanSettings
    options: ReadOptions
    sources: tuple[Source, ...]
    inputs: list[str]
    asked: ReadOptions
    """The files, folders and globs as they were named, and the options before any guess: how to scan again."""
    started: str
    semantic: Literal["off", "pending", "fast", "full"]
    """The mode that ran. `pending` while it runs, and after it failed or was cancelled."""
    counts: dict[str, int] = field(default_factory=dict)
    skipped: list[dict[str, Any]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    engine_file: EngineFile | None = None

    @property
    def paths(self) -> list[Path]:
        """What was read, which no output may replace."""
        return [Path(each.path) for each in (*self.sources, self.engine_file) if each]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Record":
        parts: dict[str, Any] = {
            "settings": ScanSettings(**stored["settings"]),
            "options": ReadOptions(**stored["options"]),
            "asked": ReadOptions(**stored["asked"]),
            "sources": tuple(Source(**source) for source in stored["sources"]),
            "engine_file": EngineFile(*stored["engine_file"]) if stored.get("engine_file") else None,
        }
        return cls(**stored | parts)


@dataclass(frozen=True, eq=False)
class Scan:
    documents: pa.Table
    """In input order: `id`, `text`, `digest` (of the original text), `text_number` and `rank`."""
    columns: pa.Table
    """The input's other columns."""
    texts: Texts
    pairs: Pairs
    record: Record

    @property
    def size(self) -> int:
        return self.documents.num_rows

    @property
    def embedded(self) -> bool:
        """Whether the semantic stage ran to its end."""
        return self.record.semantic in ("fast", "full")

    @cached_property
    def ids(self) -> pa.Array:
        return whole(self.documents["id"])

    @cached_property
    def originals(self) -> pa.Array:
        return whole(self.documents["text"])

    @cached_property
    def digests(self) -> np.ndarray:
        return to_numpy(self.documents["digest"])

    @cached_property
    def text_of(self) -> np.ndarray:
        """int32[documents]: each one's text number, or -1 if it is empty."""
        return to_numpy(self.documents["text_number"])

    @cached_property
    def ranks(self) -> np.ndarray:
        """Each document's place in an order that does not depend on the input's: by text digest, then id."""
        return to_numpy(self.documents["rank"])

    @cached_property
    def copies(self) -> np.ndarray:
        """How many documents have each text."""
        return np.bincount(self.text_of + 1, minlength=len(self.texts.digest) + 1)[1:]

    @cached_property
    def pair_keys(self) -> np.ndarray:
        return self.pairs.keys

    @cached_property
    def fingerprint(self) -> str:
        """Equal for two scans that found the same candidates with the same scores, whatever the row order."""
        state = xxhash.xxh3_128()
        for column in (self.texts.digest, *self.pairs):
            state.update(np.ascontiguousarray(column).data)
        return state.hexdigest()

    @cached_property
    def _by_digest(self) -> tuple[np.ndarray, np.ndarray]:
        order = np.argsort(self.digests)
        return self.digests[order], order

    def by_document(self, values: np.ndarray, empty: int = 0) -> np.ndarray:
        """A column of the texts as a column of the documents."""
        return np.append(values, np.array(empty, values.dtype))[self.text_of]

    def texts_with(self, digests: np.ndarray) -> np.ndarray:
        """The text number for each digest of an original text, or -1 if no document has it."""
        if not len(digests):
            return np.empty(0, np.int32)
        keys, order = self._by_digest
        at = positions(keys, digests)
        numbers = np.full(len(at), -1, np.int32)
        numbers[at >= 0] = self.text_of[order[at[at >= 0]]]
        return numbers

    def original(self, text: int) -> str:
        return self.originals[int(self.texts.representative[text])].as_py()

    def match_texts(self, numbers: np.ndarray) -> pa.Array:
        return self._matched.only(numbers).read()

    def score(self, keys: np.ndarray, channel: Channel = Channel.imported) -> Pairs:
        """Lexical scores and the guard for any pair keys, candidates or not."""
        numbers, local = np.unique(np.concatenate(pair_ends(keys)), return_inverse=True)
        pairs = measure(self._matched.only(numbers), pair_keys(*local.reshape(2, -1)), channel, self.record.settings)
        return pairs._replace(a=numbers[pairs.a], b=numbers[pairs.b])

    @property
    def _matched(self) -> MatchTexts:
        return MatchTexts(self.originals, self.texts.representative, self.texts.length, self.record.settings.strip_html)
