"""The semantic stage beside SemHash and sentence-transformers, as ratios from one run. Models load off the clock.

    python benchmarks/semantic.py nomination FILE... --static MODEL   # the files' texts together
    python benchmarks/semantic.py transformer FILE... [--float32]
    python benchmarks/semantic.py rescan FILE
    python benchmarks/semantic.py quality PAIRS_FILE...               # columns `a`, `b` and `label`
    python benchmarks/semantic.py estimate FILE... [--size 100000]    # 1 KB documents made from the files

SemHash's model is `model2vec.distill.distill(NAME).save_pretrained(MODEL)`, for the same transformer. Distil it in
another environment, since `model2vec[distill]` needs an older transformers.
"""

import argparse
import os
import resource
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any, TypeVar
from unittest.mock import patch

import numpy as np
from measuring import write_jsonl
from synthetic import documents

import reviewer
from reviewer.arrays import strings, table_of, utf8_buffers
from reviewer.reading.corpus import read_corpus, read_table
from reviewer.scanning import semantic_stage
from reviewer.scanning.pairs import Channel, pair_keys
from reviewer.semantic.encoder import Encoder, load_encoder
from reviewer.semantic.neighbours import neighbours
from reviewer.semantic.token_table import TokenTable, rough_vectors
from reviewer.semantic.vectors import cosines, embed
from reviewer.settings import DEFAULT_MODEL, ScanSettings
from reviewer.text.digests import digests
from reviewer.text.sources import MatchTexts

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

Answer = TypeVar("Answer")

SAMPLE = 2000
NEAREST = ScanSettings.neighbours
COSINES = (0.6, semantic_stage.CONVINCING, 0.9)


def clocked(work: Callable[[], Answer]) -> tuple[float, Answer]:
    start, answer = time.perf_counter(), work()
    return time.perf_counter() - start, answer


def texts_of(*files: Path) -> list[str]:
    """The different texts, shuffled."""
    texts = sorted({text for file in files for text in read_corpus([file]).texts.to_pylist() if text.strip()})
    return [texts[i] for i in np.random.default_rng(0).permutation(len(texts))]


def nominate(texts: list[str], encoder: Encoder) -> tuple[np.ndarray, np.ndarray]:
    """What `fast` does before the transformer: the rough vectors, and the keys of the promising pairs."""
    column = strings(texts)
    rows = np.unique(digests(column), return_index=True)[1]
    source = MatchTexts(column, rows, np.diff(utf8_buffers(column)[1])[rows], False)
    vectors = rough_vectors(source, TokenTable.learnt(source, encoder))
    near = neighbours(vectors, NEAREST, semantic_stage.PROMISING)
    cosines(vectors, near.a, near.b)
    return vectors, pair_keys(near.a, near.b)


