"""The guideline: what counts as a duplicate in this workspace."""

from reviewer.language import later
from reviewer.store.log import Entry, Log

KIND = "guideline"

DEFAULT = later(
    "Duplicate: nothing is lost if one is removed. A repost, a typo, an added date line, the same thing reworded.\n\n"
    "Similar: keep both, in the same split. Another number or outcome, a translation, one template filled differently."
    "\n\nDistinct: unrelated, or only the same topic."
)


def guideline(log: Log) -> str:
    return event.payload["text"] if (event := log.latest(KIND)) else DEFAULT


def set_guideline(log: Log, text: str, who: str = "") -> None:
    log.append(Entry(KIND, {"text": text}, who))
