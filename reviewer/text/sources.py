"""Texts that are read when they are needed, so that a corpus never has to fit in memory."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pyarrow as pa

from reviewer.arrays import from_utf8_buffers, offsets_of, to_arrow, to_numpy
from reviewer.compiling import kernel
from reviewer.scratch import Stored
from reviewer.text.match import match_text

_WINDOW = 1 << 24  # Bytes of the file that are mapped at once.


@dataclass(frozen=True)
class TextFile:
    """Texts back to back in UTF-8."""

    data: Stored
    offsets: Stored

    def take(self, rows: pa.Array) -> pa.Array:
        """As Arrow's `take`."""
        offsets, wanted = self.offsets.open(), to_numpy(rows)
        starts, ends = offsets[wanted], offsets[wanted + 1]
        places, order = offsets_of(ends - starts), np.argsort(wanted)
        out = np.empty(places[-1], np.uint8)
        cuts = np.flatnonzero(np.diff(starts[order] // _WINDOW, prepend=-1, append=-1)).tolist()
        for first, end in pairwise(cuts):
            part = order[first:end]
            low, high = int(starts[part[0]]), int(ends[part[-1]])
            _copy(self.data.open(low, high - low), starts[part] - low, ends[part] - low, out, places[part])
        return from_utf8_buffers(out, places)


@dataclass(frozen=True)
class MatchTexts:
    """Match texts by number, made from the originals on demand."""

    originals: TextFile | pa.Array
    rows: np.ndarray
    """Each text's row in `originals`."""
    lengths: np.ndarray
    """In bytes."""
    strip_html: bool

    def __len__(self) -> int:
        return len(self.rows)

    def only(self, numbers: np.ndarray | slice) -> "MatchTexts":
        return replace(self, rows=self.rows[numbers], lengths=self.lengths[numbers])

    def read(self) -> pa.Array:
        return match_text(self.originals.take(to_arrow(self.rows)), self.strip_html)


@kernel
def _copy(data: np.ndarray, starts: np.ndarray, ends: np.ndarray, out: np.ndarray, places: np.ndarray) -> None:
    for text in range(len(starts)):
        source, target = data[starts[text] : ends[text]], out[places[text] :]
        for i in range(len(source)):
            target[i] = source[i]
