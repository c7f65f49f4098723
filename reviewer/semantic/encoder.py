"""A sentence-transformers model, as the two things that the product asks of it."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from reviewer.errors import ReviewerError

CHUNKS = 4
"""The most chunks of one text that the model reads. They are spread from its start to its end."""

_LONGEST_CHUNK = 512
_CHARACTERS_A_PIECE = 6  # More than tokenisers average, so an excerpt still fills its chunks.
_BATCH_PIECES = {"cpu": 2048, "cuda": 65536, "mps": 8192}


class ModelError(ReviewerError):
    """The model can't be used. Lexical results don't need it."""


@lru_cache(maxsize=2)
def load_encoder(name: str) -> "Encoder":
    try:
        from sentence_transformers import SentenceTransformer
        from transformers.utils import logging

        logging.disable_progress_bar()
        return Encoder(name, SentenceTransformer(name))
    except Exception as error:  # The hub, the disk and torch each raise their own kinds.
        cause = (str(error).strip() or type(error).__name__).splitlines()[0]
        raise ModelError(
            f"Can't load the model {name}: {cause} "
            "Give another name or folder with --model, or go on without one with --semantic off."
        ) from error


class Encoder:
    def __init__(self, name: str, model: Any) -> None:
        import torch
        from tokenizers import Tokenizer

        self.name = name
        self._model = model.to(_fastest_type(model.device.type))
        self._splitter = Tokenizer.from_str(model.tokenizer.backend_tokenizer.to_str())
        self._splitter.no_truncation()
        self._splitter.no_padding()
        table = model[0].auto_model.get_input_embeddings().weight.detach()
        self._table = table.bfloat16().cpu().view(torch.uint16).numpy()
        self.vocabulary = len(table)
        self.chunk_size: int = min(model.max_seq_length, _LONGEST_CHUNK) - 2  # Two marks frame a chunk.
        self.identity = f"{name} {_files_of(name)} {CHUNKS}x{self.chunk_size}"
        """Changes whenever the vectors would."""

    def __reduce__(self) -> tuple[Any, ...]:
        """Sent to a worker, it is loaded there by name, once."""
        return load_encoder, (self.name,)

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """float32[texts, dimensions], of unit length: the mean of each text's chunks."""
        owners, chunks, sizes = map(list, zip(*self.chunks(texts), strict=True))
        vectors = None
        for batch in _batches(np.array(sizes), _BATCH_PIECES.get(self._model.device.type, 2048)):
            part = self._model.encode(
                [chunks[i] for i in batch],
                batch_size=len(batch),
                convert_to_tensor=True,
                show_progress_bar=False,
            )
            if vectors is None:
                vectors = np.zeros((len(texts), part.shape[1]), np.float32)
            np.add.at(vectors, [owners[i] for i in batch], unit_length(part.float().cpu().numpy()))
        return unit_length(np.asarray(vectors))

    def token_table(self, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """float32[rows, dimensions]: what the transformer's first layer reads. The same on every machine."""
        bits = self._table[rows].astype(np.uint32)
        bits <<= 16  # A bfloat16 is the upper half of a float32.
        return bits.view(np.float32)

    def token_ids(self, texts: Sequence[str]) -> list[list[int]]:
        """Rows of `token_table` for each text, or for its excerpt if it is long."""
        excerpts = [self._excerpt(text) for text in texts]
        return [each.ids for each in self._splitter.encode_batch_fast(excerpts, add_special_tokens=False)]

    def chunks(self, texts: Sequence[str]) -> Iterator[tuple[int, str, int]]:
        """Each chunk, between the number of its text and its length in word pieces."""
        excerpts = [self._excerpt(text) for text in texts]
        for owner, encoded in enumerate(self._splitter.encode_batch(excerpts, add_special_tokens=False)):
            if len(encoded) <= self.chunk_size:
                yield owner, excerpts[owner], len(encoded)
                continue
            count, spans = min(-(-len(encoded) // self.chunk_size), CHUNKS), encoded.offsets
            size = min(-(-len(spans) // count), self.chunk_size)
            for start in _spread(len(spans), size, count):
                yield owner, excerpts[owner][spans[start][0] : spans[start + size - 1][1]], size

    def _excerpt(self, text: str) -> str:
        """Enough of a text to fill its chunks, so that a book is not tokenised whole."""
        size = self.chunk_size * _CHARACTERS_A_PIECE
        if len(text) > CHUNKS * size:
            text = " ".join(text[start : start + size] for start in _spread(len(text), size, CHUNKS))
        return text.lower() if text.isupper() else text  # Cased models make little sense of capitals.


def unit_length(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)), 1e-12)[:, None]


def _spread(length: int, size: int, count: int) -> list[int]:
    """Starts of `count` windows, the first at the start and the last at the end."""
    return [(length - size) * i // (count - 1) for i in range(count)]


def _batches(sizes: np.ndarray, pieces: int) -> Iterator[np.ndarray]:
    """Chunks of like length go together, so that little of a batch is padding."""
    order = np.argsort(-sizes, kind="stable")
    while len(order):
        count = max(pieces // (sizes[order[0]] + 2), 1)
        yield order[:count]
        order = order[count:]


def _fastest_type(device: str) -> Any:
    """bfloat16 is about three times as fast as float32 where the hardware has it, and slower elsewhere."""
    import torch

    if device == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        features = torch.cpu.get_capabilities()
        native = device == "cpu" and bool(features.get("avx512_bf16") or features.get("amx_bf16"))
    return torch.bfloat16 if native else torch.float32


def _files_of(name: str) -> list[tuple[str, int, int]]:
    """For a model in a folder, its files: training again into that folder must not meet old vectors."""
    files = sorted(path for path in Path(name).rglob("*") if path.is_file()) if Path(name).is_dir() else []
    return [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files]
