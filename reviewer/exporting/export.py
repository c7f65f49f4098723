"""The deduplicated corpus, with a receipt for each removed row and a manifest."""

from pathlib import Path
from typing import Any

from reviewer.exporting.manifest import manifest, write_manifest
from reviewer.results.result import Result
from reviewer.results.tables import receipts_table
from reviewer.writing.atomic import atomic_folder
from reviewer.writing.rows import write_rows
from reviewer.writing.tables import write_table


def export(result: Result, folder: Path, *, overwrite: bool = False) -> dict[str, Any]:
    record = result.scan.record
    with atomic_folder(folder, overwrite=overwrite, inputs=record.paths) as draft:
        write_rows(record.sources, record.options, {"kept": result.keep}, draft)
        write_table(receipts_table(result), draft / "removed.jsonl")
        return write_manifest(draft, manifest(result))
