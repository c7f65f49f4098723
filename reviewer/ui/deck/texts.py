"""The original text behind a key that the browser sends back."""

import threading
from collections import OrderedDict
from contextlib import suppress

import numpy as np

from reviewer.store.log import digests_of
from reviewer.store.scan_files import DamagedScan
from reviewer.ui import session

_REMEMBERED = 2000

_served: OrderedDict[str, str] = OrderedDict()
_lock = threading.Lock()


def remember(key: str, text: str) -> None:
    """A text on screen must be storable even if a new scan has dropped it by the time the answer comes."""
    with _lock:
        _served[key] = text
        _served.move_to_end(key)
        if len(_served) > _REMEMBERED:
            _served.popitem(last=False)


def find_text(key: str) -> str | None:
    if (text := _served.get(key)) is not None:
        return text
    with suppress(DamagedScan):
        if (scan := session.workspace().scan()) and len(rows := np.flatnonzero(scan.digests == digests_of([key])[0])):
            return scan.originals[int(rows[0])].as_py()
    return session.workspace().log.texts([key]).get(key)
