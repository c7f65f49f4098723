"""Corpora of any size with the vocabulary of real ones: runs of real text, drawn at random and strung together."""

import random
from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path

from reviewer.reading.corpus import read_corpus

_RUN_BYTES = 40
_RECENT = 1000


def documents(sources: Sequence[Path], count: int, size: int, copies: float = 0.1, seed: int = 0) -> Iterator[str]:
    """About `size` bytes each, from one source each. A share `copies` are edits of an earlier one."""
    chance, pools = random.Random(seed), [_runs(source) for source in sources]
    recent: deque[tuple[list[str], list[str]]] = deque(maxlen=_RECENT)
    for _ in range(count):
        if recent and chance.random() < copies:
            pool, runs = chance.choice(recent)
            runs = [chance.choice(pool) if chance.random() < 0.08 else run for run in runs]
        else:
            pool = chance.choice(pools)
            runs = chance.choices(pool, k=max(round(size / _RUN_BYTES * chance.uniform(0.5, 1.5)), 1))
            recent.append((pool, runs))
        yield "".join(runs)


def _runs(source: Path) -> list[str]:
    text = " ".join(" ".join(read_corpus([source]).texts.to_pylist()).split())
    if len(text.encode()) > 2 * len(text):
        step = _RUN_BYTES // 3
        return [text[at : at + step] for at in range(0, len(text), step)]
    words, step = text.split(), _RUN_BYTES // 6
    return [" ".join(words[at : at + step]) + " " for at in range(0, len(words), step)]
