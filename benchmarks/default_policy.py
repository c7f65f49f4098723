"""The uncalibrated policy on labelled pairs: `python benchmarks/default_policy.py PAIRS_FILE...`.

Each file has the columns `a`, `b` and `label`. Cosine decides nothing in that policy, so no model is loaded.
"""

import sys

import pandas as pd

import reviewer
from reviewer.reading.corpus import read_table


def main(paths: list[str]) -> None:
    pairs = pd.concat([read_table(path, required=("a", "b", "label")).to_pandas() for path in paths], ignore_index=True)
    called = pairs[reviewer.score(pairs.a, pairs.b, semantic="off").verdict == "duplicate"]
    wrong = called[called.label != "duplicate"]
    precision = 1 - len(wrong) / len(called)
    print(f"{len(called):,} of {len(pairs):,} pairs are called duplicates, at a precision of {precision:.3f}.")
    print(
        f"In {(wrong.a == wrong.b).sum()} of the {len(wrong)} that are labelled otherwise, the two texts are identical."
    )


if __name__ == "__main__":
    main(sys.argv[1:])
