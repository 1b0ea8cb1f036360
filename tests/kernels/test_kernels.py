"""The vectorised routines against the naive ones. CI also runs these with bounds checks."""

from functools import partial
from unittest.mock import patch

import naive
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from samples import length_lists, lengths, radii_or_fractions, seeds, walks, windows

from sklearn_dtw import (
    DTWKNeighborsTransformer,
    dtw,
    dtw_mean,
    dtw_path,
    metric_closure,
    pairwise_dtw,
    simplify,
)
from sklearn_dtw._boundary.parameters import check_metric
from sklearn_dtw._engine.aligned_sums import Assigned, aligned_sums, descend
from sklearn_dtw._engine.collection import Collection
from sklearn_dtw._engine.distances import paired_costs
from sklearn_dtw._engine.klmedian.medians import power_centers
from sklearn_dtw._engine.nearest import Nearest, costs_with_each, nearest_centers
from sklearn_dtw._engine.ordering import distinct_series
from sklearn_dtw._engine.paths import find_paths
from sklearn_dtw._engine.resampling import resampled

# (channels, p, has a window): each compiles its own kernels, and together they
# reach every branch of the cost.
FORMS = [
    (1, 2, False),
    (1, 2, True),
    (1, 1, False),
    (2, 1, True),
    (3, 3, False),
    (9, 2, False),
    (1, 1.7, True),
]
each_form = pytest.mark.parametrize(("n_channels", "p", "banded"), FORMS)


@each_form
@given(seed=seeds, n=lengths | st.integers(26, 70), m=lengths, window=radii_or_fractions)
def test_one_pair(n_channels, p, banded, seed, n, m, window):
    window = window if banded else None
    for sizes in [n, m], [m, n], [n, n]:
        x, y = walks(np.random.default_rng(seed), sizes, n_channels)
        expected = naive.dtw(x, y, p, window)
        assert dtw(x, y, p=p, window=window) == pytest.approx(expected, rel=1e-12)
        path, distance = dtw_path(x, y, p=p, window=window)
        assert distance == pytest.approx(expected, rel=1e-12)
        assert naive.path_distance(x, y, path, p) == pytest.approx(expected, rel=1e-12)
        if p != 1:  # absolute differences tie often
            assert_array_equal(path, naive.dtw_path(x, y, p, window))


@each_form
@given(seed=seeds, sizes=length_lists, other_sizes=length_lists, window=radii_or_fractions)
def test_pairwise(n_channels, p, banded, seed, sizes, other_sizes, window):
    rng, window = np.random.default_rng(seed), window if banded else None
    X, Y = walks(rng, sizes, n_channels), walks(rng, other_sizes, n_channels)
    expected = naive.pairwise(X, Y, p, window)
    assert_allclose(pairwise_dtw(X, Y, p=p, window=window), expected, rtol=1e-12)
    within = pairwise_dtw(X + Y, p=p, window=window)
    assert_allclose(within[: len(X), len(X) :], expected, rtol=1e-12)
    assert_array_equal(within, within.T)
    assert not within.diagonal().any()


@pytest.mark.parametrize(("n_channels", "p", "penalty"), [(1, 2, 0), (2, 1, 0.3)])
@pytest.mark.parametrize("radius", [0, 1, 3, 7])
@given(seed=seeds, length=lengths, n=st.integers(1, 20))
def test_narrow_bands_on_equal_lengths(n_channels, p, penalty, radius, seed, length, n):
    X = walks(np.random.default_rng(seed), [length] * n, n_channels)
    costs = [[naive.table(x, y, p, radius, penalty)[-1, -1] for y in X] for x in X[:3]]
    expected, options = np.power(costs, 1 / p), {"p": p, "window": radius, "penalty": penalty}
    assert_allclose(pairwise_dtw(X, **options)[:3], expected, rtol=1e-12)
    assert_allclose(pairwise_dtw(X[:3], X, **options), expected, rtol=1e-12)


