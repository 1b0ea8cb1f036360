import naive
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from joblib import parallel_config
from numpy.testing import assert_allclose, assert_array_equal
from samples import length_lists, seeds, walks
from tslearn import metrics as peer

from sklearn_dtw import dtw, dtw_path, metric_closure, pairwise_dtw


@pytest.mark.parametrize("n_channels", [1, 2])
@given(seed=seeds, sizes=length_lists, radius=st.none() | st.integers(0, 5))
def test_agreement_with_tslearn(n_channels, seed, sizes, radius):
    X = walks(np.random.default_rng(seed), [12, *sizes], n_channels)
    band = {"global_constraint": "sakoe_chiba", "sakoe_chiba_radius": radius}
    band = {} if radius is None else band
    for x, distance in zip(X, pairwise_dtw(X[:1], X, window=radius)[0], strict=True):
        expected_path, expected = peer.dtw_path(X[0], x, **band)
        assert distance == pytest.approx(expected, rel=1e-9)
        assert_array_equal(dtw_path(X[0], x, window=radius)[0], expected_path)


@pytest.mark.parametrize("fraction", [0.07, np.float32(0.07)])
def test_a_fraction_is_not_rounded_up_by_floating_point(fraction):
    x, y = np.zeros((2, 100))
    x[40], y[47] = 1, 1
    assert dtw(x, y, window=fraction) == 0
    assert dtw(x, np.roll(y, 1), window=fraction) == pytest.approx(np.sqrt(2))


@pytest.mark.parametrize("window", [None, 3, 0.5])
def test_a_long_pair_agrees_with_the_batched_kernel(rng, window):
    x, y = walks(rng, [1003, 761])
    expected = pairwise_dtw([x], [y] * 8, window=window)[0, 0]  # enough to fill the lanes
    assert pairwise_dtw([x, y], window=window)[1, 0] == expected
    path, distance = dtw_path(x, y, window=window)
    assert dtw(x, y, window=window) == distance == pytest.approx(expected, rel=1e-12)
    assert naive.path_distance(x, y, path) == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("backend", ["threading", "loky"])
@pytest.mark.parametrize("ragged", [False, True])
def test_tiles_cover_the_matrix_under_any_backend(rng, backend, ragged):
    X = walks(rng, rng.integers(3, 12, 600) if ragged else [6] * 600)
    expected = np.array([pairwise_dtw([x], X)[0] for x in X[::7]])
    with parallel_config(backend=backend):
        assert_array_equal(pairwise_dtw(X, n_jobs=2)[::7], expected)
        assert_array_equal(pairwise_dtw(X[::7], X, n_jobs=2), expected)


@pytest.mark.parametrize("p", [1, 2])
@given(seed=seeds, sizes=st.lists(st.integers(1, 9), min_size=3, max_size=7))
def test_iterated_triangle_inequality(p, seed, sizes):
    """Lemma 22."""
    distances = pairwise_dtw(walks(np.random.default_rng(seed), sizes), p=p)
    chain = distances.diagonal(1).sum()
    assert distances[0, -1] <= (sizes[0] + sizes[-1]) ** (1 / p) * chain


@pytest.mark.parametrize("p", [1, 2])
@given(seed=seeds, sizes=length_lists)
def test_the_closure_is_a_metric_near_dtw(p, seed, sizes):
    """Lemma 25. Rounding makes distinct series that are at distance zero."""
    X = [np.round(x / 2) for x in walks(np.random.default_rng(seed), sizes)]
    distances = pairwise_dtw(X, p=p)
    closure = metric_closure(distances)
    assert_allclose(closure, naive.closure(distances), rtol=1e-12)
    assert (closure <= distances).all()
    assert (distances <= (2 * max(sizes)) ** (1 / p) * closure * (1 + 1e-12)).all()


def test_the_closure_reads_zero_as_an_edge_and_infinity_as_none():
    distances = np.array([[0, 0, np.inf], [0, 0, 2], [np.inf, 2, 0]])
    assert metric_closure(distances).tolist() == [[0, 0, 2], [0, 0, 2], [2, 2, 0]]
    assert distances[0, 2] == np.inf


@pytest.mark.parametrize(
    ("distances", "message"),
    [([[0, 1, 2], [1, 0, 3]], "square"), ([[0, -1], [1, 0]], "row 0"), ([[np.nan]], "nan")],
)
def test_the_closure_refuses_what_is_no_distance_matrix(distances, message):
    with pytest.raises(ValueError, match=message):
        metric_closure(distances)
