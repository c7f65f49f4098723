"""Arrays in files, so that they take no memory until read and any worker with the same storage can read them."""

import uuid
from dataclasses import dataclass
from math import prod
from pathlib import Path

import numpy as np


@dataclass(frozen=True)
class Stored:
    """A handle that is cheap to send. Files are written with plain writes, so a full disk is an error, not a crash."""

    path: Path
    dtype: str
    shape: tuple[int, ...]

    @classmethod
    def create(cls, folder: Path, dtype: str, *shape: int) -> "Stored":
        path = folder / uuid.uuid4().hex
        path.touch()
        return cls(path, dtype, shape)

    @classmethod
    def of(cls, folder: Path, array: np.ndarray) -> "Stored":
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
        if not prod(shape):
            return np.frombuffer(b"", dtype).reshape(shape)
        return np.asarray(np.memmap(self.path, dtype, "r", start * dtype.itemsize, shape))
