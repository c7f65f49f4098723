"""Files that can be rebuilt. They get new names each time, and one rename of a pointer file publishes them all."""

import hashlib
import json
import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import pyarrow as pa
import pyarrow.parquet as pq
import xxhash

from reviewer.writing.atomic import atomic_file, writing

Loaded = TypeVar("Loaded")

UNREADABLE = (OSError, ValueError, KeyError, TypeError, AttributeError)
"""What reading a damaged file can raise."""


class Published:
    """The pointer holds a format, a record of how the files were made, and each file's name and checksum by role."""

    def __init__(self, pointer: Path, folder: Path, stored_format: int) -> None:
        self._pointer, self._folder, self._format = pointer, folder, stored_format

    def version(self) -> bytes | None:
        """Changes with each publication. None before the first."""
        try:
            return self._pointer.read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return None

    @contextmanager
    def drafting(self) -> Iterator[None]:
        """For whoever holds the job's lock. What is not published is swept away, and so is what a killed job left."""
        self._sweep()
        try:
            with writing(self._folder):
                self._folder.mkdir(parents=True, exist_ok=True)
                yield
        finally:
            self._sweep()

    def new(self, role: str) -> Path:
        return self._folder / f"{uuid.uuid4().hex[:12]}-{role}"

    def write(self, role: str, table: pa.Table) -> Path:
        """Not synced: after a power cut its checksum fails, and it is rebuilt."""
        path = self.new(role)
        if role.endswith(".parquet"):
            pq.write_table(table, path, compression="none", use_dictionary=False, write_statistics=False)
        else:
            with pa.ipc.new_file(str(path), table.schema) as writer:
                writer.write_table(table.unify_dictionaries())
        return path

    def publish(self, record: dict[str, Any], paths: dict[str, Path], keep_others: bool = False) -> None:
        files = (self._files() if keep_others else {}) | {role: _entry(path) for role, path in paths.items()}
        with atomic_file(self._pointer) as path:
            path.write_text(json.dumps({"format": self._format, "record": record, "files": files}, indent=1))

    def load(
        self, read: Callable[[Any, dict[str, Path]], Loaded], damaged: Callable[[str, Any], Exception]
    ) -> Loaded | None:
        """`read` takes the record and the paths. `damaged` takes a cause and whatever there is of the record."""
        while (version := self.version()) is not None:
            record = None
            try:
                stored = json.loads(version)
                record = stored["record"]
                if stored["format"] != self._format:
                    raise ValueError("another version of reviewer made it")
                return read(record, {role: self._checked(file) for role, file in stored["files"].items()})
            except UNREADABLE as error:
                if self.version() == version:  # Else a job published, and swept, while we were reading.
                    raise damaged(str(error), record) from error
        return None

    def _checked(self, file: dict[str, Any]) -> Path:
        path = self._folder / file["name"]
        if _entry(path) != file:
            raise ValueError(f"{path} is damaged")
        return path

    def _files(self) -> dict[str, dict[str, str]]:
        with suppress(*UNREADABLE):
            files = json.loads(self.version() or b"")["files"]
            return {role: {key: file[key] for key in ("name", "checksum")} for role, file in files.items()}
        return {}

    def _sweep(self) -> None:
        published = {file["name"] for file in self._files().values()}
        for path in self._folder.glob("[0-9a-f]" * 12 + "-*"):
            with suppress(OSError):  # Windows can't remove what the app has mapped. The next job does.
                if path.name not in published:
                    shutil.rmtree(path) if path.is_dir() else path.unlink()


def stored_table(path: Path) -> pa.Table:
    """An Arrow file is mapped, so that reading one row does not load the others."""
    if path.suffix == ".parquet":
        with pq.ParquetFile(path) as parquet:
            return parquet.read()
    return pa.ipc.open_file(pa.memory_map(str(path))).read_all()


def _entry(path: Path) -> dict[str, str]:
    with path.open("rb") as file:
        return {"name": path.name, "checksum": hashlib.file_digest(file, xxhash.xxh3_64).hexdigest()}
