import numpy as np
import pytest

from reviewer.semantic import neighbours as searching
from reviewer.semantic.encoder import unit_length
from reviewer.semantic.neighbours import neighbours
from reviewer.semantic.vectors import cosines


def clustered(clusters, size, noise):
    chance = np.random.default_rng(0)
    vectors = np.repeat(chance.normal(size=(clusters, 64)), size, axis=0) + noise * chance.normal(
        size=(clusters * size, 64)
    )
    return unit_length(chance.permutation(vectors).astype(np.float32))


def exact(vectors, floor):
    return set(zip(*np.nonzero(np.triu(vectors @ vectors.T >= floor, 1)), strict=True))


def found(near):
    return set(zip(near.a, near.b, strict=True))


@pytest.mark.parametrize("apart", [False, True])
def test_a_flat_search_finds_exactly_the_pairs_above_the_floor(apart):
    vectors = clustered(100, 4, 0.6)
    near = neighbours(vectors, 10, 0.7, apart=apart)
    assert found(near) == exact(vectors, 0.7)
    assert not len(near.crowded)


def test_an_inverted_file_finds_nearly_all_of_them(monkeypatch):
    monkeypatch.setattr(searching, "FLAT_LIMIT", 1000)
    vectors = clustered(2000, 4, 0.4)
    near, expected = found(neighbours(vectors, 10, 0.75)), exact(vectors, 0.75 - 1e-6)
    assert near <= expected
    assert len(near) >= 0.95 * len(expected)


def test_close_crowds_get_more_neighbours_and_the_rest_is_counted():
    assert found(neighbours(clustered(2, 40, 0.1), 10, 0.7)) == exact(clustered(2, 40, 0.1), 0.7)
    assert len(neighbours(clustered(1, 150, 0.1), 10, 0.7).crowded) == 150


def test_an_inverted_file_gives_the_same_pairs_on_any_number_of_threads(monkeypatch):
    monkeypatch.setattr(searching, "FLAT_LIMIT", 1000)
    vectors, answers = clustered(100, 83, 0.7), []
    for threads in "137":
        monkeypatch.setenv("REVIEWER_THREADS", threads)
        answers.append(found(neighbours(vectors, 10, 0.4)))
    assert answers[0] == answers[1] == answers[2] != set()


@pytest.mark.parametrize("width", [1, 31, 32, 100, 384])
def test_cosines_are_dot_products_at_any_width(width):
    chance = np.random.default_rng(0)
    vectors, (a, b) = unit_length(chance.normal(size=(50, width)).astype(np.float32)), chance.integers(50, size=(2, 99))
    assert cosines(vectors, a, b) == pytest.approx((vectors[a] * vectors[b]).sum(axis=1), abs=2e-6)


def test_a_large_flat_search_with_no_crowds_completes():
    assert not found(neighbours(clustered(10_500, 1, 0), 10, 0.9))
