"""One id for each row, where the input's are missing or repeated."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import xxhash

from reviewer.arrays import Column, to_arrow, to_numpy, whole
from reviewer.reading.values import TEXT, concat, scalar, text_or_null


class IdMaker:
    """Gives ids to batch after batch. Row 17 is `17` if its file has no ids, `row-17` if only it lacks one,
    and `a#17` if an earlier row is `a`.

    With `remember`, repeats are found across batches, for 8 bytes a row.
    """

    def __init__(self, remember: bool) -> None:
        self.rows = self.missing = self.repeated = 0
        self._remember = remember
        self._runs: list[np.ndarray] = []

    def make(self, given: Column, numbered: np.ndarray) -> pa.Array:
        """`numbered` marks the rows of files without an id column."""
        positions = to_arrow(np.arange(self.rows + 1, self.rows + len(given) + 1))
        self.rows += len(given)
        ids = _typed(whole(given))
        if ids.null_count:
            self.missing += ids.null_count - int(numbered.sum())
            prefixes = pc.if_else(to_arrow(numbered), scalar(""), scalar("row-"))
            ids = pc.coalesce(text_or_null(ids), concat(prefixes, positions.cast(TEXT)))
        repeats = self._repeats(ids)
        self.repeated += int(repeats.sum())
        while repeats.any():
            ids = text_or_null(ids)
            ids = pc.if_else(to_arrow(repeats), concat(ids, "#", positions.cast(TEXT)), ids)
            repeats = self._repeats(ids)
        if self._remember and len(ids):
            self._add(self._latest)
        return ids

    def _repeats(self, ids: pa.Array) -> np.ndarray:
        # Codes count up in order of first appearance, so a new id is one that raises the running maximum.
        codes = to_numpy(pc.dictionary_encode(ids).indices)
        repeats = np.diff(np.maximum.accumulate(codes), prepend=-1) == 0
        if self._remember:
            spelled = ids.cast(TEXT).cast(pa.large_binary()).to_pylist()
            self._latest = digests = np.fromiter(map(xxhash.xxh3_64_intdigest, spelled), np.uint64, len(ids))
            for run in self._runs:
                repeats |= run.take(np.searchsorted(run, digests), mode="clip") == digests
        return repeats

    def _add(self, digests: np.ndarray) -> None:
        """Keeps sorted runs of halving length, so that adding and searching both stay cheap."""
        while self._runs and len(self._runs[-1]) <= len(digests):
            digests = np.concatenate([self._runs.pop(), digests])
        digests.sort()
        self._runs.append(digests)


def _typed(ids: pa.Array) -> pa.Array:
    """Integers as int64, and anything else as text in which an empty id is a missing one."""
    if pa.types.is_integer(ids.type) and (pc.max(ids).as_py() or 0) < 2**63:
        return ids.cast(pa.int64())
    ids = text_or_null(ids)
    return pc.if_else(pc.equal(ids, scalar("")), pa.nulls(1, TEXT)[0], ids)
