"""Data that is valid but degenerate, extreme or uneven gets the right result."""

import itertools

import naive
import numpy as np
import pytest
from entry_points import (
    AVERAGES,
    CLUSTERERS,
    ESTIMATORS,
    EVERYTHING,
    ON_ONE_SERIES,
    UNITLESS,
    assert_same,
    groups_of,
    outcome,
    stripped,
)
from numpy.testing import assert_allclose, assert_array_equal
from samples import walks, warped_classes, with_stretches_hidden
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import silhouette_score
from sklearn.pipeline import make_pipeline

import sklearn_dtw as sd
from sklearn_dtw._algorithms import single_center
from sklearn_dtw._algorithms.gaps.templates import filled_along
from sklearn_dtw._algorithms.klmedian import fit as klmedian
from sklearn_dtw._algorithms.kmeans import fit as kmeans
from sklearn_dtw._engine.collection import Collection
from sklearn_dtw._engine.metric import Metric

each_clusterer = pytest.mark.parametrize("name", CLUSTERERS)
each_mean = pytest.mark.parametrize("name", ["ssg", "mm"])


def assert_consistent(model, X, p):
    """Check labels and inertia against a brute-force recount from the centres."""
    distances = naive.pairwise(X, stripped(model.cluster_centers_), p)
    assert_array_equal(model.labels_, model.predict(X))
    assert_allclose(distances[np.arange(len(X)), model.labels_], distances.min(axis=1))
    assert model.inertia_ == pytest.approx((distances.min(axis=1) ** p).sum())
    assert model.score(X) == pytest.approx(-model.inertia_)


def power_of(name):
    return 1 if name == "klmedian" else 2


@pytest.fixture
def levels(rng):
    return [10 * (row % 3) + 0.3 * rng.standard_normal(3 + row) for row in range(9)]


@each_clusterer
def test_series_of_unequal_lengths_cluster_by_level(name, levels):
    for seed in range(5):
        model = CLUSTERERS[name](3, random_state=seed).fit(levels)
        assert groups_of(model.labels_) == [[0, 3, 6], [1, 4, 7], [2, 5, 8]]
    assert_consistent(model, levels, power_of(name))
    pipeline = make_pipeline(sd.DTWCoresetSampler(3), sd.DTWSimplifier(3), CLUSTERERS[name](3))
    assert groups_of(pipeline.fit_predict(levels)) == groups_of(model.labels_)


def test_neighbours_and_silhouettes_of_unequal_lengths_follow_the_levels(levels):
    labels, distances = np.arange(9) % 3, naive.pairwise(levels, levels)
    graph = sd.DTWKNeighborsTransformer(2).fit_transform(levels).toarray()
    assert_allclose(graph, distances * (labels[:, None] == labels))
    expected = pytest.approx(silhouette_score(distances, labels, metric="precomputed"))
    assert sd.dtw_silhouette_score(levels, labels) == expected
    assert sd.dtw_silhouette_scorer(CLUSTERERS["mm"](3).fit(levels), levels) == expected


GAPS = {"start": np.s_[:2], "middle": np.s_[3:5], "one channel at the end": np.s_[-1, 1]}


@pytest.fixture(params=GAPS)
def gappy(request, rng):
    X = 0.1 * rng.standard_normal((8, 8, 2)) + 10 * (np.arange(8) % 2)[:, None, None]
    X[3][GAPS[request.param]] = np.nan
    return X


@pytest.mark.parametrize("name", [*CLUSTERERS, "imputer"])
def test_a_gap_is_filled_and_not_taken_for_padding(name, gappy):
    results, seen = outcome(name, gappy), ~np.isnan(gappy)
    filled = np.array(results["series"])
    assert_array_equal(filled[seen], gappy[seen])
    assert_allclose(filled[~seen], 10, atol=1)
    if name in CLUSTERERS:
        assert groups_of(results["labels"]) == [[0, 2, 4, 6], [1, 3, 5, 7]]
        assert all(np.isfinite(center).all() for center in results["centers"])
        own = results["labels"][3]
        template = Collection.of(ESTIMATORS[name]().fit(gappy).templates_[[own]])
        (measured,) = filled_along(template, Collection.of(gappy[[3]]), Metric())
        expected = naive.dtw(measured, results["centers"][own], power_of(name))
        assert results["distances"][3, own] == pytest.approx(expected)


