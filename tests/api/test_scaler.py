"""Tests of SeriesScaler."""

import numpy as np
import pandas as pd
import pytest
from entry_points import padded
from numpy.testing import assert_allclose, assert_array_equal
from samples import walks
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline

from sklearn_dtw import DTWKMeans, SeriesScaler

each_flag = pytest.mark.parametrize(
    "flags", [{}, {"with_mean": False}, {"with_std": False}], ids=str
)


@pytest.fixture
def gappy(rng):
    X = [one * [1, 100] + [5, -3000] for one in walks(rng, [5, 9, 12], 2)]
    X[1][3, 0] = X[2][0] = X[2][-1] = np.nan
    return X


def by_numpy(x, values, with_mean=True, with_std=True):
    return (x - with_mean * np.nanmean(values, axis=0)) / np.nanstd(values, axis=0) ** with_std


@each_flag
def test_each_series_agrees_with_numpy(gappy, flags):
    for x, scaled in zip(gappy, SeriesScaler(**flags).fit_transform(gappy), strict=True):
        assert_allclose(scaled, by_numpy(x, x, **flags))


@each_flag
def test_all_series_together_agree_with_numpy(gappy, flags):
    scaler, values = SeriesScaler(per_series=False, **flags).fit(gappy), np.concatenate(gappy)
    assert_allclose(scaler.mean_, np.nanmean(values, axis=0))
    assert_allclose(scaler.scale_, np.nanstd(values, axis=0))
    assert_allclose(scaler.transform([2 * gappy[1]])[0], by_numpy(2 * gappy[1], values, **flags))
    reordered = SeriesScaler(per_series=False).fit(padded(gappy[::-1]))
    assert_array_equal([reordered.mean_, reordered.scale_], [scaler.mean_, scaler.scale_])


def test_a_flat_series_scales_to_zero_despite_rounding():
    X = [[0.3] * 7, [0.3, 0.1 + 0.2] + [0.3] * 5]
    assert not SeriesScaler().fit_transform(X).any()
    assert_allclose(SeriesScaler(per_series=False).fit_transform(X), 0, atol=1e-15)


@each_flag
@pytest.mark.parametrize("unit", [1e-200, 1, 1e200])
@pytest.mark.parametrize("per_series", [True, False])
def test_the_inverse_gives_the_series_back(gappy, per_series, unit, flags):
    X = [unit * one for one in [*gappy, np.full((4, 2), 7.0)]]
    scaler = SeriesScaler(per_series, **flags).fit(X)
    restored = scaler.inverse_transform(scaler.transform(X), like=padded(X))
    assert_allclose(padded(restored), padded(X), rtol=1e-10)


def test_centres_of_any_length_get_the_units_of_other_series():
    table = pd.DataFrame([[0, 4, 0, 4], [10, 30, 30, 10]])
    centers = SeriesScaler().fit(table).inverse_transform([[0, 1], [-1, 0]], like=table)
    assert_allclose(centers, [[2, 4], [10, 20]])


def test_the_inverse_says_what_it_lacks(gappy):
    scaler = SeriesScaler().fit(gappy)
    for like in None, gappy[:2]:
        with pytest.raises(ValueError, match=r"like must hold .* each of the 3.*per_series=False"):
            scaler.inverse_transform(gappy, like=like)
    with pytest.raises(ValueError, match="like has 1 channel"):
        scaler.inverse_transform(gappy, like=np.ones((3, 4)))


def test_tracks_keep_their_places_though_one_channel_has_larger_units(rng):
    places = np.arange(20) % 2
    X = [
        (rng.normal(size=(9 + row % 3, 2)) + np.array([20 * place, 0])) * [1, 1e4]
        for row, place in enumerate(places)
    ]
    pipeline = make_pipeline(SeriesScaler(per_series=False), DTWKMeans(2, random_state=0))
    assert adjusted_rand_score(places, pipeline.fit_predict(X)) == 1
    centers = pipeline[0].inverse_transform(pipeline[1].cluster_centers_)
    assert_allclose(sorted(np.nanmean(centers[:, :, 0], axis=1)), [0, 20], atol=1)
