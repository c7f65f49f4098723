"""Reading the pairs or clusters that another engine wrote, as rows of the corpus."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviewer.arrays import Column, offsets_of, strings, to_arrow, to_numpy, utf8_buffers
from reviewer.errors import ReviewerError
from reviewer.reading.batches import reading
from reviewer.reading.corpus import Corpus, read_table
from reviewer.reading.names import listed
from reviewer.reading.values import as_text
from reviewer.scanning.scan import EngineFile

UNKNOWN = -1

_PAIRS = (("id_a", "id_b"), ("id1", "id2"), ("id_1", "id_2"), ("id", "max_id"), ("idx1", "idx2"), ("row_a", "row_b"))
_CLUSTERS = (
    "minhash_cluster_id",
    "minhash_cluster",
    "__cluster__",
    "_duplicate_group_id",
    "cluster_id",
    "cluster",
    "group_id",
    "group",
    "component",
)
_NEMO_ID = "_curator_dedup_id"
_ROW_NUMBERS = ("__index__", _NEMO_ID, "idx1", "idx2", "row", "row_a", "row_b")
_NO_CLUSTER = ("", "-1")


class Entries(NamedTuple):
    rows: np.ndarray
    """int[entries, 2] for pairs, and int[entries, 1] for members of clusters. May hold `UNKNOWN`."""
    cluster: np.ndarray | None
    """A number for each member's cluster."""
    named_by: str


def read_entries(engine: EngineFile, corpus: Corpus) -> Entries:
    path = Path(engine.path)
    if path.suffix in (".pickle", ".pkl"):
        raise ReviewerError(
            f"{path.name} is a pickle, which can run code and is not read. "
            "Save its items as a table with the columns __INDEX__ and __CLUSTER__."
        )
    for suffix in (".dups", ".clusters"):
        if files := [each for each in (sorted(path.iterdir()) if path.is_dir() else [path]) if each.suffix == suffix]:
            return _datatrove(files, corpus)
    table = read_table(path)
    if not len(table):
        return Entries(np.empty((0, 2), np.int64), None, "id")
    names = {name.rpartition(".")[2].lower(): name for name in reversed(table.column_names)}
    cluster = next((names[name] for name in _CLUSTERS if name in names), None)
    if cluster and engine.kind == "clusters":
        return _members(table, names, cluster, corpus)
    ends = _pair_columns(names, guess=engine.kind == "pairs" and not cluster)
    if not ends:
        needs = "id_a and id_b" if engine.kind == "pairs" else "id and cluster"
        way_out = "Give it as --clusters." if cluster else f"Name its columns {needs}."
        raise ReviewerError(f"{path.name} holds no {engine.kind}: it has {listed(table.column_names)}. {way_out}")
    found = [_rows(table[name], name.removesuffix("_x").removesuffix("_y"), corpus) for name in ends]
    return Entries(np.stack([rows for rows, _ in found], axis=1), None, found[0][1])


def _pair_columns(names: dict[str, str], guess: bool) -> list[str]:
    """With `guess`, any two columns do if they are all there is."""
    sided = [(name, name[:-1] + "y") for name in names if name.endswith("_x")]
    known = next((pair for pair in (*_PAIRS, *sided) if set(pair) <= set(names)), ())
    return [names[name] for name in known or (sorted(names) if guess and len(names) == 2 else ())]


def _members(table: pa.Table, names: dict[str, str], cluster: str, corpus: Corpus) -> Entries:
    own_id = (corpus.options.id or "id").rpartition(".")[2].lower()
    name = next((names[name] for name in (own_id, "id", "doc_id", *_ROW_NUMBERS) if name in names), None)
    if not name:
        raise ReviewerError(
            f"The clusters have no column that names a document, only {listed(table.column_names)}. "
            "Add the column id, or row for row numbers from 0."
        )
    labels = as_text(table[cluster])
    clustered = pc.invert(pc.is_in(labels, strings(_NO_CLUSTER)))
    ids, labels = as_text(table[name]).filter(clustered), labels.filter(clustered)
    if (name.lower(), cluster.lower()) == ("__index__", "__cluster__"):  # The label is a member, and may have no row.
        unlisted = pc.unique(labels.filter(pc.invert(pc.is_in(labels, ids))))
        ids, labels = pa.concat_arrays([ids, unlisted]), pa.concat_arrays([labels, unlisted])
    rows, named_by = _rows(ids, name, corpus)
    return Entries(rows[:, None], to_numpy(pc.dictionary_encode(labels).indices), named_by)


