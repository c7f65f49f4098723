"""`groups` and `keep`."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click

from reviewer.cli import options
from reviewer.cli.opening import open_result
from reviewer.cli.output import report
from reviewer.deciding.policy import KeepBy, KeepRule
from reviewer.errors import ReviewerError

if TYPE_CHECKING:
    from reviewer.grouping.keep_change import KeepChange

_EXAMPLES = 10


@click.command()
@options.to_file
@click.option(
    "--rank",
    type=click.Choice(["size", "hops", "end_jaccard", "density", "removed"]),
    default="size",
    show_default=True,
    help="The largest, longest, least alike from end to end, sparsest or most removed first.",
)
@click.option("--follow-similar", is_flag=True, help="Let similar verdicts connect documents too.")
@options.common
def groups(output: Path, overwrite: bool, rank: str, follow_similar: bool, workspace: Path, as_json: bool) -> None:
    """Write the groups, ranked, with their sizes, chain lengths and shapes."""
    from reviewer.grouping.ranking import SHAPES, ranking
    from reviewer.writing.tables import write_table

    found = ranking(open_result(workspace), follow_similar)
    table = found.table(found.ranked(rank))
    write_table(table, output, overwrite=overwrite, inputs=found.result.scan.record.paths)
    shapes = {name: int((found.shape == code).sum()) for code, name in enumerate(SHAPES)}
    largest, hops = int(found.size.max(initial=0)), int(found.hops.max(initial=0))
    report(
        as_json,
        {"groups": len(table), "shapes": shapes, "largest": largest, "most_hops": hops, "output": str(output)},
        f"Wrote {len(table):,} groups to {output}: " + ", ".join(f"{n:,} {name}" for name, n in shapes.items()) + ".",
        f"The largest has {largest:,} documents, and the longest has {hops:,} hops.",
    )


@click.command()
@click.option("--by", type=click.Choice(get_args(KeepBy)), help="Which of several duplicates stays.")
@click.option("--column", metavar="COL", help="What highest, lowest and priority look at.")
@click.option("--priority", multiple=True, metavar="VALUE", help="A value of --column; repeat it, most wanted first.")
@click.option(
    "--protect", multiple=True, metavar="COL=VALUE", help="Never remove such rows; repeat it for more values."
)
@click.option("--copies", type=click.IntRange(1, 2**31 - 1), help="How many copies stay.")
@click.option("--within", metavar="COL", help="Remove a row only in favour of one with the same value in COL.")
@click.option("--no-protect", is_flag=True, help="Protect no rows.")
@click.option("--no-within", is_flag=True, help="Deduplicate across all rows.")
@click.option("--reset", is_flag=True, help="Start from the default rule, not the present one.")
@click.option("--dry-run", is_flag=True, help="Show what would change, and store nothing.")
@options.who
@options.common
def keep(reset: bool, dry_run: bool, who: str, workspace: Path, as_json: bool, **given: Any) -> None:
    """Show, preview or change the rule that says which duplicate stays."""
    from reviewer.grouping.keep_change import KeepChange, unusable

    result = open_result(workspace)
    rule = _changed(KeepRule() if reset else result.policy.keep, **given)
    if rule == result.policy.keep and (cause := unusable(result)):
        raise ReviewerError(f"{cause} `reviewer keep --reset` brings back the default.")
    change, differs = KeepChange.to(rule, result), rule != result.policy.keep
    summary = change.summary()
    if differs and not dry_run:
        change.apply(who)
    outcome = "Nothing was stored." if dry_run else "This is now the keep rule."
    report(
        as_json,
        {"keep": asdict(rule), "applied": differs and not dry_run} | summary,
        rule.describe(),
        "It removes {removed:,} rows.".format(**summary),
        *([*_differences(change, summary), outcome] if differs else []),
    )


def _changed(
    rule: KeepRule,
    by: KeepBy | None,
    column: str | None,
    priority: tuple[str, ...],
    protect: tuple[str, ...],
    copies: int | None,
    within: str | None,
    no_protect: bool,
    no_within: bool,
) -> KeepRule:
    """What is not given stays as it is."""
    by = by or ("priority" if priority else rule.by)
    by_length = by in ("longest", "shortest")
    if (column and by_length) or (priority and by != "priority"):
        raise ReviewerError("--column goes with --by highest, lowest or priority, and --priority with --by priority.")
    if protect or no_protect:
        name, values = _protected(protect)
        rule = replace(rule, protect_column=name, protect_values=values)
    return replace(
        rule,
        by=by,
        column=None if by_length else column or rule.column,
        priority=(priority or rule.priority) if by == "priority" else (),
        copies=copies or rule.copies,
        within=within or (None if no_within else rule.within),
    )


def _protected(given: tuple[str, ...]) -> tuple[str | None, tuple[str, ...]]:
    parts = [each.partition("=") for each in given]
    if not all(name and sign for name, sign, _ in parts) or len({name for name, _, _ in parts}) > 1:
        raise ReviewerError("Give --protect as COL=VALUE, such as source=wiki, with the same column each time.")
    return parts[0][0] if parts else None, tuple(value for _, _, value in parts)


def _differences(change: "KeepChange", summary: dict[str, Any]) -> list[str]:
    from reviewer.grouping.keep_change import STALE

    if summary["removed_before"] is None:
        return []
    examples = change.table(change.rows[:_EXAMPLES]).to_pylist()
    return [
        "The rule before removed {removed_before:,}. Newly removed: {newly_removed:,}. ".format(**summary)
        + "Newly kept: {newly_kept:,}.".format(**summary),
        *(
            f"  {row['id']} is {row['becomes']}" + f" in favour of {row['kept_id']}" * (row["kept_id"] is not None)
            for row in examples
        ),
        *["  ..."] * (len(change.rows) > _EXAMPLES),
        *[STALE] * summary["certificate_goes_stale"],
    ]


COMMANDS = [groups, keep]
