"""`calibrate`, `audit`, `check` and `policy`."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from reviewer.cli import options
from reviewer.cli.opening import open_result, open_workspace
from reviewer.cli.output import progress_bars, report
from reviewer.errors import ReviewerError

if TYPE_CHECKING:
    import numpy as np

    from reviewer.results.result import Result

_SHARE = click.FloatRange(0, 1, min_open=True, max_open=True)
_to_label = options.together(
    click.option("--to-label", type=options.PATH, help="Write the pairs that need a label next, for `labels import`."),
    options.overwrite,
)


def _write_queue(result: "Result", keys: "np.ndarray", path: Path | None, overwrite: bool) -> list[str]:
    from reviewer.calibration.label_files import blank_labels_table
    from reviewer.writing.tables import write_table

    if not len(keys) and not path:
        return []
    if not path:
        return ["Label them with `reviewer serve`, or write them out with --to-label FILE."]
    write_table(blank_labels_table(result.scan, keys), path, overwrite=overwrite, inputs=result.scan.record.paths)
    if not len(keys):
        return [f"No pair needs a label, so {path} holds none."]
    return [f"Wrote {len(keys)} pairs to {path}. Fill in their labels, then run `reviewer labels import`."]


@click.command()
@click.option(
    "--precision", type=_SHARE, help="The share of removals that must be duplicates.  [default: 0.9, or the last given]"
)
@click.option("--apply", is_flag=True, help="Make the certified thresholds the policy, if there are any.")
@_to_label
@options.who
@options.common
def calibrate(
    precision: float | None,
    apply: bool,
    to_label: Path | None,
    overwrite: bool,
    who: str,
    workspace: Path,
    as_json: bool,
) -> None:
    """Certify thresholds from the stored labels."""
    from reviewer.calibration import evidence, separation
    from reviewer.calibration.certification import CONFIDENCE, apply_certificate, certify, set_target

    result = open_result(workspace)
    if precision:
        set_target(result.workspace.log, precision, who)
    found = certify(result, queue_size=100)
    written = _write_queue(result, found.queue, to_label, overwrite)  # First, so that a refusal applies nothing.
    if apply and found.policy:
        apply_certificate(result, found, who)
    suggested, warnings = evidence.suggest(result, "removal", found.target), separation.warnings(result)
    lines = [found.headline, *([found.policy.describe()] if found.policy else []), found.advice, *warnings]
    if suggested.policy and not found.policy:
        lines.append(f"An estimate, not certified, from {suggested.basis}: {suggested.policy.describe()}")
    if apply:
        lines.append("The certified thresholds are now the policy." if found.policy else "The policy was not changed.")
    summary = {
        "status": found.state,
        "certified": found.policy is not None,
        "applied": apply and found.policy is not None,
        "message": found.headline,
        "confidence": CONFIDENCE,
        "policy": found.policy and found.policy.to_json(),
        "estimated_policy": suggested.policy and suggested.policy.to_json(),
        "warnings": warnings,
    } | {
        name: getattr(found, name)
        for name in ("target", "advice", "removals", "labels_used", "labels_needed", "attempt")
    }
    report(as_json, summary, *lines, *written)


@click.command()
@click.option("--model", "models", multiple=True, help="Another sentence-transformers model to try; may be repeated.")
@options.common
def compare(models: tuple[str, ...], workspace: Path, as_json: bool) -> None:
    """Compare shingles and models on the labelled pairs, with no rescan."""
    from reviewer.calibration import separation

    with progress_bars() as progress:
        found = separation.compare(open_workspace(workspace), models, progress)
    lines = (
        f"{each.auc:.3f}  {each.average_precision:.3f}  {each.score}{' (in use)' * each.current}" for each in found
    )
    report(as_json, {"scores": [each._asdict() for each in found]}, "AUC    AP", *lines)


@click.command()
@click.option("--drift", is_flag=True, help="Draw near the thresholds, to check a saved policy on a new batch.")
@click.option("--draw", is_flag=True, help="Draw a new sample, though there is one.")
@_to_label
@options.who
@options.common
def audit(
    drift: bool, draw: bool, to_label: Path | None, overwrite: bool, who: str, workspace: Path, as_json: bool
) -> None:
    """Measure the policy's error on 50 removed and 50 kept pairs."""
    from reviewer.calibration import audits

    result = open_result(workspace)
    purpose = "drift" if drift else "audit"
    found = audits.audit(result, purpose)
    if draw or found is None or not found.current:
        found = audits.draw(result, purpose, who)
    sides = {"removed": found.removed, "kept": found.kept}
    summary = {name: side._asdict() | {"error": side.rate and asdict(side.rate)} for name, side in sides.items()}
    lines = (
        [found.diagnosis, *found.findings]
        if found.diagnosis
        else [f"{len(found.queue)} pairs of the sample need a label."]
    )
    written = _write_queue(result, found.queue, to_label, overwrite)
    report(as_json, summary | {"to_label": len(found.queue), "diagnosis": found.diagnosis}, *lines, *written)


