"""Keeping text in a CSV file from running as a spreadsheet formula, in a way that can be undone.

Text that starts like a formula gets an apostrophe in front. So does text that would look escaped already:
`=1` is written `'=1`, and `'=1` is written `''=1`, while `'tis` stays.
"""

import pyarrow as pa
import pyarrow.compute as pc

from reviewer.arrays import strings
from reviewer.reading.values import is_text, named_table

_RISKY = r"'* *[=+\-@\t\r＝＋－＠]"


def escape_table(table: pa.Table) -> pa.Table:
    return _replace(table, f"^({_RISKY})", r"'\1")


def unescape_table(table: pa.Table) -> pa.Table:
    return _replace(table, f"^'({_RISKY})", r"\1")


def _replace(table: pa.Table, pattern: str, replacement: str) -> pa.Table:
    names = pc.replace_substring_regex(strings(table.column_names), pattern, replacement).to_pylist()
    columns = [
        pc.replace_substring_regex(column, pattern, replacement) if is_text(column.type) else column
        for column in table.columns
    ]
    return named_table(zip(names, columns, strict=True), len(table))
