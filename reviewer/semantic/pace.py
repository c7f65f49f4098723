"""How long the semantic stage will take, told before it starts, from a trial on this machine and these texts."""

import time
from collections.abc import Callable

import numpy as np

from reviewer.semantic.encoder import Encoder
from reviewer.semantic.neighbours import search_seconds
from reviewer.semantic.token_table import TokenTable, rough_vectors, steps_of
from reviewer.text.sources import MatchTexts
from reviewer.threads import thread_count

_WORTH_TELLING = 200_000  # Tokens. Under this the trial would be much of the work.
_TRIAL_TOKENS = 8000


def stage_seconds(
    texts: MatchTexts,
    cost: np.ndarray,
    unpaid: np.ndarray,
    budget: int,
    encoder: Encoder,
    table: TokenTable | None,
    searches: bool,
) -> float:
    """Zero for a small corpus. `cost` is each text's tokens, and `unpaid` the same with zero for cached texts."""
    if cost.sum() < _WORTH_TELLING:
        return 0
    seconds = _embedding_seconds(texts, unpaid, budget, encoder)
    if searches:
        seconds += search_seconds(int(len(texts) * min(budget / cost.sum(), 1)))
    if table:
        seconds += _table_seconds(texts, table) + search_seconds(len(texts))
    return seconds


def in_words(seconds: float) -> str:
    """Empty for zero."""
    if seconds > 7200:
        return f"{seconds / 3600:.1f} hours"
    return f"{max(seconds / 60, 1):.0f} min" if seconds else ""


def _embedding_seconds(texts: MatchTexts, unpaid: np.ndarray, budget: int, encoder: Encoder) -> float:
    tokens, new = min(int(unpaid.sum()), budget), np.flatnonzero(unpaid)
    if tokens < _TRIAL_TOKENS:
        return 0
    trial = new[: np.searchsorted(np.cumsum(unpaid[new]), _TRIAL_TOKENS) + 1]  # In digest order: a random sample.
    sample = texts.only(trial).read().to_pylist()
    return _seconds(lambda: encoder.encode(sample)) * tokens / unpaid[trial].sum()


def _table_seconds(texts: MatchTexts, table: TokenTable) -> float:
    """The trial takes the last texts: the table knows every word of the first."""
    trial = texts.only(slice(steps_of(texts)[-4 * thread_count() :][0].start, None))
    return _seconds(lambda: rough_vectors(trial, table)) * len(texts) / len(trial)


def _seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start
