"""How long work tells its caller where it is."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")

Progress = Callable[[str, int, int], None]
"""Called with a stage's name, the work done and its total (0 if unknown). It may raise to stop the work."""


def silent(stage: str, done: int, total: int) -> None:
    """The `Progress` that tells nobody."""


def tracked(items: Iterable[Item], total: int, stage: str, progress: Progress) -> Iterator[Item]:
    progress(stage, 0, total)
    for done, item in enumerate(items, 1):
        progress(stage, done, total)
        yield item
