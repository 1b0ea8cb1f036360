"""Float32 stays within its error bound, and never changes a result that is called exact."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from samples import length_lists, radii_or_fractions, seeds, walks

from sklearn_dtw import DTWKMeans, DTWKNeighborsTransformer, pairwise_dtw
from sklearn_dtw._boundary.parameters import check_metric
from sklearn_dtw._engine.collection import Collection
from sklearn_dtw._engine.distances import tile_costs
from sklearn_dtw._engine.float32 import Error, in_float32
from sklearn_dtw._engine.nearest import nearest_centers

# (channels, p, has a window, penalty): each compiles its own kernels.
each_kind = pytest.mark.parametrize(
    ("n_channels", "p", "banded", "penalty"), [(1, 2, False, 0), (2, 1, True, 0), (1, 1, True, 0.3)]
)
units = st.sampled_from([(1, 0), (1, 1e12), (1e-30, 0), (1e30, 0)])
# How far some series lie from the rest: up to beyond all of float32's range.
outliers = st.sampled_from([0, 1e3, 1e9, 1e45])


def hard_series(rng, sizes, n_channels, scale, offset, outlier):
    """Return series with copies, near copies, and a group that is far from the others."""
    X = walks(rng, sizes, n_channels)
    X += [x + noise * rng.standard_normal(x.shape) for x in X for noise in (0, 1e-9, 1e-5)]
    return [scale * (x + offset + outlier * (rng.random() < 0.2)) for x in X]


@each_kind
@given(seeds, length_lists, radii_or_fractions, units, outliers)
def test_costs_and_matrices(n_channels, p, banded, penalty, seed, sizes, window, unit, outlier):
    X = hard_series(np.random.default_rng(seed), sizes, n_channels, *unit, outlier)
    options = {"p": p, "window": window if banded else None, "penalty": penalty * unit[0] ** p}
    expected, series = pairwise_dtw(X, **options), Collection.of(X)
    few = series.take(slice(3))
    metric = in_float32(check_metric(**options), few)
    costs, error = tile_costs(few, series, metric), Error.of(metric, few, series)
    bound = error.share * costs + error.floor + 1e-12 * costs
    assert ((np.abs(costs - expected[:3] ** p) <= bound) | (costs > error.largest)).all()
    if 0 < expected.max() < 1e31:
        found = pairwise_dtw(X, dtype=np.float32, **options)
        assert found.dtype == np.float32
        assert_array_equal(found, found.T)
        assert_allclose(found, expected, rtol=1e-4, atol=1e-44)


@each_kind
@given(seeds, radii_or_fractions, units, outliers)
def test_searches_equal_float64(n_channels, p, banded, penalty, seed, window, unit, outlier):
    rng = np.random.default_rng(seed)
    X = hard_series(rng, [45, *rng.integers(20, 45, 15)], n_channels, *unit, outlier)
    few = [X[row] for row in (0, 16, 17, 18, *rng.integers(0, len(X), 3))]
    options = {"p": p, "window": window if banded else None, "penalty": penalty * unit[0] ** p}
    expected = pairwise_dtw(few, X, **options)
    for exact in True, False:
        pair = Collection.of(X), Collection.of(few)
        labels, costs = nearest_centers(*pair, check_metric(**options), 1, exact_costs=exact)
        assert_array_equal(expected[labels, range(len(X))], expected.min(axis=0))
        assert_allclose(costs, expected.min(axis=0) ** p, rtol=1e-12 if exact else 1e-3)
    graph = DTWKNeighborsTransformer(2, **options).fit(X).transform(few)
    assert_array_equal(graph.indices.reshape(-1, 3), expected.argsort(stable=True)[:, :3])
    assert_allclose(graph.data.reshape(-1, 3), np.sort(expected)[:, :3], rtol=1e-12)


@pytest.mark.parametrize("p", [1, 2])
@pytest.mark.parametrize("offset", [0, 1e6])
def test_small_series_keep_their_digits_beside_large_ones(rng, p, offset):
    X = [offset + x * 10 ** rng.uniform(-25, 5) for x in walks(rng, rng.integers(20, 40, 80))]
    found = pairwise_dtw(X, p=p, dtype=np.float32)
    assert_allclose(found, pairwise_dtw(X, p=p), rtol=1e-5)


@pytest.mark.parametrize("distance", [1e7, 1e12])
def test_groups_are_told_apart_beside_one_that_is_far_away(rng, distance):
    y = np.arange(120) % 4
    X = np.sin(np.outer(y + 1, np.linspace(0, 6, 40))) + 0.05 * rng.standard_normal((120, 40))
    X[y == 3] += distance
    model = DTWKMeans(4, random_state=0).fit(X)
    assert len(set(zip(y, model.labels_, strict=True))) == len(set(model.labels_)) == 4
    costs = pairwise_dtw(X, model.cluster_centers_).min(axis=1) ** 2
    assert model.inertia_ == pytest.approx(costs.sum(), rel=1e-12)


@pytest.mark.parametrize("p", [2, 1.5])
def test_long_pairs_and_other_powers(rng, p):
    X = walks(rng, [900, 700, 800])
    assert_allclose(pairwise_dtw(X, p=p, dtype="float32"), pairwise_dtw(X, p=p), rtol=1e-5)


@pytest.mark.parametrize(
    ("scale", "dtype"), [(1, int), (1, None), (1, "x"), (1e40, "f4"), (1e-40, "f4")]
)
def test_an_unusable_dtype_is_refused(scale, dtype):
    with pytest.raises(ValueError, match="float32"):
        pairwise_dtw(scale * np.eye(3), dtype=dtype)
