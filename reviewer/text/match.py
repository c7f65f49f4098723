"""Match text: the normalised copy of a document that is compared."""

import unicodedata

import numpy as np
import pyarrow as pa

from reviewer.arrays import from_utf8_buffers, offsets_of, strings, to_arrow, utf8_buffers
from reviewer.compiling import inlined, kernel
from reviewer.text.characters import INVISIBLE, SPACE, Characters, characters, decode, entry
from reviewer.threads import in_threads, shards

_LF, _CR = 0x0A, 0x0D


def match_text(texts: pa.Array, strip_html: bool = False) -> pa.Array:
    """NFC, with line ends unified, full-width forms narrowed, and zero-width marks and trailing space dropped.

    Digits, case and indentation stay. NFKC is not used, since it would make `10²` equal `102`.
    """
    if strip_html:
        from reviewer.reading.html import strip_html as visible

        texts = strings(map(visible, texts.to_pylist()))
    table = characters()
    data, offsets = utf8_buffers(texts)
    tidy = np.empty(offsets[-1] - offsets[0], np.uint8)  # Tidying never lengthens a text.
    lengths, unstable = np.empty(len(texts), np.int64), np.empty(len(texts), bool)

    def tidy_shard(shard: slice) -> np.ndarray:
        bounds, out = offsets[shard.start : shard.stop + 1], tidy[offsets[shard.start] - offsets[0] :]
        return out[: _tidy(data, bounds, table, out, lengths[shard], unstable[shard])]

    size = 0
    for part in in_threads(tidy_shard, shards(offsets)):
        tidy[size : size + len(part)] = part
        size += len(part)
    return _composed(from_utf8_buffers(tidy[:size], offsets_of(lengths)), np.flatnonzero(unstable))


def _composed(texts: pa.Array, rows: np.ndarray) -> pa.Array:
    """The texts with NFC applied to `rows`, the only ones that it can change."""
    before = texts.take(to_arrow(rows)).to_pylist() if len(rows) else []
    after = [unicodedata.normalize("NFC", text) for text in before]
    if after == before:
        return texts
    order = np.arange(len(texts))
    order[rows] = len(texts) + np.arange(len(rows))
    return pa.concat_arrays([texts, strings(after)]).take(to_arrow(order))


@kernel
def _tidy(
    data: np.ndarray,
    offsets: np.ndarray,
    table: Characters,
    out: np.ndarray,
    lengths: np.ndarray,
    unstable: np.ndarray,
) -> int:
    """Write the texts, normalised but for NFC, back to back into `out`, and return their size."""
    kinds, narrow, may_change = table.kind, table.narrow, table.unstable
    size = 0
    for text in range(len(lengths)):
        at, end = offsets[text], offsets[text + 1]
        start = line_end = text_end = size  # The two ends are where trailing space begins.
        risky = after_cr = False
        while at < end:
            lead = data[np.uint64(at)]
            if 0x20 <= lead < 0x7F:  # Printable ASCII, and below it common Han, are copied as they are.
                out[np.uint64(size)] = lead
                at, size, after_cr = at + 1, size + 1, False
                line_end, text_end = (line_end, text_end) if lead == 0x20 else (size, size)
                continue
            if 0xE4 <= lead <= 0xE9:
                for i in range(3):
                    out[np.uint64(size + i)] = data[np.uint64(at + i)]
                at, size, after_cr = at + 3, size + 3, False
                line_end = text_end = size
                continue
            point, width = decode(data, at)
            at += width
            row = entry(point)
            kind = kinds[row]
            risky |= may_change[row]
            if kind == INVISIBLE:
                continue
            if kind == SPACE and point in (_LF, _CR, 0x85, 0x2028, 0x2029):
                if not (after_cr and point == _LF):
                    size = line_end = _encode(_LF, out, line_end)
            else:
                size = _encode(point if width == 4 else narrow[row], out, size)
                if kind != SPACE:
                    line_end = text_end = size
            after_cr = point == _CR
        size = text_end
        lengths[text], unstable[text] = size - start, risky
    return size


@inlined
def _encode(point: int, out: np.ndarray, at: int) -> int:
    """Write a code point as UTF-8 at `at`, and return where it ends."""
    if point < 0x80:
        out[np.uint64(at)] = point
        return at + 1
    if 0x800 <= point < 0x10000:
        out[np.uint64(at)] = 0xE0 | point >> 12
        out[np.uint64(at + 1)] = 0x80 | point >> 6 & 0x3F
        out[np.uint64(at + 2)] = 0x80 | point & 0x3F
        return at + 3
    tail = 1 if point < 0x800 else 3
    out[at] = (0xC0 if tail == 1 else 0xF0) | point >> 6 * tail
    for i in range(1, tail + 1):
        out[at + i] = 0x80 | point >> 6 * (tail - i) & 0x3F
    return at + tail + 1
