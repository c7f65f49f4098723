"""The labels as a regression set: scored afresh, and compared with an accepted baseline."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from reviewer.calibration.stored_pairs import stored_pairs
from reviewer.deciding.policy import Policy
from reviewer.deciding.verdicts import NAMES, verdicts
from reviewer.progress import Progress, silent
from reviewer.scanning.given_pairs import score_pairs
from reviewer.store import policies
from reviewer.store.log import Entry, Log
from reviewer.store.workspace import Workspace

KIND = "baseline"

_HARM = np.array([[0, 1, 3], [1, 0, 3], [2, 1, 0]])
"""By label and verdict. Removing what is not a duplicate is the worst that a verdict can do."""


class Change(NamedTuple):
    a: str
    b: str
    label: str
    before: str
    now: str


@dataclass(frozen=True)
class Check:
    pairs: int
    agreeing: int
    worse: list[Change]
    better: int
    baseline: str | None
    """When it was accepted. None if there is none yet."""
    verdicts: dict[str, str]
    policy: Policy


def check(workspace: Workspace, progress: Progress = silent) -> Check:
    """Nothing stored by a scan is used, not even cached vectors, so a change in code or model shows."""
    stored, policy = stored_pairs(workspace.log), policies.current(workspace.log).policy
    settings = workspace.settings()
    scores = score_pairs(stored.a, stored.b, settings, None, progress)
    keys, now = ["".join(sorted(pair.key)) for pair in stored.pairs], verdicts(scores, policy)
    before, baseline = now.copy(), workspace.log.latest(KIND)
    if baseline:
        # A pair labelled since then is held to what the baseline's policy makes of it.
        accepted, fallback = (
            baseline.payload["verdicts"],
            verdicts(scores, Policy.from_json(baseline.payload["policy"])),
        )
        before[:] = [
            NAMES.index(accepted[key]) if key in accepted else code for key, code in zip(keys, fallback, strict=True)
        ]
    harm = _HARM[stored.labels, now] - _HARM[stored.labels, before]
    worse = [
        Change(stored.a[i].as_py(), stored.b[i].as_py(), NAMES[stored.labels[i]], NAMES[before[i]], NAMES[now[i]])
        for i in np.flatnonzero(harm > 0).tolist()
    ]
    by_key = {key: NAMES[code] for key, code in zip(keys, now, strict=True)}
    agreeing, better = int(np.count_nonzero(now == stored.labels)), int(np.count_nonzero(harm < 0))
    return Check(len(keys), agreeing, worse, better, baseline and baseline.at, by_key, policy)


def accept(log: Log, checked: Check, who: str = "") -> None:
    log.append(Entry(KIND, {"verdicts": checked.verdicts, "policy": checked.policy.to_json()}, who))
