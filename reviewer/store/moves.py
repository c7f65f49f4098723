"""Finding inputs again after they were moved along with their workspace."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from reviewer.reading.options import Source


class Moves:
    """A stored path that is gone is sought by its ending, in the workspace and in each folder above it.

    With `/old/project/data/a.jsonl` gone and the workspace at `/new/project/review`, `/new/project/data/a.jsonl`
    is taken if it has the same size. Exports still compare its bytes with those that were scanned.
    """

    def __init__(self, workspace: Path, sources: Sequence[Source]) -> None:
        self._places = [workspace, *workspace.parents]
        self._folders: dict[Path, Path] = {}
        # One file speaks for its folder, since a corpus may have a million.
        for source in {source.path.rpartition(os.sep)[0]: source for source in sources}.values():
            path = Path(source.path)
            if not os.path.lexists(path) and self.path(source.path) == source.path:
                self._seek(path, source.size)

    def __bool__(self) -> bool:
        return bool(self._folders)

    def path(self, stored: str) -> str:
        """Where a file, folder or glob is now."""
        path = Path(stored)
        old = next((each for each in (path, *path.parents) if each in self._folders), None)
        return stored if old is None or os.path.lexists(path) else str(self._folders[old] / path.relative_to(old))

    def sources(self, sources: Sequence[Source]) -> list[Source]:
        return [replace(source, path=self.path(source.path)) for source in sources]

    def _seek(self, path: Path, size: int) -> None:
        for old in reversed(path.parents):  # The longest ending first.
            for new in self._places:
                if _size(new / path.relative_to(old)) == size:
                    self._folders[old] = new
                    return


def _size(path: Path) -> int | None:
    try:
        return path.stat().st_size
    except OSError:
        return None
