import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from samples import with_stretches_hidden

from sklearn_dtw import DTWCoresetSampler, dtw_profile

NAN = np.nan


def bumps(places, lengths, width=0.03):
    """Return a bump at a share of each length."""
    pairs = zip(places, np.broadcast_to(lengths, len(places)), strict=True)
    return [np.exp(-(((np.linspace(0, 1, n) - at) / width) ** 2) / 2) for at, n in pairs]


def assert_is_bump(curve, place, tolerance=0.05):
    assert_allclose(curve.ravel(), bumps([place], len(curve))[0], atol=tolerance)


@pytest.mark.parametrize(
    "lengths", [120, np.arange(100, 141), 1500], ids=["even", "ragged", "long"]
)
def test_shifted_bumps_keep_their_height_width_and_mean_time(rng, lengths):
    places = rng.uniform(0.15, 0.75, 41)
    curve, bands = dtw_profile(bumps(places, lengths))
    assert len(curve) == np.median(lengths)
    assert_is_bump(curve, places.mean())
    assert np.ptp(bands, axis=0).max() < 0.2


def test_weights_move_the_mean_time():
    assert_is_bump(dtw_profile(bumps([0.3, 0.7], 101), sample_weight=[3, 1])[0], 0.4)


def test_levels_and_sizes_do_not_bend_time(rng):
    places, sizes = rng.uniform(0.3, 0.7, 30), rng.uniform(1, 9, (30, 1))
    curve = dtw_profile(np.array(bumps(places, 120)) * sizes + 50 * sizes)[0]
    assert_is_bump((curve - curve[0]) / np.ptp(curve), places.mean())


def test_channels_move_together_whatever_their_units(rng):
    places = rng.uniform(0.3, 0.7, 30)
    X = np.stack([bumps(places, 120), 1e6 * rng.normal(size=(30, 120)), np.ones((30, 120))], 2)
    curve, _ = dtw_profile(X)
    assert curve[:, 0].max() > 0.9
    assert_array_equal(curve[:, 2], 1)


def test_without_warping_it_is_a_clipped_mean_with_pointwise_quantiles(rng):
    X, weights = rng.standard_cauchy((50, 7, 2)), rng.uniform(0, 1, 50)
    X[rng.random(X.shape) < 0.2] = NAN
    options = {"quantiles": [0, 0.1, 0.9, 1], "sample_weight": weights, "trailing_nan": "missing"}
    curve, bands = dtw_profile(X, window=0, **options)
    for step, channel in np.ndindex(7, 2):
        seen = ~np.isnan(values := X[:, step, channel])
        own = {"weights": weights[seen]}
        edges = np.quantile(values[seen], options["quantiles"], method="inverted_cdf", **own)
        assert_allclose(bands[:, step, channel], edges)
        assert_allclose(curve[step, channel], np.average(values[seen].clip(*edges[1:3]), **own))


def test_gaps_are_skipped_and_only_shared_ones_stay_blank(rng):
    places = rng.uniform(0.4, 0.7, 40)
    X = np.array(bumps(places, 200))
    X[rng.random(X.shape) < 0.15], X[:, :20], X[::2, 170:] = NAN, NAN, NAN
    curve, bands = dtw_profile(X, trailing_nan="missing")
    assert_array_equal(np.isnan([curve, *bands])[:, :, 0], [np.arange(200) < 20] * 3)
    assert_allclose(curve[20:, 0], bumps([places.mean()], 200)[0][20:], atol=0.06)


@pytest.mark.parametrize("n_whole", [6, 18])
@pytest.mark.parametrize("reach", [0.08, 0.2])
def test_a_peak_that_most_members_miss_keeps_its_height(rng, n_whole, reach):
    places = rng.uniform(0.3, 0.7, 60)
    X = np.array(bumps(places, 100, width=0.04)) + rng.normal(0, 0.02, (60, 100))
    X[n_whole:][abs(np.linspace(0, 1, 100) - places[n_whole:, None]) < reach] = NAN
    assert np.nanmax(dtw_profile(X)[0]) == pytest.approx(1, abs=0.05)


def test_noise_is_not_lined_up_into_waves(rng):
    assert dtw_profile(rng.normal(size=(200, 60)))[0].std() < 0.25


def test_tracks_of_any_speed_give_a_path_without_zigzags(rng):
    angles = [np.cumsum(rng.exponential(size=n)) for n in rng.integers(20, 60, 50)]
    arcs = [np.exp(3j * one / one[-1]) + rng.normal(0, 0.2) for one in angles]
    moves = np.diff(dtw_profile([np.c_[arc.real, arc.imag] for arc in arcs])[0], axis=0)
    assert ((moves[1:] * moves[:-1]).sum(axis=1) > 0).all()


@pytest.mark.parametrize("x", [[3.0], [1.0, 2.0], [4.0, 4.0, 4.0], [0.0, 5.0, NAN, 1.0, 2.0]])
def test_one_series_is_its_own_profile(x):
    curve, bands = dtw_profile([x], quantiles=[])
    assert_allclose(curve.ravel(), x)
    assert bands.shape == (0, len(x), 1)


def test_a_coreset_counts_with_its_weights(rng):
    X = np.array(bumps(rng.uniform(0.3, 0.7, 80), 40))
    coreset = DTWCoresetSampler(1, coreset_size=10, random_state=0).fit_transform(X)
    assert_array_equal(
        dtw_profile(coreset)[1], dtw_profile(X, sample_weight=coreset.multipliers)[1]
    )


@pytest.mark.parametrize("quantiles", [[10, 90], [NAN], 0.5, [[0.5]]])
def test_bad_quantiles_are_refused(quantiles):
    with pytest.raises(ValueError, match="quantiles must be a list of numbers from 0 to 1"):
        dtw_profile(np.eye(3), quantiles=quantiles)


def test_long_gaps_in_every_member_leave_the_bump_whole(rng):
    places = rng.uniform(0.3, 0.7, 60)
    X = with_stretches_hidden(rng, np.array(bumps(places, 150)), share=0.2, every=1)
    curve = dtw_profile(X + rng.normal(0, 0.02, X.shape))[0]
    assert curve.max() > 0.95
    assert (curve > 0.5).sum() == pytest.approx(2.355 * 0.03 * 149, abs=1.5)
    assert curve.argmax() / 149 == pytest.approx(places.mean(), abs=0.03)


def test_noise_on_a_peak_is_not_lined_up_into_ripples(rng):
    X = np.array(bumps(rng.normal(0.6, 0.03, 60), 180, width=0.15)) * rng.gamma(
        12, 1 / 12, (60, 180)
    )
    roughness = [np.diff(curve, 2).std() for curve in (dtw_profile(X)[0][:, 0], X.mean(axis=0))]
    assert roughness[0] < roughness[1]
