"""What people decided, as an append-only log. Undoing is one more event."""

import getpass
import json
import math
import sqlite3
import threading
import uuid
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import xxhash

from reviewer.errors import ReviewerError, printable
from reviewer.store.database import DamagedDatabase, Database

UNDO = "undo"


class Event(NamedTuple):
    seq: int
    op: str
    at: str
    who: str
    kind: str
    payload: dict[str, Any]


@dataclass(frozen=True)
class Entry:
    """An event to be. One whose `op` is already in the log is ignored, so a sender may repeat it freely."""

    kind: str
    payload: dict[str, Any]
    who: str = ""
    texts: Sequence[str] = ()
    """Original texts that the payload names by `text_key`."""
    op: str = field(default_factory=lambda: uuid.uuid4().hex)
    at: str = ""


def text_key(text: str) -> str:
    """A text's digest, as the log writes it."""
    return xxhash.xxh64_hexdigest(text.encode())


def key_of(digest: int) -> str:
    return f"{digest:016x}"


def digests_of(keys: Sequence[str]) -> np.ndarray:
    return np.frombuffer(bytes.fromhex("".join(keys)), ">u8").astype(np.uint64)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def local_user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return "unnamed"


class Log:
    """Safe to share between threads. Each read takes in what other processes have added."""

    def __init__(self, path: Path) -> None:
        self.database = Database(path)
        self.database.check()
        self._lock = threading.Lock()
        self._by_kind: dict[str, list[Event]] = {}
        self._last: tuple[int, str] = (0, "")

    def append(self, *entries: Entry) -> None:
        """Store the entries together. They are on disk when this returns."""
        with self.database.transaction() as connection:
            for entry in entries:
                _store_texts(connection, entry.texts)
                row = (
                    entry.op,
                    entry.at or now(),
                    printable(entry.who or local_user()),
                    entry.kind,
                    json.dumps(entry.payload),
                )
                connection.execute(
                    "INSERT INTO events (op, at, who, kind, payload) VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
                    row,
                )

    def undo(self, op: str, who: str = "") -> None:
        self.append(Entry(UNDO, {"op": op}, who))

    def events(self, *kinds: str, until: float = math.inf) -> list[Event]:
        """Those that have not been undone, oldest first. `until` gives them as they stood at that event."""
        with self._lock:
            self._catch_up()
            undone = {event.payload["op"] for event in self._by_kind.get(UNDO, []) if event.seq <= until}
            found = (event for kind in kinds for event in self._by_kind.get(kind, []))
            return sorted(event for event in found if event.seq <= until and event.op not in undone)

    def latest(self, kind: str) -> Event | None:
        return next(reversed(self.events(kind)), None)

    def revision(self) -> str:
        """Changes whenever the log does."""
        with self._lock:
            self._catch_up()
            return self._last[1]

    def texts(self, keys: Iterable[str]) -> dict[str, str]:
        wanted = sorted(set(keys))
        if not wanted:
            return {}
        with self.database.connect() as connection:
            query = "SELECT digest, text FROM texts WHERE digest IN (SELECT value FROM json_each(?))"
            return dict(connection.execute(query, [json.dumps(wanted)]))

    def _catch_up(self) -> None:
        if not self.database.path.exists() and not self.database.check():
            self._by_kind, self._last = {}, (0, "")
            return
        query = "SELECT seq, op, at, who, kind, payload FROM events WHERE seq >= ? ORDER BY seq"
        with self.database.connect() as connection:
            rows = connection.execute(query, self._last[:1]).fetchall()
            if rows and rows[0][:2] == self._last:
                del rows[0]
            elif self._last[0]:  # A backup was restored under us.
                self._by_kind, self._last = {}, (0, "")
                rows = connection.execute(query, [0]).fetchall()
        try:
            events = [Event(*row[:5], json.loads(row[5])) for row in rows]  # type: ignore[call-arg]
        except (TypeError, ValueError) as error:
            raise DamagedDatabase(
                f"{self.database.path} is damaged: an event can't be read. Run `reviewer restore`."
            ) from error
        for event in events:
            self._by_kind.setdefault(event.kind, []).append(event)
            self._last = event.seq, event.op


def _store_texts(connection: sqlite3.Connection, texts: Sequence[str]) -> None:
    for text in texts:
        key = text_key(text)
        stored = connection.execute("SELECT text FROM texts WHERE digest = ?", [key]).fetchone()
        if stored is None:
            connection.execute("INSERT INTO texts VALUES (?, ?)", [key, text])
        elif stored[0] != text:
            raise ReviewerError(f"Two different texts have the digest {key}, so this decision can't be stored.")
