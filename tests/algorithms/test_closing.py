"""Closing gaps for the estimators that compare all pairs."""

import naive_gaps as naive
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from samples import walks
from sklearn.metrics import adjusted_rand_score

import sklearn_dtw as sd
from sklearn_dtw._algorithms.gaps.closing import Closer
from sklearn_dtw._algorithms.weighted import Weighted
from sklearn_dtw._engine.collection import Collection


def closer_of(X):
    return Closer.of(Weighted(Collection.of(X), np.ones(len(X))))


def test_a_gap_follows_a_regression_on_the_donors_nearest_in_shape(rng):
    pool, (x,) = walks(rng, [20] * 30), walks(rng, [20])
    x[:7] = np.nan
    centered = x - np.nanmean(x)
    donors = [naive.in_shape_of(centered, donor) for donor in pool]
    nearest = naive.nearest_donors(centered, donors, np.ones(30), 16)
    guide = naive.regressed(centered, nearest, np.ones(16), 1.0 * ~np.isnan(x), 0.03, 2)
    closed = closer_of(pool).closed(Collection.of([x]), 1)
    assert_allclose(closed[0][:, 0], naive.bridge(x[:, 0], guide), atol=1e-5)
    assert_array_equal(closed.unfilled()[0], x)


def test_a_long_series_follows_a_shorter_guide(rng):
    X = rng.uniform(1, 3, (20, 1, 1)) * np.sin(np.linspace(0, 30, 5000))[:, None]
    gappy = X.copy()
    gappy[::4, 1000:2500] = np.nan
    assert_allclose(closer_of(gappy).closed(Collection.of(gappy), 1).padded(), X, atol=0.1)


def test_a_row_is_closed_alike_in_any_batch_and_unit(rng):
    X = walks(rng, rng.integers(8, 14, 40), 2)
    for x in X[::2]:
        x[rng.integers(1, 5) : 6, rng.integers(2)] = np.nan
    closer = closer_of(X)
    together = closer.closed(Collection.of(X), 2)
    for x, closed in zip(X, together, strict=True):
        assert_array_equal(closer.closed(Collection.of([x]), 1)[0], closed)
        assert_array_equal(closed[~np.isnan(x)], x[~np.isnan(x)])
    tiny = [1e-30 * x for x in X]
    assert_allclose(1e30 * closer_of(tiny).closed(Collection.of(tiny), 1).values, together.values)


@pytest.mark.parametrize(("level", "unit"), [(0, 1), (50, 1e-3)])
def test_series_that_were_scaled_one_by_one_are_scaled_again(level, unit, rng):
    X = np.array(walks(rng, [30] * 20, 2))
    X[::3, :15], X[1] = np.nan, 0
    X = level + unit * sd.SeriesScaler().fit_transform(X)
    closed = np.delete(closer_of(X).closed(Collection.of(X), 1).padded(), 1, axis=0)
    assert_allclose(closed.mean(axis=1), level, atol=1e-9)
    assert_allclose(closed.std(axis=1), unit)


@pytest.mark.parametrize(
    "kind", [sd.DTWSpectralClustering, sd.DTWAgglomerativeClustering, sd.DTWKMedoids]
)
def test_series_that_start_late_are_no_cluster(kind, rng):
    times, y = np.linspace(0, 1, 60), np.arange(120) % 2
    X = 10 * times + np.sin(np.array([[14], [23]])[y] * times) + rng.normal(0, 0.1, (120, 60))
    X[::3, :30] = np.nan
    X = sd.SeriesScaler().fit_transform(X)
    model = kind(2).fit(X)
    assert adjusted_rand_score(y, model.labels_) == 1
    assert_array_equal(model.predict(X), model.labels_)
    if hasattr(model, "fill_gaps"):
        assert_array_equal(model.fill_gaps(X)[~np.isnan(X)], X[~np.isnan(X)])
