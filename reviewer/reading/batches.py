"""The one batch reader. Corpora, tables, previews and exports are all views on it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from reviewer.errors import ReviewerError
from reviewer.reading.batch import Batch
from reviewer.reading.columnar import read_columnar
from reviewer.reading.decoding import with_encoding
from reviewer.reading.delimited import read_delimited
from reviewer.reading.files import find_sources
from reviewer.reading.json_array import read_json
from reviewer.reading.limits import MB
from reviewer.reading.options import ReadOptions, Source
from reviewer.reading.plain import read_document, read_lines

BATCH_BYTES = 4 * MB


def open_sources(inputs: Sequence[str | Path], options: ReadOptions) -> tuple[list[Source], list[str]]:
    """The input files, each with the user's overrides."""
    with reading("The input"):
        sources, notes = find_sources([inputs] if isinstance(inputs, str | Path) else inputs, options.format)
    overrides = {name: getattr(options, name) for name in ("encoding", "delimiter", "sheet", "header_row")}
    return [replace(source, **overrides) for source in sources], notes


def read_batches(
    source: Source, *, skip_bad_rows: bool, wanted: Sequence[str] = (), batch_bytes: int = BATCH_BYTES
) -> Iterator[Batch]:
    """A file's rows. Names in `wanted` help to find the header and the sheet."""
    with reading(source.name, source.format):
        notes: list[str] = []
        if source.format not in ("parquet", "arrow", "xlsx"):
            source, notes = with_encoding(source)
        for batch in _by_format(source, wanted, batch_bytes):
            if not skip_bad_rows:
                refuse_bad_rows(batch)
            batch.notes, notes = notes + batch.notes, []
            yield batch


def refuse_bad_rows(batch: Batch, way_out: str = "Fix it, or give --skip-bad-rows.") -> None:
    if batch.skipped:
        bad = batch.skipped[0]
        unit = "row" if batch.source.format in ("parquet", "arrow") else "line"
        raise ReviewerError(f"{bad.file}, {unit} {bad.line}: {bad.cause}. {way_out}")


def _by_format(source: Source, wanted: Sequence[str], batch_bytes: int) -> Iterator[Batch]:
    match source.format:
        case "jsonl" | "json":
            return read_json(source, batch_bytes)
        case "csv" | "tsv":
            return read_delimited(source, batch_bytes, wanted)
        case "parquet" | "arrow":
            return read_columnar(source, batch_bytes)
        case "xlsx":
            from reviewer.reading.spreadsheet import read_spreadsheet

            return read_spreadsheet(source, wanted)
        case "txt":
            return read_lines(source, batch_bytes)
    return read_document(source)


@contextmanager
def reading(name: str, format: str = "a file") -> Iterator[None]:
    """Turns a missing, forbidden or damaged file into a message."""
    try:
        yield
    except (OSError, pa.ArrowException) as error:
        if isinstance(error, OSError) and error.strerror:
            raise ReviewerError(f"Can't read {error.filename or name}: {error.strerror}. Check the path.") from None
        cause = str(error).strip().partition("\n")[0][:200].rstrip(".")
        raise ReviewerError(
            f"{name} can't be read as {format} ({cause}). Fetch it again, or give its real --format."
        ) from None
