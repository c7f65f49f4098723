"""Running kernels on every core.

Kernels are serial and release the GIL. Numba's own `parallel=True` is not used, because it can abort the
process when two threads enter it, which an app server does.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import TypeVar

import numpy as np
import pyarrow as pa

from reviewer.arrays import utf8_buffers

Item = TypeVar("Item")
Answer = TypeVar("Answer")

SHARD_BYTES = 1 << 19  # A shard's tokens then stay in the processor's cache between kernels.



def thread_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return int(os.environ.get("REVIEWER_THREADS") or cores or 1)


def in_threads(work: Callable[[Item], Answer], items: Iterable[Item]) -> Iterator[Answer]:
    """`map`, in order. Work that has not started is dropped when the caller stops reading."""
    with ThreadPoolExecutor(thread_count()) as pool:
        yield from pool.map(work, items)


def shards(offsets: np.ndarray, size: int = SHARD_BYTES) -> list[slice]:
    """Runs of items that weigh about `size` each, given running totals. There is always at least one."""
    cuts = np.searchsorted(offsets, np.arange(offsets[0] + size, offsets[-1], size)).tolist()
    bounds = sorted({0, *cuts, len(offsets) - 1})
    return [slice(start, stop) for start, stop in pairwise(bounds)] or [slice(0, 0)]


def text_shards(texts: pa.Array) -> list[slice]:
    return shards(utf8_buffers(texts)[1])


def over_texts(work: Callable[[pa.Array], Answer], texts: pa.Array) -> Iterator[Answer]:
    return in_threads(lambda shard: work(texts[shard]), text_shards(texts))
