import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from samples import warped_classes, with_stretches_hidden
from sklearn import config_context
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline

from sklearn_dtw import (
    DroppedWeightsWarning,
    DTWCoresetSampler,
    DTWKLMedian,
    DTWKMeans,
    SeriesScaler,
    pairwise_dtw,
)
from sklearn_dtw._algorithms.coresets.sampling import (
    sample_independently,
    sample_stratified,
    sensitivities,
)

each_clusterer = pytest.mark.parametrize("kind", [DTWKMeans, DTWKLMedian])


def test_sensitivities_of_a_case_worked_by_hand():
    # Cell 0 has two rows and costs 4; cell 1 has one row of weight 2 and costs 4.
    cells, losses, weights = np.array([0, 0, 1]), np.array([1.0, 3, 2]), np.array([1.0, 1, 2])
    bounds = sensitivities(weights, cells, losses, alpha=3, stretch=5)
    shared = 4 / 2 + 8 * 3 * 4 / (8 * 2)
    expected = [2 * 3 * 1 / 8 + shared, 2 * 3 * 3 / 8 + shared, 2 * (2 * 3 * 2 / 8 + shared)]
    assert_allclose(bounds, 5 * np.array(expected))
    assert bounds.sum() == pytest.approx(5 * (4 * 2 + 10 * 3))


def test_sensitivities_without_any_cost():
    assert_allclose(sensitivities(np.ones(3), np.array([0, 0, 2]), np.zeros(3)), [2, 2, 4])


@pytest.mark.parametrize("size", [2, 7, 25])
@pytest.mark.parametrize("sampling", ["stratified", "independent"])
def test_every_multiplier_averages_to_one(rng, sampling, size):
    cells, losses = rng.integers(0, 4, 30), rng.exponential(size=30)
    bounds = sensitivities(rng.uniform(0.5, 4, 30), cells, losses)
    draws = np.array(
        [
            sample_stratified(bounds, cells, losses, size, rng)
            if sampling == "stratified"
            else sample_independently(bounds, size, rng)
            for _ in range(4000)
        ]
    )
    assert np.count_nonzero(draws, axis=1).max() <= size
    assert (np.abs(draws.mean(axis=0) - 1) <= 4.5 * draws.std(axis=0) / np.sqrt(4000)).all()


def test_a_cell_without_cost_is_always_drawn_from(rng):
    cells, losses = np.repeat([0, 1], [500, 3]), np.append(rng.uniform(1, 2, 500), [0, 0, 0])
    bounds = sensitivities(np.ones(503), cells, losses)
    for _ in range(50):
        assert sample_stratified(bounds, cells, losses, 10, rng)[500:].sum() == pytest.approx(3)


@pytest.mark.parametrize("objective", ["any", "median", "means"])
def test_the_weighted_cost_is_near_the_full_cost_with_far_series(rng, objective):
    X, _ = warped_classes(rng, 3000, length=16)
    X[::500] += 300
    sampler = DTWCoresetSampler(3, objective=objective, epsilon=0.1, random_state=0).fit(X)
    assert len(sampler.coreset_) <= 260
    assert_array_equal(sampler.coreset_, X[sampler.sample_indices_])
    assert sampler.sensitivities_[::500].min() > sampler.sensitivities_[1::500].max()
    for rows in rng.choice(3000, (10, 3)):
        costs = pairwise_dtw(X[rows], X).min(axis=0) ** (1 if objective == "median" else 2)
        estimate = costs[sampler.sample_indices_] @ sampler.sample_weight_
        assert estimate == pytest.approx(costs.sum(), rel=0.1)


@pytest.mark.parametrize(("sampling", "n_draws"), [("stratified", 70), ("independent", 700)])
def test_the_automatic_size_is_the_calibrated_one(rng, sampling, n_draws):
    X = rng.random((1500, 6))
    by_epsilon, by_size = (
        DTWCoresetSampler(2, sampling=sampling, random_state=0, **size).fit(X).sample_weight_
        for size in ({"epsilon": 0.2}, {"coreset_size": n_draws})
    )
    assert_array_equal(by_epsilon, by_size)


def test_a_coreset_that_would_hold_every_row_is_the_data(rng):
    X, weights = rng.standard_normal((30, 8)), rng.uniform(1, 2, 30)
    sampler = DTWCoresetSampler(2).fit(X, sample_weight=weights)
    assert_array_equal(sampler.coreset_, X)
    assert_array_equal(sampler.sample_weight_, weights)


@each_clusterer
@pytest.mark.parametrize("form", ["table", "cube", "ragged"])
def test_a_pipeline_fits_on_the_weights_and_labels_all_rows(rng, kind, form, tmp_path):
    X, y = warped_classes(rng, 300)
    X = {"table": X, "cube": X[:, :, None], "ragged": [x[i % 3 :] for i, x in enumerate(X)]}[form]
    steps = DTWCoresetSampler(3, coreset_size=50, random_state=0), kind(3, random_state=0)
    pipeline = make_pipeline(SeriesScaler(), *steps, memory=str(tmp_path))
    for _ in range(2):  # the second fit is read from the cache
        labels = pipeline.fit_predict(X)
        sampler, model = pipeline[1], pipeline[2]
        direct = kind(3, random_state=0).fit(sampler.coreset_, sample_weight=sampler.sample_weight_)
        assert_allclose(model.cluster_centers_, direct.cluster_centers_)
    unweighted = kind(3, random_state=0).fit(sampler.coreset_)
    assert not np.allclose(model.cluster_centers_, unweighted.cluster_centers_)
    assert adjusted_rand_score(y, labels) == 1
    assert_array_equal(pipeline.predict(X), labels)
    assert model.inertia_ == pytest.approx(-pipeline.score(X))


