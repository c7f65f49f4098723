"""Writing chosen rows of a corpus as its input had them."""

import shutil
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from reviewer.arrays import strings, to_arrow
from reviewer.errors import ReviewerError
from reviewer.reading.batch import Batch
from reviewer.reading.batches import BATCH_BYTES, read_batches
from reviewer.reading.files import format_of
from reviewer.reading.limits import MB
from reviewer.reading.options import ReadOptions, Source
from reviewer.reading.values import free_name, named_table
from reviewer.writing.atomic import refuse_inputs, writing
from reviewer.writing.edits import cannot_replace, edited
from reviewer.writing.sinks import Sink, open_sink, text_file
from reviewer.writing.tables import write_table
from reviewer.writing.unchanged import changed, check_unchanged

_WITHOUT_COLUMNS = ("txt", "document", "html")
_COMPRESSED_SUFFIX = {None: "", "gzip": ".gz", "zstd": ".zst", "bz2": ".bz2"}


@dataclass(frozen=True)
class _Job:
    masks: Mapping[str, np.ndarray]
    extra: pa.Table | None
    texts: Mapping[int, str]
    text_rows: np.ndarray  # The keys of `texts`, sorted.
    skip_bad_rows: bool

    def texts_in(self, start: int, rows: int) -> dict[int, str]:
        low, high = np.searchsorted(self.text_rows, [start, start + rows])
        return {row - start: self.texts[row] for row in self.text_rows[low:high].tolist()}


def write_rows(
    sources: Sequence[Source],
    options: ReadOptions,
    outputs: Mapping[str, np.ndarray],
    folder: Path,
    *,
    extra: pa.Table | None = None,
    texts: Mapping[int, str] | None = None,
) -> list[Path]:
    """Writes the rows of each mask in `outputs`, and returns one path for each, in that order.

    Inputs of one layout share `<stem>.<extension>`. Documents and mixed inputs give a folder `<stem>` with a
    file for each input. `extra` holds columns to append, and `texts` a new text for some rows. Plain text has
    no columns, so there `extra` goes in `<stem>-annotations.jsonl`, and those paths are returned last.
    """
    _check_lengths(sources, outputs, extra)
    check_unchanged(sources)
    masks = {stem: np.asarray(mask, bool) for stem, mask in outputs.items()}
    written = [row for row in sorted(texts or ()) if any(mask[row] for mask in masks.values())]
    job = _Job(masks, extra, texts or {}, np.array(written, np.int64), options.skip_bad_rows)
    if extra is not None:
        job = replace(job, extra=_renamed(extra, _input_columns(sources, job)))
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        paths = _write(sources, job, folder)
        if extra is not None and any(source.format in _WITHOUT_COLUMNS for source in sources):
            paths += _write_annotations(sources, job, folder)
    check_unchanged(sources)
    return paths


def _check_lengths(sources: Sequence[Source], masks: Mapping[str, np.ndarray], extra: pa.Table | None) -> None:
    if not sources:
        raise ReviewerError("This corpus was not read from files, so there is no format to write it in.")
    rows = sum(source.rows for source in sources)
    if any(len(each) != rows for each in (*masks.values(), *([] if extra is None else [extra]))):
        raise ValueError(f"Masks and extra columns must have one entry for each of the {rows} rows.")


def _batches(source: Source, job: _Job, batch_bytes: int = BATCH_BYTES) -> Iterator[Batch]:
    return read_batches(source, skip_bad_rows=job.skip_bad_rows, batch_bytes=batch_bytes)


def _input_columns(sources: Sequence[Source], job: _Job) -> set[str]:
    names: set[str] = set()
    for source in (source for source in sources if source.format not in _WITHOUT_COLUMNS):
        for batch in _batches(source, job):
            names.update(batch.table.column_names)
            if source.format not in ("json", "jsonl"):  # Only there can a column first appear further down.
                break
    return names | {name.partition(".")[0] for name in names}


def _renamed(extra: pa.Table, taken: set[str]) -> pa.Table:
    names = extra.column_names
    return extra.rename_columns([free_name(n, [*taken, *names]) if n in taken else n for n in names])


