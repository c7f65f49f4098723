"""Transformer vectors, through a cache keyed by model, chunking and text digest."""

import hashlib
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from reviewer.arrays import offsets_of, positions, table_of, to_arrow, to_numpy, utf8_buffers, whole
from reviewer.compiling import kernel
from reviewer.progress import Progress, silent, tracked
from reviewer.semantic.encoder import Encoder, unit_length
from reviewer.text.digests import digests
from reviewer.threads import Engine, in_threads, shards
from reviewer.writing.atomic import atomic_file

_STEP_BYTES = 150_000  # A few seconds of work on a CPU: the most that an interruption loses.
_MOST_BYTES_READ = 2_500
_STEP_ROWS = 1 << 15
_LANES = 32


@dataclass(frozen=True)
class _Encoding:
    encoder: Encoder
    wants_gpu = True

    def __call__(self, texts: list[str]) -> np.ndarray:
        return self.encoder.encode(texts).astype(np.float16)


def embed(
    texts: pa.Array, encoder: Encoder, cache: Path | None, progress: Progress = silent, engine: Engine = in_threads
) -> np.ndarray:
    """float32[texts, dimensions], of unit length. Only texts that `cache` lacks reach the model.

    Vectors pass through float16 with or without a cache, so a second scan gives the first one's cosines.
    """
    keys = digests(texts)
    folder = _folder(cache, encoder) if cache else None
    parts = list(_cached(folder, keys)) if folder else []
    known = np.concatenate([np.empty(0, np.uint64), *(part_keys for part_keys, _ in parts)])
    missing = np.flatnonzero(~np.isin(keys, known))
    cost = offsets_of(np.minimum(np.diff(utf8_buffers(texts)[1])[missing], _MOST_BYTES_READ))
    steps = shards(cost, _STEP_BYTES) if len(missing) else []
    spread = map if engine is in_threads else engine  # The transformer has threads of its own.
    encoded = spread(_Encoding(encoder), (texts.take(to_arrow(missing[step])).to_pylist() for step in steps))
    for step, new in zip(steps, tracked(encoded, len(steps), "Embedding", progress if steps else silent), strict=True):
        parts.append((keys[missing[step]], new))
        if folder:
            _save(folder, *parts[-1])
    if not parts:
        return np.empty((0, 1), np.float32)
    all_keys, vectors = map(np.concatenate, zip(*parts, strict=True))
    parts.clear()
    order = np.argsort(all_keys, kind="stable")
    rows, out = order[np.searchsorted(all_keys[order], keys)], np.empty((len(keys), vectors.shape[1]), np.float32)
    for step in shards(np.arange(len(keys) + 1), _STEP_ROWS):
        out[step] = unit_length(vectors[rows[step]].astype(np.float32))
    return out


def is_cached(keys: np.ndarray, encoder: Encoder, cache: Path) -> np.ndarray:
    """bool[keys], for the digests of texts."""
    found = (part_keys for part_keys, _ in _cached(_folder(cache, encoder), keys))
    return np.isin(keys, np.concatenate([np.empty(0, np.uint64), *found]))


def cosines(vectors: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """float64[pairs], for vectors of unit length."""
    a, b = a.astype(np.int64), b.astype(np.int64)
    steps = (slice(start, start + _STEP_ROWS) for start in range(0, max(len(a), 1), _STEP_ROWS))
    parts = in_threads(lambda step: _dot_products(vectors, a[step], b[step]), steps)
    return np.clip(np.concatenate(list(parts)).round(6), -1, 1)


def cosines_among(embedded: np.ndarray, vectors: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """As `cosines`, where only the texts numbered in sorted `embedded` have vectors. Other pairs get NaN."""
    a, b = positions(embedded, a), positions(embedded, b)
    out, both = np.full(len(a), np.nan), (a >= 0) & (b >= 0)
    out[both] = cosines(vectors, a[both], b[both])
    return out


@kernel
def _dot_products(vectors: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Sums run side by side in lanes, which the compiler can vectorise without changing the result."""
    out, lanes, width = np.empty(len(a)), np.empty(_LANES, np.float32), vectors.shape[1]
    for pair in range(len(a)):
        x, y, total = vectors[a[pair]], vectors[b[pair]], 0.0
        lanes[:] = 0
        for block in range(width // _LANES):
            for lane in range(_LANES):
                at = np.uint64(block * _LANES + lane)
                lanes[lane] += x[at] * y[at]
        for rest in range(width - width % _LANES, width):
            total += x[rest] * y[rest]
        out[pair] = total + lanes.sum()
    return out


def _folder(cache: Path, encoder: Encoder) -> Path:
    return cache / hashlib.sha256(encoder.identity.encode()).hexdigest()[:16]


def _cached(folder: Path, wanted: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    wanted = np.sort(wanted)
    for path in sorted(folder.glob("*.parquet")) if len(wanted) else []:
        try:
            with pq.ParquetFile(path, page_checksum_verification=True) as file:
                table = file.read()
            keys = to_numpy(table["digest"])
            vectors = to_numpy(whole(table["vector"]).flatten()).reshape(len(keys), -1)
        except (OSError, KeyError, ValueError):  # Damaged: its texts are embedded again.
            path.unlink(missing_ok=True)
            continue
        used = positions(wanted, keys) >= 0
        yield keys[used], vectors[used]


def _save(folder: Path, keys: np.ndarray, vectors: np.ndarray) -> None:
    column = pa.FixedSizeListArray.from_arrays(to_arrow(vectors.ravel()), vectors.shape[1])
    with atomic_file(folder / f"{uuid.uuid4().hex}.parquet") as path:
        table = table_of({"digest": keys, "vector": column})
        pq.write_table(table, path, compression="none", use_dictionary=False, write_page_checksum=True)
