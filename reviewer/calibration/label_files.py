"""Labels in and out, as tables with the columns `a`, `b` and `label`."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from reviewer.arrays import strings, table_of, to_arrow
from reviewer.errors import ReviewerError
from reviewer.language import later, nlater
from reviewer.reading.corpus import read_table
from reviewer.reading.names import find
from reviewer.reading.options import ReadOptions
from reviewer.reading.values import as_text
from reviewer.results.decisions import text_numbers
from reviewer.results.given_pairs import text_column
from reviewer.scanning.pairs import pair_ends
from reviewer.scanning.scan import Scan
from reviewer.store.labels import IMPORTED, KIND, LABELS, SKIP, label_entry, labelled_pairs
from reviewer.store.log import Entry, Event, Log, local_user
from reviewer.store.scan_files import DamagedScan
from reviewer.store.workspace import Workspace

_OPTIONAL = ("labeller", "note", "labelled_at")


class Imported(NamedTuple):
    imported: int
    unchanged: int
    """Rows that the workspace already had."""
    blank: int
    """Rows with no label."""


def import_labels(
    log: Log, path: Path, options: ReadOptions | None = None, who: str = "", notes: list[str] | None = None
) -> Imported:
    """All rows or none. A row without a `labeller` is recorded under `who`."""
    table = read_table(path, options or ReadOptions(), required=("a", "b", "label"), notes=notes)
    columns = [text_column(table, name).to_pylist() for name in ("a", "b", "label")]
    for name in _OPTIONAL:
        found = find(name, table.column_names)
        columns.append(as_text(table[found]).to_pylist() if found else [""] * len(table))
    wanted: dict[tuple[frozenset[str], str], Entry] = {}
    blank = 0
    for row, (a, b, written, labeller, note, at) in enumerate(zip(*columns, strict=True), 1):
        label, labeller = written.strip().lower(), labeller.strip() or who or local_user()
        if label and label not in (*LABELS, SKIP):
            raise ReviewerError(
                later(
                    "{name}, row {row}: the label is {written!r}, not duplicate, similar or distinct. Nothing "
                    "was imported.",
                    name=path.name,
                    row=row,
                    written=written[:40],
                )
            )
        blank += not label
        if label:
            entry = replace(label_entry(a, b, label, labeller, note, IMPORTED), at=at)
            wanted[_subject(entry)] = entry
    if new := _new(log, wanted.values()):
        log.append(*new)
    return Imported(len(new), len(table) - blank - len(new), blank)


def outside_scan(workspace: Workspace) -> int:
    """How many labelled pairs name a text that the scan lacks, as when a spreadsheet has altered it."""
    with suppress(DamagedScan):  # Labels need no scan.
        if scan := workspace.scan():
            keys = [key for pair in labelled_pairs(workspace.log) if pair.standing for key in pair.key]
            return int((text_numbers(scan, workspace.log, keys).reshape(-1, 2) < 0).any(axis=1).sum())
    return 0


def outside_message(count: int) -> str:
    return nlater(
        "{n:,} labelled pair has a text that is not in the scan, and changes no verdict.",
        "{n:,} labelled pairs have a text that is not in the scan, and change no verdict.",
        count,
    )


def _new(log: Log, entries: Iterable[Entry]) -> list[Entry]:
    """Without what stands already, and what its labeller has since changed: an old export undoes no correction."""
    standing = {(frozenset(pair.key), who): each for pair in labelled_pairs(log) for who, each in pair.by.items()}
    logged = {(*_subject(event), event.at, event.payload["label"]) for event in log.events(KIND)}

    def is_new(entry: Entry) -> bool:
        label, last = entry.payload["label"], standing.get(_subject(entry))
        if last is None:
            return True
        outdated = entry.at != last.at and (*_subject(entry), entry.at, label) in logged
        return not outdated and (label, entry.payload["note"]) != (last.label, last.note)

    return list(filter(is_new, entries))


def _subject(label: Entry | Event) -> tuple[frozenset[str], str]:
    """The pair, in either order, and its labeller."""
    return frozenset((label.payload["a"], label.payload["b"])), label.who


def blank_labels_table(scan: Scan, keys: np.ndarray) -> pa.Table:
    """Pairs of a scan with an empty label, to be filled in elsewhere and imported."""
    a, b = (scan.originals.take(to_arrow(scan.texts.representative[ends])) for ends in pair_ends(keys))
    return table_of({"a": a, "b": b, "label": strings([""] * len(keys))})


def labels_table(log: Log) -> pa.Table:
    """A row for each judgement that stands, so an unsettled conflict has one for each side. Skips are left out."""
    pairs = labelled_pairs(log)
    texts = log.texts(key for pair in pairs for key in pair.key)
    rows = [
        (texts.get(pair.key[0], ""), texts.get(pair.key[1], ""), each.label, each.who, each.note, each.at)
        for pair in pairs
        for each in pair.standing
    ]
    return table_of({name: strings(row[i] for row in rows) for i, name in enumerate(("a", "b", "label", *_OPTIONAL))})