@pytest.mark.parametrize("scale", [1e-90, 1, 1e90])
def test_roots_over_channels_keep_their_precision(rng, scale):
    X = scale * np.concatenate([rng.random((40, 8, 2)), np.tile([[[0, 0]], [[3, 4]]], (1, 8, 1))])
    expected = np.linalg.norm(X[:, None] - X, axis=3).sum(axis=2)
    found = pairwise_dtw(X, p=1, window=0)
    assert_allclose(found, expected, rtol=1e-15)
    assert scale != 1 or found[-1, -2] == 40


@pytest.mark.parametrize("p", [1.01, 2.5, 9, 20.3])
@pytest.mark.parametrize("scale", [1e-6, 1, 1e9])
def test_real_powers_keep_their_precision(rng, p, scale):
    X = scale * rng.uniform(0, 1, (40, 1))
    assert_allclose(pairwise_dtw(X[:, :, None], p=p, window=0), np.abs(X - X.T), rtol=1e-13)


@pytest.mark.parametrize(("n_channels", "banded"), [(1, False), (2, True)])
@given(seed=seeds, sizes=length_lists, window=radii_or_fractions)
def test_pairs_with_gaps_and_penalties(n_channels, banded, seed, sizes, window):
    rng, window = np.random.default_rng(seed), window if banded else None
    X, Y = walks(rng, sizes, n_channels), walks(rng, rng.permutation(sizes), n_channels)
    for y in Y:
        y[rng.random(y.shape) < 0.3] = np.nan
    penalties = rng.uniform(0, 1, len(X))
    cases = list(zip(X, Y, penalties, strict=True))
    expected = [naive.table(x, y, 2, window, penalty)[-1, -1] for x, y, penalty in cases]
    arguments = (
        Collection.of(X),
        Collection.of(Y),
        check_metric(2, window).skipping_gaps(),
        penalties,
    )
    assert_allclose(paired_costs(*arguments), expected, rtol=1e-12)
    limits = expected * rng.choice([0, 0.9, 1.001, 3], len(X))
    within = np.where(expected <= limits, expected, np.inf)
    assert_allclose(paired_costs(*arguments, limits), within, rtol=1e-12)
    paths = find_paths(*arguments, limits if seed % 2 else np.multiply(expected, 1.001))
    assert_allclose(paths.costs, expected, rtol=1e-12)
    walked = np.split(np.column_stack(paths[:2]), np.cumsum(paths.sizes)[:-1])
    for (x, y, penalty), path, cost in zip(cases, walked, expected, strict=True):
        assert path[0].tolist() == [len(x) - 1, len(y) - 1]
        assert path[-1].tolist() == [0, 0]
        n_turns = np.count_nonzero(np.diff(path, axis=0).sum(axis=1) == -1)
        squares = np.nansum((x[path[:, 0]] - y[path[:, 1]]) ** 2)
        assert squares + n_turns * penalty == pytest.approx(cost)


@pytest.mark.parametrize(("n_channels", "p", "banded"), [FORMS[0], FORMS[1], FORMS[3]])
@given(seed=seeds, sizes=length_lists, k=st.integers(1, 6), window=radii_or_fractions)
def test_the_nearest_centre_whatever_the_guess(n_channels, p, banded, seed, sizes, k, window):
    rng = np.random.default_rng(seed)
    window = window if banded else None
    # Whole numbers make ties, which the first centre wins. Long series turn skipping on.
    X = [np.round(x) for x in walks(rng, [45, *rng.choice(sizes, 20)], n_channels)]
    centers = [X[row] for row in [0, *rng.integers(0, 4, k - 1)]]
    costs = np.array([[naive.table(x, c, p, window)[-1, -1] for x in X] for c in centers])
    arguments = Collection.of(X), Collection.of(centers), check_metric(p, window), 1
    wild = Nearest(rng.integers(0, k, 21), costs.min(axis=0) * rng.choice([0, 0.1, 1, 5], 21))
    for guess in None, wild, Nearest(wild.labels, np.zeros(21)):
        labels, least = nearest_centers(*arguments, guess)
        assert_allclose(least, costs.min(axis=0), rtol=1e-12)
        assert_allclose(costs[labels, range(21)], least, rtol=1e-12)
        if p == 2:
            assert_array_equal(labels, costs.argmin(axis=0))
    rough = costs_with_each(*arguments, wild)  # these only steer the seeding, in float32
    assert_allclose(rough, np.minimum(costs, wild.costs), rtol=1e-5, atol=1e-5)


