"""`scan`, `pairs` and `score`."""

from pathlib import Path
from typing import Any

import click

from reviewer.cli import options
from reviewer.cli.opening import open_result, open_workspace
from reviewer.cli.output import progress_bars, report, warn
from reviewer.reading.options import ReadOptions
from reviewer.settings import ScanSettings


@click.command()
@click.argument("files", nargs=-1, required=True)
@options.corpus_layout
@options.scoring
@options.searching
@options.engine
@click.option("--policy", "policy_file", type=options.PATH, help="Apply a saved policy, with its scan settings.")
@click.option("--pairs", type=options.PATH, help="Rescore another engine's id pairs, and search for no others.")
@click.option("--clusters", type=options.PATH, help="The same for its cluster ids.")
@options.common
def scan(files: tuple[str, ...], policy_file: Path | None, workspace: Path, as_json: bool, **given: Any) -> None:
    """Find exact copies, near copies and paraphrases in FILES."""
    from reviewer.results.result import Result
    from reviewer.run import scan_files
    from reviewer.scanning.scan import EngineFile
    from reviewer.store import policies
    from reviewer.store.workspace import Workspace

    saved = policies.read_file(policy_file) if policy_file else None
    settings = options.changed((saved and saved.settings) or ScanSettings(), given)
    place, engine_file = Workspace(workspace), EngineFile.given(given["pairs"], given["clusters"])
    with progress_bars() as progress:
        scan_files(
            place, files, options.changed(ReadOptions(), given), settings, progress, engine_file, given["engine"]
        )
    result = Result.of(place)
    if saved:
        result = result.adopt(saved)
    summary, record = result.summary(), result.scan.record
    report(
        as_json,
        summary
        | {
            "text": record.options.text,
            "id": record.options.id,
            "notes": record.notes,
            "skipped_rows": record.skipped,
        },
        f"{result.scan.size:,} documents "
        f"(text: {', '.join(record.options.text)}; id: {record.options.id or 'by position'})",
        "{exact_copies:,} exact copies and {candidates:,} candidates: ".format(**summary)
        + "{duplicate:,} duplicate, {similar:,} similar, {distinct:,} distinct".format(**summary["verdicts"]),
        "{removed:,} rows would be removed and {kept:,} kept. ".format(**summary) + result.policy.describe(),
        *record.notes,
        *("Skipped {file}, line {line}: {cause}".format(**row) for row in record.skipped[:10]),
        "Blind spots:",
        *(f"  - {spot.message}" for spot in result.blind_spots()),
        "Next: `reviewer serve` to label pairs and calibrate, or `reviewer export -o DIR`.",
    )


@click.command()
@options.to_file
@click.option("--with-text", is_flag=True, help="Add both texts, as columns a and b.")
@options.common
def pairs(output: Path, overwrite: bool, with_text: bool, workspace: Path, as_json: bool) -> None:
    """Write the candidates, with their scores and verdicts."""
    from reviewer.results.tables import pairs_table
    from reviewer.writing.tables import write_table

    result = open_result(workspace)
    table = pairs_table(result, with_text)
    write_table(table, output, overwrite=overwrite, inputs=result.scan.record.paths)
    report(as_json, {"pairs": len(table), "output": str(output)}, f"Wrote {len(table):,} pairs to {output}.")


@click.command()
@click.argument("file", type=options.PATH)
@options.to_file
@options.file_layout
@options.scoring
@options.common
def score(file: Path, output: Path, overwrite: bool, workspace: Path, as_json: bool, **given: Any) -> None:
    """Score the pairs in FILE (columns a and b) under the current policy."""
    from reviewer.reading.corpus import read_table
    from reviewer.results.given_pairs import scored_table
    from reviewer.store.labels import LABELS
    from reviewer.store.workspace import Workspace
    from reviewer.writing.tables import write_table

    place = open_workspace(workspace) if workspace.exists() else Workspace(workspace)
    notes: list[str] = []
    table = read_table(file, options.changed(ReadOptions(), given), required=("a", "b"), notes=notes)
    warn(notes)
    with progress_bars() as progress:
        table = scored_table(table, place, options.changed(place.settings(), given), progress)
    write_table(table, output, overwrite=overwrite, inputs=[file, *place.input_paths()])
    verdicts = table["verdict"].to_pylist()
    counts = {name: verdicts.count(name) for name in LABELS}
    described = ", ".join(f"{count:,} {name}" for name, count in counts.items())
    report(
        as_json,
        {"pairs": len(table), "verdicts": counts},
        f"Wrote {len(table):,} pairs to {output}: {described}.",
    )


COMMANDS = [scan, pairs, score]
