"""Decisions about groups in the log. Each is undone like any other event."""

from collections.abc import Iterable, Sequence
from typing import Literal

from reviewer.store.log import Entry, key_of

KIND = "group"

Action = Literal["cut", "take_out", "pin", "keep_all", "confirm"]


def action_entry(
    action: Action,
    members: Iterable[int],
    links: Iterable[tuple[int, int]] = (),
    ids: Sequence[str] = (),
    who: str = "",
    texts: Sequence[str] = (),
) -> Entry:
    """`members` and `links` are digests of original texts. `ids` say how the documents were named at the time.

    - `cut`: its links are no longer duplicates. They stay similar, so a split still keeps them together.
    - `take_out`: the same for every link of its members.
    - `pin`: its member is kept first. Among exact copies that is the one in `ids`, for as long as ids stay.
    - `keep_all`: none of its members is removed.
    - `confirm`: its members were reviewed, and its links stay duplicates under any policy.

    A member whose text is among `texts` is found again even if only an exact copy of it is left.
    """
    payload = {
        "action": action,
        "members": sorted(set(map(key_of, members))),
        "links": [[key_of(a), key_of(b)] for a, b in links],
        "ids": list(ids),
    }
    return Entry(KIND, payload, who, texts)
