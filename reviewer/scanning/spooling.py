"""Reading a corpus into the workspace, a batch at a time, so that its texts are on disk and not in memory."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from reviewer.arrays import from_utf8_buffers, offsets_of, utf8_buffers
from reviewer.progress import Progress
from reviewer.reading.corpus import Corpus, read_corpus
from reviewer.reading.documents import Documents
from reviewer.reading.options import ReadOptions
from reviewer.scratch import Stored
from reviewer.text.sources import TextFile
from reviewer.writing.atomic import writing

_LARGE_COLUMNS = 1 << 20


def spool_corpus(
    inputs: Sequence[str | Path], options: ReadOptions, path: Path, scratch: Path, progress: Progress
) -> tuple[Corpus, TextFile]:
    """The corpus, whose texts are mapped from the new file at `path`, and a handle on that file."""
    lengths = [np.empty(0, np.int64)]

    def put_aside(part: Documents) -> Documents:
        progress("Reading", 0, 0)
        with writing(path), path.open("ab") as file:
            for chunk in part.texts.chunks if isinstance(part.texts, pa.ChunkedArray) else [part.texts]:
                data, offsets = utf8_buffers(chunk)
                file.write(data[offsets[0] : offsets[-1]].data)
                lengths.append(np.diff(offsets))
            columns = _mapped(part.columns, scratch) if part.columns.nbytes > _LARGE_COLUMNS else part.columns
        return replace(part, texts=pa.nulls(len(part.texts), pa.large_string()), columns=columns)

    corpus = read_corpus(inputs, options, put_aside)
    offsets = offsets_of(np.concatenate(lengths))
    texts = TextFile(Stored(path, "u1", (int(offsets[-1]),)), Stored.of(scratch, offsets))
    pa.default_memory_pool().release_unused()
    return replace(corpus, texts=from_utf8_buffers(texts.data.open(), offsets)), texts


def _mapped(table: pa.Table, scratch: Path) -> pa.Table:
    path = str(Stored.create(scratch, "u1").path)
    with pa.ipc.new_stream(path, table.schema) as writer:
        writer.write_table(table)
    return pa.ipc.open_stream(pa.memory_map(path)).read_all()
