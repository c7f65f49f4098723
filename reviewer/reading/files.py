"""From the names that a user gives to the files that are read."""

import glob
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import xxhash

from reviewer.errors import ReviewerError
from reviewer.language import later
from reviewer.reading.limits import MB
from reviewer.reading.options import FORMATS, Source

OUTPUT_MARKER = ".reviewer-output"
COMPRESSIONS = {".gz": "gzip", ".gzip": "gzip", ".zst": "zstd", ".zstd": "zstd", ".bz2": "bz2"}
_SUFFIXES = {
    "jsonl": (".jsonl", ".ndjson", ".jsonlines"),
    "json": (".json",),
    "csv": (".csv",),
    "tsv": (".tsv", ".tab"),
    "parquet": (".parquet", ".pq"),
    "arrow": (".arrow", ".feather", ".ipc", ".arrows"),
    "xlsx": (".xlsx", ".xlsm"),
    "txt": (".txt", ".text"),
    "document": (".md", ".markdown", ".rst"),
    "html": (".html", ".htm", ".xhtml"),
}
_FORMAT_OF = {suffix: name for name, suffixes in _SUFFIXES.items() for suffix in suffixes}
_PROSE = ("txt", "document", "html")
_DATASET_PAPERS = ("readme", "license", "licence", "dataset_info", "dataset_infos", "dataset_dict", "state")


def find_sources(inputs: Sequence[str | Path], format: str | None) -> tuple[list[Source], list[str]]:
    """The files behind some paths, folders and globs, each once, and notes on those left out."""
    if format is not None and format not in FORMATS:
        raise ReviewerError(
            later(
                "There is no format {format!r}. Give --format one of: {formats}.",
                format=format,
                formats=", ".join(FORMATS),
            )
        )
    formats: dict[Path, str] = {}
    notes: list[str] = []
    for path in (path for name in inputs for path in _matches(name)):
        found = _in_folder(path, format, notes) if path.is_dir() else {path: _named_format(path, format)}
        formats.update(found)
    if not formats:
        raise ReviewerError(later("No input was given. Name a file, a folder or a glob."))
    root = os.path.commonpath([path.parent for path in formats])
    sources = [
        Source(str(path), _printable(path.relative_to(root).as_posix()), kind, _compression(path, kind))
        for path, kind in formats.items()
    ]
    return sources, notes


def typed_path(typed: str | Path) -> Path:
    """A path as a person gave it, with `~` for a home folder."""
    if "\0" in str(typed):
        raise ReviewerError(later("{typed!r} is not a path. Type it again.", typed=str(typed)))
    try:
        return Path(typed).expanduser()
    except RuntimeError:
        raise ReviewerError(later("No home folder is known for {typed}. Give the whole path.", typed=typed)) from None


def format_of(path: Path) -> str | None:
    plain = path.with_suffix("") if path.suffix.lower() in COMPRESSIONS else path
    return _FORMAT_OF.get(plain.suffix.lower())


def fingerprint(path: str) -> tuple[int, str]:
    """A file's size and the digest of its bytes."""
    digest, size = xxhash.xxh3_128(), 0
    with Path(path).open("rb", buffering=0) as file:
        while chunk := file.read(MB):
            digest.update(chunk)
            size += len(chunk)
    return size, digest.hexdigest()


def _matches(name: str | Path) -> list[Path]:
    name = str(name) if os.path.lexists(name) or not name else str(typed_path(name))
    found = [name] if os.path.lexists(name) else sorted(glob.glob(name, recursive=True))  # noqa: PTH207
    if not found:
        raise ReviewerError(later("No file matches {name!r}. Check the path.", name=name))
    return [Path(match).parent.resolve() / Path(match).name for match in found]


def _named_format(path: Path, format: str | None) -> str:
    if not path.is_file():
        raise ReviewerError(
            later("{path} is not a regular file. Save a pipe's output to a file and name that.", path=path)
        )
    if kind := format or format_of(path):
        return kind
    raise ReviewerError(
        later(
            "{name}: its extension names no format that can be read. Unpack or convert it, or give --format one "
            "of: {formats}.",
            name=path.name,
            formats=", ".join(FORMATS),
        )
    )


def _in_folder(folder: Path, format: str | None, notes: list[str]) -> dict[Path, str]:
    kinds = {path: format_of(path) for path in _walk(folder.resolve(), set())}
    if format:
        named = [path for path, kind in kinds.items() if kind == format != "document"]
        chosen = dict.fromkeys(named or kinds, format)
    else:
        chosen = {path: "document" if kind == "txt" else kind for path, kind in kinds.items() if kind}
        data = {path: kind for path, kind in chosen.items() if not _accompanies_data(path)}
        if any(kind not in _PROSE for kind in data.values()):
            chosen = data
    if not chosen:
        raise ReviewerError(
            later(
                "{folder} holds no file in a known format. To read each file as a text, use --format document.",
                folder=folder,
            )
        )
    if left_out := [_printable(path.name) for path in kinds if path not in chosen]:
        examples = ", ".join(left_out[:5]) + (", ..." if len(left_out) > 5 else "")
        notes.append(f"Files in {_printable(str(folder))} that were not read: {len(left_out):,} ({examples}).")
    return chosen


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """Visible files in name order, without the workspaces and exports that lie among them."""
    seen.add(folder.resolve())
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "~$")):
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and path.resolve() not in seen and not _is_ours(path):
            yield from _walk(path, seen)


def _is_ours(folder: Path) -> bool:
    return any((folder / name).exists() for name in ("review.sqlite", OUTPUT_MARKER))


def _accompanies_data(path: Path) -> bool:
    """A README or the like, or the copy of the rows that Hugging Face's `map` leaves in a saved dataset."""
    is_paper = path.stem.lower() in _DATASET_PAPERS and format_of(path) in (*_PROSE, "json")
    return is_paper or (path.match("cache-*.arrow") and path.with_name("dataset_info.json").exists())


def _compression(path: Path, format: str) -> str | None:
    # In `data.parquet.gz`, as pandas and Spark name it, only the pages inside are compressed.
    return None if format in ("parquet", "arrow", "xlsx") else COMPRESSIONS.get(path.suffix.lower())


def _printable(name: str) -> str:
    return os.fsencode(name).decode(errors="backslashreplace")
