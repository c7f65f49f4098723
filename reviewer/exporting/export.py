"""The deduplicated corpus, with a receipt for each removed row, a report and a manifest."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from reviewer.arrays import table_of
from reviewer.deciding.verdicts import DISTINCT, DUPLICATE, NAMES, SIMILAR
from reviewer.exporting.manifest import manifest, write_manifest
from reviewer.exporting.preview import preview
from reviewer.exporting.report import export_report
from reviewer.results.result import Result
from reviewer.results.tables import named, receipts_table
from reviewer.writing.atomic import atomic_folder
from reviewer.writing.rows import write_rows
from reviewer.writing.tables import write_table


def export(
    result: Result, folder: Path, *, annotate: bool = False, source: str | None = None, overwrite: bool = False
) -> dict[str, Any]:
    record = result.scan.record
    with atomic_folder(folder, overwrite=overwrite, inputs=record.paths) as draft:
        content = manifest(result) | preview(result, source) | {"annotate_only": annotate}
        if annotate:
            content |= {"kept": result.scan.size, "removed": 0}
            every_row = {"annotated": np.ones(result.scan.size, bool)}
            write_rows(record.sources, record.options, every_row, draft, extra=annotations(result))
        else:
            write_rows(record.sources, record.options, {"kept": result.keep}, draft)
            write_table(receipts_table(result), draft / "removed.jsonl")
        (draft / "report.html").write_text(export_report(result, content), encoding="utf-8")
        return write_manifest(draft, content)


def annotations(result: Result) -> pa.Table:
    """`group`, `verdict` and `kept_id` for every row.

    Only a row that would be removed says `duplicate`, so dropping those rows gives the export, and never takes
    the kept copy with it. A row that stays though it has a match says `similar`.
    """
    scan, kept_row, links = result.scan, result.receipts.kept_row, result.verdicts >= SIMILAR
    matched = scan.copies > 1
    matched[result.candidates.a[links]] = matched[result.candidates.b[links]] = True
    verdict = np.select([~result.keep, scan.by_document(matched)], [DUPLICATE, SIMILAR], DISTINCT)
    return table_of(
        {
            "group": pa.array(result.groups, mask=result.groups < 0),
            "verdict": named(verdict, NAMES),
            "kept_id": scan.ids.take(pa.array(kept_row, mask=result.keep)),
        }
    )
