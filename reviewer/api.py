"""The Python API: files or a DataFrame in, a result out."""

import shutil
import tempfile
import weakref
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from reviewer.arrays import table_of, whole
from reviewer.deciding.policy import Policy
from reviewer.deciding.verdicts import NAMES, counted_findings, verdicts
from reviewer.engines import EngineName
from reviewer.errors import ReviewerError
from reviewer.leaks.settings import ItemColumns, LeakSettings, Request
from reviewer.progress import Progress, silent
from reviewer.reading.options import ReadOptions
from reviewer.results.result import Result
from reviewer.results.tables import named, score_columns
from reviewer.run import repaired, scan_files, scan_frame
from reviewer.scanning.given_pairs import score_pairs
from reviewer.scanning.scan import EngineFile
from reviewer.settings import ScanSettings, SemanticMode
from reviewer.store.workspace import Workspace

if TYPE_CHECKING:
    import pandas as pd

    from reviewer.leaks.result import LeakResult


def scan(
    data: "str | Path | Sequence[str | Path] | pd.DataFrame | pa.Table",
    *,
    text: str | Sequence[str] = (),
    id: str | None = None,
    semantic: SemanticMode | None = None,
    workspace: str | Path | None = None,
    settings: ScanSettings | None = None,
    options: ReadOptions | None = None,
    pairs: str | Path | None = None,
    clusters: str | Path | None = None,
    engine: EngineName = "threads",
    progress: Progress = silent,
) -> Result:
    """Run the cascade over files, folders, globs or a table. Columns that are not named are guessed.

    With a `workspace`, the scan is there for the app and the command, and its labels and policy apply.
    Without one, nothing is left on disk once the result is gone.
    `pairs` or `clusters` names a file from another engine, which is rescored instead of searching for candidates.
    """
    settings, options = settings or ScanSettings(), options or ReadOptions()
    settings = replace(settings, semantic=semantic or settings.semantic)
    names = (text,) if isinstance(text, str) else tuple(text)
    options = replace(options, text=names or options.text, id=id or options.id)
    engine_file = EngineFile.given(pairs, clusters)
    place = Workspace(workspace) if workspace is not None else _temporary_workspace()
    if isinstance(data, str | Path):
        scan_files(place, [data], options, settings, progress, engine_file, engine)
    elif isinstance(data, Sequence):
        scan_files(place, data, options, settings, progress, engine_file, engine)
    else:
        scan_frame(place, data, options, settings, progress, engine_file, engine)
    return Result.of(place)


def load(workspace: str | Path = "review", progress: Progress = silent) -> Result:
    """The latest scan of a workspace, under its policy and labels. Damaged tables are rebuilt first."""
    return Result.of(repaired(Workspace(workspace), progress))


def score(
    a: Iterable[str | None],
    b: Iterable[str | None],
    *,
    semantic: SemanticMode | None = None,
    settings: ScanSettings | None = None,
    policy: Policy | None = None,
) -> "pd.DataFrame":
    """`jaccard`, `containment`, `cosine` and `verdict` for each pair, in order.

    `guard` is non-zero where the policy's guards would stop the pair from being a duplicate.
    """
    settings, policy = settings or ScanSettings(), policy or Policy()
    left, right = _texts(a), _texts(b)
    if len(left) != len(right):
        raise ReviewerError(f"Pairs need as many texts on each side, not {len(left):,} and {len(right):,}.")
    pairs = score_pairs(left, right, replace(settings, semantic=semantic or settings.semantic))
    judged = {
        "guard": pairs.guard & counted_findings(policy),
        "verdict": named(verdicts(pairs, policy), NAMES),
    }
    return table_of(score_columns(pairs) | judged).to_pandas()


def find_leaks(
    benchmarks: str | Path | Sequence[str | Path],
    corpus: str | Path | Sequence[str | Path],
    *,
    semantic: SemanticMode | None = None,
    workspace: str | Path | None = None,
    columns: ItemColumns | None = None,
    options: ReadOptions | None = None,
    settings: LeakSettings | None = None,
    engine: EngineName = "threads",
    progress: Progress = silent,
) -> "LeakResult":
    """Search files, folders or globs for benchmark items. `columns` are the benchmarks', and `options` the corpus's.

    With a `workspace`, the search is there for the app and the command, and its verdicts and thresholds apply.
    """
    from reviewer.leaks.result import LeakResult
    from reviewer.leaks.run import search_files

    settings = settings or LeakSettings()
    settings = replace(settings, semantic=semantic or settings.semantic)
    items, documents = (
        [str(each)] if isinstance(each, str | Path) else list(map(str, each)) for each in (benchmarks, corpus)
    )
    request = Request(items, documents, columns or ItemColumns(), options or ReadOptions(), settings)
    place = Workspace(workspace) if workspace is not None else _temporary_workspace()
    return LeakResult.of(place, search_files(place, request, progress, engine))


def load_leaks(workspace: str | Path = "review") -> "LeakResult":
    """The latest leak search of a workspace, under its thresholds and verdicts."""
    from reviewer.leaks.result import LeakResult
    from reviewer.leaks.run import repaired_search

    return LeakResult.of(place := Workspace(workspace), repaired_search(place))


def _texts(values: Iterable[str | None]) -> pa.Array:
    if isinstance(values, str):
        values = [values]
    try:
        return whole(pa.array(values, from_pandas=True)).cast(pa.large_string()).fill_null("")
    except (pa.ArrowException, UnicodeError) as error:
        raise ReviewerError(f"Only texts can be scored: {error}") from error


def _temporary_workspace() -> Workspace:
    workspace = Workspace(tempfile.mkdtemp(prefix="reviewer-"))
    weakref.finalize(workspace, shutil.rmtree, workspace.path, ignore_errors=True)
    return workspace
