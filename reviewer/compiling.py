"""How kernels are compiled and cached.

Numba's cache is extended in two ways, through names that are not public, which is why its version is capped.
"""

import inspect
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import xxhash
from numba import njit
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

Function = TypeVar("Function", bound=Callable[..., Any])

_SHARED = [Path(__file__).with_name(name) for name in ("text", "lexical")]


class _Cache(FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        # Numba watches only a kernel's own file, and would go on running the old code of what it calls.
        folders = [Path(inspect.getfile(function)).parent, *_SHARED]
        self._cache_file._source_stamp = tuple(map(_sources_digest, folders))

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # Numba would first import its whole compiler and SciPy, a third of a second that loading doesn't need.
        rtsys.initialize(target_context)
        try:
            return self._load_overload(sig, target_context)
        except Exception:  # A damaged cache file can raise anything. The kernel is compiled again.
            self.flush()
            return None


def kernel(function: Function) -> Function:
    """Serial, cached and without the GIL. It may call kernels of its own folder, `text` and `lexical`."""
    compiled: Any = njit(nogil=True)(function)
    compiled._cache = _Cache(function)
    return compiled


def inlined(function: Function) -> Function:
    """A step that is written into each kernel that calls it."""
    compiled: Any = njit(inline="always")(function)
    return compiled


@cache
def _sources_digest(folder: Path) -> str:
    return xxhash.xxh3_64_hexdigest(b"".join(path.read_bytes() for path in sorted(folder.glob("*.py"))))
