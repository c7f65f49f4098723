"""`export`, `explain` and `experiment`."""

from pathlib import Path

import click

from reviewer.cli import options
from reviewer.cli.opening import open_result
from reviewer.cli.output import report, warnings, wrote

_source = click.option("--source", metavar="COL", help="The column to give shares by.  [default: guessed]")
_SHOWN_CANDIDATES = 5


@click.command()
@click.option("-o", "--output", type=options.PATH, help="A folder.  [required unless --preview]")
@options.overwrite
@click.option("--preview", is_flag=True, help="Show what would be removed, and write nothing.")
@click.option("--annotate", is_flag=True, help="Remove nothing: add the columns group, verdict and kept_id.")
@_source
@options.common
def export(
    output: Path | None,
    overwrite: bool,
    preview: bool,
    annotate: bool,
    source: str | None,
    workspace: Path,
    as_json: bool,
) -> None:
    """Write the kept rows, a receipt for each removed row, a report and a manifest."""
    if output is None and not preview:
        raise click.UsageError("Name a folder with -o, or give --preview.")
    result, output = open_result(workspace), None if preview else output
    if output is None:
        summary = result.preview(source)
    else:
        summary = result.export(output, annotate=annotate, source=source, overwrite=overwrite)
    rows, tokens = summary["rows"], summary["tokens"]
    removed = "would be removed" if preview else "marked as duplicates" if annotate else "removed"
    shifts = [
        f"  {kind} {each['value'][:40]}: {each['before']['share']:.1%} of tokens before, "
        f"{each['after']['share']:.1%} after"
        for kind, values in summary["shares"].items()
        for each in values
    ]
    report(
        as_json,
        summary,
        f"{rows['removed']:,} of {rows['before']:,} rows {removed} ({rows['share']:.1%}), with "
        f"{tokens['removed']:,} tokens ({tokens['share']:.1%}). {rows['after']:,} rows stay.",
        *shifts * preview,
        *warnings(summary),
        wrote(summary, output),
    )


@click.command()
@click.argument("id")
@options.common
def explain(id: str, workspace: Path, as_json: bool) -> None:
    """Say why the row with this ID is removed or kept."""
    found = open_result(workspace).explain(id)
    report(
        as_json,
        found._asdict(),
        f"{found.id} is {'removed' if found.removed else 'kept'}. {found.reason}",
        f"Exact copies: {found.exact_copies:,}. Candidates: {found.candidates:,}.",
        *("  {id} is {verdict}: {why}".format(**each) for each in found.closest[:_SHOWN_CANDIDATES]),
    )


@click.command()
@options.to_folder
@click.option("--budget", type=int, help="Tokens in each arm.  [default: all that the deduplicated pool holds]")
@options.seed
@_source
@options.common
def experiment(
    output: Path, overwrite: bool, budget: int | None, seed: int, source: str | None, workspace: Path, as_json: bool
) -> None:
    """Write three arms at one token budget: no deduplication, exact only, and exact plus near."""
    summary = open_result(workspace).experiment(budget, seed=seed, source=source).write(output, overwrite=overwrite)
    report(
        as_json,
        summary,
        f"Three arms at a budget of {summary['budget']:,} tokens:",
        *(
            f"  {name:<6}{arm['tokens']:,} tokens in {arm['rows']:,} rows; {arm['roles']['went']['rows']:,} copies "
            f"went, and {arm['roles']['refill']['rows']:,} rows refill {arm['roles']['refill']['tokens']:,} tokens"
            for name, arm in summary["arms"].items()
        ),
        "If training gets worse, look in this order:",
        *("  {step}. {finding}".format(**each) for each in summary["if_training_gets_worse"]),
        *warnings(summary),
        wrote(summary, output),
    )


COMMANDS = [export, explain, experiment]
