"""What every format's reader yields."""

from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from reviewer.reading.limits import MAX_DOCUMENT_MB
from reviewer.reading.options import Skipped, Source

TOO_LARGE = f"the row is over the limit of {MAX_DOCUMENT_MB} MB"


@dataclass
class Batch:
    """Some rows of one file, twice: as columns to work with, and as they were written, to write back.

    `records` has one entry for each row of `table`: UTF-8 bytes in an Arrow array for text formats, the
    untouched table for Parquet and Arrow, lists of cells for a sheet. `before` and `after` are what the
    file has around its rows, such as a title and a header. Every file yields at least one batch.
    """

    source: Source
    table: pa.Table
    records: Any
    skipped: list[Skipped] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    before: Any = b""
    after: bytes = b""


class BadRow(Exception):
    """Why one row can't be read."""
