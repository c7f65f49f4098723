"""From a file's columns to documents: an id, a text and the other columns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviewer.arrays import Column, to_arrow, to_numpy, whole
from reviewer.errors import ReviewerError
from reviewer.language import later
from reviewer.reading.batch import Batch
from reviewer.reading.batches import read_batches
from reviewer.reading.guessing import guess_text, known_text_columns, names_settle_it
from reviewer.reading.limits import MAX_DOCUMENT_MB, MB
from reviewer.reading.names import TURNS, find, fold, guess_id, is_text_name, listed
from reviewer.reading.options import ReadOptions, Skipped, Source
from reviewer.reading.texts import join_columns, join_filled
from reviewer.reading.values import stack

HEAD_ROWS = 200
_SAMPLED_BYTES = 64 * MB


@dataclass
class Documents:
    """Some rows of one file. `source` counts the rows up to their end; `last` says that no more follow."""

    source: Source
    id_column: str | None
    ids: Column
    numbered: np.ndarray
    texts: Column
    columns: pa.Table
    skipped: list[Skipped]
    notes: list[str] = field(default_factory=list)
    last: bool = False


@dataclass(frozen=True)
class Roles:
    """Which columns are the id and the text. `late` ones join the text if they turn up further down."""

    id: str | None
    text: tuple[str, ...]
    late: tuple[str, ...] = ()
    guessed: bool = False


def take_head(batches: Iterator[Batch], rows: int = HEAD_ROWS) -> tuple[pa.Table, list[Batch]]:
    """A file's first rows, and the batches that were taken to get them."""
    taken: list[Batch] = []
    for batch in batches:
        taken.append(batch)
        if (rows := rows - len(batch.table)) <= 0:
            break
    head = stack([batch.table for batch in taken])
    return head.slice(0, len(head) + min(rows, 0)), taken


def choose_roles(head: pa.Table, source: Source, options: ReadOptions) -> Roles:
    """The roles that the options give, and a guess for the others. There is no text if that is ambiguous."""
    head = _without_absent_fields(head, source)
    names = head.column_names
    id_column = guess_id(names) if options.id is None else find(options.id, names) or options.id
    if options.text:
        found = [column for name in options.text for column in _meant(name, names)]
        late = [name for name in options.text if not _meant(name, names)]
        return Roles(id_column, tuple(dict.fromkeys(found)), tuple(late))
    if len(head) >= HEAD_ROWS and not names_settle_it(head):
        head = _without_absent_fields(stack([head, *_spread_rows(source)]), source)
        names = head.column_names
    text = names if len(names) == 1 else guess_text(head.select([name for name in names if name != id_column]))
    folded = set(map(fold, text))
    late = [name for name in TURNS if name not in folded] if folded & set(TURNS) else []
    return Roles(id_column, tuple(text), tuple(late), guessed=True)


def _without_absent_fields(rows: pa.Table, source: Source) -> pa.Table:
    """A JSON field without a value in these rows may come from others, depending on the size of a batch."""
    empty = [name for name in rows.column_names if rows[name].null_count == len(rows) and fold(name) != "text"]
    return rows.drop_columns(empty) if source.format in ("json", "jsonl") else rows


def _spread_rows(source: Source) -> Iterator[pa.Table]:
    """Rows from further down, since a sorted file may start with its empty or odd ones."""
    size = 0
    for batch in read_batches(source, skip_bad_rows=True):
        rows = len(batch.table)
        yield batch.table.take(to_arrow(np.arange(0, rows, rows // HEAD_ROWS + 1)))
        if (size := size + batch.table.nbytes) >= _SAMPLED_BYTES:
            return


def _meant(name: str, columns: Sequence[str]) -> list[str]:
    """The column of that name, or all the fields of the object of that name."""
    found = find(name, columns)
    return [found] if found is not None else [column for column in columns if column.startswith(name + ".")]


def documents_of(batches: Iterator[Batch], options: ReadOptions) -> Iterator[Documents]:
    """One file's batches as documents."""
    head, taken = take_head(batches)
    source, roles = taken[0].source, choose_roles(head, taken[0].source, options)
    if len(head) and not roles.text and not (options.text and source.format in ("jsonl", "json")):
        raise _no_text_column(source.name, options.text, head.column_names)
    notes = _guess_notes(source, roles, head, options)
    pending, rows, text = None, 0, dict.fromkeys(roles.text)
    for batch in chain(_drained(taken), batches):
        if pending:
            yield pending
        pending = _split(batch, roles)
        rows += len(batch.table)
        text.update(dict.fromkeys(pending.source.text))
        pending.source = replace(batch.source, rows=rows, text=tuple(text))
        pending.notes, notes = batch.notes + notes, []
    if rows and not text:
        raise _no_text_column(source.name, options.text, head.column_names)
    if pending:
        yield replace(pending, last=True)


def _drained(batches: list[Batch]) -> Iterator[Batch]:
    while batches:
        yield batches.pop(0)


def _split(batch: Batch, roles: Roles) -> Documents:
    table, rows = batch.table, len(batch.table)
    names = table.column_names
    late = [find(name, names) for name in roles.late]
    while late and late[-1] is None:
        late.pop()
    parts = [*roles.text, *late]
    columns = [table[name] if name in names else pa.nulls(rows) for name in parts]
    texts = join_columns(columns, rows)
    if roles.guessed and columns and all(column.null_count for column in columns):
        texts = _with_other_layouts(texts, columns, table)
    if (pc.max(pc.binary_length(texts)).as_py() or 0) > MAX_DOCUMENT_MB * MB:
        raise ReviewerError(
            later(
                "{name} has a text over the limit of {max_document_mb} MB. Split it.",
                name=batch.source.name,
                max_document_mb=MAX_DOCUMENT_MB,
            )
        )
    used = tuple(name for name in parts if name in names and name is not None)
    return Documents(
        source=replace(batch.source, text=used),
        id_column=roles.id if roles.id in names else None,
        ids=table[roles.id] if roles.id in names else pa.nulls(rows),
        numbered=np.full(rows, roles.id is None),
        texts=texts,
        columns=table.select([name for name in names if name != roles.id and name not in used]),
        skipped=batch.skipped,
    )


def _with_other_layouts(texts: Column, guessed: Sequence[Column], table: pa.Table) -> pa.Array:
    """A file may mix layouts. A row that has none of the guessed columns gives the known ones that it has."""
    lacking = to_arrow(np.all([to_numpy(column.is_null()) for column in guessed], axis=0))
    others = join_filled([table[name] for name in known_text_columns(table)], len(table))
    return pc.if_else(lacking, others, whole(texts))


def _guess_notes(source: Source, roles: Roles, head: pa.Table, options: ReadOptions) -> list[str]:
    if options.text or not len(head) or (len(roles.text) == 1 and is_text_name(roles.text[0])):
        return []
    return [
        later(
            "{file}: the text was taken from {columns}. To choose, give --text.",
            file=source.name,
            columns=listed(roles.text),
        )
    ]


def _no_text_column(file: str, asked: Sequence[str], columns: Sequence[str]) -> ReviewerError:
    lack = later("no column {asked}", asked=listed(asked)) if asked else later("no column that is clearly its text")
    return ReviewerError(
        later(
            "{file} has {lack}. Give --text one of its columns: {columns}.",
            file=file,
            lack=lack,
            columns=listed(columns),
        )
    )
