"""The cleaned corpus, with the hits, a receipt for each change, a report and a manifest."""

from collections import defaultdict
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from reviewer.arrays import strings, table_of, to_arrow
from reviewer.exporting.manifest import write_manifest
from reviewer.leaks.blind_spots import blind_spots
from reviewer.leaks.item_index import UNSCANNED
from reviewer.leaks.matches import Matches
from reviewer.leaks.report import write_report
from reviewer.leaks.result import LeakResult
from reviewer.leaks.self_test import stored_self_test
from reviewer.leaks.stored import Record
from reviewer.leaks.verdicts import UNREVIEWED
from reviewer.reading.corpus import stream_corpus
from reviewer.writing.rows import write_rows
from reviewer.writing.tables import write_table
from reviewer.writing.unchanged import check_unchanged


class Removal(NamedTuple):
    cut: bool = False
    """Cut the spans out, and keep the rest of each document."""
    drop_unreviewed: bool = False
    """Also act on semantic hits that nobody has reviewed."""

    def applies(self, result: LeakResult) -> np.ndarray:
        """bool[matches]."""
        return result.is_hit & (self.drop_unreviewed | ~result.doubtful)


def write_files(result: LeakResult, removal: Removal, folder: Path) -> dict[str, Any]:
    """Into an empty folder. Returns the manifest."""
    record, applies = result.searched.record, removal.applies(result)
    acted = result.matches.take(applies)
    texts = _cut_texts(record, acted) if removal.cut else {}
    keep = np.ones(record.counts["documents"], bool)
    keep[acted.row] = False
    keep[list(texts)] = True
    write_rows(record.sources, record.options, {"clean": keep}, folder, texts=texts)
    actions = np.where(applies, np.where(keep[result.matches.row], 2, 1), 0)
    _write_tables(result, actions, folder)
    done = {"kept": int(keep.sum()), "dropped": int((~keep).sum()), "cut": len(texts), "removal": removal._asdict()}
    content = describe(result) | done
    write_report(result, content, folder / "report.html")
    return write_manifest(folder, content)


def describe(result: LeakResult) -> dict[str, Any]:
    """What was found, what could not be, and how it was sought."""
    record = result.searched.record
    return result.summary() | {
        "thresholds": result.thresholds.values,
        "blind_spots": [spot._asdict() for spot in blind_spots(result)],
        "self_test": stored_self_test(result),
        "searched": record.started,
        "settings": asdict(record.request.settings),
        "benchmark_files": record.columns,
        "inputs": [asdict(source) for source in record.sources],
        "skipped_rows": record.skipped,
        "notes": record.notes,
    }


def _write_tables(result: LeakResult, actions: np.ndarray, folder: Path) -> None:
    def matches(which: np.ndarray) -> pa.Table:
        return result.table(which).append_column(
            "action", strings(["kept", "dropped", "cut"]).take(to_arrow(actions[which]))
        )

    searched = result.searched
    items = table_of({"item_id": result.item_ids, "benchmark": strings(item.benchmark for item in searched.items)})
    unscanned = searched.paths == UNSCANNED
    tables = {
        "hits": matches(result.is_hit),
        "removed": matches(actions > 0),
        "near_misses": result.table(~result.is_hit & (result.verdict == UNREVIEWED)),
        "items_without_hit": items.filter(to_arrow(~result.item_is_hit & ~unscanned)),
        "items_unscanned": items.filter(to_arrow(unscanned)),
    }
    for name, table in tables.items():
        write_table(table, folder / f"{name}.jsonl")


def _cut_texts(record: Record, matches: Matches) -> dict[int, str]:
    """By row, what is left of each document. One with no word left is missing, and so is dropped."""
    check_unchanged(record.sources)
    spans = defaultdict(list)
    for row, start, end in zip(matches.row.tolist(), matches.start.tolist(), matches.end.tolist(), strict=True):
        spans[row].append((start, end))
    rows, first, texts = np.array(sorted(spans), np.int64), 0, {}
    for batch in stream_corpus(record.files, record.request.options):
        for row in rows[slice(*np.searchsorted(rows, [first, first + len(batch)]))].tolist():
            texts[row] = without(batch.texts[row - first].as_py(), spans[row])
        first += len(batch)
    return {row: text for row, text in texts.items() if any(map(str.isalnum, text))}


def without(text: str, spans: list[tuple[int, int]]) -> str:
    """Spans may overlap."""
    parts, at = [], 0
    for start, end in sorted(spans):
        parts.append(text[at:start])
        at = max(at, end)
    return "".join([*parts, text[at:]])
