"""Why one row went or stayed."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow.compute as pc

from reviewer.deciding.removal import EXACT
from reviewer.deciding.verdicts import DUPLICATE, NAMES, NONE, SIMILAR, counted_findings, reaches_duplicate
from reviewer.errors import ReviewerError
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
    example = f" Ids look like {str(scan.ids[0])[:60]!r}." if scan.size else ""
    raise ReviewerError(f"No row has the id {str(id)[:60]!r}.{example}")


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
    what = "is an exact copy of" if link == EXACT else "duplicates"
    evidence = "" if link == EXACT else f": {_why_verdict(result, link)}"
    if result.order.protected[result.receipts.kept_row[row]]:
        return f"It {what} {kept_id}{evidence}. That row is pinned or protected, so it stays."
    return f"It {what} {kept_id}{evidence}. That row comes first under the keep rule: {result.policy.keep.describe()}"


def _why_kept(result: Result, row: int, links: np.ndarray, closest: list[dict[str, Any]]) -> str:
    text, pairs, order = result.scan.text_of[row], result.candidates, result.order
    if text < 0:
        return "It is empty. Empty documents are kept, and pair with nothing."
    links = links[result.verdicts[links] == DUPLICATE]
    duplicates = np.isin(result.scan.text_of, [text, *(pairs.a[links] + pairs.b[links] - text)])
    duplicates[row] = False
    if not duplicates.any():
        if not closest:
            return "It has no exact copy, and no channel paired it with another row. The scan's blind spots apply."
        return "It has no duplicate. Its closest candidate, {id}, is {verdict}: {why}.".format(**closest[0])
    stands_for = np.count_nonzero(result.receipts.kept_row == row)
    others = f" It is the kept copy for {stands_for:,} removed row{'s' * bool(stands_for > 1)}." * bool(stands_for)
    if order.protected[row]:
        return f"It is pinned, protected or in a group that is kept whole, so it is never removed.{others}"
    if stands_for:
        return f"No kept row that it duplicates comes before it under the keep rule.{others}"
    rivals = duplicates & (order.scope == order.scope[row])
    if not rivals.any():
        return f"Its duplicates have another {result.policy.keep.within}, and rows are only removed within one."
    if (rivals & result.keep).any():
        cause = "it keeps several copies" if result.policy.keep.copies > 1 else "its duplicates are pinned or protected"
        return f"It stays beside a duplicate under the keep rule, because {cause}."
    return "Its duplicates were removed in favour of other rows, and a row goes only if it duplicates one that stays."


def _candidate(result: Result, text: int, link: int) -> dict[str, Any]:
    pair = result.candidates.take(slice(link, link + 1))
    other = int(result.scan.texts.representative[pair.a[0] + pair.b[0] - text])
    scores = {name: float(getattr(pair, name)[0]) for name in ("jaccard", "containment", "cosine")}
    judged = {"verdict": NAMES[result.verdicts[link]], "why": _why_verdict(result, link)}
    known = {name: None if np.isnan(score) else score for name, score in scores.items()}
    return {"id": result.scan.ids[other].as_py()} | judged | known | {"pair": int(pair.keys[0])}


def _why_verdict(result: Result, link: int) -> str:
    pair, policy, verdict = result.candidates.take(slice(link, link + 1)), result.policy, result.verdicts[link]
    if result.labels[link] != NONE and result.labels[link] == verdict:
        return f"a person labelled the pair {NAMES[verdict]}"
    if verdict != result.policy_verdicts[link]:
        return f"a decision on its group {'confirmed' if verdict == DUPLICATE else 'cut'} the link"
    if verdict == SIMILAR and reaches_duplicate(pair, policy)[0]:
        found = [words for bit, words in FINDINGS.items() if pair.guard[0] & counted_findings(policy) & bit]
        return f"it is close enough for a duplicate, but the guard stops it ({'; '.join(found)})"
    prefix = "" if verdict == DUPLICATE else "similar_"
    for name, title in (("jaccard", "Jaccard"), ("cosine", "cosine"), ("containment", "containment")):
        score, threshold = getattr(pair, name)[0], getattr(policy, prefix + name, None)
        if threshold and score >= threshold:
            return f"{title} {score:.3f} reaches the {NAMES[verdict]} threshold of {threshold:.3g}"
    return f"Jaccard is {pair.jaccard[0]:.3f}, and no score reaches a threshold"
