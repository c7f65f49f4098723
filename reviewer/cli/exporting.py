"""`export`."""

from pathlib import Path

import click

from reviewer.cli import options
from reviewer.cli.output import report
from reviewer.cli.scanning import open_result


@click.command()
@options.to_folder
@options.common
def export(output: Path, overwrite: bool, workspace: Path, as_json: bool) -> None:
    """Write the kept rows, a receipt for each removed row, and a manifest."""
    manifest = open_result(workspace).export(output, overwrite=overwrite)
    report(
        as_json, manifest, f"Kept {manifest['kept']:,} rows and removed {manifest['removed']:,}, in {output}."
    )


COMMANDS = [export]
