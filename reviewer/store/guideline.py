"""The guideline: what counts as a duplicate in this workspace."""

from reviewer.store.log import Entry, Log

KIND = "guideline"

DEFAULT = """\
Duplicate: nothing is lost if one is removed. A repost, a typo, an added date line, the same thing reworded.

Similar: keep both, in the same split. Another number or outcome, a translation, one template filled differently.

Distinct: unrelated, or only the same topic."""


def guideline(log: Log) -> str:
    return event.payload["text"] if (event := log.latest(KIND)) else DEFAULT


def set_guideline(log: Log, text: str, who: str = "") -> None:
    log.append(Entry(KIND, {"text": text}, who))
