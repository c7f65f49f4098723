"""Options that several commands share."""

from collections.abc import Callable
from dataclasses import fields, replace
from functools import reduce
from pathlib import Path
from typing import Any, TypeVar, get_args

import click

from reviewer.engines import EngineName
from reviewer.reading.files import typed_path
from reviewer.reading.options import FORMATS
from reviewer.settings import ScanSettings, SemanticMode, Unit

Command = TypeVar("Command", bound=Callable[..., Any])
Settings = TypeVar("Settings")


class _TypedPath(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return super().convert(typed_path(value), param, ctx)


PATH = _TypedPath(path_type=Path)


def together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    return lambda command: reduce(lambda inner, option: option(inner), reversed(options), command)


def changed(base: Settings, given: dict[str, Any]) -> Settings:
    """A dataclass with those of its fields replaced that were given on the command line."""
    names = {each.name for each in fields(base)}  # type: ignore[arg-type]
    changes = {name: value for name, value in given.items() if name in names and value not in (None, ())}
    return replace(base, **changes)  # type: ignore[type-var]


def _setting(flag: str, kind: Any, meaning: str) -> Callable[[Any], Any]:
    default = getattr(ScanSettings, flag.removeprefix("--").replace("-", "_"))
    return click.option(flag, type=kind, help=meaning + f"  [default: {default}]" * (default is not None))


as_json = click.option("--json", "as_json", is_flag=True, help="Print a summary as JSON.")
common = together(
    click.option("-w", "--workspace", type=PATH, default="review", show_default=True, help="The workspace folder."),
    as_json,
)
overwrite = click.option("--overwrite", is_flag=True, help="Replace earlier output. Inputs are never replaced.")
to_file = together(
    click.option(
        "-o",
        "--output",
        type=PATH,
        required=True,
        help="A .jsonl, .json, .csv, .tsv, .parquet or .xlsx file.",
    ),
    overwrite,
)
to_folder = together(click.option("-o", "--output", type=PATH, required=True, help="A folder."), overwrite)
engine = click.option(
    "--engine",
    type=click.Choice(get_args(EngineName)),
    default="threads",
    help="Run on this machine's threads, or on Ray: the cluster at RAY_ADDRESS, else a private local one.",
)
seed = click.option("--seed", type=int, default=0, show_default=True, help="Another seed gives another draw.")
who = click.option("--who", default="", help="The name to record.  [default: your login]")

file_layout = together(
    click.option("--format", type=click.Choice(FORMATS), help="If the extension doesn't tell."),
    click.option("--encoding", help="Such as utf-8 or gb18030, if the guess is wrong."),
    click.option("--delimiter", help="Of a CSV file, if the guess is wrong."),
    click.option("--sheet", help="Of an xlsx file."),
    click.option("--header-row", type=click.IntRange(0), help="Counted from 1; 0 if there is none."),
)
corpus_layout = together(
    click.option(
        "--text",
        multiple=True,
        metavar="COL",
        help="The text column; repeat it for several.  [default: guessed]",
    ),
    click.option("--id", metavar="COL", help="The id column.  [default: guessed]"),
    file_layout,
    click.option(
        "--skip-bad-rows",
        is_flag=True,
        default=None,
        help="Skip and list malformed rows, instead of stopping.",
    ),
)
semantic = together(
    _setting("--semantic", click.Choice(get_args(SemanticMode)), "How paraphrases and translations are sought."),
    _setting("--model", str, "A sentence-transformers name or folder."),
)
scoring = together(
    semantic,
    _setting("--shingle-size", int, "Units in a shingle."),
    _setting("--unit", click.Choice(get_args(Unit)), "What shingles are made of."),
    click.option("--strip-html", is_flag=True, default=None, help="Compare the visible text of HTML."),
)
searching = together(
    _setting("--floor", float, "The lowest Jaccard that MinHash looks for."),
    _setting("--permutations", int, "The length of a signature."),
    _setting("--bands", int, "LSH bands.  [default: from the floor]"),
    _setting("--rows", int, "Rows in a band.  [default: from the floor]"),
    click.option(
        "--passages/--no-passages", default=None, help="Look for short texts inside long ones.  [default: on]"
    ),
    _setting("--cosine-floor", float, "The lowest cosine that makes a candidate."),
    _setting("--neighbours", int, "Semantic neighbours taken for each text."),
    _setting("--token-budget", int, "The most tokens that the transformer reads in fast; auto is full within it."),
)