def test_our_transformers_pass_the_weights_on(rng):
    X, _ = warped_classes(rng, 100)
    weighted = DTWCoresetSampler(3, coreset_size=20).fit_transform(X)
    assert_array_equal(SeriesScaler().fit_transform(weighted).multipliers, weighted.multipliers)
    assert_array_equal(weighted[np.array([4, 2]), ...].multipliers, weighted.multipliers[[4, 2]])


def test_a_foreign_step_warns_and_sees_all_rows(rng):
    X, _ = warped_classes(rng, 100)
    pipeline = make_pipeline(DTWCoresetSampler(3, coreset_size=20), KMeans(3))
    with pytest.warns(DroppedWeightsWarning):
        assert len(pipeline.fit(X)[-1].labels_) == 100


@each_clusterer
def test_a_coreset_too_small_for_the_clusterer_warns(rng, kind):
    X, _ = warped_classes(rng, 100)
    with pytest.warns(UserWarning, match="too small for n_clusters=8"):
        make_pipeline(DTWCoresetSampler(2, coreset_size=12), kind(8)).fit(X)


@each_clusterer
@pytest.mark.parametrize("routing", [False, True])
def test_weights_count_once_through_a_search(rng, kind, routing):
    X, weights = warped_classes(rng, 120)[0], rng.uniform(0.5, 5, 120)
    sampler, model = DTWCoresetSampler(3, coreset_size=40, random_state=0), kind(random_state=0)
    name = kind.__name__.lower()
    with config_context(enable_metadata_routing=routing):
        if routing:
            sampler.set_fit_request(sample_weight=True)
            model.set_fit_request(sample_weight=True).set_score_request(sample_weight=True)
        keys = ["dtwcoresetsampler__sample_weight", f"{name}__sample_weight"]
        search = GridSearchCV(
            make_pipeline(sampler, model),
            {f"{name}__n_clusters": [2, 3]},
            cv=KFold(2, shuffle=True, random_state=0),
            n_jobs=2,
            error_score="raise",
        ).fit(X, **dict.fromkeys(["sample_weight"] if routing else keys, weights))
    sampler.fit(X, sample_weight=weights)
    direct = kind(3, random_state=0).fit(sampler.coreset_, sample_weight=sampler.sample_weight_)
    assert_allclose(search.best_estimator_[-1].cluster_centers_, direct.cluster_centers_)
    assert search.best_estimator_[-1].inertia_ == pytest.approx(-direct.score(X, None, weights))


def test_batches_in_class_order_give_a_good_coreset_in_little_memory(rng):
    X, y = warped_classes(rng, 6000, length=12)
    X, sampler, sizes = X[np.argsort(y)], DTWCoresetSampler(3, coreset_size=60, random_state=0), []
    for batch in np.split(X, [1, 2, 5, *range(100, 6000, 100)]):
        sizes.append(len(pickle.dumps(sampler.partial_fit(batch))))
    assert max(sizes) < X.nbytes / 3
    assert sampler.n_samples_seen_ == 6000
    assert len(sampler.coreset_) <= 60
    assert_array_equal(sampler.coreset_, X[sampler.sample_indices_])
    costs = pairwise_dtw(X[[0, 3000]], X, p=1).min(axis=0)
    estimate = costs[sampler.sample_indices_] @ sampler.sample_weight_
    assert estimate == pytest.approx(costs.sum(), rel=0.1)


def test_batches_of_other_lengths_with_gaps_and_weights(rng):
    short, long = with_stretches_hidden(rng, rng.random((3, 10))), rng.random((2, 15))
    sampler = DTWCoresetSampler(2).fit(list(short))
    sampler.partial_fit(long[:1], sample_weight=[0]).partial_fit(long, sample_weight=[2, 3])
    assert not hasattr(sampler, "sensitivities_")
    assert_array_equal(sampler.sample_indices_, [0, 1, 2, 4, 5])
    assert_array_equal(sampler.sample_weight_, [1, 1, 1, 2, 3])
    assert_array_equal(sampler.coreset_[:3, :10], short)
    assert_array_equal(sampler.coreset_[3:], long)


def test_weights_for_the_sampler_alone_get_a_warning(rng):
    X, weights = rng.random((40, 6)), np.arange(40)
    pipeline = make_pipeline(DTWCoresetSampler(2), SeriesScaler(), DTWKMeans(2))
    with pytest.warns(UserWarning, match="Pass the weights to both"):
        pipeline.fit(X, dtwcoresetsampler__sample_weight=weights)


def test_editing_a_result_does_not_change_the_sampler(rng):
    sampler = DTWCoresetSampler(2, epsilon=1e-200).fit(rng.random((40, 6)))
    sampler.sample_weight_[:] = sampler.sample_indices_[:] = 0
    assert sampler.sample_weight_.tolist() == [1] * 40
    assert sampler.sample_indices_.tolist() == list(range(40))
