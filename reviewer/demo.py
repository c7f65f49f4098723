"""The demo: a small Chinese and English corpus with example labels."""

from importlib.resources import files
from pathlib import Path

from reviewer.calibration.label_files import import_labels
from reviewer.errors import ReviewerError
from reviewer.leaks.run import search_files
from reviewer.leaks.settings import LeakSettings, Request
from reviewer.leaks.stored import SearchFiles
from reviewer.progress import Progress
from reviewer.reading.options import ReadOptions
from reviewer.run import scan_files
from reviewer.settings import ScanSettings
from reviewer.store.labels import labelled_pairs
from reviewer.store.workspace import Workspace


def demo_file(name: str) -> Path:
    return Path(str(files("reviewer.data").joinpath(name)))


def prepare_demo(workspace: Workspace, settings: ScanSettings, progress: Progress) -> None:
    """Scan the demo corpus and search it for leaks, unless that is done. Labels made on an earlier visit stay."""
    corpus, earlier = demo_file("corpus.jsonl"), workspace.scan()
    if earlier and [Path(each.path).parts[-2:] for each in earlier.record.sources] != [corpus.parts[-2:]]:
        raise ReviewerError(f"{workspace.path} holds a scan of other data. Name another folder with -w.")
    if not labelled_pairs(workspace.log):
        import_labels(workspace.log, demo_file("labels.jsonl"))
    if not earlier or earlier.record.settings != settings or earlier.record.semantic == "pending":
        scan_files(workspace, [corpus], ReadOptions(), settings, progress)
    if SearchFiles(workspace.path).version() is None:
        asked = LeakSettings(settings.semantic, settings.model)
        search_files(workspace, Request([str(demo_file("benchmark.jsonl"))], [str(corpus)], settings=asked), progress)
