"""The first pass over the documents: all that later steps need to know of each, without its text."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from reviewer.arrays import to_arrow, utf8_buffers
from reviewer.lexical.banding import Banding
from reviewer.lexical.lsh import Sketches, sketch
from reviewer.lexical.minhash import signatures
from reviewer.lexical.passages import anchors, token_bytes
from reviewer.lexical.shingles import shingles
from reviewer.progress import Progress, tracked
from reviewer.scratch import Stored
from reviewer.settings import ScanSettings
from reviewer.text.digests import digests
from reviewer.text.match import match_text
from reviewer.text.sources import TextFile
from reviewer.text.tokens import languages, tokenise
from reviewer.threads import Engine, over_texts, shards

TASK_BYTES = 1 << 21

_BYTES_A_ROW = 100  # What a row weighs besides its text, so that a shard of short texts stays small too.


class Profiles(NamedTuple):
    original_digest: np.ndarray
    digest: np.ndarray
    length: np.ndarray
    tokens: np.ndarray
    language: np.ndarray
    anchors: np.ndarray


def profile_documents(
    originals: TextFile, settings: ScanSettings, scratch: Path, engine: Engine, progress: Progress
) -> tuple[Profiles, Sketches, Stored]:
    """Also the documents' token bytes, back to back."""
    offsets, banding = originals.offsets.open(), Banding.of(settings)
    steps = shards(offsets + _BYTES_A_ROW * np.arange(len(offsets)), TASK_BYTES)
    sketches, parts = Sketches.create(scratch, len(offsets) - 1, banding), []
    done = tracked(
        engine(partial(_profile_rows, originals, settings, banding), steps), len(steps), "Hashing shingles", progress
    )
    stored, size = Stored.create(scratch, "u1"), 0
    for step, (keys, low_bytes, data, *columns) in zip(steps, done, strict=True):
        stored.write(size, data)
        size += len(data)
        sketches.write(step.start, keys, low_bytes)
        parts.append(columns)
    return Profiles(*map(np.concatenate, zip(*parts, strict=True))), sketches, replace(stored, shape=(size,))


def _profile_rows(originals: TextFile, settings: ScanSettings, banding: Banding, step: slice) -> list[np.ndarray]:
    parts = over_texts(partial(_profile, settings, banding), originals.take(to_arrow(np.arange(step.start, step.stop))))
    return list(map(np.concatenate, zip(*parts, strict=True)))


def _profile(settings: ScanSettings, banding: Banding, originals: pa.Array) -> tuple[np.ndarray, ...]:
    texts = match_text(originals, settings.strip_html)
    tokens = tokenise(texts)
    units = tokens if settings.unit == "token" else tokenise(texts, settings.unit)
    data = token_bytes(tokens)
    profiles = Profiles(
        digests(originals),
        digests(texts),
        np.diff(utf8_buffers(texts)[1]),
        np.diff(tokens.offsets).astype(np.int32),
        languages(tokens.kinds, tokens.offsets),
        anchors(*data),
    )
    sketched = sketch(signatures(shingles(units, settings.shingle_size), settings.permutations), banding)
    return *sketched, data.values, *profiles
