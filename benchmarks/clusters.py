"""Pair precision and recall against known clusters, beside text-dedup and SemHash, each at its defaults.

    python benchmarks/clusters.py FILE... [--text-dedup PYTHON] [--static MODEL] [--semantic MODE]

A file has the columns `text` and `cluster`. A tool's pairs are all those within its groups, and the true pairs all
those within the clusters. `receipts` groups each kept row with the rows removed for it, as SemHash does; groups and
families are connected components. For `certified`, the clusters answer every label that calibration asks for.
"""

import argparse
import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from measuring import timed, write_jsonl
from sklearn.metrics.cluster import pair_confusion_matrix

import reviewer
from reviewer.calibration.certification import certify
from reviewer.reading.corpus import read_table
from reviewer.scanning.pairs import pair_ends
from reviewer.store.labels import IMPORTED, label_entry

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"


def groups_of(result: reviewer.Result) -> np.ndarray:
    return np.where(result.groups < 0, -1 - np.arange(len(result.groups)), result.groups)


def stars_of(result: reviewer.Result) -> np.ndarray:
    return np.where(result.keep, np.arange(len(result.keep)), result.receipts.kept_row)


def ours(result: reviewer.Result, texts: list[str], truth: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    yield f"reviewer ({result.scan.record.semantic}), groups", groups_of(result)
    yield "reviewer, receipts", stars_of(result)
    yield "reviewer, families", result.families()
    labelled, labels = result, 0
    while len((found := certify(labelled)).queue):
        a, b = (result.scan.texts.representative[ends] for ends in pair_ends(found.queue))
        answers = np.where(truth[a] == truth[b], "duplicate", "distinct").tolist()
        entries = zip(a, b, answers, strict=True)
        result.workspace.log.append(
            *(label_entry(texts[i], texts[j], y, "clusters", "", IMPORTED) for i, j, y in entries)
        )
        labelled, labels = reviewer.Result.of(result.workspace), labels + len(a)
    name = f"certified at {found.target}" if found.policy else "nothing certified"
    certified = result.with_policy(found.policy)  # From before the labels, so that only the policy counts.
    yield f"{name} ({labels} labels), groups", groups_of(certified)
    yield f"{name} ({labels} labels), receipts", stars_of(certified)


def text_dedup(python: Path, corpus: Path) -> np.ndarray:
    output = corpus.with_suffix(".npy")
    timed([python, Path(__file__).with_name("text_dedup_peer.py"), corpus, output, "--default-clusters"])
    return np.load(output)


def semhash(model: str, texts: list[str]) -> np.ndarray:
    from model2vec import StaticModel
    from semhash import SemHash

    removed = SemHash.from_records(texts, model=StaticModel.from_pretrained(model)).self_deduplicate().filtered
    kept = {each.record: each.duplicate_of for each in removed if each.record != each.duplicate_of}
    rows = {text: row for row, text in enumerate(texts)}
    return np.array([rows[kept.get(text, text)] for text in texts])


def compare(source: Path, asked: argparse.Namespace, folder: Path) -> Iterator[tuple[str, float, float]]:
    table = read_table(source, required=("text", "cluster"))
    texts, truth = table["text"].to_pylist(), np.unique(table["cluster"].to_pylist(), return_inverse=True)[1]
    corpus = write_jsonl(folder / "corpus.jsonl", texts)
    found = dict(ours(reviewer.scan(corpus, semantic=asked.semantic), texts, truth))
    found |= {"text-dedup": text_dedup(asked.text_dedup, corpus), "SemHash": semhash(asked.static, texts)}
    for name, groups in found.items():
        (_, false), (missed, true) = pair_confusion_matrix(truth, groups)
        yield name, true / (true + false) if true + false else np.nan, true / (true + missed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--text-dedup", type=Path, default=sys.executable, help="A Python that has text-dedup.")
    parser.add_argument("--static", default="minishlab/potion-base-8M", help="SemHash's model.")
    parser.add_argument("--semantic", default="auto")
    asked = parser.parse_args()
    for source in asked.files:
        with tempfile.TemporaryDirectory() as folder:
            for name, precision, recall in compare(source, asked, Path(folder)):
                print(f"{source.stem:18} {name:42} precision {precision:.3f}  recall {recall:.3f}", flush=True)


if __name__ == "__main__":
    main()
