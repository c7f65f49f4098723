"""The text that a group's members share, which for a template is the form without what was filled in."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from reviewer.arrays import positions, strings
from reviewer.grouping.group import Group
from reviewer.text.tokens import tokenise

SAMPLE = 50
SHARE = 0.8
SHOWN_CHARACTERS = 6_000


class SharedText(NamedTuple):
    segments: list[tuple[str, bool]]
    """The start of the first kept member, in runs that are shared or its own."""
    share: float
    """Of that member's tokens."""
    compared: int


def shared_text(group: Group) -> SharedText:
    """A token is shared if it and a neighbour stand together in at least `SHARE` of a sample of the other texts."""
    scan, first = group.result.scan, int(group.rows[0])
    sample = group.texts[group.texts != scan.text_of[first]][:SAMPLE]  # They are in digest order, so this is random.
    text = scan.originals[first].as_py()
    tokens = tokenise(strings([text]))
    own = _neighbours(tokens.hashes)
    found = np.zeros(len(own), int)
    for other in sample.tolist():
        found += positions(np.sort(_neighbours(tokenise(strings([scan.original(other)])).hashes)), own) >= 0
    common = found >= SHARE * len(sample)
    shared = (np.append(common, False) | np.append(False, common))[: len(tokens.hashes)] | (not len(sample))
    data = text[:SHOWN_CHARACTERS].encode()
    runs = np.flatnonzero(np.diff(~shared, prepend=False, append=False)).reshape(-1, 2)
    edges = [0, *np.stack([tokens.starts[runs[:, 0]], tokens.ends[runs[:, 1] - 1]], 1).ravel().tolist(), len(data)]
    segments = [(data[start:end].decode(), i % 2 == 0) for i, (start, end) in enumerate(pairwise(edges))]
    return SharedText([each for each in segments if each[0]], float(shared.mean()) if len(shared) else 1, len(sample))


def _neighbours(hashes: np.ndarray) -> np.ndarray:
    return hashes[:-1] * np.uint64(31) + hashes[1:]
