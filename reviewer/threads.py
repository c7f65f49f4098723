"""Running work on every core.

Kernels are serial and release the GIL. Numba's own `parallel=True` is not used, because it can abort the
process when two threads enter it, which an app server does.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice, pairwise
from typing import Any, Protocol, TypeVar

import numpy as np
import pyarrow as pa

from reviewer.arrays import utf8_buffers

Item = TypeVar("Item")
Answer = TypeVar("Answer")
Ticket = TypeVar("Ticket")

SHARD_BYTES = 1 << 19  # A shard's tokens then stay in the processor's cache between kernels.

_worker = threading.local()


class Engine(Protocol):
    """`map`, in order. For any engine but `in_threads`, the work and the items must survive pickling."""

    def __call__(self, work: Callable[[Any], Answer], items: Iterable[Any], /) -> Iterator[Answer]: ...


def thread_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    asked = os.environ.get("REVIEWER_THREADS", "")
    return (int(asked) if asked.isdecimal() else 0) or cores or 1


def in_threads(work: Callable[[Item], Answer], items: Iterable[Item], /) -> Iterator[Answer]:
    """The default engine. Work that is itself in a thread runs its own parts in turn."""
    rest = iter(items)
    first = list(islice(rest, 2))
    if len(first) < 2 or getattr(_worker, "busy", False):
        yield from map(work, chain(first, rest))
        return
    with ThreadPoolExecutor(thread_count(), initializer=work_alone) as pool:
        tickets = (pool.submit(work, item) for item in chain(first, rest))
        yield from (ticket.result() for ticket in ahead(tickets, 3 * thread_count()))


def work_alone() -> None:
    """From here on this thread starts no others."""
    _worker.busy = True


def ahead(tickets: Iterator[Ticket], count: int) -> Iterator[Ticket]:
    """The tickets, with `count` more always started: enough to keep workers busy, and few enough to fit in memory."""
    waiting = deque(islice(tickets, count))
    while waiting:
        waiting.extend(islice(tickets, 1))
        yield waiting.popleft()


def shards(offsets: np.ndarray, size: int = SHARD_BYTES) -> list[slice]:
    """Runs of items that weigh about `size` each, given running totals. There is always at least one."""
    cuts = np.searchsorted(offsets, np.arange(offsets[0] + size, offsets[-1], size)).tolist()
    bounds = sorted({0, *cuts, len(offsets) - 1})
    return [slice(start, stop) for start, stop in pairwise(bounds)] or [slice(0, 0)]


def text_shards(texts: pa.Array) -> list[slice]:
    return shards(utf8_buffers(texts)[1])


def over_texts(work: Callable[[pa.Array], Answer], texts: pa.Array) -> Iterator[Answer]:
    return in_threads(lambda shard: work(texts[shard]), text_shards(texts))
