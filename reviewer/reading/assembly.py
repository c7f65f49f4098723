"""The documents of any number of files as one corpus."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from reviewer.arrays import whole
from reviewer.errors import ReviewerError
from reviewer.reading.documents import Documents
from reviewer.reading.ids import IdMaker
from reviewer.reading.names import find, listed
from reviewer.reading.options import ReadOptions, Skipped, Source
from reviewer.reading.values import chain_columns, free_name, named_table, scalar, stack

_MAX_NOTES = 20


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


class Assembler:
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
        if last or not (self._several_files or parts[0].source.format in ("json", "jsonl")):
            self._check_named_columns()
        if last:
            notes += self._id_notes()
        return Corpus(
            ids=ids,
            ids_given=not numbered.any() and faults == self._ids.missing + self._ids.repeated,
            texts=whole(chain_columns([part.texts for part in parts])),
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
            if name is not None and not find(name, names) and not any(n.startswith(name + ".") for n in names):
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
    return notes if extra <= 1 else [*notes[:_MAX_NOTES], f"{extra:,} more notes on single files are not shown."]
