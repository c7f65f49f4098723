"""`leaks`."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from reviewer.cli import options
from reviewer.cli.output import plain, progress_bars, report
from reviewer.errors import ReviewerError
from reviewer.leaks.settings import ItemColumns, LeakSettings, Request
from reviewer.reading.options import ReadOptions

if TYPE_CHECKING:
    from reviewer.leaks.result import LeakResult
    from reviewer.store.log import Log


class _ManyAfterCorpus(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Click gives an option one value, and a shell turns `--corpus *.jsonl` into many."""
        spelled: list[str] = []
        for argument in args:
            follows = spelled[-2:-1] == ["--corpus"] or "".join(spelled[-1:]).startswith("--corpus=")
            spelled += ["--corpus", argument] if follows and not argument.startswith("-") else [argument]
        return super().parse_args(ctx, spelled)


_item_columns = options.together(
    click.option(
        "--question", multiple=True, metavar="COL", help="The benchmark's question column.  [default: guessed]"
    ),
    click.option(
        "--choices", multiple=True, metavar="COL", help="A column of choices, or repeat it.  [default: guessed]"
    ),
    click.option("--answer", metavar="COL", help="The answer column.  [default: guessed]"),
    click.option("--explanation", metavar="COL", help="The column of worked solutions.  [default: guessed]"),
    click.option("--item-id", metavar="COL", help="The column of item ids.  [default: guessed]"),
)
_deciding = options.together(
    click.option("--verdicts", type=options.PATH, help="Store verdicts from columns item_id, doc_id and verdict."),
    click.option("--threshold", multiple=True, metavar="LANG.LAYER=X", help="Set and save one, as in zh.lexical=0.7."),
    click.option("--tune", is_flag=True, help="Set and save the thresholds that the verdicts suggest."),
    click.option(
        "--self-test", "testing", is_flag=True, help="Plant altered items in the corpus, and count those found."
    ),
    click.option(
        "--fail-above",
        type=click.FloatRange(0, 1),
        metavar="RATE",
        help="Exit 1 if more of a benchmark's items are hit, as in 0.01.",
    ),
)
_writing = options.together(
    click.option("-o", "--output", type=options.PATH, help="A folder for the hits, the cleaned corpus and the report."),
    options.overwrite,
    click.option("--cut", is_flag=True, help="Cut the spans out, instead of dropping their documents."),
    click.option("--drop-unreviewed", is_flag=True, help="Also remove semantic hits that nobody has reviewed."),
)


@click.command(cls=_ManyAfterCorpus)
@click.argument("benchmarks", nargs=-1)
@click.option("--corpus", multiple=True, metavar="FILE...", help="The training data: files, folders or globs.")
@_writing
@_item_columns
@options.corpus_layout
@options.semantic
@click.option(
    "--token-budget",
    type=int,
    help="The most tokens of windows to score; auto is full for a corpus within it."
    f"  [default: {LeakSettings.token_budget}]",
)
@_deciding
@options.engine
@options.who
@options.common
def leaks(
    benchmarks: tuple[str, ...],
    corpus: tuple[str, ...],
    output: Path | None,
    overwrite: bool,
    workspace: Path,
    as_json: bool,
    **given: Any,
) -> None:
    """Find the items of BENCHMARKS in a corpus, and write it without them.

    Without BENCHMARKS and --corpus it goes on from the workspace's last search, under the verdicts given since.
    """
    from reviewer.leaks.export import Removal, describe, write_files
    from reviewer.leaks.result import LeakResult
    from reviewer.leaks.run import input_files, repaired_search, search_files
    from reviewer.leaks.self_test import self_test
    from reviewer.store.workspace import Workspace
    from reviewer.writing.atomic import atomic_folder

    place, request, changes = Workspace(workspace), _request(benchmarks, corpus, given), _thresholds(given["threshold"])
    with progress_bars() as progress:
        earlier = None if request else LeakResult.of(place, repaired_search(place, progress)).searched
    inputs = input_files(request) if request else earlier.record.paths if earlier else []
    # The folder is claimed first, so that a refusal does not come after an hour's search.
    folder = atomic_folder(output, overwrite=overwrite, inputs=inputs) if output else nullcontext()
    with folder as draft, progress_bars() as progress:
        _set_thresholds(place.log, changes, given["who"])
        searched = search_files(place, request, progress, given["engine"]) if request else earlier
        result = _decided(LeakResult.of(place, searched), given)
        if given["testing"]:
            self_test(result, progress)
        summary = (
            write_files(result, Removal(given["cut"], given["drop_unreviewed"]), draft) if draft else describe(result)
        )
    report(as_json, summary, *_lines(summary, output))
    _gate(summary, given["fail_above"])