def exact_neighbours(vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A sample of rows, the keys of the pairs with each one's nearest, and their cosines."""
    import faiss

    rows = np.random.default_rng(0).permutation(len(vectors))[:SAMPLE]
    scores, others = faiss.knn(vectors[rows], vectors, NEAREST + 1, faiss.METRIC_INNER_PRODUCT)
    own = np.broadcast_to(rows[:, None], others.shape)
    return rows, pair_keys(own, others)[own != others], scores[own != others]


def nomination(asked: argparse.Namespace) -> Iterator[str]:
    """Each tool's recall is against exact search over its own vectors."""
    texts, encoder = texts_of(*asked.files), load_encoder(DEFAULT_MODEL)
    nominate(texts[:100], encoder)  # Loads the kernels.
    start = time.process_time()
    seconds, (vectors, keys) = clocked(lambda: nominate(texts, encoder))
    processor = time.process_time() - start
    _, truth, scores = exact_neighbours(vectors)
    recalls = (f"{np.isin(truth[scores >= cut], keys).mean():.3f} from cosine {cut}" for cut in COSINES)
    yield f"{len(texts):,} texts. reviewer {seconds:.1f} s (processor {processor:.1f} s), recall {', '.join(recalls)}"
    if not asked.static:
        return
    from model2vec import StaticModel
    from semhash import SemHash

    model = StaticModel.from_pretrained(asked.static)
    start = time.process_time()
    indexing, peer = clocked(lambda: SemHash.from_records(texts, model=model))
    theirs = indexing + clocked(peer.self_deduplicate)[0]
    ratios = f"{theirs / seconds:.1f}, and {(time.process_time() - start) / processor:.1f} in processor time"
    rows, truth, scores = exact_neighbours(peer.index.vectors.astype(np.float32))
    found = peer.index.query_threshold(peer.index.vectors[rows], 0.9)
    keys = np.concatenate([pair_keys(row, np.array(ids, int)) for row, (ids, _) in zip(rows, found, strict=True)])
    recall = np.isin(truth[scores >= 0.9], keys).mean()
    yield f"SemHash {theirs:.1f} s, recall {recall:.3f} from its default cosine 0.9. Ratio {ratios}"


def transformer(asked: argparse.Namespace) -> Iterator[str]:
    """Speed is in word pieces read a second: the peer truncates a long text, where reviewer reads several chunks.

    The peer's reference cosines therefore come from the same chunks, pooled in the same way.
    """
    from sentence_transformers import SentenceTransformer

    plain = SentenceTransformer(DEFAULT_MODEL)
    with patch("reviewer.semantic.encoder._has_bfloat16", return_value=False) if asked.float32 else nullcontext():
        encoder = Encoder(DEFAULT_MODEL, SentenceTransformer(DEFAULT_MODEL))
    for file in asked.files:
        yield f"{file.stem:14} {_beside_plain(texts_of(file)[:5000], encoder, plain, asked.pieces, asked.runs)}"


def _beside_plain(texts: list[str], encoder: Encoder, plain: Any, pieces: int, runs: int) -> str:
    read = np.array([len(ids) - 2 for ids in plain.tokenizer(texts[: pieces // 8], truncation=True)["input_ids"]])
    read = read[np.cumsum(read) <= pieces]
    texts = texts[: len(read)]
    owners, chunks, sizes = map(list, zip(*encoder.chunks(texts), strict=True))
    rounds = [
        (clocked(lambda: embed(strings(texts), encoder, None)), clocked(lambda: plain.encode(texts)))
        for _ in range(runs)
    ]
    ours, theirs = (min(seconds for seconds, _ in side) for side in zip(*rounds, strict=True))
    vectors, expected = rounds[0][0][1], np.zeros_like(rounds[0][0][1])
    np.add.at(expected, owners, plain.encode(chunks, normalize_embeddings=True))
    expected /= np.linalg.norm(expected, axis=1, keepdims=True)
    errors = np.abs(vectors @ vectors.T - expected @ expected.T)[np.triu_indices(len(texts), 1)]
    speed, their_speed = sum(sizes) / ours, read.sum() / theirs
    return (
        f"{len(texts)} texts, {speed:,.0f} against {their_speed:,.0f} pieces/s: ratio {speed / their_speed:.2f} "
        f"({theirs / ours:.2f} a text). Cosine error p99 {np.quantile(errors, 0.99):.4f}, most {errors.max():.4f}"
    )


def rescan(asked: argparse.Namespace) -> Iterator[str]:
    texts = texts_of(*asked.files)[: asked.size or 3030]
    load_encoder(DEFAULT_MODEL)
    with tempfile.TemporaryDirectory() as folder:
        for size in len(texts) * 100 // 101, len(texts):
            with patch.object(Encoder, "encode", autospec=True, side_effect=Encoder.encode) as encode:
                seconds, _ = clocked(lambda size=size: _scan(texts[:size], folder, semantic="full"))
            embedded = sum(len(call.args[1]) for call in encode.call_args_list)
            yield f"{size:,} texts: {embedded:,} embedded, {seconds:.1f} s"


def quality(asked: argparse.Namespace) -> Iterator[str]:
    """Of the labelled duplicates that `full` nominates, the share that `fast` does, as the budget shrinks."""
    for file in asked.files:
        table = read_table(file, required=("a", "b", "label"))[: asked.size]
        texts, duplicate = table["a"].to_pylist() + table["b"].to_pylist(), table["label"].to_numpy() == "duplicate"
        with tempfile.TemporaryDirectory() as folder:
            scan = _scan(texts, folder, semantic="full").scan
            labelled = np.unique(pair_keys(*scan.text_of.reshape(2, -1)[:, duplicate]))
            wanted = np.intersect1d(labelled, scan.pair_keys[scan.pairs.channels & Channel.semantic > 0])
            tokens = int(scan.texts.tokens.sum())
            yield f"{file.stem}: {tokens:,} tokens. `full` nominates {len(wanted):,} of {len(labelled):,} duplicates"
            for budget in ScanSettings.token_budget, tokens // 2, tokens // 10:
                fast = _scan(texts, folder, semantic="fast", token_budget=budget).scan
                scored = fast.pair_keys[~np.isnan(fast.pairs.cosine)]
                found, with_cosine = (np.isin(wanted, keys).mean() for keys in (fast.pair_keys, scored))
                yield f"  budget {budget:9,}: {found:.3f} are candidates in `fast`, {with_cosine:.3f} with a cosine"


def estimate(asked: argparse.Namespace) -> Iterator[str]:
    marks: list[tuple[str, float]] = []

    def mark(stage: str, *_: int) -> None:
        if not marks or marks[-1][0] != stage:
            marks.append((stage, time.perf_counter()))

    with (
        tempfile.TemporaryDirectory() as folder,
        patch.object(semantic_stage, "in_words", side_effect=semantic_stage.in_words) as told,
    ):
        corpus = write_jsonl(Path(folder) / "corpus.jsonl", documents(asked.files, asked.size or 100_000, 1000))
        result = reviewer.scan(corpus, semantic="fast", settings=ScanSettings(token_budget=asked.budget), progress=mark)
    mark("end")
    first = next(at for at, (stage, _) in enumerate(marks) if "semantic stage" in stage)
    for (stage, start), (_, end) in zip(marks[first - 1 :], marks[first:], strict=False):
        yield f"  {stage:80} {end - start:6.1f} s"
    yield f"Estimated {told.call_args.args[0]:.0f} s, took {marks[-1][1] - marks[first][1]:.0f} s."
    yield f"{result}, peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**10:,.0f} MB on Linux."


def _scan(texts: list[str], folder: str, **settings: Any) -> reviewer.Result:
    return reviewer.scan(table_of({"text": strings(texts)}), workspace=folder, settings=ScanSettings(**settings))


def main() -> None:
    parts = {part.__name__: part for part in (nomination, transformer, rescan, quality, estimate)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=parts)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--static", help="SemHash's model. Without one, SemHash is left out.")
    parser.add_argument("--float32", action="store_true", help="Act as on a processor without bfloat16.")
    parser.add_argument("--pieces", type=int, default=10_000, help="How much text the peer reads of each file.")
    parser.add_argument("--runs", type=int, default=2)
    parser.add_argument("--size", type=int, help="How many texts, or labelled pairs.")
    parser.add_argument("--budget", type=int, default=ScanSettings.token_budget, help="For `estimate`.")
    asked = parser.parse_args()
    for line in parts[asked.part](asked):
        print(line, flush=True)


if __name__ == "__main__":
    main()
