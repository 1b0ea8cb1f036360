"""The compiled steps of gap filling against the naive ones."""

import naive_gaps as naive
import numpy as np
from hypothesis import given
from numpy.testing import assert_allclose
from samples import length_lists, seeds, walks

from sklearn_dtw._engine.collection import Collection
from sklearn_dtw._engine.gaps.filling import bridged, interpolated
from sklearn_dtw._engine.gaps.systems import solve_positive
from sklearn_dtw._engine.gaps.warping import read_at, warp_times
from sklearn_dtw._engine.metric import Metric
from sklearn_dtw._engine.paths import find_paths
from sklearn_dtw._engine.scaling import variances


def gappy_walks(rng, sizes):
    X = walks(rng, sizes, 2)
    for x in X:
        hidden = rng.random(x.shape) < 0.4
        hidden[rng.integers(len(x))] = False
        x[hidden] = np.nan
    return X


@given(seed=seeds, sizes=length_lists)
def test_lines_and_variances(seed, sizes):
    X = gappy_walks(np.random.default_rng(seed), sizes)
    series = Collection.of(X)
    assert_allclose(variances(series), [np.nanvar(x, axis=0).sum() for x in X], atol=1e-12)
    for x, line in zip(X, interpolated(series), strict=True):
        assert_allclose(line, naive.interpolate(x), atol=1e-12)


@given(seed=seeds, sizes=length_lists)
def test_warped_guides(seed, sizes):
    rng, sizes = np.random.default_rng(seed), [*sizes, 90]
    X, guides = gappy_walks(rng, sizes), Collection.of(walks(rng, sizes, 2))
    arguments = guides, Collection.of(X), Metric(penalty=0.1).skipping_gaps()
    paths = find_paths(*arguments)
    walked = np.split(np.column_stack(paths[:2]), np.cumsum(paths.sizes)[:-1])
    laid = read_at(guides, warp_times(*arguments, guesses=paths.costs / 2))
    for x, guide, path, result in zip(X, guides, walked, laid, strict=True):
        times = naive.warp_times(x, path)
        assert (np.diff(times) > -1e-12).all()
        expected = [np.interp(times, np.arange(len(x)), channel) for channel in guide.T]
        assert_allclose(result.T, expected, atol=1e-10)


@given(seed=seeds, sizes=length_lists)
def test_bridges(seed, sizes):
    rng = np.random.default_rng(seed)
    X, guides = gappy_walks(rng, sizes), walks(rng, sizes, 2)
    filled = bridged(Collection.of(X), np.concatenate(guides))
    for x, guide, result in zip(X, guides, filled, strict=True):
        expected = [naive.bridge(x[:, channel], guide[:, channel]) for channel in range(2)]
        assert_allclose(result.T, expected, atol=1e-5)


@given(seed=seeds)
def test_positive_systems(seed):
    rng = np.random.default_rng(seed)
    roots, targets = rng.standard_normal((3, 7, 9)), rng.standard_normal((3, 7))
    systems = roots @ roots.mT
    expected = np.linalg.solve(systems, targets[:, :, None])[:, :, 0]
    assert_allclose(solve_positive(systems, targets), expected, rtol=1e-6, atol=1e-9)
