"""Families: documents connected by duplicate or similar verdicts, or by a shared parent."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviewer.arrays import to_arrow, to_numpy
from reviewer.components import components
from reviewer.deciding.keep_order import column
from reviewer.deciding.verdicts import SIMILAR
from reviewer.reading.values import TEXT, as_text, is_list, scalar
from reviewer.results.result import Result
from reviewer.scanning.scan import Scan
from reviewer.splitting.matches import check_finished, missed_matches


class Families(NamedTuple):
    of: np.ndarray
    """int32[documents], removed ones too: numbered from 0, in an order that the input's doesn't affect."""
    joined_by_search: int
    """How many fewer families there are than the scan's own candidates would give."""


def families(result: Result, parent: str | None = None) -> Families:
    check_finished(result)
    scan = result.scan
    links = [_parent_links(scan, parent)] if parent else []
    lowest, joined = _text_families(result)
    rows = np.flatnonzero(scan.text_of >= 0)
    links.append(np.stack([rows, scan.texts.representative[lowest[scan.text_of[rows]]]]))
    first = components(scan.size, *scan.ranks[np.concatenate(links, axis=1)])
    number = np.cumsum(first == np.arange(scan.size), dtype=np.int32) - 1
    return Families(number[first][scan.ranks], joined)


@lru_cache(maxsize=1)
def _text_families(result: Result) -> tuple[np.ndarray, int]:
    texts, known = np.arange(len(result.scan.texts.digest)), result.verdicts >= SIMILAR
    scanned = components(len(texts), result.candidates.a[known], result.candidates.b[known])

    def connected(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return components(len(texts), scanned[a], scanned[b])[scanned]

    final = connected(*missed_matches(result, texts, texts, connected))
    return final, int(np.count_nonzero(scanned == texts) - np.count_nonzero(final == texts))


def _parent_links(scan: Scan, name: str) -> np.ndarray:
    """int[2, links]: rows that name the same parent, and the rows whose id that is. A cell may list several."""
    values, rows = column(scan, name), np.arange(scan.size)
    if is_list(values.type):
        values, rows = pc.list_flatten(values), to_numpy(pc.list_parent_indices(values))
    parents = _spelled(values)
    named = pc.unique(parents.filter(pc.not_equal(parents, scalar(""))))
    parents, rows = pa.concat_arrays([parents, _spelled(_given_ids(scan))]), np.append(rows, np.arange(scan.size))
    code = to_numpy(pc.index_in(parents, named).fill_null(-1))
    rows, code = rows[code >= 0], code[code >= 0]
    one = np.empty(len(named), np.int64)
    one[code] = rows
    return np.stack([rows, one[code]])


def _spelled(values: pa.Array) -> pa.Array:
    """As text in which 7, 7.0 and "7.0" agree: a column of ids with blanks has often been through floats."""
    return pc.replace_substring_regex(pc.utf8_trim_whitespace(as_text(values)), r"^(-?\d+)\.0+$", r"\1")


def _given_ids(scan: Scan) -> pa.Array:
    """The ids as the input had them: none for a mere position, and no `#N` on a repeated one."""
    ids, positions = scan.ids.cast(TEXT), to_arrow(np.arange(1, scan.size + 1)).cast(TEXT)
    if not scan.record.options.id and ids.equals(positions):
        return pa.nulls(scan.size, TEXT)
    bare = pc.replace_substring_regex(ids, r"#\d+$", "")
    return pc.if_else(pc.equal(pc.binary_join_element_wise(bare, positions, scalar("#")), ids), bare, ids)
