"""The cleaned corpus, with the hits, a receipt for each change, a report and a manifest."""

from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from reviewer.arrays import strings, table_of, to_arrow
from reviewer.exporting.manifest import write_manifest
from reviewer.leaks.blind_spots import blind_spots
from reviewer.leaks.cutting import cut_texts, with_weaker_matches
from reviewer.leaks.matches import Matches, pair_keys
from reviewer.leaks.report import write_report
from reviewer.leaks.result import LeakResult
from reviewer.leaks.self_test import stored_self_test
from reviewer.writing.rows import write_rows
from reviewer.writing.tables import write_table


class Removal(NamedTuple):
    cut: bool = False
    """Cut the spans out, and keep the rest of each document."""
    drop_unreviewed: bool = False
    """Also act on semantic hits that nobody has reviewed."""


def write_files(result: LeakResult, removal: Removal, folder: Path) -> dict[str, Any]:
    """Into an empty folder. Returns the manifest."""
    record, acted = result.searched.record, result.matches.take(result.removed(removal.drop_unreviewed))
    acted = with_weaker_matches(result, acted) if removal.cut else acted
    texts = cut_texts(result, acted) if removal.cut else {}
    keep = np.ones(record.counts["documents"], bool)
    keep[acted.row] = False
    keep[list(texts)] = True
    write_rows(record.sources, record.options, {"clean": keep}, folder, texts=texts)
    _write_tables(result, acted, keep, folder)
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


def _write_tables(result: LeakResult, acted: Matches, keep: np.ndarray, folder: Path) -> None:
    def with_actions(matches: Matches) -> pa.Table:
        actions = np.isin(pair_keys(matches), pair_keys(acted)) * (1 + keep[matches.row])
        return result.table(matches).append_column(
            "action", strings(["kept", "dropped", "cut"]).take(to_arrow(actions))
        )

    searched = result.searched
    items = table_of({"item_id": result.item_ids, "benchmark": strings(item.benchmark for item in searched.items)})
    tables = {
        "hits": with_actions(result.matches.take(result.is_hit)),
        "removed": with_actions(acted),
        "near_misses": result.table(result.matches.take(result.lists()["near misses"])),
        "items_without_hit": items.filter(to_arrow(~result.item_is_hit & ~searched.unscanned)),
        "items_unscanned": items.filter(to_arrow(searched.unscanned)),
    }
    for name, table in tables.items():
        write_table(table, folder / f"{name}.jsonl")
