import numpy as np
import pytest
from scipy.special import expit

from reviewer.deciding.verdicts import DUPLICATE


@pytest.fixture(scope="session")
def make_pool():
    """Makes `(jaccard, cosine, eligible, truth)`: tied, correlated scores that rise with duplicates."""

    def make(size, seed=0, rate=0.3, gap=2.0):
        rng = np.random.default_rng(seed)
        duplicate = rng.random(size) < rate
        noise = rng.multivariate_normal([0, 0], [[1, 0.5], [0.5, 1]], size)
        jaccard, cosine = expit(noise + gap * duplicate[:, None] - 1).T.astype(np.float32)
        return jaccard.round(2), cosine, np.ones(size, bool), (duplicate * DUPLICATE).astype(np.int8)

    return make
