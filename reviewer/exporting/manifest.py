"""The manifest: enough about an export to say later how it was made."""

import json
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

from reviewer.calibration.standing import standing
from reviewer.errors import printable
from reviewer.results.result import Result
from reviewer.store.log import now


def manifest(result: Result) -> dict[str, Any]:
    record = result.scan.record
    return result.summary() | {
        "policy": result.policy.to_json(),
        "standing": standing(result)._asdict(),
        "labelled_pairs": len(result.decisions.labelled),
        "scanned": record.started,
        "settings": asdict(record.settings),
        "inputs": [asdict(source) for source in record.sources],
        "skipped_rows": record.skipped,
        "notes": record.notes,
    }


def write_manifest(folder: Path, content: dict[str, Any]) -> dict[str, Any]:
    """Write it last: it lists the folder's other files."""
    made = {"reviewer": version("corpus-reviewer"), "written": now()}
    content = made | {"files": sorted(path.name for path in folder.iterdir())} | content
    text = json.dumps(content, indent=2, ensure_ascii=False) + "\n"
    (folder / "manifest.json").write_text(printable(text), encoding="utf-8")  # Such escapes are JSON's too.
    return content
