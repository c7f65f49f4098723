"""The `reviewer` command."""

import gc
import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def _interruptible() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        print("\nInterrupted.", file=sys.stderr)
        sys.exit(130)


with _interruptible():  # Ctrl+C may come before any command has started.
    import click

    from reviewer.cli import calibrating, exporting, groups, labels, leaks, scanning, serving, splitting
    from reviewer.cli.output import plain
    from reviewer.errors import cause_of


class _Reviewer(click.Group):
    @_interruptible()
    def invoke(self, ctx: click.Context) -> Any:
        """A user's mistake is one line and exit code 2."""
        try:
            return super().invoke(ctx)
        except (click.exceptions.NoArgsIsHelpError, BrokenPipeError):  # click ends quietly on a closed pipe.
            raise
        except click.UsageError as error:
            cause = error.format_message()
        except Exception as error:
            if not (cause := cause_of(error) or ""):
                raise
        click.echo(f"Error: {plain(cause)}", err=True)
        sys.exit(2)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(cls=_Reviewer, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="corpus-reviewer")
def main() -> None:
    """Find copies and benchmark leaks in Chinese and English text, with a known error rate."""


for module in (serving, scanning, labels, calibrating, groups, exporting, splitting, leaks):
    for command in module.COMMANDS:
        main.add_command(command)


def run() -> None:
    """The command as a process. Collecting garbage during imports and at exit would take a fifth of a small scan."""
    gc.set_threshold(200_000)
    bytes(12 << 20)  # Once glibc has freed a block of this size, it reuses a shard's memory and doesn't map it anew.
    if isinstance(sys.stdout, io.TextIOWrapper):  # A terminal may have no Chinese.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        main(prog_name="reviewer")
    finally:
        gc.freeze()
