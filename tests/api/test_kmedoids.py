from itertools import combinations

import dask.array as da
import naive
import numpy as np
import pytest
from entry_points import groups_of, stripped
from numpy.testing import assert_allclose, assert_array_equal
from samples import walks, warped_classes, with_stretches_hidden
from sklearn.exceptions import ConvergenceWarning
from sklearn.pipeline import make_pipeline

from sklearn_dtw import DTWCoresetSampler, DTWKMedoids, pairwise_dtw
from sklearn_dtw._algorithms.medoids import fit


@pytest.fixture
def small_matrix(monkeypatch):
    monkeypatch.setattr(fit, "MATRIX_SERIES", 60)
    monkeypatch.setattr(fit, "_SECOND_CORESET", 300)


def assert_centers_are_rows(model, X):
    for center, row in zip(stripped(model.cluster_centers_), model.medoid_indices_, strict=True):
        assert_array_equal(center, stripped(X)[row])


@pytest.mark.parametrize(("n_channels", "options"), [(1, {}), (2, {}), (1, {"p": 2, "window": 2})])
def test_the_medoids_are_the_best_of_all_choices(rng, n_channels, options):
    X, weights = walks(rng, rng.integers(3, 40, 18), n_channels), rng.uniform(0.5, 3, 18)
    model = DTWKMedoids(3, penalty=0, random_state=0, **options).fit(X, sample_weight=weights)
    distances = naive.pairwise(X, X, options.get("p", 1), options.get("window"))
    choices = combinations(range(18), 3)
    best = min(weights @ distances[:, rows].min(axis=1) for rows in choices)
    assert model.inertia_ == pytest.approx(best)
    assert_allclose(model.transform(X), distances[:, model.medoid_indices_])
    assert_array_equal(model.labels_, distances[:, model.medoid_indices_].argmin(axis=1))
    assert_centers_are_rows(model, X)


def test_coresets_come_close_to_the_full_search(rng, request):
    X, _ = warped_classes(rng, 600, 4, 12, noise=0.4)
    full = DTWKMedoids(4, random_state=0).fit(X)
    request.getfixturevalue("small_matrix")
    model = DTWKMedoids(4, random_state=0).fit(X)
    assert model.inertia_ < 1.01 * full.inertia_
    distances = pairwise_dtw(X, X[model.medoid_indices_], p=1, penalty=model.penalty_)
    assert model.inertia_ == pytest.approx(distances.min(axis=1).sum())
    assert_centers_are_rows(model, X)
    order = rng.permutation(600)
    shuffled = DTWKMedoids(4, n_jobs=2, random_state=0).fit(X[order])
    assert_array_equal(order[shuffled.medoid_indices_], model.medoid_indices_)


@pytest.mark.usefixtures("small_matrix")
def test_a_rare_group_survives_the_coreset(rng):
    X = rng.normal(size=(2000, 5)) + 1000 * (np.arange(2000) < 3)[:, None]
    assert sorted(np.bincount(DTWKMedoids(2, random_state=0).fit_predict(X))) == [3, 1997]


@pytest.mark.usefixtures("small_matrix")
@pytest.mark.parametrize("n", [45, 240])
def test_a_series_that_is_mostly_gaps_is_no_medoid(rng, n):
    X = rng.normal(size=(n, 20)) + 10 * (np.arange(n) % 3)[:, None]
    X[:9] = np.where(np.arange(20) % 19, np.nan, 10 * (np.arange(9) % 3)[:, None])
    model = DTWKMedoids(3, random_state=0).fit(X)
    assert groups_of(model.labels_) == groups_of(np.arange(n) % 3)
    assert model.medoid_indices_.min() >= 9


def test_gappy_medoids_are_their_rows_with_the_gaps_closed(rng):
    X, y = warped_classes(rng)
    X = with_stretches_hidden(rng, X, share=0.1, every=1)
    model = DTWKMedoids(3, random_state=0).fit(X)
    assert groups_of(model.labels_) == groups_of(y)
    assert_centers_are_rows(model, model.fill_gaps(X))
    assert model.score(X) == pytest.approx(-model.inertia_)


def test_a_twin_at_distance_zero_is_not_mistaken_for_the_medoid():
    X = [[0, 0, 0, 0, 0, 1], [0, 1], [0.5, 1.5], [-0.5, 1], [0.2, 0.5]]
    assert_centers_are_rows(DTWKMedoids(1, penalty=0).fit(X), X)
    assert DTWKMedoids(1, penalty=0).fit(X).medoid_indices_.tolist() == [1]


def test_as_many_clusters_as_series_gives_singletons(rng):
    X = rng.normal(size=(4, 6))
    model = DTWKMedoids(4).fit(X)
    assert (model.inertia_, model.medoid_indices_[model.labels_].tolist()) == (0, [0, 1, 2, 3])


@pytest.mark.parametrize("twin", [[0, 1, 2], [0, 0, 1, 2]])
def test_more_clusters_than_shapes_warns(twin):
    X = [[0, 1, 2], [5, 3, 4], twin, [5, 3, 4]]
    with pytest.warns(ConvergenceWarning, match="Only 2 of n_clusters=3"):
        model = DTWKMedoids(3, penalty=0).fit(X)
    assert groups_of(model.labels_) == [[0, 2], [1, 3]]


def test_a_sampler_and_dask_give_rows_of_the_input(rng):
    X, y = warped_classes(rng, 300, length=12)
    sampler = DTWCoresetSampler(3, coreset_size=40, random_state=0)
    sampled = make_pipeline(sampler, DTWKMedoids(3, random_state=0)).fit(X)[-1]
    for model in sampled, DTWKMedoids(3, random_state=0).fit(da.from_array(X, chunks=(100, 12))):
        assert groups_of(model.labels_) == groups_of(y)
        assert_centers_are_rows(model, X)


def test_a_matrix_that_would_take_hours_is_refused(rng):
    with pytest.raises(ValueError, match=r"200 series.*over the limit.*window"):
        DTWKMedoids().fit(rng.random((200, 40_000)))
