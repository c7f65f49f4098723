"""Reading a corpus, whole or in batches, and the smaller tables of pairs, labels and benchmarks."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from reviewer.arrays import whole
from reviewer.errors import ReviewerError
from reviewer.reading.batch import Batch
from reviewer.reading.batches import BATCH_BYTES, open_sources, read_batches, reading, refuse_bad_rows
from reviewer.reading.columnar import typed_batch
from reviewer.reading.documents import HEAD_ROWS, Documents, choose_roles, documents_of, take_head
from reviewer.reading.files import fingerprint
from reviewer.reading.formulas import unescape_table
from reviewer.reading.frames import table_of_frame
from reviewer.reading.ids import IdMaker
from reviewer.reading.limits import MB
from reviewer.reading.names import find, listed
from reviewer.reading.options import ReadOptions, Skipped, Source
from reviewer.reading.texts import join_columns
from reviewer.reading.values import chain_columns, free_name, is_list, named_table, scalar, stack

if TYPE_CHECKING:
    import pandas as pd

_GUESS = ReadOptions()
_MAX_NOTES = 20
_MAX_FILES_A_BATCH = 2000


@dataclass
class Corpus:
    ids: pa.Array  # Unique, without nulls: int64 or large strings.
    ids_given: bool  # False if any id was generated or suffixed.
    texts: pa.Array  # Large strings without nulls.
    columns: pa.Table  # All that is neither id nor text.
    options: ReadOptions  # With the guesses filled in.
    sources: tuple[Source, ...]
    skipped: list[Skipped]
    notes: list[str]

    def __len__(self) -> int:
        return len(self.texts)


@dataclass
class Preview:
    rows: pa.Table
    columns: list[str]
    text: tuple[str, ...]
    id: str | None
    notes: list[str]


def read_corpus(inputs: Sequence[str | Path], options: ReadOptions = _GUESS) -> Corpus:
    """All the rows of some files, folders and globs."""
    sources, notes = open_sources(inputs, options)
    parts = list(_read_documents(sources, options, BATCH_BYTES))
    return _Assembler(options, notes, len(sources) > 1, streamed=False).corpus(parts, last=True)


def stream_corpus(
    inputs: Sequence[str | Path], options: ReadOptions = _GUESS, batch_bytes: int = BATCH_BYTES
) -> Iterator[Corpus]:
    """The rows of `read_corpus`, in one batch or more, of which any may be empty.

    `sources`, `skipped` and `notes` add up over the batches: a file is listed in the batch where it ends.
    Each batch types its ids and columns by its own rows.
    """
    sources, notes = open_sources(inputs, options)
    assembler = _Assembler(options, notes, len(sources) > 1, streamed=True)
    parts: list[Documents] = []
    size = 0
    for part in _read_documents(sources, options, batch_bytes):
        parts.append(part)
        size += part.texts.nbytes + part.columns.nbytes
        last = part.last and part.source.path == sources[-1].path
        if last or size >= batch_bytes // 2 or len(parts) >= _MAX_FILES_A_BATCH:
            yield assembler.corpus(parts, last)
            parts, size = [], 0


def corpus_from_frame(frame: "pd.DataFrame | pa.Table", options: ReadOptions = _GUESS) -> Corpus:
    """A corpus with the frame's rows in order, and no sources."""
    batch = typed_batch(table_of_frame(frame), Source("", "The table", "arrow"))
    refuse_bad_rows(batch)
    parts = list(documents_of(iter([batch]), options))
    corpus = _Assembler(options, [], False, streamed=False).corpus(parts, last=True)
    return replace(corpus, sources=(), options=replace(corpus.options, format=None))


def read_table(path: str | Path, options: ReadOptions = _GUESS, required: Sequence[str] = ()) -> pa.Table:
    """All columns of a file. The `required` ones are spelled as given, and are text or lists without nulls."""
    sources, _ = open_sources([path], options)
    return stack([_read_table(source, options, required) for source in sources])