def _request(benchmarks: tuple[str, ...], corpus: tuple[str, ...], given: dict[str, Any]) -> Request | None:
    parts = (
        options.changed(ItemColumns(), given),
        options.changed(ReadOptions(), given),
        options.changed(LeakSettings(), given),
    )
    if benchmarks and corpus:
        return Request(list(benchmarks), list(corpus), *parts)
    if benchmarks or corpus or Request([], [], *parts) != Request([], []):
        raise ReviewerError("A search needs both, in this order: reviewer leaks BENCHMARK... --corpus FILE...")
    return None


def _thresholds(spelled: tuple[str, ...]) -> list[tuple[str, str, float]]:
    changes: list[tuple[str, str, Any]] = []
    for each in spelled:
        name, _, value = each.partition("=")
        language, _, layer = name.partition(".")
        changes.append((language, layer, click.FLOAT(value or "nan")))
    return changes


def _set_thresholds(log: "Log", changes: list[tuple[str, str, float]], who: str) -> None:
    from reviewer.leaks import thresholds

    chosen = thresholds.current(log)
    for change in changes:
        chosen = chosen.replace(*change)
    thresholds.apply(log, chosen, "set by hand", who)


def _decided(result: "LeakResult", given: dict[str, Any]) -> "LeakResult":
    from reviewer.leaks import thresholds
    from reviewer.reading.corpus import read_table

    if given["verdicts"]:
        names = "item_id", "doc_id", "verdict"
        rows = read_table(given["verdicts"], required=names).select(names).to_pylist()
        result = result.judge(
            (tuple(row.values()) for row in rows if row["verdict"] not in ("", "unreviewed")), given["who"]
        )
    if given["tune"]:
        result = result.with_thresholds(thresholds.tuned(result.thresholds, result.suggestions()))
        thresholds.apply(result.workspace.log, result.thresholds, "tuned on verdicts", given["who"])
    return result


def _lines(summary: dict[str, Any], output: Path | None) -> list[str]:
    kinds = ", ".join(f"{count:,} {kind.replace('_', ' ')}" for kind, count in summary["kinds"].items() if count)
    layers = (
        f"{language} " + "/".join(f"{value:g}" for value in row.values())
        for language, row in summary["thresholds"].items()
    )
    lines = [
        f"{name}: {row['items_hit']:,} of {row['items']:,} items hit ({row['share_hit']:.1%})"
        for name, row in summary["benchmarks"].items()
    ]
    lines += [
        "{hits:,} hits in {documents_hit:,} of {documents:,} documents".format(**summary) + f": {kinds}" * bool(kinds),
        f"Semantic mode: {summary['semantic']}. Thresholds (lexical/paraphrase/translation): {', '.join(layers)}.",
        *summary["notes"],
        *("Self-test, {alteration}: found {found} of {planted}".format(**row) for row in summary["self_test"]),
        "Not detected is not clean." + " Blind spots:" * bool(summary["blind_spots"]),
        *(f"  - {spot['message']}" for spot in summary["blind_spots"]),
    ]
    if output:
        lines.append(
            "Dropped {dropped:,} documents, cut {cut:,} and kept {kept:,}".format(**summary) + f", in {output}."
        )
    if summary["unreviewed_semantic_hits"] and not (output and summary["removal"]["drop_unreviewed"]):
        lines.append(
            f"{summary['unreviewed_semantic_hits']:,} semantic hits are unreviewed, and stay in the corpus. "
            "Review them with `reviewer serve` and run `reviewer leaks -o DIR`, or give --drop-unreviewed."
        )
    return lines


def _gate(summary: dict[str, Any], rate: float | None) -> None:
    over = [name for name, row in summary["benchmarks"].items() if rate is not None and row["share_hit"] > rate]
    if over:
        click.echo(plain(f"More than {rate:.2%} of the items are hit in {', '.join(over)}."), err=True)
        sys.exit(1)


COMMANDS = [leaks]
