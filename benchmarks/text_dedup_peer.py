"""text-dedup's MinHash pipeline as a whole process: `python text_dedup_peer.py CORPUS.jsonl PAIRS.npy`.

It runs offline on every core, at threshold 0.5 with 128 permutations, 3-grams and its fastest hash. It gives
clusters, so its pairs are those within a cluster, saved as `low_row << 32 | high_row`. With `--default-clusters`
it runs at its own defaults, and saves each row's cluster instead.

text-dedup pins old libraries and brings Spark, so give it an environment of its own. This file needs nothing else.
"""

import argparse
import os
import tempfile
from pathlib import Path

import numpy as np

LIKE_FOR_LIKE = "--threshold 0.5 --num_perm 128 --ngram 3 --min_length 1 --hash_func xxh3 --hash_bits 32"
_LARGEST = 5000  # A larger cluster has too many pairs to list. Its members are paired with its first alone.


def clusters(corpus: Path, options: str) -> np.ndarray:
    os.environ.update(HF_HUB_OFFLINE="1", HF_HUB_DISABLE_TELEMETRY="1", HF_UPDATE_DOWNLOAD_COUNTS="0")
    from text_dedup import minhash

    with tempfile.TemporaryDirectory() as folder:
        files = ["--data_files", str(corpus), "--cache_dir", f"{folder}/cache", "--output", f"{folder}/kept"]
        reading = ["--path", "json", "--split", "train", "--column", "text"]
        minhash.main([*files, *reading, *options.split()], standalone_mode=False)
    with corpus.open("rb") as lines:
        return np.array([minhash.uf.find(row) for row, _ in enumerate(lines)], np.int64)


def pairs_within(cluster: np.ndarray) -> np.ndarray:
    rows = np.flatnonzero(np.bincount(cluster)[cluster] > 1)
    rows, keys = rows[np.argsort(cluster[rows], kind="stable")], []
    for members in np.split(rows, np.flatnonzero(np.diff(cluster[rows])) + 1):
        low, high = np.triu_indices(len(members) if len(members) <= _LARGEST else 1, 1, len(members))
        keys.append(members[low] << 32 | members[high])
    return np.concatenate(keys)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--default-clusters", action="store_true")
    asked = parser.parse_args()
    found = clusters(asked.corpus, "" if asked.default_clusters else LIKE_FOR_LIKE)
    np.save(asked.output, found if asked.default_clusters else pairs_within(found))