def test_a_gap_stays_in_place_where_nothing_fills_it(gappy):
    mean, std = np.nanmean(gappy, axis=1, keepdims=True), np.nanstd(gappy, axis=1, keepdims=True)
    assert_allclose(sd.SeriesScaler().fit_transform(gappy), (gappy - mean) / std, atol=1e-9)
    sampler = sd.DTWCoresetSampler(2)
    assert_array_equal(sampler.fit_transform(gappy).series, gappy)
    assert_array_equal(sampler.coreset_, gappy)
    assert outcome("scorer", gappy)["score"][0] > 0.9
    assert outcome("silhouette", gappy)["score"][0] > 0.9
    for name in "simplifier", "neighbors", "pairwise", *AVERAGES:
        with pytest.raises(ValueError, match="Row 3 of X has a gap"):
            outcome(name, gappy)


def result_or_range_error(call, *arguments):
    try:
        return call(*arguments)
    except ValueError as error:
        if "flow" not in str(error) or "Rescale" not in str(error):
            raise
        return None


@pytest.mark.parametrize("exponent", [-664, -400, 400, 664])  # 2 ** 664 is near 1e200
@pytest.mark.parametrize("name", EVERYTHING)
def test_extreme_values_give_the_right_result_or_an_error(name, exponent, levels):
    scale = 2.0**exponent
    if name == "imputer":
        levels[5][3] = np.nan
    results = result_or_range_error(outcome, name, [scale * one for one in levels])
    if results is None:
        assert abs(exponent) > 400
        assert name != "scaler", "The error recommends the scaler."
        return
    for key in results.keys() - UNITLESS:
        results[key] = [one / scale for one in results[key]]
    assert_same(results, outcome(name, levels), rtol=1e-9)


@pytest.mark.parametrize("name", ON_ONE_SERIES)
@pytest.mark.parametrize("scale", [1e200, 1e-200])
def test_one_extreme_series_is_refused(name, scale):
    with pytest.raises(ValueError, match=r"flow.*Rescale"):
        ON_ONE_SERIES[name](scale * np.array([1.0, 3.0, 2.0]), scale * np.array([2.0, 1.0]))


@pytest.mark.parametrize("name", [*CLUSTERERS, "imputer", "neighbors", "simplifier"])
def test_huge_values_after_an_ordinary_fit_are_refused(name, levels):
    with pytest.raises(ValueError, match="overflow"):
        ESTIMATORS[name]().fit(levels).transform([[1e200, 2e200, 3e200]])


def test_a_high_power_works_on_data_of_unit_scale():
    x, y = [0.0, 1.0, 0.5, -1.0], [0.2, 0.7, -0.6]
    expected = pytest.approx(naive.dtw(x, y, 60))
    assert sd.dtw(np.array(x), np.array(y), p=60) == expected
    assert sd.dtw(x, y, p=60) == expected
    assert sd.pairwise_dtw([x], [y], p=60)[0, 0] == expected


CHANGES_OF_UNIT = pytest.mark.parametrize(("scale", "shift"), [(1e-9, 0), (1e9, 0), (1, 1e6)])


@CHANGES_OF_UNIT
@pytest.mark.parametrize("has_gaps", [False, True])
@each_clusterer
def test_units_and_offsets_do_not_change_the_clusters(name, has_gaps, scale, shift, rng):
    X, classes = warped_classes(rng, n=30, length=20)
    X = with_stretches_hidden(rng, X) if has_gaps else X
    plain, moved = (CLUSTERERS[name](3).fit(data) for data in (X, X * scale + shift))
    assert groups_of(plain.labels_) == groups_of(classes)
    assert_array_equal(moved.labels_, plain.labels_)
    assert moved.inertia_ / scale ** power_of(name) == pytest.approx(plain.inertia_, rel=1e-6)


