"""Running a leak search on a workspace, in this process or in one of its own."""

import json
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from reviewer.engines import EngineName, open_engine
from reviewer.leaks import thresholds
from reviewer.leaks.benchmark import read_benchmarks
from reviewer.leaks.search import Search
from reviewer.leaks.settings import LeakSettings, Request
from reviewer.leaks.stored import DamagedSearch, Record, Searched, SearchFiles
from reviewer.leaks.verdicts import standing_verdicts
from reviewer.progress import Progress, silent
from reviewer.reading.batches import open_sources
from reviewer.reading.corpus import stream_corpus
from reviewer.reading.files import typed_path
from reviewer.reading.options import ReadOptions, Source
from reviewer.store.jobs import Job
from reviewer.store.log import now
from reviewer.store.workspace import Workspace
from reviewer.text.tokens import tokenise
from reviewer.threads import over_texts

_MOSTLY_TEXT = ("jsonl", "json", "csv", "tsv", "txt", "document")


def leak_job(workspace: Workspace) -> Job:
    return Job(workspace.path, "leak search")


def search_files(
    workspace: Workspace, request: Request, progress: Progress = silent, engine: EngineName = "threads"
) -> Searched:
    request = replace(request, benchmarks=_absolute(request.benchmarks), corpus=_absolute(request.corpus))
    files, log = SearchFiles(workspace.path), workspace.log
    with leak_job(workspace).run(progress) as report, files.drafting() as spool, open_engine(engine) as spread:
        report("Reading the benchmark", 0, 0)
        items, columns, notes = read_benchmarks(request.benchmarks, request.columns)
        size, started = _text_bytes(open_sources(request.corpus, request.options)[0]), now()
        confirmed = [each.shown for each in standing_verdicts(log).values() if each.verdict == "leak"]
        settings = _settled(request)
        with closing(_Stream(request)) as corpus:
            search = Search(
                items, settings, thresholds.current(log), spool, workspace.vectors, confirmed, report, spread
            )
            found = search.run(corpus, size)
        guessed = {path: asdict(each) for path, each in columns.items()}
        read = corpus.options, corpus.sources, corpus.integer_ids, corpus.skipped, notes + corpus.notes
        record = Record(request, started, settings.semantic, guessed, *read, found.counts, found.dropped)
        return files.publish(record, items, found.paths, found.matches, spool)


def repaired_search(workspace: Workspace, progress: Progress = silent) -> Searched | None:
    """The latest search, made again if its tables are damaged."""
    try:
        return SearchFiles(workspace.path).load()
    except DamagedSearch as damage:
        if damage.request is None:
            raise
        progress("The stored leak search is damaged, and is being rebuilt", 0, 0)
        return search_files(workspace, damage.request, progress)


def input_files(request: Request) -> list[str]:
    sources = open_sources(request.benchmarks, ReadOptions())[0] + open_sources(request.corpus, request.options)[0]
    return [source.path for source in sources]


def start_search(workspace: Workspace, request: Request) -> None:
    """Search in another process, which goes on when this one ends. `leak_job` watches and stops it."""
    leak_job(workspace).start(__name__, [str(workspace.path), json.dumps(asdict(request))])


class _Stream:
    """The corpus as batches of ids and texts, read one batch ahead. It notes what an export must know."""

    def __init__(self, request: Request) -> None:
        self._batches, self._pool = stream_corpus(request.corpus, request.options), ThreadPoolExecutor(1)
        self._ahead = self._pool.submit(next, self._batches, None)  # While the benchmark is indexed.
        self.options, self.integer_ids = request.options, True
        self.sources: list[Source] = []
        self.skipped: list[dict[str, Any]] = []
        self.notes: list[str] = []

    def __iter__(self) -> Iterator[tuple[pa.Array, pa.Array]]:
        while (batch := self._ahead.result()) is not None:
            self._ahead = self._pool.submit(next, self._batches, None)
            self.options = batch.options
            self.integer_ids &= not len(batch) or pa.types.is_integer(batch.ids.type)
            self.sources += batch.sources
            self.skipped += map(asdict, batch.skipped)
            self.notes += batch.notes
            yield batch.ids, batch.texts

    def close(self) -> None:
        self._pool.shutdown()


def _settled(request: Request) -> LeakSettings:
    """`auto` is `full` for a corpus within the token budget. Counting stops there."""
    settings, tokens = request.settings, 0
    if settings.semantic != "auto":
        return settings
    for batch in stream_corpus(request.corpus, request.options):
        tokens += sum(over_texts(lambda shard: len(tokenise(shard).hashes), batch.texts))
        if tokens > settings.token_budget:
            return replace(settings, semantic="fast")
    return replace(settings, semantic="full")


def _text_bytes(sources: list[Source]) -> int:
    """About how much text there is, or 0 where the files' sizes don't tell."""
    if any(source.compression or source.format not in _MOSTLY_TEXT for source in sources):
        return 0
    return sum(Path(source.path).stat().st_size for source in sources)


def _absolute(paths: list[str]) -> list[str]:
    return [str(typed_path(path).absolute()) for path in paths]


if __name__ == "__main__":
    search_files(Workspace(sys.argv[1]), Request.from_json(json.loads(sys.argv[2])))
