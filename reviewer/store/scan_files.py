"""A scan on disk, published by `scan.json`."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from reviewer.arrays import from_utf8_buffers, offsets_of, table_of, to_arrow, to_numpy, utf8_buffers
from reviewer.errors import ReviewerError
from reviewer.scanning.pairs import Pairs
from reviewer.scanning.scan import Record, Scan, Texts
from reviewer.scratch import Stored
from reviewer.store.published import UNREADABLE, Published, stored_table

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
        self._files = Published(workspace / "scan.json", workspace / "tables", FORMAT)
        self.version = self._files.version

    @contextmanager
    def drafting(self) -> Iterator[tuple[Path, Path]]:
        """For whoever holds the scan's lock: a file for the original texts, and a scratch folder."""
        with self._files.drafting():
            (scratch := self._files.new("scratch")).mkdir()
            (originals := self._files.new(_ORIGINALS)).touch()
            yield originals, scratch

    def publish(self, scan: Scan, originals: Path | None) -> None:
        """Without `originals`, only the pairs are new, and the other files are those published last."""
        tables, paths = {"pairs.parquet": table_of(scan.pairs._asdict())}, {}
        if originals:
            sizes = utf8_buffers(scan.originals)[1]
            documents = scan.documents.drop_columns("text").append_column("bytes", to_arrow(sizes[1:] - sizes[:-1]))
            # Arrow files and the texts are mapped, so that a page reads any row without loading them all.
            tables |= {"texts.parquet": table_of(scan.texts._asdict()), "documents.arrow": documents}
            tables["columns.arrow"], paths = scan.columns, {_ORIGINALS: originals}
        paths |= {role: self._files.write(role, table) for role, table in tables.items()}
        self._files.publish(scan.record.to_json(), paths, keep_others=not originals)

    def load(self) -> Scan | None:
        return self._files.load(_read, _damaged)


def _read(record: dict[str, Any], paths: dict[str, Path]) -> Scan:
    texts, pairs, documents, columns = (
        stored_table(paths[role]) for role in ("texts.parquet", "pairs.parquet", "documents.arrow", "columns.arrow")
    )
    offsets = offsets_of(to_numpy(documents["bytes"]))
    originals = from_utf8_buffers(Stored(paths[_ORIGINALS], "u1", (int(offsets[-1]),)).open(), offsets)
    return Scan(
        documents.drop_columns("bytes").add_column(1, "text", originals),
        columns,
        Texts(*(to_numpy(texts[name]) for name in Texts._fields)),
        Pairs(*(to_numpy(pairs[name]) for name in Pairs._fields)),
        Record.from_json(record),
    )


def _damaged(cause: str, record: Any) -> DamagedScan:
    with suppress(*UNREADABLE):
        return DamagedScan(cause, Record.from_json(record))
    return DamagedScan(cause, None)
