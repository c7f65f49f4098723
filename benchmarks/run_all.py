"""Every benchmark in turn: `python benchmarks/run_all.py DATA [--only NAME...]`. It takes about an hour on two cores.

DATA holds `corpora/`, `pairs/`, `clusters/` and `leaks/`, as docs/benchmarks.md describes. The comparisons with
text-dedup and SemHash need `--text-dedup` and `--static`, and are left out without them.
"""

import argparse
import subprocess
import sys
from pathlib import Path


def commands(data: Path, text_dedup: str | None, static: str | None) -> list[list[object]]:
    def files(folder: str, *names: str) -> list[Path]:
        return [data / folder / f"{name}.parquet" for name in names] or sorted((data / folder).glob("*.parquet"))

    sources = files("corpora", "en_reuters", "zh_laws")
    short = files("corpora", "zh_poems", "en_tldr_lines", "en_clinc150", "en_banking77")
    other = ["--text-dedup", text_dedup] if text_dedup else []
    distilled = ["--static", static] if static else []
    return [
        ["lexical", *sources, *files("corpora", "zh_poems")],
        ["lexical", *sources, "--synthetic", 120],
        ["lexical", *sources, "--synthetic", 120, "--peers", "datasketch", "--runs", 1, *other],
        ["lexical", *sources, "--synthetic", 300, "--runs", 2],
        ["crowds"],
        ["scale", *sources],
        ["scale", *sources, "--semantic", "fast", "--sizes", 1_000_000],
        ["interfaces", *sources],
        ["default_policy", *files("pairs")],
        *(["calibration", path] for path in files("pairs")),
        *([["semantic", "nomination", *short, *distilled]] if static else []),
        ["semantic", "transformer", *sources, *short],
        ["semantic", "transformer", *sources, *short, "--float32"],
        ["semantic", "rescan", *files("corpora", "en_banking77")],
        ["semantic", "quality", *files("pairs", "lcqmc", "mrpc", "stsb_en", "stsb_zh")],
        ["semantic", "estimate", *sources],
        ["clusters", *files("clusters"), *other, *distilled],
        ["receipts", *files("clusters", "en_pep_versions"), *files("corpora", "en_licences")],
        ["splits", *files("corpora", "en_banking77", "en_reuters", "en_tldr_lines", "zh_poems")],
        ["leaks", data / "leaks"],
        *(["paraphrases", path, sources[0]] for path in files("pairs", "mrpc", "stsb_en")),
        *(["paraphrases", path, sources[1], "--shortest", 15] for path in files("pairs", "stsb_zh", "lcqmc")),
        ["leak_speed", data / "leaks/benchmark.jsonl", data / "leaks/corpus.jsonl"],
        ["leak_speed", data / "leaks/benchmark.jsonl", *files("corpora", "en_reuters")],
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", help="Scripts to run, without .py")
    parser.add_argument("--text-dedup", metavar="PYTHON", help="An interpreter that has text-dedup")
    parser.add_argument("--static", metavar="MODEL", help="A static model for SemHash")
    asked, failed = parser.parse_args(), False
    for name, *arguments in (list(map(str, each)) for each in commands(asked.data, asked.text_dedup, asked.static)):
        if not asked.only or name in asked.only:
            print(f"\n$ python benchmarks/{name}.py", *arguments, flush=True)
            failed |= subprocess.call([sys.executable, Path(__file__).with_name(f"{name}.py"), *arguments]) != 0
    sys.exit(failed)


if __name__ == "__main__":
    main()
