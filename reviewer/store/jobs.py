"""Long work on a workspace: one at a time, reporting through files, so that any process can watch or stop it."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout

from reviewer.errors import ReviewerError, cause_of
from reviewer.progress import Progress, silent
from reviewer.writing.atomic import atomic_file, sweep

_REPORT_EVERY = 0.2
_START_WITHIN = 60


class Cancelled(ReviewerError):
    pass


@dataclass(frozen=True)
class Status:
    state: Literal["starting", "running", "done", "failed", "cancelled"]
    stage: str = "Starting"
    done: int = 0
    total: int = 0
    stage_started: float = 0.0
    reported: float = 0.0
    error: str = ""

    @property
    def active(self) -> bool:
        return self.state in ("starting", "running")

    @property
    def seconds_left(self) -> float | None:
        """In this stage, at its pace so far."""
        if not 0 < self.done <= self.total:
            return None
        return (self.reported - self.stage_started) * (self.total - self.done) / self.done


class Job:
    """One kind of long work, such as `scan`."""

    def __init__(self, workspace: Path, name: str) -> None:
        self._workspace, self._name = workspace, name
        self._status, self._lock, self._cancel, self._output = (
            workspace / "jobs" / f"{name}.{suffix}" for suffix in ("json", "lock", "cancel", "log")
        )

    @contextmanager
    def run(self, progress: Progress = silent) -> Iterator[Progress]:
        """Hold the job's lock, and give the work a `Progress` that records it and notices a cancellation."""
        lock = FileLock(self._lock)
        try:
            lock.acquire(timeout=0.5)  # `status` holds it for an instant.
        except Timeout:
            raise self._busy() from None
        except OSError as error:
            raise ReviewerError(f"Can't write in the workspace {self._workspace}: {error.strerror}.") from error
        status = Status("running")

        def report(stage: str, done: int, total: int) -> None:
            nonlocal status
            progress(stage, done, total)
            moment = time.time()
            if stage != status.stage or moment - status.reported >= _REPORT_EVERY:
                started = status.stage_started if stage == status.stage else moment
                self._write(status := Status("running", stage, done, total, started, moment))
                if self._cancel.exists():
                    raise Cancelled(f"The {self._name} was cancelled.")

        try:
            if (earlier := self._read()) is None or earlier.state != "starting":
                self._cancel.unlink(missing_ok=True)
            for below in ("", "*/", "*/*/"):
                sweep(self._workspace, below)
            self._write(status)
            yield report
            self._write(replace(status, state="done"))
        except BaseException as error:
            with suppress(ReviewerError):  # A full disk must not hide the first cause.
                state: Literal["cancelled", "failed"]
                state = "cancelled" if isinstance(error, Cancelled | KeyboardInterrupt) else "failed"
                self._write(replace(status, state=state, error=self._cause(error)))
            raise
        finally:
            lock.release()

    def start(self, module: str, arguments: Sequence[str]) -> None:
        """Run a module in a process of its own, which outlives the caller and must enter `run`."""
        if (status := self.status()) and status.active:
            raise self._busy()
        self._write(Status("starting", reported=time.time()))
        self._cancel.unlink(missing_ok=True)
        with self._output.open("wb") as output:
            command = [sys.executable, "-P", "-m", module, *arguments]
            subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True)

    def cancel(self) -> None:
        with atomic_file(self._cancel) as path:
            path.touch()

    def status(self) -> Status | None:
        """None if it never ran."""
        status = self._read()
        if (
            not status
            or not status.active
            or (status.state == "starting" and time.time() < status.reported + _START_WITHIN)
        ):
            return status
        try:
            with FileLock(self._lock, timeout=0):
                status = self._read()
        except OSError:  # Held by the work, or in a workspace that can't be written.
            return status
        killed = f"The {self._name} was stopped before it finished. Run it again to go on."
        return replace(status, state="failed", error=killed) if status and status.active else status

    def _read(self) -> Status | None:
        with suppress(OSError, ValueError, TypeError):
            return Status(**json.loads(self._status.read_bytes()))
        return None

    def _write(self, status: Status) -> None:
        with atomic_file(self._status) as path:
            path.write_text(json.dumps(asdict(status)))

    def _cause(self, error: BaseException) -> str:
        if isinstance(error, KeyboardInterrupt):
            return f"The {self._name} was interrupted. Run it again to go on."
        return cause_of(error) or f"The {self._name} failed: {error!r}"

    def _busy(self) -> ReviewerError:
        return ReviewerError(f"Another {self._name} is running in {self._workspace}. Wait for it, or cancel it.")
