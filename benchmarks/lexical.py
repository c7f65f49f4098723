"""`scan --semantic off` beside other MinHash libraries, as whole processes on the same cores.

    python benchmarks/lexical.py FILE... [--runs 3] [--peers rensa FastSketchLSH] [--json]

Each corpus is first written as JSONL, which all tools then read. Tools take turns, and each one's best run
counts. Recall is of the pairs at Jaccard 0.5 or more that brute force finds for a sample of the texts.
"""

import argparse
import json
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from measuring import Cost, timed, write_jsonl
from peers import PEERS, shingled
from scipy import sparse
from synthetic import documents

import reviewer
from reviewer.reading.corpus import read_corpus
from reviewer.scanning.pairs import pair_ends, pair_keys

FLOOR = 0.5
SAMPLE = 2000


def true_pairs(corpus: Path, rows: np.ndarray) -> np.ndarray:
    """Keys of the pairs of `rows` at or above the floor that involve a sampled row, from the peers' shingles."""
    sets = [np.unique(list(map(hash, each))) for batch in shingled(corpus) for each in batch]
    sizes = np.array([len(sets[row]) for row in rows])
    columns = np.unique(np.concatenate([sets[row] for row in rows]), return_inverse=True)[1]
    matrix = sparse.csr_array((np.ones(len(columns), np.int32), columns, np.append(0, np.cumsum(sizes))))
    sample, holders, keys = np.random.default_rng(0).permutation(len(rows))[:SAMPLE], matrix.T.tocsr(), []
    for part in np.array_split(sample, len(sample) // 100 + 1):
        shared = (matrix[part] @ holders).tocoo()
        a, b = part[shared.row], shared.col
        close = (shared.data >= FLOOR * (sizes[a] + sizes[b] - shared.data)) & (a != b)
        keys.append(pair_keys(rows[a[close]], rows[b[close]]))
    return np.unique(np.concatenate(keys))


def compare(
    texts: Iterable[str], peers: list[str], text_dedup: str | None, runs: int, folder: Path
) -> dict[str, dict[str, float]]:
    corpus = write_jsonl(folder / "corpus.jsonl", texts)
    commands = {
        "reviewer": [sys.executable, "-m", "reviewer", "scan", corpus, "--semantic", "off", "-w", folder / "review"]
    }
    commands |= {
        name: [sys.executable, Path(__file__).with_name("peers.py"), name, corpus, folder / name] for name in peers
    }
    if text_dedup:
        peers = [*peers, "text-dedup"]
        commands["text-dedup"] = [
            text_dedup,
            Path(__file__).with_name("text_dedup_peer.py"),
            corpus,
            folder / "text-dedup",
        ]
    timed(commands["reviewer"])  # The first run after installing compiles the kernels.
    rounds = [{name: timed(command) for name, command in commands.items()} for _ in range(runs)]
    costs: dict[str, Cost] = {name: min(each[name] for each in rounds) for name in commands}
    scan = reviewer.load(folder / "review").scan
    first = scan.texts.representative
    truth = true_pairs(corpus, first[scan.texts.tokens > 0])
    found = {"reviewer": pair_keys(*(first[ends] for ends in pair_ends(scan.pair_keys)))}
    found |= {name: np.load(folder / f"{name}.npy") for name in peers}
    return {
        name: {
            "seconds": round(cost.seconds, 2),
            "time_ratio": round(cost.seconds / costs["reviewer"].seconds, 1),
            "peak_mb": round(cost.peak_mb),
            "memory_ratio": round(cost.peak_mb / costs["reviewer"].peak_mb, 1),
            "recall": round(float(np.isin(truth, found[name]).mean()), 4) if len(truth) else 1.0,
            "true_pairs": len(truth),
        }
        for name, cost in costs.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=["rensa", "FastSketchLSH"])
    parser.add_argument("--text-dedup", metavar="PYTHON", help="An interpreter that has text-dedup")
    parser.add_argument("--synthetic", type=int, metavar="MB", help="Scan this much text made from each file instead")
    parser.add_argument("--json", action="store_true")
    asked, results = parser.parse_args(), {}
    for source in asked.files:
        with tempfile.TemporaryDirectory() as folder:
            made = asked.synthetic and documents([source], 1000 * asked.synthetic, 1000)
            texts = made or read_corpus([source]).texts.to_pylist()
            results[source.stem] = compare(texts, asked.peers, asked.text_dedup, asked.runs, Path(folder))
        for name, row in results[source.stem].items() if not asked.json else ():
            print(f"{source.stem:16} {name:14}", "  ".join(f"{key} {value}" for key, value in row.items()), flush=True)
    if asked.json:
        print(json.dumps(results))


if __name__ == "__main__":
    main()
