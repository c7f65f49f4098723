"""A sentence-transformers model, as the two things that the product asks of it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from reviewer.errors import ReviewerError
from reviewer.threads import in_threads

CHUNKS = 4
"""The most chunks of one text that the model reads. They are spread from its start to its end."""

_LONGEST_CHUNK = 512
_CHARACTERS_A_PIECE = 6  # More than tokenisers average, so an excerpt still fills its chunks.
_BATCH_PIECES = {"cpu": 1024, "cuda": 65536, "mps": 8192}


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
        self._model, self._device = model, model.device.type
        self._halved = _has_bfloat16(self._device)
        for layer in (each for each in model.modules() if type(each) is torch.nn.Linear):
            if self._halved:  # Sums and norms stay in float32, which halves the error.
                layer.bfloat16()
            elif self._device == "cpu" and _prefers_onednn():
                _through_onednn(layer)
        self._splitter = Tokenizer.from_str(model.tokenizer.backend_tokenizer.to_str())
        self._splitter.no_truncation()
        self._splitter.no_padding()
        table = model[0].auto_model.get_input_embeddings().weight.detach()
        self._table = table.bfloat16().cpu().view(torch.uint16).numpy()
        self.vocabulary = len(table)
        self.chunk_size: int = min(model.max_seq_length, _LONGEST_CHUNK) - 2  # Two marks frame a chunk.
        self.identity = f"{name} {_files_of(name)} {CHUNKS}x{self.chunk_size}"
        """Changes whenever the vectors would."""
        self._read(["The first call sets the tokeniser up, which two threads can't do at once."])

    def __reduce__(self) -> tuple[Any, ...]:
        """Sent to a worker, it is loaded there by name, once."""
        return load_encoder, (self.name,)

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """float32[texts, dimensions], of unit length: the mean of each text's chunks."""
        owners, chunks, sizes = map(list, zip(*self.chunks(texts), strict=True))
        batches = list(_batches(np.array(sizes), _BATCH_PIECES.get(self._device, 2048)))
        spread = in_threads if self._device == "cpu" else map
        with _one_torch_thread():
            parts = np.concatenate(list(spread(self._read, ([chunks[i] for i in batch] for batch in batches))))
        vectors = np.zeros((len(texts), parts.shape[1]), np.float32)
        np.add.at(vectors, np.array(owners)[np.concatenate(batches)], unit_length(parts))
        return unit_length(vectors)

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

    def _read(self, chunks: list[str]) -> np.ndarray:
        import torch

        with torch.autocast(self._device, torch.bfloat16) if self._halved else nullcontext():
            part = self._model.encode(chunks, batch_size=len(chunks), convert_to_tensor=True, show_progress_bar=False)
        return part.float().cpu().numpy()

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


@contextmanager
def _one_torch_thread() -> Iterator[None]:
    """Each core takes a batch. Torch's own threads wait on each other, and are several times slower on busy cores."""
    import torch

    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def _has_bfloat16(device: str) -> bool:
    """bfloat16 is about three times as fast as float32 where the hardware has it, and slower elsewhere."""
    import torch

    if device == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    features = torch.cpu.get_capabilities()
    return device == "cpu" and bool(features.get("avx512_bf16") or features.get("amx_bf16"))


def _prefers_onednn() -> bool:
    """Torch multiplies float32 matrices with Intel's MKL, which takes nearly twice as long on AMD processors."""
    import torch

    return torch.backends.mkldnn.is_available() and "AMD" in str(torch.cpu.get_capabilities().get("cpu_name"))


def _through_onednn(layer: Any) -> None:
    from torch.nn.functional import linear

    parameters = [each.detach().to_mkldnn() for each in layer.parameters()]
    layer.forward = lambda values: linear(values.to_mkldnn(), *parameters).to_dense()


def _files_of(name: str) -> list[tuple[str, int, int]]:
    """For a model in a folder, its files: training again into that folder must not meet old vectors."""
    files = sorted(path for path in Path(name).rglob("*") if path.is_file()) if Path(name).is_dir() else []
    return [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files]
