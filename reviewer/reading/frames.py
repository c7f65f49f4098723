"""A pandas frame as an Arrow table."""

from typing import TYPE_CHECKING

import pyarrow as pa

from reviewer.errors import ReviewerError
from reviewer.reading.values import column_of, named_table

if TYPE_CHECKING:
    import pandas as pd


def table_of_frame(frame: "pd.DataFrame | pa.Table") -> pa.Table:
    """A named index counts as a column, and a column of mixed types becomes text."""
    if isinstance(frame, pa.Table):
        return frame
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    return named_table([(str(name), _column(series)) for name, series in frame.items()], len(frame))


def _column(series: "pd.Series") -> pa.Array:
    try:
        try:
            return pa.array(series, from_pandas=True)
        except (pa.ArrowException, OverflowError):
            return column_of(series.astype(object).where(series.notna(), None).tolist())
    except UnicodeEncodeError:
        raise ReviewerError(
            f"Column {series.name!r} holds a lone surrogate, which is half of a character. Remove it."
        ) from None
