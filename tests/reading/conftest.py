import json

import pytest


@pytest.fixture
def put(tmp_path):
    """Writes text, bytes, or a list of rows as JSON Lines, and gives the path."""

    def put(name, content, encoding="utf-8"):
        if isinstance(content, list):
            content = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in content)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return put