def preview(inputs: Sequence[str | Path], options: ReadOptions = _GUESS, rows: int = 20) -> Preview:
    """The start of the first file (or the first documents of a folder), and the guesses for it."""
    sources, notes = open_sources(inputs, options)
    shown = (
        [source for source in sources[:rows] if source.is_document] if sources[0].is_document else sources[:1]
    )
    batches = (batch for source in shown for batch in _read(source, options, MB // 4))
    head, taken = take_head(batches, max(rows, HEAD_ROWS))
    roles = choose_roles(head.slice(0, HEAD_ROWS), options)
    notes += [note for batch in taken for note in batch.notes]
    return Preview(head.slice(0, rows), head.column_names, roles.text, roles.id, notes)


def _read(
    source: Source, options: ReadOptions, batch_bytes: int, also: Sequence[str] = ()
) -> Iterator[Batch]:
    wanted = [*options.text, *filter(None, [options.id]), *also]
    return read_batches(source, skip_bad_rows=options.skip_bad_rows, wanted=wanted, batch_bytes=batch_bytes)


def _read_table(source: Source, options: ReadOptions, required: Sequence[str]) -> pa.Table:
    table = stack([batch.table for batch in _read(source, options, BATCH_BYTES, required)])
    if source.format in ("csv", "tsv"):
        table = unescape_table(table)
    if not table.num_columns and not len(table):
        table = named_table([(name, pa.nulls(0)) for name in required], 0)
    for name in required:
        found = find(name, table.column_names)
        if found is None:
            raise ReviewerError(
                f"{source.name} has no column {name!r}. It needs {listed(required)}, "
                f"and has {listed(table.column_names)}."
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
        yield from documents_of(
            batches, replace(options, text=(), id=None) if source.is_document else options
        )


class _Assembler:
    """Joins documents of any files into a corpus, and carries what must hold across a stream's batches."""

    def __init__(self, options: ReadOptions, notes: list[str], several_files: bool, streamed: bool) -> None:
        self._options = options
        self._notes = notes
        self._several_files = several_files
        self._ids = IdMaker(remember=streamed)
        self._text_columns: dict[str, None] = {}
        self._id_columns: dict[str, None] = {}
        self._other_columns: dict[str, None] = {}

    def corpus(self, parts: list[Documents], last: bool) -> Corpus:
        numbered = np.concatenate([part.numbered for part in parts])
        faults = self._ids.missing + self._ids.repeated
        ids = self._ids.make(chain_columns([part.ids for part in parts]), numbered)
        columns = self._columns(parts)
        self._text_columns.update((name, None) for part in parts for name in part.source.text)
        self._id_columns.update((part.id_column, None) for part in parts if part.id_column)
        self._other_columns.update(dict.fromkeys(columns.column_names))
        notes, self._notes = self._notes + _shortened([note for part in parts for note in part.notes]), []
        if last:
            self._check_named_columns()
            notes += self._id_notes()
        return Corpus(
            ids=ids,
            ids_given=not numbered.any() and faults == self._ids.missing + self._ids.repeated,
            texts=whole(pa.chunked_array([part.texts for part in parts])),
            columns=columns,
            options=self._resolved([part.source for part in parts]),
            sources=tuple(part.source for part in parts if part.last),
            skipped=[row for part in parts for row in part.skipped],
            notes=notes,
        )

    def _columns(self, parts: list[Documents]) -> pa.Table:
        table = stack([part.columns for part in parts])
        if not self._several_files:
            return table
        files = pa.chunked_array([pa.repeat(scalar(part.source.name), len(part.texts)) for part in parts])
        pairs = [*zip(table.column_names, table.columns, strict=True)]
        return named_table([*pairs, (free_name("file", table.column_names), whole(files))], len(table))

    def _check_named_columns(self) -> None:
        """A name that no file has is a typing mistake. One that only some files have is not."""
        names = [*self._id_columns, *self._text_columns, *self._other_columns]
        asked = [("--text", name) for name in self._options.text] + [("--id", self._options.id)]
        for flag, name in asked if self._ids.rows else []:
            if (
                name is not None
                and not find(name, names)
                and not any(n.startswith(name + ".") for n in names)
            ):
                raise ReviewerError(f"The input has no column {name!r}. Give {flag} one of: {listed(names)}.")

    def _id_notes(self) -> list[str]:
        counts = {
            "Rows without an id, named row-N by their position": self._ids.missing,
            "Rows that repeat an earlier id, marked #N with their position": self._ids.repeated,
        }
        return [f"{what}: {count:,}." for what, count in counts.items() if count]

    def _resolved(self, sources: list[Source]) -> ReadOptions:
        """The options with each guess filled in on which all files agree."""
        names = ("format", "encoding", "delimiter", "sheet", "header_row")
        guesses = {name: {getattr(source, name) for source in sources} for name in names}
        agreed = {name: values.pop() for name, values in guesses.items() if len(values) == 1}
        if any(source.is_document for source in sources):
            agreed.pop("format", None)  # Given for a folder, it would also take in the files left out.
        guessed_id = next(iter(self._id_columns)) if len(self._id_columns) == 1 else None
        text = self._options.text or tuple(self._text_columns)
        return replace(self._options, text=text, id=self._options.id or guessed_id, **agreed)


def _shortened(notes: list[str]) -> list[str]:
    extra = len(notes) - _MAX_NOTES
    return (
        notes if extra <= 1 else [*notes[:_MAX_NOTES], f"{extra:,} more notes on single files are not shown."]
    )
