"""`split`, and its audit."""

from dataclasses import fields
from pathlib import Path
from typing import Any, get_args

import click
from click.core import ParameterSource

from reviewer.cli import options
from reviewer.cli.opening import open_result
from reviewer.cli.output import report, warnings, wrote
from reviewer.splitting.plan import Plan, Reposts


@click.command()
@click.option("-o", "--output", type=options.PATH, help="A folder. Without one, nothing is written.")
@options.overwrite
@click.option("--ratios", default="90,5,5", show_default=True, help="Train, validation and test; or train and test.")
@options.seed
@click.option("--parent", metavar="COL", help="Rows that share a value, and the row with that id, are one family.")
@click.option("--by-source", metavar="COL", help="Hold out whole sources.")
@click.option("--by-time", metavar="COL", help="Hold out the latest rows.")
@click.option("--validation", multiple=True, metavar="VALUE", help="A source to hold out, or the time to start at.")
@click.option("--test", multiple=True, metavar="VALUE", help="Likewise for test. In an audit, a value that means test.")
@click.option(
    "--reposts",
    type=click.Choice(get_args(Reposts)),
    default=Plan.reposts,
    show_default=True,
    help="A family across a source or time boundary keeps one side and drops the other, or moves towards train.",
)
@click.option("--all-rows", is_flag=True, help="Also split the rows that deduplication removes.")
@click.option("--chunk", type=click.IntRange(1), metavar="TOKENS", help="Also write each split in chunks of this size.")
@click.option("--audit", metavar="COL", help="Check the split that this column gives, instead of making one.")
@click.option("--train", multiple=True, metavar="VALUE", help="In an audit, a value that means train.")
@options.common
def split(
    output: Path | None,
    overwrite: bool,
    chunk: int | None,
    audit: str | None,
    train: tuple[str, ...],
    workspace: Path,
    as_json: bool,
    **given: Any,
) -> None:
    """Write train, validation and test so that no duplicate or similar pair crosses, or audit an existing split."""
    if audit is not None:
        _refuse([each.name for each in fields(Plan) if each.name != "test"] + ["chunk"], "does not apply to --audit")
        checked = open_result(workspace).audit_split(audit, train=train, test=given["test"])
        summary = checked.write(output, overwrite=overwrite) if output else checked.summary()
        return report(as_json, summary, *_audit_lines(summary), wrote(summary, output))
    _refuse(["train"], "applies only to --audit")
    plan = Plan(**given)
    if plan.named:
        _refuse(["ratios"], "does not apply when --validation or --test says what to hold out")
    splits = open_result(workspace).split(plan)
    summary = splits.write(output, chunk=chunk, overwrite=overwrite) if output else splits.summary()
    return report(as_json, summary, *_split_lines(summary), *warnings(summary), wrote(summary, output))


def _refuse(names: list[str], why: str) -> None:
    for name in names:
        if click.get_current_context().get_parameter_source(name) == ParameterSource.COMMANDLINE:
            raise click.UsageError(f"--{name.replace('_', '-')} {why}. Leave it out.")


def _split_lines(summary: dict[str, Any]) -> list[str]:
    lines = []
    for name, each in summary["splits"].items():
        requested = f", of {each['requested']:.2%} requested" if each["requested"] else ""
        holds = f"  {each['holds']}" if "holds" in each else ""
        lines.append(f"{name:<11}{each['rows']:>10,} rows  {each['achieved']:.2%}{requested}{holds}")
    largest, reposts, removed = summary["largest_family"], summary["reposts"], summary["left_out_as_duplicates"]
    return [
        *lines,
        f"{summary['families']:,} families. The largest has {largest['rows']:,} rows ({largest['share']:.2%}).",
        *[f"{removed:,} rows that deduplication removes are left out. --all-rows splits them too."] * bool(removed),
        *["{families:,} families lay across the boundary: {dropped:,} rows dropped, {moved:,} moved.".format(**reposts)]
        * bool(reposts["families"]),
        summary["guarantee"],
    ]


def _audit_lines(summary: dict[str, Any]) -> list[str]:
    rates = [*summary["by_value"].items(), ("background", summary["background"])]
    line = (
        "{matched:,} of {rows:,} rows, {rate:.1%} (95% interval {low:.1%} to {high:.1%}): "
        "{exact:,} exact, {duplicate:,} duplicate, {similar:,} similar"
    )
    return [
        summary["finding"],
        *(f"  {name[:40]}: {line.format(**rate)}" for name, rate in rates),
        f"Train is {', '.join(summary['train_values'][:20])}. Dropping {summary['train_rows_to_drop']:,} of its rows "
        "clears the matches, and leaves the test set whole.",
        summary["coverage"],
    ]


COMMANDS = [split]
