"""Text files as UTF-8 bytes, whatever their compression and encoding.

Bytes that don't decode come out as invalid UTF-8, so the row that holds them is the one reported.
"""

import codecs
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import chardet
import numpy as np
import pyarrow as pa

from reviewer.arrays import to_arrow
from reviewer.errors import ReviewerError
from reviewer.reading.batch import TOO_LARGE, BadRow
from reviewer.reading.limits import MAX_DOCUMENT_MB, MB
from reviewer.reading.options import Source

_SAMPLE_BYTES = 200_004  # Just over what chardet examines, so that it knows its last character may be cut.
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")
# Western code pages fit nearly any bytes: they would garble damaged files, and Chinese ones that are mostly English.
_GUESSED = (*_UNICODE, "gb18030", "big5hkscs")
_CODECS = {None: "utf-8", "ascii": "utf-8", "big5hkscs": "cp950"}  # Windows saves Big5 as cp950.

codecs.register_error("reviewer.mark", lambda error: ("\udcff", error.end))


def with_encoding(source: Source) -> tuple[Source, list[str]]:
    """The source with its encoding, byte order mark and line end, and a note if that was a guess."""
    sample = next(_raw_chunks(source, _SAMPLE_BYTES), b"")
    encoding = _codec(source.encoding or _detect(sample), sample)
    text = sample.decode(encoding, "replace")
    newline = next((end for end in ("\r\n", "\n", "\r") if end in "".join(text.partition("\n")[:2])), "\n")
    guessed = source.encoding is None and not encoding.startswith("utf")
    notes = [f"{source.name} was read as {encoding}. If its text looks wrong, give --encoding."] * guessed
    return replace(source, encoding=encoding, bom=text.startswith("\ufeff"), newline=newline), notes


def _detect(sample: bytes) -> str:
    found = chardet.detect(sample, include_encodings=_GUESSED, no_match_encoding="utf-8", compat_names=False)
    return _CODECS.get(found["encoding"], str(found["encoding"]))


def _codec(name: str, sample: bytes) -> str:
    """The codec that neither adds nor drops a byte order mark, so that exports can match the input."""
    try:
        b"a".decode(name, "replace")
    except (LookupError, ValueError):
        raise ReviewerError(f"There is no encoding {name!r}. Try --encoding utf-8 or gb18030.") from None
    name = codecs.lookup(name).name.removesuffix("-sig")
    if name in ("utf-16", "utf-32"):
        return name + ("-be" if sample.startswith("\ufeff".encode(name + "-be")) else "-le")
    return name


def _raw_chunks(source: Source, size: int) -> Iterator[bytes]:
    with Path(source.path).open("rb") as file:
        stream = pa.CompressedInputStream(file, source.compression) if source.compression else file
        while chunk := stream.read(size):
            yield chunk


def _chunks(source: Source, size: int) -> Iterator[bytes]:
    chunks = _raw_chunks(source, size)
    if source.encoding != "utf-8":
        texts = codecs.iterdecode(chunks, source.encoding or "utf-8", "reviewer.mark")
        chunks = (text.encode(errors="surrogatepass") for text in texts)
    yield next(chunks, b"").removeprefix(codecs.BOM_UTF8)
    yield from chunks


def read_whole(source: Source, limit_mb: int) -> bytes | None:
    """All of a file, or None as soon as it passes the limit."""
    if source.encoding == "utf-8" and Path(source.path).stat().st_size > limit_mb * MB:
        return None
    data = bytearray()
    for chunk in _chunks(source, MB):
        data += chunk
        if len(data) > limit_mb * MB:
            return None
    return bytes(data)


def read_blocks(source: Source, size: int) -> Iterator[bytes]:
    """Whole lines, about `size` bytes at a time. Even an empty file gives one block."""
    end = source.newline[-1].encode()
    pending: list[bytes | memoryview] = []
    held = done = 0
    for chunk in _chunks(source, max(size, 4)):
        cut = chunk.rfind(end) + 1
        if held + (chunk.find(end) if cut else len(chunk)) > MAX_DOCUMENT_MB * MB:
            line = _lines_in(source, size, done) + 1
            raise ReviewerError(f"{source.name}, line {line}: {TOO_LARGE}. Split it, or check --format.")
        if cut:
            yield b"".join([*pending, memoryview(chunk)[:cut]])
            done += held + cut
            pending, held = [], 0
        pending.append(chunk[cut:])
        held += len(chunk) - cut
    if held or not done:
        yield b"".join(pending)


def _lines_in(source: Source, size: int, length: int) -> int:
    lines = 0
    for chunk in _chunks(source, size):
        lines += chunk.count(source.newline[-1].encode(), 0, length)
        if (length := length - len(chunk)) <= 0:
            break
    return lines


def line_offsets(block: bytes, source: Source) -> np.ndarray:
    """Where each line starts, and where the last one ends. U+2028 and its kin end no line."""
    ends = np.flatnonzero(np.frombuffer(block, np.uint8) == ord(source.newline[-1])) + 1
    unfinished = [len(block)] if len(block) > (ends[-1] if len(ends) else 0) else []
    return np.concatenate([[0], ends, np.array(unfinished, np.int64)])


def cut(block: bytes, offsets: np.ndarray, keep: np.ndarray | None = None) -> pa.Array:
    """The pieces of a block between offsets, all of them or those marked in `keep`."""
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(block)]
    pieces = pa.Array.from_buffers(pa.large_binary(), len(offsets) - 1, buffers)
    return pieces if keep is None or keep.all() else pieces.filter(to_arrow(keep))


def arrow_stream(data: bytes | memoryview) -> pa.BufferReader:
    """A copy that Arrow owns: a parser thread that frees Python's memory at exit aborts the process."""
    buffer = pa.allocate_buffer(len(data))
    memoryview(buffer).cast("B")[:] = data
    return pa.BufferReader(buffer)


def decode(record: bytes, source: Source) -> str:
    try:
        return record.decode()
    except UnicodeDecodeError:
        raise BadRow(undecodable(source)) from None


def undecodable(source: Source) -> str:
    way_out = "if the file has another encoding, give --encoding, such as cp1252 for a CSV from Western Excel"
    return f"the bytes are not valid {source.encoding} ({way_out})"


def sample_text(source: Source) -> str:
    """The start of a file, for a look at its layout."""
    return next(_chunks(source, _SAMPLE_BYTES)).decode(errors="replace")
