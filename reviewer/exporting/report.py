"""The export's report: one file that needs no network and no script."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from reviewer.deciding.removal import EXACT
from reviewer.exporting.pages import render
from reviewer.results.result import Result
from reviewer.results.tables import receipts_table
from reviewer.text.diff import Row, diff

SAMPLES = 12

_EXACT_SAMPLES = 2
_SAMPLE_CHARACTERS = 3_000


def export_report(result: Result, content: dict[str, Any]) -> str:
    samples = sample_diffs(result, sample_rows(result, np.flatnonzero(result.receipts.removed)))
    return render("export.html", m=content, policy=result.policy, samples=samples)


def sample_rows(result: Result, removed: np.ndarray, count: int = SAMPLES) -> np.ndarray:
    """Some removed rows, evenly spread from the lowest Jaccard to the highest, then a few exact copies."""
    removed = removed[np.argsort(result.scan.ranks[removed])]
    links, first = np.unique(result.receipts.pair[removed], return_index=True)
    near = removed[first[links != EXACT]]
    near = near[np.argsort(result.candidates.jaccard[links[links != EXACT]], kind="stable")]
    exact = removed[result.receipts.pair[removed] == EXACT]
    exact = exact[np.unique(result.scan.text_of[exact], return_index=True)[1]]
    spread = np.linspace(0, len(near) - 1, min(count, len(near))).round().astype(np.int64)
    return np.concatenate([near[spread], exact[:_EXACT_SAMPLES]])


def sample_diffs(result: Result, rows: np.ndarray) -> list[dict[str, Any]]:
    """Each row's receipt, with the `diff` of the kept text and its own."""
    samples, texts = [], result.scan.originals
    for row in rows.tolist():
        receipt = receipts_table(result, np.array([row])).to_pylist()[0]
        compared = diff(texts[int(result.receipts.kept_row[row])].as_py(), texts[row].as_py())
        samples.append(receipt | {"diff": list(_abridged(compared))})
    return samples


def _abridged(rows: list[Row]) -> Iterator[Row | str]:
    """Rows to show, and words for what is left out."""
    room = _SAMPLE_CHARACTERS
    for row in rows:
        size = max(sum(len(text) for text, _ in side) for side in (row.left, row.right))
        if room <= 0:
            yield "The rest is not shown"
            return
        if row.fold or size > _SAMPLE_CHARACTERS:
            yield f"{size:,} characters {'that differ' if row.fold == 'changed' else row.fold or 'not shown'}"
            room -= 50
        else:
            yield row
            room -= size + 20
