"""An order of the documents that does not depend on the order of the rows."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviewer.arrays import table_of, to_arrow, to_numpy
from reviewer.reading.corpus import Corpus
from reviewer.reading.values import as_text
from reviewer.text.digests import digests


def document_ranks(corpus: Corpus, text_of: np.ndarray, originals: np.ndarray) -> np.ndarray:
    """int32[documents]: by text, then id. Ids made from positions say nothing, so the row's content goes first."""
    tied = np.flatnonzero(np.bincount(text_of + 1)[text_of + 1] > 1)
    within = np.zeros(len(text_of), np.int64)
    if len(tied):
        rows = to_arrow(tied)
        content = {} if corpus.ids_given else {"text": originals[tied], "rest": _content(corpus.columns, rows)}
        table = table_of(content | {"id": corpus.ids.take(rows)})
        order = pc.sort_indices(table, [(name, "ascending") for name in table.column_names])
        within[tied[to_numpy(order)]] = np.arange(len(tied))
    ranks = np.empty(len(text_of), np.int32)
    ranks[np.argsort(text_of.astype(np.int64) << 32 | within)] = np.arange(len(text_of))
    return ranks


def _content(columns: pa.Table, rows: pa.Array) -> np.ndarray:
    """A digest of the other columns of some rows."""
    state = np.zeros(len(rows), np.uint64)
    for name in sorted(columns.column_names):
        state = state * np.uint64(31) + digests(as_text(columns[name].take(rows)))
    return state
