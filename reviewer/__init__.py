"""Find copies and benchmark leaks in a text corpus.

The names are imported on first use, so that the command starts without NumPy, Arrow or Numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from reviewer.api import find_leaks, load, load_leaks, scan, score
    from reviewer.deciding.policy import KeepRule, Policy
    from reviewer.errors import ReviewerError
    from reviewer.leaks.result import LeakResult
    from reviewer.leaks.settings import ItemColumns, LeakSettings
    from reviewer.reading.options import ReadOptions
    from reviewer.results.result import Result
    from reviewer.settings import ScanSettings

__all__ = [
    "ItemColumns",
    "KeepRule",
    "LeakResult",
    "LeakSettings",
    "Policy",
    "ReadOptions",
    "Result",
    "ReviewerError",
    "ScanSettings",
    "find_leaks",
    "load",
    "load_leaks",
    "scan",
    "score",
]

_HOMES = {
    "ItemColumns": "leaks.settings",
    "LeakResult": "leaks.result",
    "LeakSettings": "leaks.settings",
    "KeepRule": "deciding.policy",
    "Policy": "deciding.policy",
    "ReadOptions": "reading.options",
    "Result": "results.result",
    "ReviewerError": "errors",
    "ScanSettings": "settings",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'api')}"), name)