@CHANGES_OF_UNIT
@pytest.mark.parametrize("name", [name for name in EVERYTHING if name not in CLUSTERERS])
def test_results_follow_units_and_offsets(name, scale, shift, rng):
    X, _ = warped_classes(rng, n=12, length=20)
    X = with_stretches_hidden(rng, X) if name in ("imputer", "scaler") else X
    results = outcome(name, X * scale + shift)
    for key in results.keys() - UNITLESS:
        results[key] = [
            (one - shift * (key not in ("distances", "inertia"))) / scale for one in results[key]
        ]
    assert_same(results, outcome(name, X), rtol=1e-6, atol=1e-6)


@each_mean
@pytest.mark.parametrize("max_iter", [1, 50])
def test_a_start_far_from_all_series_still_gets_members(name, max_iter, rng):
    X = 0.1 * rng.standard_normal((12, 5)) + 5 * (np.arange(12) % 2)[:, None]
    init = np.repeat([[0], [5], [1000]], 5, axis=1)
    model = CLUSTERERS[name](3, init=init, max_iter=max_iter).fit(X)
    assert set(model.labels_) == {0, 1, 2}
    assert_consistent(model, X, 2)


@pytest.mark.parametrize(
    ("name", "params"),
    [
        *((name, {}) for name in CLUSTERERS),
        ("ssg", {"init": "random"}),
        ("klmedian", {"solver": "exact"}),
        ("klmedian", {"refine": False}),
    ],
    ids=str,
)
def test_as_many_clusters_as_series_gives_singletons(name, params, rng):
    X = rng.standard_normal((4, 6))
    for seed in range(50):
        model = CLUSTERERS[name](4, center_length=6, random_state=seed, **params).fit(X)
        assert sorted(model.labels_) == [0, 1, 2, 3]
        assert model.inertia_ == 0
        assert_array_equal(model.medoid_indices_[model.labels_], range(4))


@each_clusterer
@pytest.mark.parametrize(
    "X",
    [
        [[0, 1, 2], [5, 3, 4]] * 3,
        [[0, 1, 2, 2], [5, 3, 4, 4], [0, 0, 1, 2], [5, 5, 3, 4], [0, 1, 1, 2], [5, 3, 3, 4]],
        [
            [0.1, 0.7],
            [5.3, 3.1],
            [0.1, 0.1, 0.1, 0.7],
            [5.3, 3.1, 3.1],
            [0.1, 0.7, 0.7],
            [5.3, 5.3, 5.3, 3.1, 3.1, 3.1],
        ],
    ],
    ids=["copies", "repeated values", "repeated fractions"],
)
def test_more_clusters_than_shapes_warns_and_stays_finite(name, X):
    with pytest.warns(ConvergenceWarning, match="Only 2 of n_clusters=3"):
        model = CLUSTERERS[name](3).fit(X)
    assert all(np.isfinite(center).all() for center in stripped(model.cluster_centers_))
    assert groups_of(model.labels_) == [[0, 2, 4], [1, 3, 5]]
    assert model.inertia_ == pytest.approx(0, abs=1e-20)
    assert set(model.medoid_indices_) <= set(range(6))


def test_identical_series_have_a_coreset_an_average_and_a_silhouette():
    X = np.tile([1.0, 4.0, 2.0], (6, 1))
    sampler = sd.DTWCoresetSampler(3).fit(X)
    assert_array_equal(sampler.coreset_, X[:1])
    assert sampler.sample_weight_.tolist() == [6]
    assert np.isfinite(sampler.sensitivities_).all()
    assert sd.dtw_silhouette_score(X, [0, 1] * 3) == 0
    for call in AVERAGES.values():
        assert_array_equal(call(X).ravel(), X[0])


