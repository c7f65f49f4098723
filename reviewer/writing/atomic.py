"""Outputs that appear whole or not at all, and never at the cost of a file that isn't ours."""

import json
import os
import platform
import secrets
import shutil
import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from reviewer.errors import ReviewerError
from reviewer.language import later
from reviewer.reading.files import OUTPUT_MARKER

_PARTIAL = ".reviewer-partial-"
_PARTIAL_HERE = f"{_PARTIAL}{zlib.crc32(os.fsencode(platform.node())):08x}-"
_ABANDONED_SECONDS = 7 * 24 * 3600


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turns a full disk or a read-only folder into a message."""
    try:
        yield
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else str(error).partition("\n")[0]
        raise ReviewerError(
            later("Can't write {path}: {cause}. Fix that, or choose another place.", path=path, cause=cause)
        ) from None


@contextmanager
def atomic_file(path: Path) -> Iterator[Path]:
    """Yields a temporary path with the same extension, which becomes `path` if all goes well."""
    with writing(path):
        target = Path(os.path.realpath(path))
        if target.exists() and not target.is_file():
            raise ReviewerError(later("{path} is not a regular file. Name a file to write.", path=path))
        target.parent.mkdir(parents=True, exist_ok=True)
        temporary = _temporary(target.parent, Path(path).suffix)
        try:
            yield temporary
            _sync(temporary)
            temporary.replace(target)
        finally:
            with suppress(OSError):
                temporary.unlink()


@contextmanager
def atomic_folder(path: Path, *, overwrite: bool = False, inputs: Sequence[str | Path] = ()) -> Iterator[Path]:
    """Yields a temporary folder whose content replaces the earlier output in `path` if all goes well.

    A hidden list of the files written tells later runs which are ours. Other files in the folder stay.
    """
    with writing(path):
        target = Path(os.path.realpath(path))
        if target.exists() and not target.is_dir():
            raise ReviewerError(later("{path} is a file. Name a folder to write into.", path=path))
        _check_earlier(target, overwrite, inputs)
        target.parent.mkdir(parents=True, exist_ok=True)
        temporary = _temporary(target if target.exists() else target.parent)
        sweep(temporary.parent)
        temporary.mkdir()
        try:
            yield temporary
            _seal(temporary)
            if target.exists():
                _move_into(temporary, target, _check_earlier(target, overwrite, inputs))
            else:
                temporary.rename(target)
        finally:
            shutil.rmtree(temporary, ignore_errors=True)


def refuse_inputs(paths: Sequence[Path], inputs: Sequence[str | Path]) -> None:
    """Refuses to replace a file that is an input under any name, or that a workspace can't do without."""
    existing = {_identity(path): path for path in paths if path.exists()}
    for path in (Path(os.path.realpath(path)) for path in paths):
        if path.suffix == ".sqlite" or (path.name == "scan.json" and path.with_name("tables").is_dir()):
            raise ReviewerError(later("{path} is a database or a workspace's record. Write somewhere else.", path=path))
    for each in map(Path, inputs if existing else ()):
        if each.exists() and (clash := existing.get(_identity(each))):
            raise ReviewerError(
                later("{clash} is an input, and inputs are never overwritten. Write somewhere else.", clash=clash)
            )


def sweep(folder: Path, below: str = "") -> None:
    """Removes what killed writers left in a folder, or in those of its subfolders that match `below`."""
    for path in list(folder.glob(f"{below}{_PARTIAL}*")):
        with suppress(OSError, ValueError):
            if _is_abandoned(path):
                shutil.rmtree(path) if path.is_dir() else path.unlink()


def _is_abandoned(path: Path) -> bool:
    """A writer on this machine is asked whether it lives. One elsewhere is given a week."""
    if os.name == "posix" and path.name.startswith(_PARTIAL_HERE):
        try:
            os.kill(int(path.name.removeprefix(_PARTIAL_HERE).partition("-")[0]), 0)
        except ProcessLookupError:
            return True
    return time.time() - path.stat().st_mtime > _ABANDONED_SECONDS


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


def _temporary(folder: Path, suffix: str = "") -> Path:
    return folder / f"{_PARTIAL_HERE}{os.getpid()}-{secrets.token_hex(6)}{suffix}"


def _files(folder: Path) -> list[str]:
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def _sync(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def _seal(folder: Path) -> None:
    names = _files(folder)
    (folder / OUTPUT_MARKER).write_text(json.dumps(names))
    for path in folder.iterdir():  # Not the files of a kept folder: thousands of syncs would take minutes.
        if path.is_file():
            _sync(path)


def _earlier_output(folder: Path) -> list[str]:
    try:
        names = [Path(name) for name in json.loads((folder / OUTPUT_MARKER).read_text())]
    except (FileNotFoundError, ValueError, TypeError):
        return []
    inside = [name for name in names if (folder / name).resolve().is_relative_to(folder)]
    return [name.as_posix() for name in inside if (folder / name).is_file()]


def _check_earlier(folder: Path, overwrite: bool, inputs: Sequence[str | Path]) -> list[str]:
    earlier = _earlier_output(folder)
    refuse_inputs([folder / name for name in earlier], inputs)
    if earlier and not overwrite:
        raise ReviewerError(
            later("{folder} holds earlier output. Give --overwrite, or choose another folder.", folder=folder)
        )
    return earlier


def _move_into(temporary: Path, target: Path, earlier: list[str]) -> None:
    """Swaps the files by renaming alone, and swaps them back if that fails.

    The earlier output leaves first and the manifest arrives last, so two runs' files are never mixed.
    """
    names = sorted(set(_files(temporary)) - {OUTPUT_MARKER}, key=lambda name: (name == "manifest.json", name))
    for name in sorted(set(names) - set(earlier)):
        if os.path.lexists(target / name):
            raise ReviewerError(
                later(
                    "{target} is not earlier output, so it is never overwritten. Choose another folder.",
                    target=target / name,
                )
            )
    aside = _temporary(temporary)
    leaving = sorted(earlier, key=lambda name: name != "manifest.json")
    leaving += [OUTPUT_MARKER] * (target / OUTPUT_MARKER).exists()
    moves = [(target / name, aside / name) for name in leaving]
    moves += [(temporary / name, target / name) for name in (OUTPUT_MARKER, *names)]
    _rename_all(moves)
    for folder in sorted({parent for name in earlier for parent in Path(name).parents[:-1]}, reverse=True):
        with suppress(OSError):
            (target / folder).rmdir()
    for folder in (path for path in temporary.iterdir() if path.is_dir() and path != aside):
        (target / folder.name).mkdir(exist_ok=True)


def _rename_all(moves: list[tuple[Path, Path]]) -> None:
    done = []
    try:
        for old, new in moves:
            new.parent.mkdir(parents=True, exist_ok=True)
            old.rename(new)
            done.append((old, new))
    except BaseException:
        for old, new in reversed(done):
            new.rename(old)
        raise
