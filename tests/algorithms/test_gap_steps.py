"""Each step of the filling pipeline against its naive reference."""

import naive_gaps as naive
import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose, assert_array_equal
from samples import length_lists, seeds, walks

from sklearn_dtw._algorithms.gaps.donors import nearest_donors, own_shifts, robust, worth_of
from sklearn_dtw._algorithms.gaps.from_centers import variants_of
from sklearn_dtw._algorithms.gaps.guides import Recipe, attention, regressed, shrunk, warped
from sklearn_dtw._algorithms.gaps.rules import Rules
from sklearn_dtw._algorithms.gaps.templates import Members, template_of
from sklearn_dtw._algorithms.gaps.trials import make_trials
from sklearn_dtw._algorithms.gaps.trust import (
    N_METHODS,
    Evidence,
    best_blends,
    kinds_of,
    learned_trust,
)
from sklearn_dtw._engine.collection import Collection
from sklearn_dtw._engine.gaps.filling import interpolated
from sklearn_dtw._engine.gaps.pieces import find_gaps, map_pieces
from sklearn_dtw._engine.metric import Metric


def gappy(rng, n=4, length=12, n_channels=2):
    """Return centred series with gaps, and their means."""
    x = np.array(walks(rng, [length] * n, n_channels))
    x[:, 3:][rng.random(x[:, 3:].shape) < 0.3] = np.nan
    x[:, 5, 0] = np.nan
    levels = np.nanmean(x, axis=1, keepdims=True)
    return x - levels, levels


@given(seeds, length_lists)
def test_gaps_are_found(seed, sizes):
    rng = np.random.default_rng(seed)
    X = [np.where(rng.random(x.shape) < 0.5, np.nan, x) for x in walks(rng, sizes, 2)]
    assert list(zip(*find_gaps(Collection.of(X)), strict=True)) == naive.runs_of_gaps(X)


