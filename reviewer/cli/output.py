"""What the command prints: summaries on stdout, and progress on stderr."""

import json
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from reviewer.errors import printable
from reviewer.progress import Progress

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def plain(text: object) -> str:
    """On one line, and without the control characters through which users' text could steer a terminal."""
    return _CONTROL.sub(" ", printable(str(text)))


def report(as_json: bool, summary: dict[str, Any], *lines: str) -> None:
    click.echo(json.dumps(summary) if as_json else "\n".join(map(plain, lines)))


def warn(notes: list[str]) -> None:
    for note in notes:
        click.echo(plain(note), err=True)


def warnings(summary: dict[str, Any]) -> list[str]:
    return [f"Warning: {warning}" for warning in summary["warnings"]]


def wrote(manifest: dict[str, Any], folder: Path | None) -> str:
    if folder is None:
        return "Nothing was written. Give -o DIR to write."
    return f"Wrote {', '.join(manifest['files'])} and manifest.json to {folder}."


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """One bar for each stage on a terminal. In a log, the stage's name and a bar now and then."""
    from tqdm import tqdm

    bars: dict[str, tqdm] = {}
    live = sys.stderr.isatty()

    def show(stage: str, done: int, total: int) -> None:
        if stage not in bars:
            close()
            layout = "{desc} {percentage:3.0f}% |{bar:20}| {remaining} left" if total else "{desc}"
            every = 0.1 if live else 30
            bars[stage] = tqdm(
                desc=stage,
                total=total,
                bar_format=layout,
                leave=False,
                mininterval=every,
                delay=0 if live else every,
            )
            if not live:
                click.echo(stage, err=True)
        bars[stage].update(done - bars[stage].n)

    def close() -> None:
        while bars:
            bars.popitem()[1].close()

    try:
        yield show
    finally:
        close()
