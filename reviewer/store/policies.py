"""The policy's history in the log, and the policy as a file."""

import json
from collections.abc import Callable
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any, NamedTuple

from reviewer.deciding.policy import Policy
from reviewer.errors import ReviewerError, printable
from reviewer.settings import ScanSettings
from reviewer.store.log import Entry, Log
from reviewer.writing.atomic import atomic_file

KIND = "policy"

_CERTIFICATE = ("claim", "target", "removals", "attempt", "covers", "scan", "removals_digest")


class Applied(NamedTuple):
    policy: Policy
    reason: str = "the cautious default"
    who: str = ""
    at: str = ""
    settings: ScanSettings | None = None
    """The scan settings that its thresholds were chosen under: other shingles or models give other scores."""
    certificate: dict[str, Any] | None = None


def history(log: Log) -> list[Applied]:
    """Oldest first."""
    return [
        Applied(
            Policy.from_json(payload["policy"]),
            payload["reason"],
            who,
            at,
            ScanSettings(**payload["settings"]) if payload["settings"] else None,
            payload["certificate"],
        )
        for _, _, at, who, _, payload in log.events(KIND)
    ]


def current(log: Log) -> Applied:
    return next(reversed(history(log)), Applied(Policy()))


def entry(applied: Applied) -> Entry:
    return Entry(KIND, _to_json(applied, "who", "at"), applied.who)


def file_text(log: Log) -> str:
    """The policy in force, in words and in full, above the earlier ones."""
    *earlier, latest = history(log) or [Applied(Policy())]
    described = {"summary": f"{latest.policy.describe()} {latest.policy.keep.describe()}"}
    content = described | _to_json(latest) | {"history": [_to_json(each) for each in reversed(earlier)]}
    return printable(json.dumps(content, indent=2, ensure_ascii=False)) + "\n"


def write_file(log: Log, path: Path, first: Callable[[], object] = lambda: None) -> None:
    """`first` may change the policy. It is called only once the file is known to be writable."""
    with atomic_file(path) as draft:
        draft.touch()
        first()
        draft.write_text(file_text(log), encoding="utf-8")


def read_file(path: Path) -> Applied:
    try:
        stored = json.loads(path.read_bytes())
        unknown = set(stored["policy"]) - {each.name for each in fields(Policy)}
        if unknown:
            raise ValueError(f"it has no setting {min(unknown)!r}")
        settings = ScanSettings(**stored["settings"]) if stored.get("settings") else None
        policy, certificate = Policy.from_json(stored["policy"]), stored.get("certificate")
        if certificate:  # Refused now, since the log could never drop a certificate that can't be read.
            Policy.from_json({name: certificate[name] for name in _CERTIFICATE}["covers"])
    except OSError as error:
        raise ReviewerError(f"Can't read the policy {path}: {error.strerror}.") from error
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise ReviewerError(f"{path} is not a policy file as `reviewer policy -o` writes it: {cause}.") from error
    return Applied(policy, f"read from {path.name}", settings=settings, certificate=certificate)


def _to_json(applied: Applied, *without: str) -> dict[str, Any]:
    parts = {"policy": applied.policy.to_json(), "settings": applied.settings and asdict(applied.settings)}
    return {name: value for name, value in (applied._asdict() | parts).items() if name not in without}
