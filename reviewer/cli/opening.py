"""Opening the workspace that -w names."""

from pathlib import Path
from typing import TYPE_CHECKING

from reviewer.cli.output import progress_bars
from reviewer.errors import ReviewerError

if TYPE_CHECKING:
    from reviewer.results.result import Result
    from reviewer.store.workspace import Workspace


def open_workspace(path: Path, repair: bool = True) -> "Workspace":
    """One that exists: a mistyped -w must not pass for an empty workspace."""
    from reviewer.run import repaired
    from reviewer.store.workspace import Workspace

    if not path.exists():
        raise ReviewerError(f"There is no workspace at {path}. Run `reviewer scan FILE`, or name another with -w.")
    with progress_bars() as progress:
        return repaired(Workspace(path), progress) if repair else Workspace(path)


def open_result(workspace: Path) -> "Result":
    from reviewer.results.result import Result

    return Result.of(open_workspace(workspace))
