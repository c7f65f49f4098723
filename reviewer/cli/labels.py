"""`labels import`, `labels export` and `restore`."""

from pathlib import Path
from typing import Any

import click

from reviewer.cli import options
from reviewer.cli.opening import open_workspace
from reviewer.cli.output import report, warn
from reviewer.reading.options import ReadOptions


@click.group()
def labels() -> None:
    """Move labels in and out."""


@labels.command("import")
@click.argument("file", type=options.PATH)
@options.file_layout
@options.who
@options.common
def import_(file: Path, who: str, workspace: Path, as_json: bool, **given: Any) -> None:
    """Store the labels in FILE (columns a, b and label)."""
    from reviewer.calibration.label_files import import_labels, outside_message, outside_scan
    from reviewer.store.workspace import Workspace

    notes: list[str] = []
    place = Workspace(workspace)
    counts = import_labels(place.log, file, options.changed(ReadOptions(), given), who, notes)._asdict()
    outside = outside_scan(place)
    warn(notes)
    report(
        as_json,
        counts | {"outside_scan": outside},
        "Imported {imported:,} labels; {unchanged:,} were already there and {blank:,} were blank.".format(**counts),
        *[outside_message(outside)] * bool(outside),
    )


@labels.command()
@options.to_file
@options.common
def export(output: Path, overwrite: bool, workspace: Path, as_json: bool) -> None:
    """Write the labels, with both texts."""
    from reviewer.calibration.label_files import labels_table
    from reviewer.writing.tables import write_table

    place = open_workspace(workspace, repair=False)
    table = labels_table(place.log)
    write_table(table, output, overwrite=overwrite, inputs=place.input_paths())
    report(as_json, {"labels": len(table), "output": str(output)}, f"Wrote {len(table):,} labels to {output}.")


@click.command()
@options.common
def restore(workspace: Path, as_json: bool) -> None:
    """Replace a damaged review.sqlite with its latest backup."""
    from reviewer.store.database import Database, restored_message
    from reviewer.store.workspace import DATABASE

    backup = Database(workspace / DATABASE).restore()
    report(as_json, {"backup": str(backup)}, restored_message(backup))


COMMANDS = [labels, restore]
