"""Scoring pairs of texts that the caller brings, with no search."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from reviewer.arrays import strings, utf8_buffers
from reviewer.lexical.exact import EMPTY, distinct_texts
from reviewer.progress import Progress, silent
from reviewer.scanning.pairs import Channel, Pairs, measure, pair_keys
from reviewer.settings import ScanSettings
from reviewer.text.digests import digests
from reviewer.text.match import match_text
from reviewer.text.sources import MatchTexts
from reviewer.text.tokens import tokenise
from reviewer.threads import over_texts


def score_pairs(
    a: pa.Array, b: pa.Array, settings: ScanSettings, cache: Path | None = None, progress: Progress = silent
) -> Pairs:
    """Scores of the original texts `a[i]` and `b[i]`, in order, as a scan would give them.

    Exact copies have the `exact` channel. Unless the semantic stage is off, the transformer reads every text.
    """
    sides = [side.cast(pa.large_string()) for side in (a, b, strings([""]))]
    matched = match_text(pa.concat_arrays(sides), settings.strip_html)
    everyone = MatchTexts(matched, np.arange(len(matched)), np.diff(utf8_buffers(matched)[1]), strip_html=False)
    text_of, examples = distinct_texts(everyone, digests(matched))
    texts = everyone.only(np.append(examples, len(matched) - 1))
    left, right = (text_of[:-1] % len(texts)).reshape(2, -1)  # Empty documents take the blank text at the end.
    pairs = measure(texts, pair_keys(left, right), Channel.imported, settings)
    exact = (left == right) & (text_of[: len(a)] != EMPTY)
    if settings.semantic != "off" and pairs.size:
        pairs = pairs._replace(cosine=_cosines(texts, pairs, settings.model, cache, progress))
        pairs.cosine[exact] = 1
    pairs.jaccard[exact] = pairs.containment[exact] = 1
    pairs.guard[exact | (pairs.b == len(texts) - 1)] = 0
    pairs.channels[exact] = Channel.exact
    return pairs


def _cosines(texts: MatchTexts, pairs: Pairs, model: str, cache: Path | None, progress: Progress) -> np.ndarray:
    from reviewer.semantic.encoder import load_encoder
    from reviewer.semantic.vectors import cosines_among, embed

    progress("Loading the model", 0, 0)
    sizes = over_texts(lambda shard: np.diff(tokenise(shard).offsets), texts.read())
    readable = np.flatnonzero(np.concatenate(list(sizes)))
    vectors = embed(texts.only(readable).read(), load_encoder(model), cache, progress)
    return cosines_among(readable, vectors, pairs.a, pairs.b)
