"""How long the semantic stage will take, told before it starts, from a trial on this machine and these texts."""

import time
from collections.abc import Callable

import numpy as np

from reviewer.semantic.encoder import Encoder
from reviewer.semantic.neighbours import search_seconds
from reviewer.text.sources import MatchTexts

_WORTH_TELLING = 200_000  # Tokens. Under this the trial would be much of the work.
_TRIAL_TOKENS = 3000


def estimate(texts: MatchTexts, cost: np.ndarray, encoder: Encoder, budget: int | None) -> str:
    """Empty for a small corpus. `budget` is None in `full`. Vectors that are cached make the stage shorter."""
    if cost.sum() < _WORTH_TELLING:
        return ""

    def seconds_a_token(work: Callable[[list[str]], object], tokens: int) -> float:
        count = int(np.searchsorted(np.cumsum(cost), tokens)) + 1  # Texts are in digest order: a random sample.
        sample, start = texts.only(slice(count)).read().to_pylist(), time.perf_counter()
        work(sample)
        return (time.perf_counter() - start) / cost[:count].sum()

    encoder.encode(["The first call is slow."])
    seconds = seconds_a_token(encoder.encode, _TRIAL_TOKENS) * min(cost.sum(), np.inf if budget is None else budget)
    if budget is not None:
        seconds += seconds_a_token(encoder.token_ids, 30 * _TRIAL_TOKENS) * cost.sum()
    minutes = (seconds + search_seconds(len(texts))) / 60
    return f"{minutes / 60:.1f} hours" if minutes > 120 else f"{max(minutes, 1):.0f} min"
