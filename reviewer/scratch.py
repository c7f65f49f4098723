"""Arrays in files, so that they take no memory until read and any worker with the same storage can read them."""

import mmap
import uuid
from dataclasses import dataclass
from math import prod
from pathlib import Path
from weakref import WeakValueDictionary

import numpy as np

_WORTH_A_FILE = 1 << 15

_mappings: WeakValueDictionary[tuple[Path, tuple[int, ...]], mmap.mmap] = WeakValueDictionary()
"""Files that are mapped whole, so that threads share the pages of one mapping."""


@dataclass(frozen=True)
class Stored:
    """A handle that is cheap to send. Files are written with plain writes, so a full disk is an error, not a crash."""

    path: Path
    dtype: str
    shape: tuple[int, ...]
    held: np.ndarray | None = None
    """An array so small that it travels in the handle, and has no file."""

    @classmethod
    def create(cls, folder: Path, dtype: str, *shape: int) -> "Stored":
        path = folder / uuid.uuid4().hex
        path.touch()
        return cls(path, dtype, shape)

    @classmethod
    def of(cls, folder: Path, array: np.ndarray) -> "Stored":
        if array.nbytes < _WORTH_A_FILE:
            return cls(folder / "held", array.dtype.str, array.shape, array.copy())
        stored = cls.create(folder, array.dtype.str, *array.shape)
        stored.write(0, array)
        return stored

    def write(self, start: int, values: np.ndarray) -> None:
        """From flat position `start` on."""
        with self.path.open("r+b") as file:
            file.seek(start * values.itemsize)
            file.write(np.ascontiguousarray(values).data)

    def open(self, start: int = 0, count: int | None = None) -> np.ndarray:
        """All of it, or `count` values from flat position `start`. Read-only, and in memory only while it is held."""
        shape, dtype = self.shape if count is None else (count,), np.dtype(self.dtype)
        if self.held is not None or not prod(shape):
            content = b"" if self.held is None else self.held.tobytes()
            return np.frombuffer(content, dtype)[start : start + prod(shape)].reshape(shape)
        with self.path.open("rb") as file:
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        if count is None:
            mapped = _mappings.setdefault((self.path, shape), mapped)
        return np.frombuffer(mapped, dtype, prod(shape), start * dtype.itemsize).reshape(shape)