@given(seeds)
def test_pieces_hold_each_gap_once_with_both_its_edges(seed):
    rng = np.random.default_rng(seed)
    X = walks(rng, [40, 513, 3000, 3000], 2)
    for x in X:
        for size in rng.choice([1, 5, 64, 65, 400], 4).clip(max=len(x) // 5):
            x[(first := rng.integers(len(x) - size + 1)) : first + size, rng.integers(2)] = np.nan
    series = Collection.of(X)
    lines, counts, shares = interpolated(series).values, np.zeros(series.values.shape), []

    def visit(pieces):
        piece, step, channel = pieces.places
        places = series.starts[pieces.rows[piece]] + pieces.first + step, channel
        own_lines = interpolated(Collection.of_array(pieces.x)).values.reshape(pieces.x.shape)
        assert_allclose(own_lines[pieces.places], lines[places])
        counts[places] += 1

    map_pieces(visit, series, find_gaps(series), 1, 1, shares.append)
    assert_array_equal(counts, np.isnan(series.values))
    assert sum(shares) == pytest.approx(1)


@given(seeds)
def test_nearest_donors_in_both_views(seed):
    rng = np.random.default_rng(seed)
    (x, levels), pool = gappy(rng), np.array(walks(rng, [12] * 9, 2))
    were_seen, own = 1.0 * (rng.random(pool.shape) < 0.9), np.array([-1, 0, 3, -1])
    worth = worth_of(x, were_seen, own)
    (as_given, _), (in_shape, _) = nearest_donors(x, levels, pool, worth, 5)
    for row, one in enumerate(x):
        others = np.arange(9) != own[row]
        shares = np.array([max(seen[np.isnan(one)].mean(), 1e-6) for seen in were_seen])
        assert_allclose(worth[row], shares * others)
        views = pool[others] - levels[row], [naive.in_shape_of(one, x) for x in pool[others]]
        for found, donors in zip((as_given, in_shape), views, strict=True):
            expected = naive.nearest_donors(one, donors, shares[others], 5)
            assert_allclose(found[row], expected, atol=1e-9)


@given(seeds)
def test_a_series_own_shifts(seed):
    x, _ = gappy(np.random.default_rng(seed))
    heed = attention(x)
    for one, weights, shifts, worth in zip(x, heed, *own_shifts(x, heed, 4), strict=True):
        distances = np.abs(np.arange(12)[:, None] - np.flatnonzero(np.isnan(one).any(axis=1)))
        assert_allclose(weights, ~np.isnan(one) / (1 + distances.min(axis=1)[:, None] / 0.6) ** 2)
        costs = np.nansum(weights * (one - shifts) ** 2, axis=(1, 2)) / worth
        assert_allclose(costs, naive.own_shifts(one, weights, 4))


@pytest.mark.parametrize("n_donors", [5, 40])
@given(seed=seeds)
def test_regression_is_a_conditional_mean(n_donors, seed):
    rng = np.random.default_rng(seed)
    (x, _), donors = gappy(rng), rng.standard_normal((4, n_donors, 12, 2)).cumsum(axis=2)
    donors[:, 0, 5, 0] = 100
    worth, heed = rng.uniform(0.2, 1, (4, n_donors)), attention(x)
    assert_allclose(robust(worth, donors), list(map(naive.robust, worth, donors)))
    (found,) = regressed(x, donors, worth, heed, Recipe([0.01], 2))
    for guide, *arguments in zip(found, x, donors, worth, heed, strict=True):
        assert_allclose(guide.ravel(), naive.regressed(*arguments, 0.01, 2), atol=1e-8)


@pytest.mark.parametrize("length", [100, 333, 2000])
def test_a_donor_is_laid_over_its_series_at_any_length(length, rng):
    times = np.linspace(0, 1, length)[:, None]
    truth, donor = np.sin(12 * times), np.sin(12 * (times + 0.06 * np.sin(np.pi * times)))
    x = np.where((rng.random(times.shape) < 0.5) | (abs(times - 0.5) < 0.05), np.nan, truth)
    (laid,) = warped(x[None], donor[None, None], [0.01], Metric())
    assert abs(laid[0, 0] - truth).mean() < 0.15 * abs(donor - truth).mean()


@given(seeds)
def test_shrunk_guides(seed):
    rng = np.random.default_rng(seed)
    x, _ = gappy(rng, n_channels=1)
    guides, plain = 2 * np.nan_to_num(x) + rng.standard_normal((2, *x.shape))
    plain[:2, 5] = 50
    expected = map(naive.shrunk, guides[..., 0], x[..., 0], plain[..., 0])
    assert_allclose(shrunk(guides[None], x, plain)[0, ..., 0], list(expected), atol=1e-9)


@given(seeds)
def test_the_best_blend(seed):
    rng = np.random.default_rng(seed)
    errors = rng.standard_normal((5, 8)) + rng.uniform(0, 3, (5, 1)) * rng.standard_normal(8)
    products = errors @ errors.T
    (weights,) = best_blends(products[None])
    assert weights.min() >= 0
    assert weights.sum() == pytest.approx(1)
    assert weights @ products @ weights == pytest.approx(naive.least_blended_error(products))


def test_trust_follows_the_evidence_for_each_kind_of_gap(rng):
    x = np.zeros((1, 200, 1))
    x[0, [*range(16), 50, *range(100, 116)]] = np.nan
    kinds = kinds_of(find_gaps(Collection.of_array(x)), Collection.of_array(x))
    errors, gaps = rng.standard_normal((N_METHODS, 900)), np.arange(900)
    errors[gaps % 3, gaps] = 0  # each kind has a method of its own that is exact
    far_apart = learned_trust(Evidence.of(errors, gaps, np.tile(kinds, 300)))[kinds]
    assert far_apart.argmax(axis=1).tolist() == [0, 1, 2]


def test_trials_hide_values_like_the_real_gaps(rng):
    X = np.array(walks(rng, [50] * 40))
    real = X[:1].copy()
    real[0, 7:19] = np.nan
    series, truth, rows = make_trials(Collection.of_array(X), Collection.of_array(real))
    assert_array_equal(truth.padded(), X[rows])
    hidden = np.isnan(series.padded())
    assert_array_equal(series.padded()[~hidden], X[rows][~hidden])
    assert 0.55 < (hidden == np.isnan(real)).all(axis=(1, 2)).mean() < 0.8
    assert hidden[:, [0, -1]].any(axis=0).all()
    assert not hidden.all(axis=1).any()


@pytest.mark.parametrize("sign", [1, -1])
@given(seed=seeds)
def test_a_channel_is_kept_from_turning(sign, seed):
    rng = np.random.default_rng(seed)
    whole = rng.random((3, 15, 1)).cumsum(axis=1) - 3
    x = np.where(rng.random(whole.shape) < 0.6, np.nan, whole)
    filled = np.where(np.isnan(x), whole + rng.standard_normal(x.shape), x)
    found = sign * Rules.of(Collection.of_array(sign * whole)).enforced(sign * filled, sign * x)
    assert_allclose(found[..., 0], list(map(naive.kept_rising, filled[..., 0], x[..., 0])))


@pytest.mark.parametrize("sign", [1, -1])
def test_a_channel_keeps_its_sign(sign):
    training = sign * np.array([[[0.0, 4, -1, 4], [9, 9, 9, 9], [5, 5, 5, 5]]])
    x = sign * np.array([[[7.0, 7, 7, -1], [np.nan] * 4]])
    found = Rules.of(Collection.of_array(training)).enforced(np.nan_to_num(x, nan=-3 * sign), x)
    assert (sign * found[0, 1]).tolist() == [0, 2, -3, -3]


@given(seeds)
def test_a_template_sets_its_members_levels_aside(seed):
    rng = np.random.default_rng(seed)
    X = 5 * np.sin(np.arange(20)) + rng.uniform(0, 9, (12, 1)) + rng.standard_normal((12, 20))
    X[:6][np.arange(20) < rng.integers(0, 12, (6, 1))] = np.nan
    found = template_of(interpolated(Collection.of_array(X[:, :, None])), np.ones(12))
    assert_allclose(found.ravel(), naive.template(X), atol=0.02)  # filled values count a little


def test_variants_follow_the_members_main_variations(rng):
    X = rng.uniform(-1, 1, (30, 9)) * np.arange(1, 10)
    template, *variants = variants_of(Members(Collection.of_array(X[:, :, None]), np.zeros(30)))
    assert_allclose(template.ravel(), X.mean(axis=0))
    up, down = np.reshape(variants - template, (2, 6, 9))
    assert_allclose(up, -down, atol=1e-12)
    assert_allclose(np.abs(up), np.abs(naive.variations(X, 6)), atol=1e-9)