@each_clusterer
def test_labels_and_inertia_belong_to_the_centres_after_one_round(name, rng):
    for seed in range(5):
        X = walks(rng, rng.integers(3, 9, 20))
        model = CLUSTERERS[name](5, max_iter=1, random_state=seed).fit(X)
        assert model.n_iter_ == 1
        assert_consistent(model, X, power_of(name))


@each_mean
def test_a_cluster_that_the_last_round_empties_is_refilled(name):
    # The middle centre holds 3 and 7, and loses both once the outer ones have moved in.
    X = np.array([[2.0], [3.0], [7.0], [8.0]])
    model = CLUSTERERS[name](3, init=[[0], [5], [10]], max_iter=1).fit(X)
    assert set(model.labels_) == {0, 1, 2}
    assert_consistent(model, X, 2)


@each_mean
def test_the_mean_of_two_constants_lies_halfway(name):
    X = [[0, 0, 0], [2, 2, 2]]
    for seed in range(10):
        model = CLUSTERERS[name](1, random_state=seed).fit(X)
        assert_allclose(model.cluster_centers_, np.ones((1, 3, 1)))
        assert model.inertia_ == pytest.approx(6)
        assert_allclose(sd.dtw_mean(X, method=name, random_state=seed), np.ones((3, 1)))


@pytest.mark.parametrize(("name", "window"), [("mm", None), ("mm", 2), ("klmedian", None)])
def test_more_majorize_minimize_rounds_never_raise_the_inertia(name, window, rng):
    X, params = walks(rng, rng.integers(10, 14, 40)), {"window": window} if window else {}
    fits = [CLUSTERERS[name](3, n_init=1, max_iter=n, tol=0, **params) for n in range(1, 7)]
    inertias = np.array([model.fit(X).inertia_ for model in fits])
    assert (np.diff(inertias) <= 0).all()
    assert inertias[-1] < inertias[0]


@pytest.mark.parametrize(("name", "p"), [("mm_mean", 2), ("median", 1)])
def test_more_steps_never_raise_the_cost_of_an_average(name, p, rng):
    X = walks(rng, rng.integers(10, 14, 20))
    averages = [AVERAGES[name](X, n_init=1, max_iter=n, tol=0) for n in range(1, 7)]
    costs = (naive.pairwise(averages, X, p) ** p).sum(axis=1)
    assert (np.diff(costs) <= 1e-12 * costs[0]).all()
    assert costs[-1] < costs[0]


@pytest.mark.parametrize("window", [0, 1, 2, 3])
def test_all_pairs_of_short_lengths_agree_with_brute_force(window, rng):
    X, Y = walks(rng, range(1, 21)), walks(rng, range(1, 21))
    expected = naive.pairwise(X, Y, 2, window)
    assert np.isfinite(expected).all()
    assert_allclose(sd.pairwise_dtw(X, Y, window=window), expected)
    assert_allclose(sd.pairwise_dtw(Y, X, window=window), expected.T)
    within = sd.pairwise_dtw(X + Y, window=window)
    assert_array_equal(within, within.T)
    assert_allclose(within[:20, 20:], expected)
    graph = sd.DTWKNeighborsTransformer(2, window=window).fit(Y).transform(X)
    assert_allclose(graph.data.reshape(20, 3), np.sort(expected)[:, :3])
    for i, j in itertools.product(range(20), repeat=2):
        for x, y in (X[i], Y[j]), (Y[j], X[i]):
            path, distance = sd.dtw_path(x, y, window=window)
            found = distance, sd.dtw(x, y, window=window), naive.path_distance(x, y, path)
            assert found == pytest.approx((expected[i, j],) * 3)
            assert path[[0, -1]].tolist() == [[0, 0], [len(x) - 1, len(y) - 1]]
            assert set(map(tuple, np.diff(path, axis=0))) <= {(0, 1), (1, 0), (1, 1)}
            assert all(naive.in_band(*cell, len(x), len(y), window) for cell in path)


