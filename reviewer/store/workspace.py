"""The workspace folder."""

import threading
from pathlib import Path

from reviewer.errors import ReviewerError
from reviewer.scanning.scan import Scan
from reviewer.settings import ScanSettings
from reviewer.store import policies
from reviewer.store.jobs import Job
from reviewer.store.log import Log
from reviewer.store.scan_files import ScanFiles

DATABASE = "review.sqlite"


class Workspace:
    """Opening one writes nothing: the folder appears with the first scan or decision."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).expanduser().absolute()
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
                self._loaded = version, self.files.load()
            return self._loaded[1]

    def settings(self) -> ScanSettings:
        """Those of the latest scan, else those that the policy was tuned under, else the defaults."""
        scan = self.scan()
        return scan.record.settings if scan else policies.current(self.log).settings or ScanSettings()

    def input_paths(self) -> list[Path]:
        """The files that no output may replace."""
        return scan.record.paths if (scan := self.scan()) else []

    def publish(self, scan: Scan, only_pairs: bool = False) -> None:
        self.files.publish(scan, only_pairs)
        with self._lock:
            self._loaded = self.files.version(), scan