def _write(sources: Sequence[Source], job: _Job, folder: Path) -> list[Path]:
    together = _share_a_layout(sources, job)
    targets = {stem: folder / (stem + _suffix(sources[0]) * together) for stem in job.masks}
    refuse_inputs(list(targets.values()), [source.path for source in sources])
    if together:
        _write_files(sources, 0, job, targets)
        return list(targets.values())
    for target in targets.values():
        target.mkdir()
    start = 0
    for source in sources:
        paths = {stem: target / _name_below(source) for stem, target in targets.items()}
        if source.is_document:
            _write_document(source, start, job, paths)
        else:
            _write_files([source], start, job, paths)
        start += source.rows
    return list(targets.values())


def _name_below(source: Source) -> Path:
    """The source's name as the file system spells it, which `Source.name` may only approximate."""
    return Path(*Path(source.path).parts[-len(Path(source.name).parts) :])


def _share_a_layout(sources: Sequence[Source], job: _Job) -> bool:
    if any(source.is_document for source in sources) or len({source.format for source in sources}) > 1:
        return False
    return len(sources) == 1 or len({_layout(source, job) for source in sources}) == 1


def _layout(source: Source, job: _Job) -> Hashable:
    """What two files must have in common for their rows to go in one without a loss."""
    if source.format in ("jsonl", "txt"):
        return source.encoding, source.newline[-1]
    first = next(_batches(source, job, MB // 16))
    if source.format == "json":
        return source.encoding if first.before.strip() == b"[" else source.path
    if source.format in ("parquet", "arrow"):
        # An Arrow file has one dictionary for a column, and so can't take a second file's.
        alone = source.format == "arrow" and "dictionary<" in str(first.records.schema.types)
        return source.path if alone else tuple(first.records.schema.remove_metadata())
    return source.encoding, source.newline[-1], source.delimiter, source.spaced, tuple(first.table.column_names)


def _suffix(source: Source) -> str:
    path = Path(source.path)
    own = (path.with_suffix("") if source.compression else path).suffix.lower()
    known = format_of(Path("a" + own))
    fits = known == source.format or {known, source.format} == {"json", "jsonl"}
    return (own if fits and own != ".xlsm" else f".{source.format}") + _COMPRESSED_SUFFIX[source.compression]


def _write_files(sources: Sequence[Source], start: int, job: _Job, paths: Mapping[str, Path]) -> None:
    extra = None if sources[0].format in _WITHOUT_COLUMNS else job.extra
    sinks: dict[str, Sink] = {}
    with ExitStack() as files:
        for source in sources:
            end = start + source.rows
            if len(source.text) != 1 and job.texts_in(start, source.rows):
                raise cannot_replace(source, "its text is joined from several columns")
            for batch in _batches(source, job):
                rows = len(batch.table)
                if start + rows > end:
                    raise changed(source)
                more = None if extra is None else extra.slice(start, rows)
                records = edited(batch, more, job.texts_in(start, rows))
                for stem, path in paths.items():
                    if stem not in sinks:
                        path.parent.mkdir(parents=True, exist_ok=True)
                        schema = pa.schema([]) if extra is None else extra.schema
                        sinks[stem] = files.enter_context(open_sink(path, batch, schema))
                    sinks[stem](batch, records, job.masks[stem][start : start + rows])
                start += rows
            if start != end:
                raise changed(source)


def _write_document(source: Source, row: int, job: _Job, paths: Mapping[str, Path]) -> None:
    for path in (path for stem, path in paths.items() if source.rows and job.masks[stem][row]):
        path.parent.mkdir(parents=True, exist_ok=True)
        if row not in job.texts:
            shutil.copyfile(source.path, path)
        elif source.format == "html":
            raise cannot_replace(source, "its text is what is left without the markup")
        else:
            with text_file(path, source) as write:
                write(job.texts[row].encode())


def _write_annotations(sources: Sequence[Source], job: _Job, folder: Path) -> list[Path]:
    """The extra columns beside each row's input file and its number there."""
    assert job.extra is not None
    counts = [source.rows for source in sources]
    files = strings(source.name for source in sources).take(to_arrow(np.repeat(np.arange(len(counts)), counts)))
    numbers = to_arrow(np.concatenate([np.arange(1, count + 1) for count in counts]))
    extra = zip(job.extra.column_names, job.extra.columns, strict=True)
    table = named_table([("file", files), ("row", numbers), *extra], len(files))
    paths = [folder / f"{stem}-annotations.jsonl" for stem in job.masks]
    for path, mask in zip(paths, job.masks.values(), strict=True):
        write_table(table.filter(to_arrow(mask)), path)
    return paths