@pytest.mark.parametrize("window", [None, 0.3])
def test_the_nearest_centre_from_sketches(rng, window):
    X, centers = walks(rng, rng.integers(80, 120, 300)), walks(rng, [90] * 5)
    labels, costs = nearest_centers(*map(Collection.of, (X, centers)), check_metric(2, window), 2)
    distances = pairwise_dtw(X, centers, window=window)
    assert_array_equal(labels, distances.argmin(axis=1))
    assert_allclose(np.sqrt(costs), distances.min(axis=1), rtol=1e-12)


@pytest.mark.parametrize(("n_channels", "banded"), [(1, False), (1, True), (2, False)])
@given(seed=seeds, sizes=length_lists, length=lengths, window=radii_or_fractions)
def test_mm_step(n_channels, banded, seed, sizes, length, window):
    rng, window = np.random.default_rng(seed), window if banded else None
    start, *X = walks(rng, [length, *sizes], n_channels)
    weights = rng.uniform(0.1, 5, len(X))
    mean = partial(dtw_mean, X, method="mm", sample_weight=weights, init=start, window=window)
    first = naive.mm_step(start, X, weights, window)
    assert_allclose(mean(max_iter=1), first, atol=1e-10)
    if length > 1 and min(sizes) > length:  # or steps of the mean are equal, and paths tie
        assert_allclose(mean(max_iter=2), naive.mm_step(first, X, weights, window), atol=1e-10)


@pytest.mark.parametrize("is_exact", [True, False])
@given(seed=seeds, sizes=length_lists, window=windows)
def test_sums_for_many_centres(is_exact, seed, sizes, window):
    rng = np.random.default_rng(seed)
    centers, X = walks(rng, sizes), walks(rng, rng.integers(1, 20, 40))
    labels, weights = rng.integers(len(sizes), size=40), rng.uniform(0.1, 5, 40)
    packed, members = (
        Collection.of(centers),
        Assigned(Collection.of(X), labels, weights, rng.uniform(0, 99, 40)),
    )
    sums, costs = aligned_sums(packed, members, check_metric(2, window), 1, is_exact)
    expected = [
        naive.dtw(centers[label], x, 2, window) ** 2 for label, x in zip(labels, X, strict=True)
    ]
    assert_allclose(costs, expected, rtol=1e-12 if is_exact else 1e-4)
    for label, found in enumerate(np.split(sums, packed.starts[1:])):
        rows, center = np.flatnonzero(labels == label), centers[label]
        totals, counts = naive.aligned_sums(center, [X[row] for row in rows], weights[rows], window)
        assert_allclose(found[..., 0], totals - counts * center, atol=1e-10)
        assert_allclose(found[..., 1], np.broadcast_to(counts, center.shape))


@pytest.mark.parametrize("is_exact", [True, False])
@given(seed=seeds, length=lengths, window=windows)
def test_subgradient_steps(is_exact, seed, length, window):
    rng, rates = np.random.default_rng(seed), np.tile([0.1, 0.01, 0.05], 2)
    centers, X = walks(rng, [length, 5, 9]), walks(rng, rng.integers(1, 20, 48))
    packed, labels = Collection.of(centers), np.repeat([0, 2], 24)
    for batch, rate in enumerate(rates):
        center = centers[labels[8 * batch]]
        sums, counts = naive.aligned_sums(center, X[8 * batch :][:8], np.ones(8), window)
        center -= np.minimum(rate, 1 / counts) * (counts * center - sums)
    visits = Assigned(Collection.of(X), labels, np.ones(48), guesses=rng.uniform(0, 500, 48))
    fewest_cells = np.inf if is_exact else 0
    with patch("sklearn_dtw._engine.aligned_sums._FEWEST_FLOAT32_CELLS", fewest_cells):
        descend(packed, visits, rates, check_metric(2, window), 1)
    assert_allclose(packed.values, np.concatenate(centers), atol=1e-10)


