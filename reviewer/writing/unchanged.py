"""Whether inputs still hold the bytes that were scanned."""

from collections.abc import Sequence
from pathlib import Path

from reviewer.errors import ReviewerError
from reviewer.reading.batches import reading
from reviewer.reading.files import fingerprint
from reviewer.reading.options import Source


def check_unchanged(sources: Sequence[Source]) -> None:
    for source in sources:
        with reading(source.name):
            if not Path(source.path).is_file():
                raise ReviewerError(
                    f"{source.path} is gone since the scan. Put it back, or scan it where it is now: decisions stay."
                )
            if fingerprint(source.path) != (source.size, source.digest):
                raise changed(source)


def changed(source: Source) -> ReviewerError:
    return ReviewerError(f"{source.path} has changed since the scan, so its rows may have moved. Scan again.")
