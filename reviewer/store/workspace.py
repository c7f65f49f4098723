"""The workspace folder."""

import threading
from dataclasses import replace
from pathlib import Path

from reviewer.errors import ReviewerError, printable
from reviewer.reading.files import typed_path
from reviewer.scanning.scan import Record, Scan
from reviewer.settings import ScanSettings
from reviewer.store import policies
from reviewer.store.jobs import Job
from reviewer.store.log import Log
from reviewer.store.moves import Moves
from reviewer.store.scan_files import DamagedScan, ScanFiles
from reviewer.writing.unchanged import check_unchanged

DATABASE = "review.sqlite"


class Workspace:
    """Opening one writes nothing: the folder appears with the first scan or decision."""

    def __init__(self, path: str | Path) -> None:
        self.path = typed_path(path).absolute()
        if printable(str(self.path)) != str(self.path):  # Arrow can't map a file there.
            raise ReviewerError(f"The workspace's path, {self.path}, is not UTF-8. Name another folder with -w.")
        if self.path.is_file():
            raise ReviewerError(f"The workspace {self.path} is a file. Name a folder with -w.")
        self.log = Log(self.path / DATABASE)
        self.files = ScanFiles(self.path)
        self.scanning = Job(self.path, "scan")
        self.vectors = self.path / "vectors"
        self.inputs = self.path / "inputs"
        """Copies of what had no file of its own: uploads and DataFrames."""
        self._lock = threading.Lock()
        self._loaded: tuple[bytes | None, Scan | None] = None, None

    def scan(self) -> Scan | None:
        """The latest published scan, read once."""
        with self._lock:
            if (version := self.files.version()) != self._loaded[0]:
                self._loaded = version, self._load()
            return self._loaded[1]

    def settings(self) -> ScanSettings:
        """Those of the latest scan, else those that the policy was tuned under, else the defaults."""
        record = self._record()
        return record.settings if record else policies.current(self.log).settings or ScanSettings()

    def input_paths(self) -> list[Path]:
        """The files that no output may replace."""
        return record.paths if (record := self._record()) else []

    def publish(self, scan: Scan, originals: Path | None = None) -> None:
        self.files.publish(scan, originals)
        with self._lock:
            self._loaded = self.files.version(), scan

    def _load(self) -> Scan | None:
        try:
            scan = self.files.load()
        except DamagedScan as damage:
            damage.record = damage.record and self._followed(damage.record)
            _check_rebuildable(damage)
            raise
        if scan is None or (record := self._followed(scan.record)) is scan.record:
            return scan
        return replace(scan, record=record)

    def _record(self) -> Record | None:
        try:
            return scan.record if (scan := self.scan()) else None
        except DamagedScan as damage:
            return damage.record or getattr(damage.__cause__, "record", None)

    def _followed(self, record: Record) -> Record:
        """With the paths that its inputs have now."""
        if not (moves := Moves(self.path, record.sources)):
            return record
        engine = record.engine_file
        return replace(
            record,
            sources=tuple(moves.sources(record.sources)),
            inputs=list(map(moves.path, record.inputs)),
            engine_file=engine and engine._replace(path=moves.path(engine.path)),
        )


def _check_rebuildable(damage: DamagedScan) -> None:
    """Tables made from other rows would be another scan, and that is for the user to ask for."""
    try:
        check_unchanged(damage.record.sources if damage.record else ())
    except ReviewerError as error:
        raise DamagedScan(f"it is damaged, and {str(error).rpartition('. ')[0]}", None) from damage
