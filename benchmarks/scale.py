"""Time and peak memory of a scan at 100,000 and 1,000,000 documents of about 1 KB, and each stage's share.

python benchmarks/scale.py SOURCE... [--semantic fast] [--sizes 100000 1000000] [--keep FOLDER]
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

from measuring import timed, write_jsonl
from synthetic import documents

import reviewer


def stages(corpus: Path, workspace: Path) -> dict[str, tuple[float, float]]:
    """Wall and processor seconds of each stage of a lexical scan."""
    marks: dict[str, tuple[float, float]] = {}

    def mark(stage: str, *_: int) -> None:
        marks.setdefault(stage, (time.perf_counter(), time.process_time()))

    reviewer.scan(corpus, semantic="off", workspace=workspace, progress=mark)
    mark("end")
    ends = list(marks.values())[1:]
    return {
        name: (end[0] - start[0], end[1] - start[1]) for (name, start), end in zip(marks.items(), ends, strict=False)
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sources", nargs="+", type=Path)
    parser.add_argument("--semantic", default="off")
    parser.add_argument("--sizes", nargs="+", type=int, default=[100_000, 1_000_000])
    parser.add_argument("--keep", type=Path, help="Leave the largest corpus and its workspace here.")
    asked, first = parser.parse_args(), None
    with tempfile.TemporaryDirectory() as temporary:
        (folder := asked.keep or Path(temporary)).mkdir(exist_ok=True)
        for size in asked.sizes:
            corpus, workspace = (
                write_jsonl(folder / "corpus.jsonl", documents(asked.sources, size, 1000)),
                folder / "review",
            )
            command = [sys.executable, "-m", "reviewer", "scan", corpus, "--semantic", asked.semantic, "-w", workspace]
            cost = min(timed(command) for _ in range(3 if asked.semantic == "off" else 1))
            first = first or cost
            disk = sum(path.stat().st_size for path in workspace.rglob("*") if path.is_file())
            print(
                f"{size:,} documents, {corpus.stat().st_size / 1e6:,.0f} MB: {cost.seconds:.1f} s",
                f"({cost.seconds / first.seconds:.1f}x the first), peak {cost.peak_mb:,.0f} MB,",
                f"workspace {disk / 1e6:,.0f} MB, {reviewer.load(workspace).scan.pairs.size:,} candidates",
                flush=True,
            )
        for name, (wall, processor) in stages(corpus, workspace).items() if asked.semantic == "off" else ():
            print(f"  {name:24} {wall:6.2f} s, processor {processor:6.2f} s")


if __name__ == "__main__":
    main()
