"""A scan on disk. Its tables get new names each time, and one rename of `scan.json` publishes them all."""

import hashlib
import json
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
import xxhash

from reviewer.arrays import table_of, to_numpy
from reviewer.errors import ReviewerError
from reviewer.scanning.pairs import Pairs
from reviewer.scanning.scan import Record, Scan, Texts
from reviewer.writing.atomic import atomic_file

FORMAT = 1
"""Raised when tables or scores change, so that older ones are scanned again and not misread."""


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

    def publish(self, scan: Scan, only_pairs: bool = False) -> None:
        """`only_pairs` keeps the other tables of the scan published last."""
        # Documents are Arrow files, which are mapped, so that a page reads any text without loading them all.
        tables = {"pairs.parquet": table_of(scan.pairs._asdict())}
        if not only_pairs:
            tables["texts.parquet"] = table_of(scan.texts._asdict())
            tables |= {"documents.arrow": scan.documents, "columns.arrow": scan.columns}
        files = json.loads(self._pointer.read_bytes())["files"] if only_pairs else {}
        files |= {role: self._write(role, table) for role, table in tables.items()}
        with atomic_file(self._pointer) as path:
            path.write_text(json.dumps({"format": FORMAT, "record": scan.record.to_json(), "files": files}, indent=1))
        for old in set(self._folder.iterdir()) - {self._folder / file["name"] for file in files.values()}:
            with suppress(OSError):  # Windows can't remove what the app has mapped. The next scan does.
                old.unlink()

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
            tables = {role: self._read(file) for role, file in stored["files"].items()}
            texts = Texts(*(to_numpy(tables["texts.parquet"][name]) for name in Texts._fields))
            pairs = Pairs(*(to_numpy(tables["pairs.parquet"][name]) for name in Pairs._fields))
            return Scan(tables["documents.arrow"], tables["columns.arrow"], texts, pairs, record)
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise DamagedScan(str(error), record) from error

    def _write(self, role: str, table: pa.Table) -> dict[str, Any]:
        name = f"{uuid.uuid4().hex[:12]}-{role}"
        with atomic_file(self._folder / name) as path:
            if role.endswith(".parquet"):
                pq.write_table(table, path, compression="none", use_dictionary=False, write_statistics=False)
            else:
                with pa.ipc.new_file(str(path), table.schema) as writer:
                    writer.write_table(table.unify_dictionaries())
            return {"name": name, "checksum": _checksum(path)}

    def _read(self, file: dict[str, Any]) -> pa.Table:
        path = self._folder / file["name"]
        if _checksum(path) != file["checksum"]:
            raise ValueError(f"{path} is damaged")
        if path.suffix == ".parquet":
            with pq.ParquetFile(path) as parquet:
                return parquet.read()
        return pa.ipc.open_file(pa.memory_map(str(path))).read_all()


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_64).hexdigest()