@pytest.mark.parametrize(("n_channels", "p", "banded"), [FORMS[0], FORMS[1], FORMS[3]])
@given(seed=seeds, sizes=length_lists, k=st.integers(1, 4), window=radii_or_fractions)
def test_pruned_neighbors(n_channels, p, banded, seed, sizes, k, window):
    rng, window = np.random.default_rng(seed), window if banded else None
    X, queries = walks(rng, rng.choice(sizes, 60), n_channels), walks(rng, sizes, n_channels)
    dense = pairwise_dtw(queries, X, p=p, window=window)
    graph = DTWKNeighborsTransformer(k, p=p, window=window).fit(X).transform(queries)
    assert_array_equal(graph.indices.reshape(-1, k + 1), dense.argsort(stable=True)[:, : k + 1])
    assert_allclose(graph.data.reshape(-1, k + 1), np.sort(dense)[:, : k + 1], rtol=1e-12)
    radius = np.sort(dense, axis=None)[dense.size // 5]  # on the edge, which counts
    graph = DTWKNeighborsTransformer(radius=radius, p=p, window=window).fit(X).transform(queries)
    assert_allclose(graph.toarray(), np.where(dense <= radius, dense, 0), rtol=1e-12)


@pytest.mark.parametrize(
    ("n_channels", "p", "factor"), [(1, 2, 1), (2, 2, 1), (1, 1, 1), (2, 1, 2), (1, 3, 2)]
)
@pytest.mark.parametrize("seed", range(6))
def test_simplification_against_brute_force(n_channels, p, factor, seed):
    rng = np.random.default_rng(seed)
    (x,), length = walks(rng, [rng.integers(3, 10)], n_channels), 1 + seed % 4
    x = np.round(x) if seed % 2 else x  # with and without ties
    simple, least = simplify(x, length, p=p), naive.simplification_distance(x, length, p)
    assert len(simple) <= length
    assert least * (1 - 1e-6) <= naive.dtw(x, simple, p) <= factor * least * (1 + 1e-9) + 1e-12


@pytest.mark.parametrize("p", [1.0, 1.5, 2.0, 4.0])
@pytest.mark.parametrize("n_channels", [1, 2])
def test_power_centers(rng, p, n_channels):
    sizes = np.array([1, 2, 0, 5, 40])
    points, weights = rng.standard_normal((48, n_channels)), rng.uniform(0.5, 2, 48)
    start = points[[0, 1, 3, 3, 8]]  # on a point, where plain Weiszfeld steps stall
    centers = power_centers(points.copy(), weights.copy(), sizes, p, start)
    assert_array_equal(centers[2], start[2])
    for group, rows in enumerate(np.split(np.arange(48), np.cumsum(sizes)[:-1])):
        if len(rows):
            cost = weights[rows] @ np.linalg.norm(points[rows] - centers[group], axis=1) ** p
            assert cost == pytest.approx(naive.point_cost(points[rows], p, weights[rows]), rel=1e-4)


@given(seed=seeds, n=st.integers(1, 40))
def test_distinct_series_sorts_by_value_and_merges_equals(seed, n):
    rng = np.random.default_rng(seed)
    X = [rng.choice([-1, -0.0, 0.0, 2, np.nan], (rng.integers(1, 4), 1)) for _ in range(n)]
    keys = [tuple(np.nan_to_num(x.ravel(), nan=np.inf)) for x in X]
    firsts, groups = distinct_series(Collection.of(X))
    assert [keys[row] for row in firsts] == sorted(set(keys))
    assert [keys[firsts[group]] for group in groups] == keys


@given(seed=seeds, sizes=length_lists, length=lengths, repeats=st.booleans())
def test_resampling(seed, sizes, length, repeats):
    X = walks(np.random.default_rng(seed), sizes, 2)
    for x, found in zip(X, resampled(Collection.of(X), length, repeats), strict=True):
        assert_allclose(found, naive.resample(x, length, repeats), atol=1e-12)


@given(seeds, lengths)
def test_the_closure_of_any_table(seed, n):
    distances = np.random.default_rng(seed).choice([0, 1, 3, 8, 20, np.inf, np.inf], (n, n))
    np.fill_diagonal(distances, 0)
    assert_array_equal(metric_closure(distances), naive.closure(distances))
