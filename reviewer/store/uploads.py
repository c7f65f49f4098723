"""Copies of uploaded files, which a scan and its exports need to read again."""

import re
from pathlib import Path

import xxhash

from reviewer.writing.atomic import atomic_file


def save_upload(folder: Path, name: str, content: bytes | memoryview) -> Path:
    """In a folder named for its content, so that a later upload of the same name never replaces it."""
    safe = (
        re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", name).lstrip(".").encode(errors="replace")[-200:].decode(errors="ignore")
    )
    path = folder / xxhash.xxh3_64_hexdigest(content) / (safe or "upload")
    if not path.exists():
        with atomic_file(path) as draft:
            draft.write_bytes(content)
    return path
