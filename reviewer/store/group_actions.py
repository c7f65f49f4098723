"""Decisions about groups in the log. Each is undone like any other event."""

from collections.abc import Iterable
from typing import Literal

from reviewer.store.log import Entry, key_of

KIND = "group"

Action = Literal["cut", "take_out", "pin", "keep_all", "confirm"]


def action_entry(
    action: Action,
    members: Iterable[int],
    links: Iterable[tuple[int, int]] = (),
    document_id: str | None = None,
    who: str = "",
) -> Entry:
    """`members` and `links` are digests of original texts.

    - `cut`: its links are no longer duplicates. They stay similar, so a split still keeps them together.
    - `take_out`: the same for every link of its members.
    - `pin`: its member is kept first. Among exact copies that is `document_id`, for as long as ids stay.
    - `keep_all`: none of its members is removed.
    - `confirm`: its members were reviewed, and its links stay duplicates under any policy.
    """
    payload = {
        "action": action,
        "members": sorted(set(map(key_of, members))),
        "links": [[key_of(a), key_of(b)] for a, b in links],
        "id": document_id,
    }
    return Entry(KIND, payload, who)
