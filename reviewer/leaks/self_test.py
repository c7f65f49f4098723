"""The self-test: altered items are planted in a sample of the user's corpus, and searched for as the corpus was."""

import json
import sys
from contextlib import suppress
from itertools import groupby
from random import Random
from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc

from reviewer.arrays import to_arrow
from reviewer.leaks.alterations import ALTERATIONS, planted
from reviewer.leaks.items import Item
from reviewer.leaks.result import LeakResult
from reviewer.leaks.run import leak_job
from reviewer.leaks.search import hit_pairs
from reviewer.leaks.stored import Record, SearchFiles
from reviewer.progress import Progress, silent
from reviewer.reading.corpus import stream_corpus
from reviewer.store.workspace import Workspace
from reviewer.text.digests import digests
from reviewer.writing.atomic import atomic_file

ITEMS = 60
"""Planted for each alteration."""

_HOSTS, _HOST_CHARACTERS = 100, 1000

Row = dict[str, Any]
"""`alteration`, `planted`, `found`, and `recall` with its exact 95% interval."""


class _Plant(NamedTuple):
    alteration: str
    item: int
    text: str


def self_test(result: LeakResult, progress: Progress = silent) -> list[Row]:
    """Items are drawn from all, so one that can't be scanned counts as missed. The outcome is kept for the report."""
    workspace, searched = result.workspace, result.searched
    with leak_job(workspace).run(progress) as report:
        plants = _plant(searched.items, _sample(searched.record, report))
        texts, settings = [plant.text for plant in plants], searched.record.settings
        rows = _tally(plants, hit_pairs(searched.items, texts, settings, result.thresholds, workspace.vectors, report))
        with atomic_file(SearchFiles(workspace.path).self_test) as path:
            path.write_text(json.dumps({"of": _subject(result), "rows": rows}))
    return rows


def start_self_test(workspace: Workspace) -> None:
    """In another process, which `leak_job` watches and stops."""
    leak_job(workspace).start(__name__, [str(workspace.path)])


def stored_self_test(result: LeakResult) -> list[Row]:
    """Empty unless it ran on this search, under these thresholds."""
    with suppress(OSError, ValueError, KeyError):
        stored = json.loads(SearchFiles(result.workspace.path).self_test.read_bytes())
        return stored["rows"] if stored["of"] == _subject(result) else []
    return []


def _subject(result: LeakResult) -> dict[str, Any]:
    return {"search": result.searched.name, "thresholds": result.thresholds.values}


def _plant(items: list[Item], hosts: list[str]) -> list[_Plant]:
    random, plants = Random(0), []
    for name, alter in ALTERATIONS.items():
        altered = [(number, text) for number, item in enumerate(items) if (text := alter(item, random)) is not None]
        for number, text in random.sample(altered, min(ITEMS, len(altered))):
            plants.append(_Plant(name, number, planted(text, random.choice(hosts), random)))
    return plants


def _tally(plants: list[_Plant], hits: set[tuple[int, int]]) -> list[Row]:
    from scipy.stats import binomtest

    rows = []
    for name, group in groupby(enumerate(plants), lambda each: each[1].alteration):
        found = [(plant.item, row) in hits for row, plant in group]
        low, high = binomtest(sum(found), len(found)).proportion_ci()
        recall = {"value": sum(found) / len(found), "low": low, "high": high}
        rows.append({"alteration": name, "planted": len(found), "found": sum(found), "recall": recall})
    return rows


def _sample(record: Record, progress: Progress) -> list[str]:
    """The start of the documents with the lowest digests: a random sample that ignores the order of rows."""
    lowest: dict[int, str] = {}
    done = 0
    for batch in stream_corpus(record.files, record.request.options):
        progress("Sampling the corpus", done, record.counts["documents"])
        keys, rows = np.unique(digests(batch.texts), return_index=True)
        starts = pc.utf8_slice_codeunits(batch.texts.take(to_arrow(rows[:_HOSTS])), 0, _HOST_CHARACTERS)
        lowest = dict(sorted((lowest | dict(zip(keys.tolist(), starts.to_pylist(), strict=False))).items())[:_HOSTS])
        done += len(batch)
    return list(lowest.values()) or [""]


if __name__ == "__main__":
    self_test(LeakResult.of(Workspace(sys.argv[1])))
