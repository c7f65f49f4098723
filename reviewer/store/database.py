"""`review.sqlite` as a file: its schema, migrations and backups."""

import json
import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

import xxhash

from reviewer.errors import ReviewerError
from reviewer.language import later
from reviewer.writing.atomic import atomic_file

MIGRATIONS = (
    (
        """CREATE TABLE events (
            seq INTEGER PRIMARY KEY, op TEXT NOT NULL UNIQUE, at TEXT NOT NULL, who TEXT NOT NULL,
            kind TEXT NOT NULL, payload TEXT NOT NULL
        )""",
        "CREATE TABLE texts (digest TEXT PRIMARY KEY, text TEXT NOT NULL)",
        *(
            f"""CREATE TRIGGER {table}_no_{change} BEFORE {change} ON {table}
                BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END"""
            for table in ("events", "texts")
            for change in ("update", "delete")
        ),
    ),
)
"""Entry `n` takes a database from schema version `n` to `n + 1`. Released entries never change."""

_WAYS_OUT = {
    sqlite3.SQLITE_BUSY: "Close the program that holds it, and try again.",
    sqlite3.SQLITE_FULL: "Free some space, and try again.",
    sqlite3.SQLITE_IOERR: "See that the disk has room, and try again.",
    sqlite3.SQLITE_READONLY: "Make the workspace writable, or work on a copy.",
    sqlite3.SQLITE_CANTOPEN: "See that the workspace is writable, and that its disk has room.",
}
"""For the errors that are the surroundings' fault. Any other means a damaged file."""

BACKUPS_KEPT = 10
_BACKUP_BYTES_A_SECOND = 1_000_000  # Larger files are copied less often, so that saving a label stays quick.


class DamagedDatabase(ReviewerError):
    """The decisions can't be read. The file is left as it is, and `restore` brings back a backup."""


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._backups = path.parent / "backups"

    def backups(self) -> list[Path]:
        """Newest first."""
        return sorted(self._backups.glob("review-*.sqlite"), reverse=True)

    def check(self) -> bool:
        """Refuse a damaged or newer file untouched, and migrate an older one. False if there is none yet."""
        if not self.path.exists():
            if self.backups():
                raise self._damaged("it is missing")
            return False
        with self.connect() as connection:
            version = _version(connection)
            if version <= 0 or not _is_sound(connection):
                raise self._damaged("it fails SQLite's check" if version else "it has no schema")
            if version < len(MIGRATIONS):
                self._upgrade(connection)
        return True

    @contextmanager
    def connect(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(_open(self.path, "rw")) as connection:
                if (version := _version(connection)) > len(MIGRATIONS):
                    raise ReviewerError(
                        f"{self.path} has schema {version}, from a newer reviewer than this one "
                        f"(schema {len(MIGRATIONS)}). Upgrade reviewer to open it; nothing was changed."
                    )
                yield connection
        except sqlite3.DatabaseError as error:
            if way_out := _WAYS_OUT.get(getattr(error, "sqlite_errorcode", 0) & 0xFF):
                raise ReviewerError(f"Can't use {self.path}: {error}. {way_out}") from error
            raise self._damaged(str(error)[:80]) from error

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """All or nothing, and on disk when the block ends."""
        if not self.path.exists() and not self.check():
            self._create()
        with self.connect() as connection, connection:
            connection.execute("PRAGMA synchronous = EXTRA")  # Else a power cut could undo the last commit.
            connection.execute("BEGIN IMMEDIATE")
            yield connection
        with suppress(ReviewerError, OSError, sqlite3.Error):  # The decision is saved, whatever a backup does.
            self._back_up()

    def restore(self) -> Path:
        """Put the newest sound backup in the database's place, and set the present file aside beside it."""
        with suppress(DamagedDatabase):
            if not self.check() or _is_whole_file(self.path):
                raise ReviewerError(f"{self.path} is not damaged, so there is nothing to restore.")
        backup = next(filter(_is_whole_file, self.backups()), None)
        if backup is None:
            raise ReviewerError(f"There is no usable backup in {self._backups}. Nothing was changed.")
        with atomic_file(self.path) as fresh:
            shutil.copyfile(backup, fresh)
            for old in (self.path, Path(f"{self.path}-journal")):
                if old.exists():
                    old.rename(old.with_name(f"damaged-{datetime.now(UTC):%Y%m%dT%H%M%S%f}-{old.name}"))
        return backup

    def _create(self) -> None:
        """The file appears with its schema, so that an empty one can only be a damaged one."""
        from filelock import FileLock

        try:
            with FileLock(self.path.with_suffix(".lock")):
                if not self.path.exists():
                    with atomic_file(self.path) as fresh, closing(_open(fresh, "rwc")) as connection:
                        _migrate(connection)
        except (OSError, sqlite3.Error) as error:
            raise ReviewerError(f"Can't create {self.path}: {error}.") from error

    def _upgrade(self, connection: sqlite3.Connection) -> None:
        try:
            self._copy_to(self._backups / f"schema-{_version(connection)}.sqlite")
            _migrate(connection)
        except sqlite3.Error as error:
            raise ReviewerError(
                f"Can't bring {self.path} to schema {len(MIGRATIONS)}: {error}. Nothing was changed."
            ) from error

    def _back_up(self) -> None:
        """Refresh this hour's backup."""
        earlier = self.backups()
        if (
            earlier
            and 0 <= time.time() - earlier[0].stat().st_mtime < self.path.stat().st_size // _BACKUP_BYTES_A_SECOND
        ):
            return
        self._copy_to(self._backups / f"review-{datetime.now(UTC):%Y%m%dT%H}.sqlite")
        for old in self.backups()[BACKUPS_KEPT:]:
            old.unlink()

    def _copy_to(self, target: Path) -> None:
        """A damaged copy never takes a good one's place."""
        with atomic_file(target) as path:
            with self.connect() as source, closing(_open(path, "rwc")) as copy:
                copy.execute("PRAGMA journal_mode = OFF")
                source.backup(copy)
            if not _is_whole_file(path):
                raise self._damaged("it fails SQLite's check")

    def _damaged(self, cause: str) -> DamagedDatabase:
        way_out = "Run `reviewer restore` to bring back the latest backup." if self.backups() else "It has no backup."
        return DamagedDatabase(f"{self.path} is damaged ({cause}), and was left as it is. {way_out}")


def restored_message(backup: Path) -> str:
    return later("Restored {backup}. The damaged file was renamed, and is kept in the workspace.", backup=backup)


def _open(path: Path, mode: str) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.absolute().as_uri()}?mode={mode}", uri=True, timeout=30, isolation_level=None)


def _version(connection: sqlite3.Connection) -> int:
    return connection.execute("PRAGMA user_version").fetchone()[0]


def _migrate(connection: sqlite3.Connection) -> None:
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        for statements in MIGRATIONS[_version(connection) :]:
            for statement in statements:
                connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")


def _is_sound(connection: sqlite3.Connection) -> bool:
    return connection.execute("PRAGMA quick_check(1)").fetchone()[0] == "ok"


def _is_whole_file(path: Path) -> bool:
    """SQLite checks its own structure and not what the rows hold, so those are read too."""
    with suppress(sqlite3.Error, ValueError, TypeError, AttributeError), closing(_open(path, "ro")) as connection:
        for *_, payload in connection.execute("SELECT op, at, who, kind, payload FROM events"):
            json.loads(payload)
        texts = connection.execute("SELECT digest, text FROM texts")
        intact = all(xxhash.xxh64_hexdigest(text.encode()) == digest for digest, text in texts)
        return intact and _version(connection) > 0 and _is_sound(connection)
    return False