def _rows(values: Column, name: str, corpus: Corpus) -> tuple[np.ndarray, str]:
    """The row that each value names, and by what: a column that the corpus has too, a row number, or the id."""
    text, is_number = as_text(values), name.lower() in _ROW_NUMBERS
    if name in corpus.columns.column_names and (is_number or "id" in name.lower()):
        return _places(text, corpus.columns[name]), f"the column {name}"
    if is_number and name != corpus.options.id:
        _refuse_shifted_rows(corpus)
        if name == _NEMO_ID and len(corpus.sources) > 1:
            raise ReviewerError(
                f"NeMo Curator numbers the rows of several files in no fixed order. Scan data with its {name} column."
            )
        return _places(text, to_arrow(np.arange(len(corpus)))), "row number, counted from 0"
    if corpus.options.id:
        return _places(text, corpus.ids), "id"
    if pc.any(pc.match_substring_regex(text, r"/\d+$")).as_py():
        _refuse_shifted_rows(corpus)
        return _places(text, _datatrove_ids(corpus)), "file and line"
    if pc.any(pc.equal(text, "0")).as_py():
        raise ReviewerError(
            f"The corpus has no ids, so its rows are numbered from 1, but column {name!r} holds 0. "
            "For row numbers from 0, name the column row, or the two columns row_a and row_b."
        )
    return _places(text, corpus.ids), "row number, counted from 1"


def _places(values: pa.Array, among: Column) -> np.ndarray:
    return to_numpy(pc.index_in(values, as_text(among)).fill_null(UNKNOWN)).astype(np.int64)


def _refuse_shifted_rows(corpus: Corpus) -> None:
    if corpus.skipped:
        raise ReviewerError("The other engine names rows by number, and skipped rows shift those. Fix the bad rows.")


def _datatrove_ids(corpus: Corpus) -> pa.Array:
    """What datatrove calls rows without an id: `file/line`."""
    counts = [source.rows for source in corpus.sources]
    file = np.repeat(np.arange(len(counts)), counts)
    lines = as_text(to_arrow(np.arange(len(file)) - offsets_of(np.array(counts))[file]))
    names = strings(source.name for source in corpus.sources).take(to_arrow(file))
    return pc.binary_join_element_wise(names, lines, strings(["/"])[0])


def _datatrove(files: list[Path], corpus: Corpus) -> Entries:
    """A `.dups` file holds (task, document) twice over, and `TASK.clusters` holds (document, cluster)."""
    named_by = "datatrove's task and document numbers"
    if files[0].suffix == ".dups":
        task, document = np.concatenate([_numbers(path, 4) for path in files]).reshape(-1, 2).T
        return Entries(_task_rows(task, document, corpus).reshape(-1, 2), None, named_by)
    if odd := next((path for path in files if not path.stem.isdecimal()), None):
        raise ReviewerError(f"{odd.name} must keep the name that datatrove gave it, such as 000000.clusters.")
    parts = [_numbers(path, 2) for path in files]
    task = np.repeat([int(path.stem) for path in files], [len(part) for part in parts])
    document, cluster = np.concatenate(parts).T
    return Entries(_task_rows(task, document, corpus)[:, None], cluster, named_by)


def _numbers(path: Path, width: int) -> np.ndarray:
    with reading(path.name):
        data = path.read_bytes()
    if len(data) % (4 * width):
        raise ReviewerError(f"{path.name} is cut short, or was not written by datatrove. Fetch it again.")
    return np.frombuffer(data, "<u4").reshape(-1, width).astype(np.int64)


def _task_rows(task: np.ndarray, document: np.ndarray, corpus: Corpus) -> np.ndarray:
    """For a run with one task, or with one for each file. Its reader does not count rows without text."""
    _refuse_shifted_rows(corpus)
    read = np.flatnonzero(np.diff(utf8_buffers(corpus.texts)[1]))
    starts = np.searchsorted(read, offsets_of(np.array([source.rows for source in corpus.sources])))
    in_run = task != 0xFFFFFFFF  # Else a match in an index of other data.
    starts = starts if task[in_run].any() else starts[[0, -1]]
    task = task.clip(max=len(starts) - 1)
    at = starts[task] + document
    inside = at < np.append(starts[1:], 0)[task]
    if not inside[in_run].all():
        raise ReviewerError(
            "datatrove's numbers do not fit these files. Scan the files that it read, in name order; "
            "it must have run with one task, or one for each file. Else give its output with load_cluster_ids."
        )
    return np.append(read, UNKNOWN)[np.where(inside, at, -1)]
