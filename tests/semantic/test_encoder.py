import numpy as np
import pytest
import torch
from sentence_transformers import SentenceTransformer

from reviewer.semantic import encoder
from reviewer.settings import DEFAULT_MODEL

TEXTS = ["我喜欢猫", "猫是我最喜欢的动物", "How do I reset my password?", "The cat is my favourite animal."]


@pytest.mark.parametrize(
    ("bfloat16", "onednn", "error"), [(True, False, 0.005), (False, True, 1e-5), (False, False, 1e-5)]
)
def test_each_kind_of_arithmetic_gives_the_librarys_cosines(monkeypatch, bfloat16, onednn, error):
    monkeypatch.setattr(encoder, "_has_bfloat16", lambda device: bfloat16)
    monkeypatch.setattr(encoder, "_prefers_onednn", lambda: onednn and torch.backends.mkldnn.is_available())
    model = SentenceTransformer(DEFAULT_MODEL, device="cpu")
    expected = model.encode(TEXTS, normalize_embeddings=True)
    found = encoder.Encoder(DEFAULT_MODEL, model).encode(TEXTS)
    assert np.abs(found @ found.T - expected @ expected.T).max() < error