@click.command()
@click.option("--accept", is_flag=True, help="Make today's verdicts the baseline.")
@options.who
@options.common
def check(accept: bool, who: str, workspace: Path, as_json: bool) -> None:
    """Replay the labels and the verdicts on hits, and exit 1 if any got worse."""
    from reviewer.calibration import regression
    from reviewer.leaks import regression as leak_regression

    place = open_workspace(workspace)
    with progress_bars() as progress:
        found, hits = regression.check(place, progress), leak_regression.check(place, progress)
    accepted = accept or (found.baseline is None and found.pairs > 0)
    if accepted:
        regression.accept(place.log, found, who)
    if accept:
        leak_regression.accept(place.log, hits, who)
    summary = {"pairs": found.pairs, "agreeing": found.agreeing, "better": found.better, "accepted": accepted}
    report(
        as_json,
        summary | {"regressions": [change._asdict() for change in found.worse], "hits": hits.summary()},
        f"{found.agreeing:,} of {found.pairs:,} verdicts match their labels.",
        f"{len(found.worse):,} got worse and {found.better:,} better.",
        *(
            f"  labelled {each.label}, was {each.before}, now {each.now}: {each.a[:60]!r} / {each.b[:60]!r}"
            for each in found.worse
        ),
        *hits.lines(),
        *["These verdicts are now the baseline."] * accepted,
    )
    if (found.worse and not accepted) or (hits.worse and not accept):
        sys.exit(1)


def _check_policy_path(path: Path, overwrite: bool, inputs: list[Path]) -> None:
    from reviewer.writing.tables import check_table_path

    if path.suffix.lower() != ".json":
        raise ReviewerError(f"A policy is written as JSON. End {path} with .json.")
    check_table_path(path, overwrite=overwrite, inputs=inputs)


class _Threshold(click.ParamType):
    name = "0..1|off"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float | str:
        return value if value == "off" else click.FLOAT.convert(value, param, ctx)


@click.command()
@click.option("--jaccard", type=_Threshold(), help="Duplicate from this Jaccard.")
@click.option("--cosine", type=_Threshold(), help="Duplicate from this cosine.")
@click.option("--similar-jaccard", type=_Threshold(), help="Similar from this Jaccard.")
@click.option("--similar-cosine", type=_Threshold(), help="Similar from this cosine.")
@click.option("--similar-containment", type=_Threshold(), help="Similar from this containment.")
@click.option("--guard/--no-guard", default=None, help="Keep pairs in which a number or a negation changes.")
@click.option("--short-guard/--no-short-guard", default=None, help="Keep short pairs with any replacement.")
@click.option("--reset", is_flag=True, help="Start from the cautious default.")
@click.option(
    "-o", "--output", type=options.PATH, help="Write the policy and its history as JSON, for `scan --policy`."
)
@options.overwrite
@options.who
@options.common
def policy(
    reset: bool, output: Path | None, overwrite: bool, who: str, workspace: Path, as_json: bool, **given: Any
) -> None:
    """Show the policy, change it by hand, or save it as a file."""
    from reviewer.calibration.standing import standing
    from reviewer.deciding.policy import Policy
    from reviewer.results.blind_spots import below_floors
    from reviewer.store import policies

    result = open_result(workspace)
    changes: dict[str, Any] = {
        name: None if value == "off" else value for name, value in given.items() if value is not None
    }
    result = result.with_policy(Policy() if reset else result.policy, **changes)

    def apply() -> None:
        if changes or reset:
            result.apply("set by hand", who)

    if output:
        _check_policy_path(output, overwrite, result.scan.record.paths)
        policies.write_file(result.workspace.log, output, first=apply)
    else:
        apply()
    warnings = [spot.message for spot in below_floors(result.scan, result.policy)]
    status, removed = standing(result), result.rows_removed
    summary = {
        "policy": result.policy.to_json(),
        "standing": status.kind,
        "message": status.message,
        "removed": removed,
        "warnings": warnings,
    }
    report(
        as_json,
        summary,
        result.policy.describe(),
        result.policy.keep.describe(),
        status.message,
        f"It removes {removed:,} rows.",
        *warnings,
    )


COMMANDS = [calibrate, compare, audit, check, policy]
