"""Other MinHash libraries as whole processes: `python peers.py NAME CORPUS.jsonl PAIRS.npy`.

Each reads the file, shingles it in Python as reviewer does (three tokens, a token being a Han character or
a word), and saves its candidate pairs as row numbers. None normalises, verifies or stores anything else.
"""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

PERMUTATIONS = 128
BANDS = 32  # The most bands that all of them accept with more than two rows.

_HAN = "\u3400-\u4dbf\u4e00-\u9fff"
_TOKEN = re.compile(f"[{_HAN}]|[^\\W_{_HAN}]+")
_BATCH = 1000

Batches = Iterator[list[list[str]]]


def shingled(path: Path) -> Batches:
    """In batches, so that the shingles of the whole corpus are never in memory at once."""
    with path.open("rb") as lines:
        while batch := list(islice(lines, _BATCH)):
            tokens = (_TOKEN.findall(json.loads(line)["text"].lower()) for line in batch)
            yield [
                list(map(" ".join, zip(each, each[1:], each[2:], strict=False))) or [" ".join(each)] for each in tokens
            ]


def rensa(batches: Batches) -> Iterable[Sequence[int]]:
    from rensa import RMinHash, RMinHashLSH

    sketches = [sketch for batch in batches for sketch in RMinHash.from_token_sets(batch, PERMUTATIONS, 42)]
    index = RMinHashLSH(0.5, PERMUTATIONS, BANDS)
    index.insert_many(sketches)
    return index.query_all(sketches)


def fastsketchlsh(batches: Batches) -> Iterable[Sequence[int]]:
    from FastSketchLSH import LSH, FastSimilaritySketch

    sketcher = FastSimilaritySketch(size=PERMUTATIONS, seed=42)
    sketches = np.concatenate([sketcher.batch(batch) for batch in batches])
    index = LSH(num_perm=PERMUTATIONS, num_bands=BANDS)
    index.insert(sketches)
    return index.query(sketches)


def datasketch(batches: Batches) -> Iterable[Sequence[int]]:
    from datasketch import MinHash, MinHashLSH

    encoded = ({shingle.encode() for shingle in shingles} for batch in batches for shingles in batch)
    sketches = list(MinHash.generator(encoded, num_perm=PERMUTATIONS))
    index = MinHashLSH(num_perm=PERMUTATIONS, params=(BANDS, PERMUTATIONS // BANDS))
    for row, sketch in enumerate(sketches):
        index.insert(row, sketch)
    return map(index.query, sketches)


PEERS = {"rensa": rensa, "FastSketchLSH": fastsketchlsh, "datasketch": datasketch}

if __name__ == "__main__":
    name, corpus, output = sys.argv[1:]
    found = PEERS[name](shingled(Path(corpus)))
    np.save(
        output, np.array([row << 32 | other for row, others in enumerate(found) for other in others if other > row])
    )