@pytest.mark.parametrize("window", [0, 0.0])
@each_mean
def test_a_window_of_zero_is_euclidean(name, window, rng):
    X = rng.standard_normal((9, 12))
    mean, euclidean = X.mean(axis=0), np.linalg.norm(X[:, None] - X, axis=2)
    model = CLUSTERERS[name](1, window=window).fit(X)
    assert_allclose(model.cluster_centers_.ravel(), mean)
    assert_allclose(model.transform(X).ravel(), np.linalg.norm(X - mean, axis=1))
    assert_allclose(sd.dtw_mean(X, method=name, window=window).ravel(), mean)
    assert_allclose(sd.pairwise_dtw(X, window=window), euclidean)
    assert sd.dtw(X[0], X[1], window=window) == pytest.approx(euclidean[0, 1])
    labels = np.arange(9) % 2
    expected = silhouette_score(X, labels)
    assert sd.dtw_silhouette_score(X, labels, window=window) == pytest.approx(expected)


@pytest.mark.parametrize("length", [1, 2, 12])
def test_centres_have_the_length_asked_for(length, rng):
    X = walks(rng, [5, 7, 9] * 2)
    for name, make in CLUSTERERS.items():
        model = make(2, center_length=length).fit(X)
        assert model.cluster_centers_.shape[1] <= length
        for center in stripped(model.cluster_centers_):
            assert np.isfinite(center).all()
            assert name == "klmedian" or len(center) == length
        assert_consistent(model, X, power_of(name))
    for call in AVERAGES.values():
        assert np.isfinite(call(X, length=length)).sum() == length
    for x, simple in zip(X, stripped(sd.DTWSimplifier(length).fit_transform(X)), strict=True):
        assert 1 <= np.isfinite(simple).sum() == len(simple) <= length
        assert_array_equal(simple, sd.simplify(x, length))
    weights = outcome("sampler", X, center_length=length)["weights"]
    assert ((weights > 0) & np.isfinite(weights)).all()


@pytest.mark.parametrize("sampling", ["stratified", "independent"])
def test_a_small_coreset_of_sorted_rows_is_unbiased_and_can_hold_any_row(sampling, rng):
    X = rng.standard_normal((24, 5)) + np.repeat([0, 10, 20], [14, 7, 3])[:, None]
    costs = naive.pairwise(X, [[1.0], [12.0]], p=1).min(axis=1)
    sampler = sd.DTWCoresetSampler(1, coreset_size=9, sampling=sampling)
    draws = np.array(
        [sampler.set_params(random_state=seed).fit_transform(X).multipliers for seed in range(200)]
    )
    assert np.count_nonzero(draws, axis=1).max() <= 9
    assert draws.any(axis=0).all()
    estimates = draws @ costs
    assert abs(estimates.mean() - costs.sum()) < 4 * estimates.std() / np.sqrt(len(draws))


@pytest.mark.parametrize(
    ("name", "module", "stage", "params"),
    [
        ("ssg", kmeans, "step", {}),
        ("mm", kmeans, "step", {}),
        ("klmedian", klmedian, "lloyd", {"coreset_size": 40}),
        ("ssg_mean", single_center, "lloyd", {}),
        ("median", single_center, "lloyd", {}),
    ],
)
def test_restarts_are_compared_on_one_sample(name, module, stage, params, rng, monkeypatch):
    original, seen = getattr(module, stage), []

    def spy(state, *arguments):
        seen.append((state.data.series.starts.tolist(), state.data.weights.tolist()))
        return original(state, *arguments)

    monkeypatch.setattr(module, stage, spy)
    outcome(name, rng.standard_normal((600, 8)), **params)
    assert len(seen[0][0]) < 600
    assert seen[0] == seen[1]
