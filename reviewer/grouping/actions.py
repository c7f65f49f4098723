"""What a person can do about a group. Each action is one event in the log, and `log.undo` takes it back."""

from collections.abc import Sequence

import numpy as np

from reviewer.deciding.removal import EXACT
from reviewer.deciding.verdicts import DUPLICATE
from reviewer.grouping.graphs import strongest_tree
from reviewer.grouping.group import Group
from reviewer.language import joined, later
from reviewer.results.result import Result
from reviewer.scanning.pairs import pair_ends
from reviewer.store.group_actions import Action, action_entry
from reviewer.store.log import Event


def cut(result: Result, key: int, who: str = "") -> None:
    """The pair with this key is no longer a duplicate."""
    rows = result.scan.texts.representative[np.concatenate(pair_ends(np.array([key])))]
    _store(result, "cut", rows.tolist(), who)


def take_out(result: Result, row: int, who: str = "") -> None:
    """The row's text duplicates no other text. Its exact copies go with it."""
    _store(result, "take_out", [row], who)


def pin(result: Result, row: int, who: str = "") -> None:
    """The row is kept, and goes before any that the keep rule prefers."""
    _store(result, "pin", [row], who)


def keep_all(group: Group, who: str = "") -> None:
    _store_group(group, "keep_all", np.empty(0, np.int64), who)


def confirm(group: Group, who: str = "") -> None:
    """Fix the links behind the group's receipts, and enough others to hold it together."""
    result = group.result
    links = group.links.take(result.verdicts[result.index_of(group.links.keys)] == DUPLICATE)
    tree = strongest_tree(len(group.texts), group.nodes(links.a), group.nodes(links.b), links.jaccard)
    receipts = result.receipts.pair[group.rows]
    keys = np.union1d(links.keys[tree], result.candidates.take(receipts[receipts != EXACT]).keys)
    _store_group(group, "confirm", keys, who)


def describe(event: Event) -> str:
    named, texts = joined(event.payload["ids"], later(" and ")), len(event.payload["members"])
    return {
        "cut": later("Cut the link between {named}", named=named),
        "take_out": later("Took {named} out of its group", named=named),
        "pin": later("Pinned {named}", named=named),
        "keep_all": later(
            "Kept all of the group of document {named} (different texts: {texts:,})", named=named, texts=texts
        ),
        "confirm": later(
            "Confirmed the group of document {named} (different texts: {texts:,})", named=named, texts=texts
        ),
    }[event.payload["action"]]


def _store(result: Result, action: Action, rows: Sequence[int], who: str) -> None:
    scan = result.scan
    digests = scan.digests[list(rows)].tolist()
    ids, texts = [str(scan.ids[row]) for row in rows], [scan.originals[row].as_py() for row in rows]
    links = [(digests[0], digests[-1])] * (action == "cut")
    result.workspace.log.append(action_entry(action, digests, links, ids, who, texts))


def _store_group(group: Group, action: Action, keys: np.ndarray, who: str) -> None:
    scan = group.result.scan
    a, b = (scan.digests[scan.texts.representative[end]].tolist() for end in pair_ends(keys))
    members, name = scan.digests[group.rows].tolist(), str(scan.ids[int(group.rows[0])])
    group.result.workspace.log.append(action_entry(action, members, zip(a, b, strict=True), [name], who))
