"""Running the cascade on a workspace, in this process or in one of its own."""

import json
import sys
import uuid
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from reviewer.arrays import strings
from reviewer.engines import EngineName, open_engine
from reviewer.progress import Progress, silent
from reviewer.reading.files import typed_path
from reviewer.reading.frames import table_of_frame
from reviewer.reading.options import ReadOptions
from reviewer.scanning.given_pairs import score_pairs
from reviewer.scanning.lexical_stage import lexical_scan
from reviewer.scanning.scan import EngineFile, Record, Scan
from reviewer.scanning.spooling import spool_corpus
from reviewer.settings import ScanSettings
from reviewer.store.log import now
from reviewer.store.scan_files import DamagedScan
from reviewer.store.workspace import Workspace
from reviewer.writing.tables import write_table

if TYPE_CHECKING:
    import pandas as pd


def scan_files(
    workspace: Workspace,
    inputs: Sequence[str | Path],
    options: ReadOptions,
    settings: ScanSettings,
    progress: Progress = silent,
    engine_file: EngineFile | None = None,
    engine: EngineName = "threads",
) -> Scan:
    """Lexical results are published first, so they can be reviewed while the model runs, or if it fails."""
    with (
        workspace.scanning.run(progress) as report,
        workspace.files.drafting() as (path, scratch),
        open_engine(engine) as spread,
    ):
        report("Reading", 0, 0)
        with ThreadPoolExecutor(1) as pool:
            pool.submit(_load_kernels)  # While Arrow, which needs no GIL, reads.
            corpus, originals = spool_corpus(inputs, options, path, scratch, report)
        record = Record(
            settings,
            corpus.options,
            corpus.sources,
            [_absolute(each) for each in inputs],
            options,
            now(),
            "off" if settings.semantic == "off" else "pending",
            skipped=[asdict(row) for row in corpus.skipped],
            notes=corpus.notes,
            engine_file=engine_file,
        )
        scan, texts = lexical_scan(corpus, originals, record, scratch, spread, report)
        report("Saving", 0, 0)
        workspace.publish(scan, path)
        if settings.semantic != "off":
            from reviewer.scanning.semantic_stage import semantic_scan

            scan = semantic_scan(scan, texts, workspace.vectors, spread, report)
            workspace.publish(scan)
        return scan


def scan_frame(
    workspace: Workspace,
    frame: "pd.DataFrame | pa.Table",
    options: ReadOptions,
    settings: ScanSettings,
    progress: Progress,
    engine_file: EngineFile | None = None,
    engine: EngineName = "threads",
) -> Scan:
    """The frame is saved in the workspace as Parquet, so that exports have rows to copy."""
    path = workspace.inputs / f"frame-{uuid.uuid4().hex[:12]}.parquet"
    write_table(table_of_frame(frame), path)
    scan = scan_files(workspace, [path], replace(options, format=None), settings, progress, engine_file, engine)
    for earlier in set(workspace.inputs.glob("frame-*.parquet")) - {path}:
        earlier.unlink()
    return scan


def start_scan(
    workspace: Workspace,
    inputs: Sequence[str | Path],
    options: ReadOptions,
    settings: ScanSettings,
    engine_file: EngineFile | None = None,
) -> None:
    """Scan in another process, which goes on when this one ends. `workspace.scanning` watches and stops it."""
    request = [list(map(str, inputs)), asdict(options), asdict(settings), engine_file]
    workspace.scanning.start(__name__, [str(workspace.path), json.dumps(request)])


def repaired(workspace: Workspace, progress: Progress = silent) -> Workspace:
    """The workspace, scanned again as it was last time if its tables are damaged."""
    try:
        workspace.scan()
    except DamagedScan as damage:
        if (record := damage.record) is None:
            raise
        progress("The stored scan is damaged, and is being rebuilt", 0, 0)
        scan_files(workspace, record.inputs, record.asked, record.settings, progress, record.engine_file)
    return workspace


def _load_kernels() -> None:
    score_pairs(strings(["a 1"]), strings(["b 2"]), ScanSettings(semantic="off"))


def _absolute(path: str | Path) -> str:
    return str(typed_path(path).absolute())


def _serve_request(folder: str, request: str) -> None:
    inputs, options, settings, engine_file = json.loads(request)
    engine = EngineFile(*engine_file) if engine_file else None
    scan_files(Workspace(folder), inputs, ReadOptions(**options), ScanSettings(**settings), silent, engine)


if __name__ == "__main__":
    _serve_request(*sys.argv[1:])
