"""The warping penalty reaches every function and every stage of a fit."""

import dask.array as da
import naive
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from samples import walks, warped_classes
from sklearn.metrics import silhouette_score

import sklearn_dtw as sd

X = np.random.default_rng(0).standard_normal((12, 6))
CALLS = [
    lambda penalty: sd.dtw(X[0], X[1], penalty=penalty),
    lambda penalty: sd.dtw_path(X[0], X[1], penalty=penalty),
    lambda penalty: sd.pairwise_dtw(X, penalty=penalty),
    lambda penalty: sd.dtw_mean(X, penalty=penalty),
    lambda penalty: sd.dtw_silhouette_score(X, np.arange(12) % 2, penalty=penalty),
    lambda penalty: sd.DTWKMeans(2, penalty=penalty).fit(X),
    lambda penalty: sd.DTWKNeighborsTransformer(2, penalty=penalty).fit(X),
]


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize("penalty", [-1, np.nan, np.inf, None, True, "high", [1.0]])
def test_a_bad_penalty_is_named(call, penalty):
    with pytest.raises(ValueError, match="penalty must be a number from 0"):
        call(penalty)


@pytest.mark.parametrize("lazy", [False, True])
@pytest.mark.parametrize("mean", ["ssg", "mm"])
def test_k_means_measures_with_its_penalty(rng, mean, lazy):
    X = np.array(walks(rng, [12] * 60))
    model = sd.DTWKMeans(3, mean=mean, penalty=0.7, random_state=0)
    model.fit(da.from_array(X, chunks=(20, 12, 1)) if lazy else X)
    distances = naive.pairwise(X, model.cluster_centers_, penalty=0.7)
    assert_allclose(model.transform(X), distances, rtol=1e-9)
    assert_array_equal(model.labels_, distances.argmin(axis=1))
    assert model.inertia_ == pytest.approx((distances.min(axis=1) ** 2).sum())


@pytest.mark.parametrize("mean", ["ssg", "mm"])
def test_a_huge_penalty_forbids_warping_in_every_stage(mean):
    assert_allclose(sd.dtw_mean(X, method=mean, penalty=1e9).ravel(), X.mean(axis=0))
    stiff, euclidean = (
        sd.DTWKMeans(3, mean=mean, random_state=0, **options).fit(X)
        for options in ({"penalty": 1e9}, {"window": 0})
    )
    assert_allclose(stiff.cluster_centers_, euclidean.cluster_centers_)


def test_the_silhouette_measures_with_its_penalty():
    labels, distances = np.arange(12) % 2, naive.pairwise(X, X, penalty=0.5)
    expected = silhouette_score(distances, labels, metric="precomputed")
    assert sd.dtw_silhouette_score(X, labels, penalty=0.5) == pytest.approx(expected)


@pytest.mark.parametrize("scale", [1e-9, 1e9])
def test_an_automatic_penalty_follows_the_units(rng, scale):
    X = sd.SeriesScaler().fit_transform(warped_classes(rng, noise=0.5)[0])
    X[0], X[1] = 1e6 * X[0], 0  # neither a wild nor a dead series sets it
    plain, scaled = (sd.DTWKMeans(4, penalty="auto", random_state=0).fit(f * X) for f in (1, scale))
    assert plain.penalty_ == pytest.approx(0.2)
    assert scaled.penalty_ / scale**2 == pytest.approx(0.2)
    assert_array_equal(scaled.labels_, plain.labels_)
    graph = sd.DTWKNeighborsTransformer(p=1, penalty="auto").fit(scale * X)
    assert graph.penalty_ / scale == pytest.approx(0.2)
