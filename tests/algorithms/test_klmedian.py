import naive
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from samples import seeds, unpadded, walks, warped_classes
from sklearn.metrics import adjusted_rand_score

from sklearn_dtw import (
    DTWKLMedian,
    DTWSimplifier,
    dtw,
    dtw_mean,
    dtw_median,
    metric_closure,
    pairwise_dtw,
    simplify,
)
from sklearn_dtw._algorithms.job import Job
from sklearn_dtw._algorithms.klmedian.bicriteria import k_median, k_routine
from sklearn_dtw._algorithms.klmedian.solvers import exact_search, local_search
from sklearn_dtw._algorithms.klmedian.update import ShortMedian
from sklearn_dtw._algorithms.weighted import Weighted
from sklearn_dtw._engine.collection import Collection
from sklearn_dtw._engine.klmedian.closure import closure_to_nearest
from sklearn_dtw._engine.metric import Metric


@given(seed=seeds, n=st.integers(4, 11), k=st.integers(1, 4), scale=st.sampled_from([1e-9, 1, 1e9]))
def test_solvers_against_enumeration(seed, n, k, scale):
    rng = np.random.default_rng(seed)
    raw, weights = scale * rng.uniform(0, 1, (n, n)), rng.uniform(0.1, 10, n)
    chosen = exact_search(raw, weights, k, rng)
    assert len(set(chosen)) == k
    best = naive.best_k_median_cost(raw, weights, k)
    assert naive.k_median_cost(raw, weights, chosen) == pytest.approx(best, rel=1e-6, abs=0)

    metric = metric_closure((raw + raw.T) * (1 - np.eye(n)))
    chosen = local_search(metric, weights, k, rng)
    cost = naive.k_median_cost(metric, weights, chosen)
    assert cost <= 5 * naive.best_k_median_cost(metric, weights, k)
    swaps = [[*np.delete(chosen, out), new] for out in range(k) for new in range(n)]
    assert min(naive.k_median_cost(metric, weights, swap) for swap in swaps) >= 0.999 * cost


def test_among_many_candidates_no_single_swap_is_left(rng):
    distances, weights, k = pairwise_dtw(rng.random((650, 3))), rng.random(650), 12
    chosen = local_search(distances, weights, k, rng)
    cost = weights @ distances[:, chosen].min(axis=1)
    for leaving in range(k):
        rest = distances[:, np.delete(chosen, leaving)].min(axis=1, keepdims=True)
        assert (weights @ np.minimum(rest, distances)).min() >= (1 - 1e-3 / k) * cost


def test_distance_to_the_nearest_source_under_the_closure(rng):
    distances = pairwise_dtw(np.round(rng.standard_normal((25, 4))))
    expected = naive.closure(distances)[[3, 7]].min(axis=0)
    assert_allclose(closure_to_nearest(distances, np.array([3, 7])), expected)


@pytest.mark.parametrize("seed", range(3))
def test_both_levels_of_the_bicriteria_algorithm_find_a_rare_far_group(seed):
    rng = np.random.default_rng(seed)
    X, y = warped_classes(rng, 400, 2, 16)
    X[:3], y[:3] = X[:3] + 1000, 2
    job = Job(Metric(1.0), rng)
    chosen = k_routine(pairwise_dtw(X, p=1), np.ones(400), 3, job)
    assert len(chosen) <= 6
    assert set(y[chosen]) == {0, 1, 2}

    data = Weighted(Collection.of(list(X[:, :, None])), np.ones(400))
    rough = k_median(data, 3, ShortMedian(5, job))
    centers, distances = Collection.of(rough.centers), rough.losses
    assert len(centers) <= 12
    assert centers.lengths.max() <= 5
    table = pairwise_dtw(X, list(centers), p=1)
    assert_array_equal(rough.labels, table.argmin(axis=1))
    assert_allclose(distances, table.min(axis=1))
    assert distances.max() < 10


@pytest.mark.parametrize(("p", "n_channels"), [(1, 1), (1, 2), (2, 1), (3, 3)])
def test_refinement_never_raises_the_true_cost(rng, p, n_channels):
    X, weights = walks(rng, rng.integers(3, 16, 40), n_channels), rng.uniform(0.1, 3, 40)
    model = DTWKLMedian(3, center_length=5, p=p, n_init=1, tol=0, random_state=0)
    costs = [model.set_params(refine=False).fit(X, sample_weight=weights).inertia_]
    for max_iter in range(1, 6):
        model.set_params(refine=True, max_iter=max_iter).fit(X, sample_weight=weights)
        costs.append(model.inertia_)
    assert (np.diff(costs) <= 0).all()
    assert costs[-1] < costs[0]
    distances = naive.pairwise(X, unpadded(model.cluster_centers_), p)
    assert_array_equal(model.labels_, distances.argmin(axis=1))
    assert model.inertia_ == pytest.approx(weights @ distances.min(axis=1))


def test_the_exact_solver_picks_the_best_simplifications(rng):
    X = walks(rng, [12] * 10)
    model = DTWKLMedian(3, center_length=4, solver="exact", refine=False).fit(X)
    distances = naive.pairwise(X, [simplify(x, 4, p=1) for x in X], p=1)
    assert model.inertia_ == pytest.approx(naive.best_k_median_cost(distances, np.ones(10), 3))


@pytest.mark.parametrize("solver", ["local_search", "exact"])
def test_a_fit_through_a_coreset_labels_every_row(rng, solver):
    X, y = warped_classes(rng, 600)
    model = DTWKLMedian(3, coreset_size=40, solver=solver, random_state=0).fit(X)
    assert model.cluster_centers_.shape == (3, 19, 1)
    assert adjusted_rand_score(y, model.labels_) == 1
    assert model.inertia_ == pytest.approx(-model.score(X))


@pytest.mark.parametrize("p", [1, 2])
def test_outliers_drag_the_mean_but_not_the_median(rng, p):
    shape = np.sin(np.linspace(0, 2 * np.pi, 40))
    X = shape + 0.05 * rng.standard_normal((100, 40))
    X[:5] = 200 * rng.standard_normal((5, 40))
    assert dtw(dtw_median(X, p=p, random_state=0), shape) < 0.4
    assert dtw(dtw_mean(X, random_state=0), shape) > 4


def test_the_simplifier_keeps_the_form_of_its_input(rng):
    X = walks(rng, [9, 2, 6], 2)
    simple = DTWSimplifier(4).fit_transform(X)
    assert [len(one) for one in simple] == [4, 2, 4]
    padded = DTWSimplifier(4).fit_transform(Collection.of(X).padded())
    assert padded.shape == (3, 4, 2)
    for x, one, other in zip(X, simple, unpadded(padded), strict=True):
        assert_array_equal(one, simplify(x, 4))
        assert_array_equal(other, one)
