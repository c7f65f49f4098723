"""Reading a corpus, whole or in batches, and the smaller tables of pairs, labels and benchmarks."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pyarrow as pa

from reviewer.errors import ReviewerError
from reviewer.language import later
from reviewer.reading.assembly import Assembler, Corpus
from reviewer.reading.batch import Batch
from reviewer.reading.batches import BATCH_BYTES, open_sources, read_batches, reading, refuse_bad_rows
from reviewer.reading.documents import HEAD_ROWS, Documents, choose_roles, documents_of, take_head
from reviewer.reading.files import fingerprint
from reviewer.reading.formulas import unescape_table
from reviewer.reading.limits import MB
from reviewer.reading.names import find, listed
from reviewer.reading.options import ReadOptions, Skipped, Source
from reviewer.reading.texts import join_columns
from reviewer.reading.values import is_list, named_table, stack

_GUESS = ReadOptions()
_NO_SKIPPING = "Fix that row or remove it."
_MAX_FILES_A_BATCH = 2000


@dataclass
class Preview:
    rows: pa.Table
    columns: list[str]
    text: tuple[str, ...]
    id: str | None
    notes: list[str]


def read_corpus(
    inputs: Sequence[str | Path],
    options: ReadOptions = _GUESS,
    passed_through: Callable[[Documents], Documents] = lambda part: part,
) -> Corpus:
    """All the rows of some files, folders and globs. `passed_through` may move each batch's bulk out of memory."""
    sources, notes = open_sources(inputs, options)
    parts = list(map(passed_through, _read_documents(sources, options, BATCH_BYTES)))
    return Assembler(options, notes, len(sources) > 1, streamed=False).corpus(parts, last=True)


def stream_corpus(
    inputs: Sequence[str | Path], options: ReadOptions = _GUESS, batch_bytes: int = BATCH_BYTES
) -> Iterator[Corpus]:
    """The rows of `read_corpus`, in one batch or more, of which any may be empty.

    `sources`, `skipped` and `notes` add up over the batches: a file is listed in the batch where it ends.
    Each batch types its ids and columns by its own rows.
    """
    sources, notes = open_sources(inputs, options)
    assembler = Assembler(options, notes, len(sources) > 1, streamed=True)
    parts: list[Documents] = []
    size = 0
    for part in _read_documents(sources, options, batch_bytes):
        parts.append(part)
        size += part.texts.nbytes + part.columns.nbytes
        last = part.last and part.source.path == sources[-1].path
        if last or size >= batch_bytes // 2 or len(parts) >= _MAX_FILES_A_BATCH:
            yield assembler.corpus(parts, last)
            parts, size = [], 0


def read_table(
    path: str | Path,
    options: ReadOptions = _GUESS,
    required: Sequence[str] = (),
    skipped: list[Skipped] | None = None,
    notes: list[str] | None = None,
) -> pa.Table:
    """All columns of a file. The `required` ones are spelled as given, and are lists or text without nulls.

    Bad rows are skipped only for a caller that takes them in `skipped`, so that none vanishes unseen.
    `notes` takes what the user should be told, such as an encoding that was guessed.
    """
    tables = []
    for source in open_sources([path], options)[0]:
        if required and source.format == "txt":  # Excel's "Unicode Text" is TSV, and plain text has no columns.
            source = replace(source, format="tsv")
        lenient = replace(options, skip_bad_rows=options.skip_bad_rows or skipped is None)
        parts = []
        for batch in _read(source, lenient, BATCH_BYTES, required):
            if skipped is None:
                refuse_bad_rows(batch, _NO_SKIPPING)
            else:
                skipped += batch.skipped
            if notes is not None:
                notes += batch.notes
            parts.append(batch.table)
        tables.append(_with_required(stack(parts), source, required))
    return stack(tables)


def preview(inputs: Sequence[str | Path], options: ReadOptions = _GUESS, rows: int = 20) -> Preview:
    """The start of the first file (or the first documents of a folder), and the guesses for it."""
    sources, notes = open_sources(inputs, options)
    shown = [source for source in sources[:rows] if source.is_document] if sources[0].is_document else sources[:1]
    batches = (batch for source in shown for batch in _read(source, options, MB // 4))
    head, taken = take_head(batches, max(rows, HEAD_ROWS))
    roles = choose_roles(head[:HEAD_ROWS], taken[0].source, options)
    notes += [note for batch in taken for note in batch.notes]
    return Preview(head[:rows], head.column_names, roles.text, roles.id, notes)


def _read(source: Source, options: ReadOptions, batch_bytes: int, also: Sequence[str] = ()) -> Iterator[Batch]:
    wanted = [*options.text, *filter(None, [options.id]), *also]
    return read_batches(source, skip_bad_rows=options.skip_bad_rows, wanted=wanted, batch_bytes=batch_bytes)


def _with_required(table: pa.Table, source: Source, required: Sequence[str]) -> pa.Table:
    if source.format in ("csv", "tsv"):
        table = unescape_table(table)
    if not table.num_columns and not len(table):
        table = named_table([(name, pa.nulls(0)) for name in required], 0)
    for name in required:
        found = find(name, table.column_names)
        if found is None:
            raise ReviewerError(
                later(
                    "{file} has no column {column!r}. It needs {required}, and has {column_names}.",
                    file=source.name,
                    column=name,
                    required=listed(required),
                    column_names=listed(table.column_names),
                )
            )
        column = table[found] if is_list(table[found].type) else join_columns([table[found]], len(table))
        table = table.set_column(table.column_names.index(found), name, column)
    return table


def _read_documents(sources: Iterable[Source], options: ReadOptions, batch_bytes: int) -> Iterator[Documents]:
    for source in sources:
        # Taken first: if the file changes while it is read, an export finds that out.
        with reading(source.name):
            size, digest = fingerprint(source.path)
        batches = _read(replace(source, size=size, digest=digest), options, batch_bytes)
        yield from documents_of(batches, replace(options, text=(), id=None) if source.is_document else options)
