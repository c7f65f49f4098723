"""A table of pairs that the user brings, with scores and the workspace's verdicts added."""

import pyarrow as pa

from reviewer.arrays import whole
from reviewer.deciding.verdicts import NAMES, verdicts
from reviewer.errors import ReviewerError
from reviewer.progress import Progress, silent
from reviewer.reading.values import free_name
from reviewer.results.tables import named, score_columns
from reviewer.scanning.given_pairs import score_pairs
from reviewer.settings import ScanSettings
from reviewer.store import policies
from reviewer.store.workspace import Workspace


def scored_table(
    table: pa.Table, workspace: Workspace, settings: ScanSettings, progress: Progress = silent
) -> pa.Table:
    """A column of the input that has one of the added names is kept, as `input_<name>`."""
    cache = workspace.vectors if workspace.vectors.is_dir() else None
    pairs = score_pairs(text_column(table, "a"), text_column(table, "b"), settings, cache, progress)
    added = score_columns(pairs) | {"verdict": named(verdicts(pairs, policies.current(workspace.log).policy), NAMES)}
    names = table.column_names
    table = table.rename_columns([free_name(f"input_{name}", names) if name in added else name for name in names])
    for name, column in added.items():
        table = table.append_column(name, column)
    return table


def text_column(table: pa.Table, name: str) -> pa.Array:
    if not pa.types.is_large_string(table[name].type) and not pa.types.is_string(table[name].type):
        raise ReviewerError(f"Column {name!r} must hold texts, not lists.")
    return whole(table[name])
