"""A scan on disk. Its files get new names each time, and one rename of `scan.json` publishes them all."""

import hashlib
import json
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
import xxhash

from reviewer.arrays import from_utf8_buffers, offsets_of, table_of, to_arrow, to_numpy, utf8_buffers
from reviewer.errors import ReviewerError
from reviewer.scanning.pairs import Pairs
from reviewer.scanning.scan import Record, Scan, Texts
from reviewer.scratch import Stored
from reviewer.writing.atomic import atomic_file, writing

FORMAT = 1
"""Raised when tables or scores change, so that older ones are scanned again and not misread."""

_ORIGINALS = "originals.utf8"


class DamagedScan(ReviewerError):
    """The tables can't be trusted. Scanning again with `record` rebuilds them, and no decision is lost."""

    def __init__(self, cause: str, record: Record | None) -> None:
        super().__init__(f"The stored scan can't be used: {cause}. Scan again; labels and decisions are kept.")
        self.record = record


class ScanFiles:
    def __init__(self, workspace: Path) -> None:
        self._pointer = workspace / "scan.json"
        self._folder = workspace / "tables"

    def version(self) -> bytes | None:
        """Changes with each publication. None before the first."""
        try:
            return self._pointer.read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return None

    @contextmanager
    def drafting(self) -> Iterator[tuple[Path, Path]]:
        """For whoever holds the scan's lock: a file for the original texts, and a scratch folder.

        What has not been published is swept away afterwards, and so is what a killed scan left.
        """
        self._sweep()
        try:
            with writing(self._folder):
                (scratch := self._new("scratch")).mkdir(parents=True)
                (originals := self._new(_ORIGINALS)).touch()
                yield originals, scratch
        finally:
            self._sweep()

    def publish(self, scan: Scan, originals: Path | None) -> None:
        """Without `originals`, only the pairs are new, and the other files are those published last."""
        tables, files = {"pairs.parquet": table_of(scan.pairs._asdict())}, self._published()
        if originals:
            sizes = utf8_buffers(scan.originals)[1]
            documents = scan.documents.drop_columns("text").append_column("bytes", to_arrow(sizes[1:] - sizes[:-1]))
            # Arrow files and the texts are mapped, so that a page reads any row without loading them all.
            tables |= {"texts.parquet": table_of(scan.texts._asdict()), "documents.arrow": documents}
            tables["columns.arrow"], files = scan.columns, {_ORIGINALS: _entry(originals)}
        files |= {role: _entry(self._write(role, table)) for role, table in tables.items()}
        with atomic_file(self._pointer) as path:
            path.write_text(json.dumps({"format": FORMAT, "record": scan.record.to_json(), "files": files}, indent=1))

    def load(self) -> Scan | None:
        while (version := self.version()) is not None:
            try:
                return self._load(version)
            except DamagedScan:
                if self.version() == version:  # Else a scan published, and swept, while we were reading.
                    raise
        return None

    def _load(self, version: bytes) -> Scan:
        record = None
        try:
            stored = json.loads(version)
            record = Record.from_json(stored["record"])
            if stored["format"] != FORMAT:
                raise ValueError("another version of reviewer made it")
            paths = {role: self._checked(file) for role, file in stored["files"].items()}
            texts, pairs, documents, columns = (
                _read(paths[role]) for role in ("texts.parquet", "pairs.parquet", "documents.arrow", "columns.arrow")
            )
            offsets = offsets_of(to_numpy(documents["bytes"]))
            originals = from_utf8_buffers(Stored(paths[_ORIGINALS], "u1", (int(offsets[-1]),)).open(), offsets)
            return Scan(
                documents.drop_columns("bytes").add_column(1, "text", originals),
                columns,
                Texts(*(to_numpy(texts[name]) for name in Texts._fields)),
                Pairs(*(to_numpy(pairs[name]) for name in Pairs._fields)),
                record,
            )
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise DamagedScan(str(error), record) from error

    def _new(self, role: str) -> Path:
        return self._folder / f"{uuid.uuid4().hex[:12]}-{role}"

    def _write(self, role: str, table: pa.Table) -> Path:
        """Not synced: after a power cut its checksum fails, and it is rebuilt."""
        path = self._new(role)
        if role.endswith(".parquet"):
            pq.write_table(table, path, compression="none", use_dictionary=False, write_statistics=False)
        else:
            with pa.ipc.new_file(str(path), table.schema) as writer:
                writer.write_table(table.unify_dictionaries())
        return path

    def _checked(self, file: dict[str, Any]) -> Path:
        path = self._folder / file["name"]
        if _entry(path) != file:
            raise ValueError(f"{path} is damaged")
        return path

    def _published(self) -> dict[str, dict[str, str]]:
        with suppress(ValueError, KeyError, TypeError, AttributeError):
            files = json.loads(self.version() or b"")["files"]
            return {role: {key: file[key] for key in ("name", "checksum")} for role, file in files.items()}
        return {}

    def _sweep(self) -> None:
        published = {file["name"] for file in self._published().values()}
        for path in self._folder.glob("*"):
            with suppress(OSError):  # Windows can't remove what the app has mapped. The next scan does.
                if path.name not in published:
                    shutil.rmtree(path) if path.is_dir() else path.unlink()


def _entry(path: Path) -> dict[str, str]:
    with path.open("rb") as file:
        return {"name": path.name, "checksum": hashlib.file_digest(file, xxhash.xxh3_64).hexdigest()}


def _read(path: Path) -> pa.Table:
    if path.suffix == ".parquet":
        with pq.ParquetFile(path) as parquet:
            return parquet.read()
    return pa.ipc.open_file(pa.memory_map(str(path))).read_all()
