"""Past a limit, the command refuses within a cap on its memory."""

import pyarrow as pa
import pytest
from support.processes import finish, limited

from reviewer.reading.limits import MAX_DOCUMENT_MB, MAX_NESTING, MB


def endless_row():
    """8 GB unpacked."""
    start, more = (pa.compress(part, "zstd", asbytes=True) for part in (b'{"text": "', b"a" * 16 * MB))
    return start + more * 512


@pytest.mark.parametrize(
    ("name", "content", "limit"),
    [
        ("row.jsonl.zst", endless_row, f"{MAX_DOCUMENT_MB} MB"),
        ("deep.jsonl", lambda: b'{"text": "a", "meta": ' + b"[" * MB + b"]" * MB + b"}\n", f"{MAX_NESTING} levels"),
    ],
)
def test_a_row_past_a_limit_is_refused_with_its_line(tmp_path, name, content, limit):
    (tmp_path / name).write_bytes(content())
    under = limited("data", 2000 * MB)
    error = finish("scan", name, "--semantic", "off", cwd=tmp_path, under=under, exit_code=2)
    assert f"{name}, line 1" in error
    assert limit in error
