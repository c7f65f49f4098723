"""Why one row went or stayed."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc

from reviewer.deciding.removal import EXACT
from reviewer.deciding.verdicts import DUPLICATE, NAMES, NONE, SIMILAR, counted_findings, reaches_duplicate
from reviewer.errors import ReviewerError
from reviewer.language import joined, later, nlater
from reviewer.reading.values import TEXT, scalar
from reviewer.results.result import Result
from reviewer.results.tables import receipts_table
from reviewer.scanning.scan import Scan
from reviewer.text.guard import FINDINGS

_MATCHES = 20


class Explanation(NamedTuple):
    id: Any
    row: int
    """In the input, from 0."""
    removed: bool
    reason: str
    kept_id: Any
    group: int | None
    exact_copies: int
    candidates: int
    closest: list[dict[str, Any]]
    """Its closest candidates: `id`, `verdict`, `why` and the scores. `pair` is the pair's key."""


def find_row(scan: Scan, id: object) -> int:
    ids = scan.ids.cast(TEXT)
    for spelled in (str(id), str(id).strip()):
        if (row := pc.index(ids, scalar(spelled.encode(errors="replace").decode())).as_py()) >= 0:
            return int(row)
    example = later("Ids look like {id!r}.", id=str(scan.ids[0])[:60]) if scan.size else ""
    raise ReviewerError(joined([later("No row has the id {id!r}.", id=str(id)[:60]), example]))


def explain(result: Result, row: int) -> Explanation:
    scan, pairs, text = result.scan, result.candidates, int(result.scan.text_of[row])
    links = np.flatnonzero((pairs.a == text) | (pairs.b == text))
    receipt = links == result.receipts.pair[row]
    links = links[np.lexsort((-pairs.jaccard[links], -result.verdicts[links], ~receipt))]
    removed, group = bool(result.receipts.removed[row]), int(result.groups[row])
    closest = [_candidate(result, text, link) for link in links[:_MATCHES].tolist()]
    return Explanation(
        id=scan.ids[row].as_py(),
        row=row,
        removed=removed,
        reason=_why_removed(result, row) if removed else _why_kept(result, row, links, closest),
        kept_id=scan.ids[int(result.receipts.kept_row[row])].as_py() if removed else None,
        group=group if group >= 0 else None,
        exact_copies=int(scan.copies[text]) - 1 if text >= 0 else 0,
        candidates=len(links),
        closest=closest,
    )


def _why_removed(result: Result, row: int) -> str:
    kept_id, link = receipts_table(result, np.array([row]))["kept_id"][0], int(result.receipts.pair[row])
    if link == EXACT:
        what = later("It is an exact copy of {kept_id}.", kept_id=kept_id)
    else:
        what = later("It duplicates {kept_id}: {why}.", kept_id=kept_id, why=_why_verdict(result, link))
    if result.order.protected[result.receipts.kept_row[row]]:
        return joined([what, later("That row is pinned or protected, so it stays.")])
    return joined([what, later("That row comes first under the keep rule: {rule}", rule=result.policy.keep.describe())])


def _why_kept(result: Result, row: int, links: np.ndarray, closest: list[dict[str, Any]]) -> str:
    text, pairs, order = result.scan.text_of[row], result.candidates, result.order
    if text < 0:
        return later("It is empty. Empty documents are kept, and pair with nothing.")
    links = links[result.verdicts[links] == DUPLICATE]
    duplicates = np.isin(result.scan.text_of, [text, *(pairs.a[links] + pairs.b[links] - text)])
    duplicates[row] = False
    if not duplicates.any():
        if not closest:
            return later(
                "It has no exact copy, and no channel paired it with another row. The scan's blind spots apply."
            )
        id, verdict, why = closest[0]["id"], later(closest[0]["verdict"]), closest[0]["why"]
        return later(
            "It has no duplicate. Its closest candidate, {id}, is {verdict}: {why}.", id=id, verdict=verdict, why=why
        )
    stands_for = np.count_nonzero(result.receipts.kept_row == row)
    others = (
        nlater("It is the kept copy for {n:,} removed row.", "It is the kept copy for {n:,} removed rows.", stands_for)
        if stands_for
        else ""
    )
    if order.protected[row]:
        return joined(
            [later("It is pinned, protected or in a group that is kept whole, so it is never removed."), others]
        )
    if stands_for:
        return joined([later("No kept row that it duplicates comes before it under the keep rule."), others])
    rivals = duplicates & (order.scope == order.scope[row])
    if not rivals.any():
        return later(
            "Its duplicates have another {within}, and rows are only removed within one.",
            within=result.policy.keep.within,
        )
    if (rivals & result.keep).any():
        if result.policy.keep.copies > 1:
            return later("It stays beside a duplicate under the keep rule, because it keeps several copies.")
        return later("It stays beside a duplicate under the keep rule, because its duplicates are pinned or protected.")
    return later(
        "Its duplicates were removed in favour of other rows, and a row goes only if it duplicates one that stays."
    )


def _candidate(result: Result, text: int, link: int) -> dict[str, Any]:
    pair = result.candidates.take(slice(link, link + 1))
    other = int(result.scan.texts.representative[pair.a[0] + pair.b[0] - text])
    scores = {name: float(getattr(pair, name)[0]) for name in ("jaccard", "containment", "cosine")}
    judged = {"verdict": NAMES[result.verdicts[link]], "why": _why_verdict(result, link)}
    known = {name: None if np.isnan(score) else score for name, score in scores.items()}
    return {"id": result.scan.ids[other].as_py()} | judged | known | {"pair": int(pair.keys[0])}


def _why_verdict(result: Result, link: int) -> str:
    pair, policy, verdict = result.candidates.take(slice(link, link + 1)), result.policy, result.verdicts[link]
    name = later(NAMES[verdict])
    if result.labels[link] != NONE and result.labels[link] == verdict:
        return later("a person labelled the pair {name}", name=name)
    if verdict != result.policy_verdicts[link]:
        return (
            later("a decision on its group confirmed the link")
            if verdict == DUPLICATE
            else later("a decision on its group cut the link")
        )
    if verdict == SIMILAR and reaches_duplicate(pair, policy)[0]:
        found = joined(
            (words for bit, words in FINDINGS.items() if pair.guard[0] & counted_findings(policy) & bit), "; "
        )
        return later("it is close enough for a duplicate, but the guard stops it ({found})", found=found)
    prefix = "" if verdict == DUPLICATE else "similar_"
    for field, title in (("jaccard", "Jaccard"), ("cosine", later("cosine")), ("containment", later("containment"))):
        score, threshold = getattr(pair, field)[0], getattr(policy, prefix + field, None)
        if threshold and score >= threshold:
            return later(
                "{title} {score:.3f} reaches the {name} threshold of {threshold:.3g}",
                title=title,
                score=score,
                name=name,
                threshold=threshold,
            )
    return later("Jaccard is {jaccard:.3f}, and no score reaches a threshold", jaccard=pair.jaccard[0])
