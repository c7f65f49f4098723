"""Scoring pairs of texts that the caller brings, with no search."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from reviewer.arrays import strings, to_arrow
from reviewer.lexical.exact import EMPTY, distinct_texts
from reviewer.progress import Progress, silent
from reviewer.scanning.pairs import Channel, Pairs, guarded, measure, pair_keys
from reviewer.settings import ScanSettings
from reviewer.text.match import match_text
from reviewer.text.tokens import tokenise
from reviewer.threads import over_texts


def score_pairs(
    a: pa.Array, b: pa.Array, settings: ScanSettings, cache: Path | None = None, progress: Progress = silent
) -> Pairs:
    """Scores of the original texts `a[i]` and `b[i]`, in order, as a scan would give them.

    Exact copies have the `exact` channel. Unless the semantic stage is off, the transformer reads every text.
    """
    sides = [side.cast(pa.large_string()) for side in (a, b)]
    matched = match_text(pa.concat_arrays(sides), settings.strip_html)
    text_of, examples, _ = distinct_texts(matched)
    texts = pa.concat_arrays([matched.take(to_arrow(examples)), strings([""])])
    left, right = (text_of % len(texts)).reshape(2, -1)  # Empty documents take the blank text at the end.
    pairs = guarded(texts, measure(texts, pair_keys(left, right), Channel.imported, settings))
    exact = (left == right) & (text_of[: len(a)] != EMPTY)
    if settings.semantic != "off" and pairs.size:
        pairs = pairs._replace(cosine=_cosines(texts, pairs, settings.model, cache, progress))
        pairs.cosine[exact] = 1
    pairs.jaccard[exact] = pairs.containment[exact] = 1
    pairs.guard[exact | (pairs.b == len(texts) - 1)] = 0
    pairs.channels[exact] = Channel.exact
    return pairs


def _cosines(texts: pa.Array, pairs: Pairs, model: str, cache: Path | None, progress: Progress) -> np.ndarray:
    from reviewer.semantic.encoder import load_encoder
    from reviewer.semantic.vectors import cosines_among, embed

    progress("Loading the model", 0, 0)
    readable = np.flatnonzero(np.concatenate(list(over_texts(lambda shard: np.diff(tokenise(shard).offsets), texts))))
    vectors = embed(texts.take(to_arrow(readable)), load_encoder(model), cache, progress)
    return cosines_among(readable, vectors, pairs.a, pairs.b)
