"""Verdicts on hits as a regression set: searched afresh, and compared with an accepted baseline."""

from typing import Any, NamedTuple

from reviewer.leaks import thresholds
from reviewer.leaks.run import repaired_search
from reviewer.leaks.search import hit_pairs
from reviewer.leaks.settings import LeakSettings
from reviewer.leaks.verdicts import Verdict, standing_verdicts
from reviewer.progress import Progress, silent
from reviewer.store.log import Entry, Log
from reviewer.store.workspace import Workspace

KIND = "leak baseline"


class LeakCheck(NamedTuple):
    verdicts: int
    agreeing: int
    worse: list[Verdict]
    better: int
    hits: dict[str, bool]

    def summary(self) -> dict[str, Any]:
        worse = [
            {"item_id": each.shown.item.id, "doc_id": each.shown.doc_id, "verdict": each.verdict} for each in self.worse
        ]
        return {"verdicts": self.verdicts, "agreeing": self.agreeing, "better": self.better, "regressions": worse}

    def lines(self) -> list[str]:
        head = f"{self.agreeing:,} of {self.verdicts:,} verdicts on hits are met; {len(self.worse):,} got worse."
        changes = (
            f"  judged {verdict}, now {'missed' if verdict == 'leak' else 'a hit'}: {shown.item.id} in {shown.doc_id}"
            for verdict, shown, *_ in self.worse
        )
        return [head, *changes] if self.verdicts else []


def check(workspace: Workspace, progress: Progress = silent) -> LeakCheck:
    """Each stored excerpt is searched with the latest benchmark and no cache, so a change in code or model shows.

    A verdict that the baseline lacks is held to what the thresholds said when it was given. Left out are
    `template`, which is right either way, and with the semantic layers off, what only they found.
    """
    judged = [each for each in standing_verdicts(workspace.log).values() if each.verdict != "template"]
    searched = repaired_search(workspace, progress) if judged else None
    settings = searched.record.settings if searched else LeakSettings("full")
    judged = [
        each for each in judged if settings.semantic != "off" or each.shown.kind not in ("paraphrase", "translation")
    ]
    if not judged:
        return LeakCheck(0, 0, [], 0, {})
    known = searched.items if searched else []
    texts = {item.text for item in known}
    items = known + list(
        {each.shown.item.text: each.shown.item for each in judged if each.shown.item.text not in texts}.values()
    )
    found = hit_pairs(
        items, [each.shown.excerpt for each in judged], settings, thresholds.current(workspace.log), None, progress
    )
    pairs = {(items[item].text, row) for item, row in found}
    hits = {"".join(each.shown.key): (each.shown.item.text, row) in pairs for row, each in enumerate(judged)}
    return _compared(judged, hits, baseline.payload["hits"] if (baseline := workspace.log.latest(KIND)) else {})


def accept(log: Log, checked: LeakCheck, who: str = "") -> None:
    if checked.hits:
        log.append(Entry(KIND, {"hits": checked.hits}, who))


def _compared(judged: list[Verdict], hits: dict[str, bool], baseline: dict[str, bool]) -> LeakCheck:
    right = [hit == (each.verdict == "leak") for each, hit in zip(judged, hits.values(), strict=True)]
    moved = [hit != baseline.get(key, each.shown.hit) for each, (key, hit) in zip(judged, hits.items(), strict=True)]
    worse = [each for each, is_right, has_moved in zip(judged, right, moved, strict=True) if has_moved and not is_right]
    return LeakCheck(len(judged), sum(right), worse, sum(moved) - len(worse), hits)
