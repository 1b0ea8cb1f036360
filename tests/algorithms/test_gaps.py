import naive
import naive_gaps
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from samples import unpadded, walks, warped_classes, with_stretches_hidden
from sklearn.impute import KNNImputer
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline

from sklearn_dtw import DTWCoresetSampler, DTWImputer, DTWKLMedian, DTWKMeans
from sklearn_dtw._engine.aligned_sums import Cluster, aligned_sums
from sklearn_dtw._engine.collection import Collection
from sklearn_dtw._engine.gaps.filling import interpolated
from sklearn_dtw._engine.klmedian.medians import median_step
from sklearn_dtw._engine.metric import Metric

FILLERS = {
    "kmeans": lambda X, **options: DTWKMeans(3, random_state=0, **options).fit(X).fill_gaps,
    "klmedian": lambda X, **options: DTWKLMedian(3, random_state=0, **options).fit(X).fill_gaps,
    "imputer": lambda X, **options: DTWImputer(**options).fit(X).transform,
}
each_filler = pytest.mark.parametrize("fitted", FILLERS.values(), ids=FILLERS)


def lines(X):
    return np.array([naive_gaps.interpolate(x).ravel() for x in X])


@each_filler
@pytest.mark.parametrize("trained_on", ["complete", "half gappy", "all gappy"])
def test_stretches_are_filled_far_better_than_by_lines(rng, fitted, trained_on):
    X, _ = warped_classes(rng, 120)
    gappy = with_stretches_hidden(rng, X, 0.3, every=1 if trained_on == "all gappy" else 2)
    training = warped_classes(rng, 120)[0] if trained_on == "complete" else gappy
    filled = fitted(training)(gappy)
    assert np.linalg.norm(filled - X) < 0.5 * np.linalg.norm(lines(gappy) - X)


def test_the_imputer_beats_unwarped_neighbors(rng):
    X, _ = warped_classes(rng, 60, noise=0.01)
    gappy = with_stretches_hidden(rng, X)
    ours, theirs = (one.fit_transform(gappy) for one in (DTWImputer(), KNNImputer()))
    assert np.linalg.norm(ours - X) < 0.75 * np.linalg.norm(theirs - X)


@each_filler
def test_only_gaps_change_and_rows_are_independent(rng, fitted):
    X = walks(rng, rng.integers(5, 20, 30), 2)
    for x in X:
        x[:-1][rng.random((len(x) - 1, 2)) < 0.3] = np.nan
    X[0][-1, 0], X[0][0, 0] = np.nan, 0.0
    padded = Collection.of(X).padded()
    before, fill = padded.copy(), fitted(padded)
    filled = fill(padded)
    assert_array_equal(padded, before)
    assert filled[~np.isnan(before)].tobytes() == before[~np.isnan(before)].tobytes()
    for x, one in zip(X, unpadded(filled), strict=True):
        assert one.shape == x.shape
        assert np.isfinite(one).all()
        assert_array_equal(fill([x])[0], one)


@each_filler
def test_trailing_nan_is_filled_only_as_missing(rng, fitted):
    X, _ = warped_classes(rng, 60)
    cut = X.copy()
    cut[0, -6:] = np.nan
    assert_array_equal(fitted(cut, trailing_nan="padding")(cut), cut)
    assert_allclose(fitted(cut, trailing_nan="missing")(cut), X, atol=0.5)


def test_the_imputer_follows_each_forms_convention():
    X = np.array([[0, 1, 2, np.nan], [0, 1, 2, 3], [0, 1, 2, 3.1]])
    assert np.isfinite(DTWImputer().fit_transform(X)).all()
    assert np.isfinite(DTWImputer().fit_transform(list(X))).all()
    assert np.isnan(DTWImputer().fit_transform(X[:, :, None])[0, -1, 0])


def test_the_imputer_keeps_a_bounded_set_of_donors(rng):
    assert len(DTWImputer(max_donors=20).fit(rng.random((500, 6))).donor_lengths_) == 20


@pytest.mark.parametrize(
    ("model", "p", "window"),
    [(DTWKMeans(4), 2, None), (DTWKMeans(4, window=2), 2, 2), (DTWKLMedian(4), 1, None)],
)
def test_a_distance_is_that_of_the_filled_series(rng, model, p, window):
    X = with_stretches_hidden(rng, rng.standard_normal((60, 14)), 0.3)
    weights = rng.integers(0, 3, 60)
    model.set_params(random_state=0).fit(X, sample_weight=weights)
    distances = model.transform(X)
    assert_array_equal(model.labels_, distances.argmin(axis=1))
    assert_array_equal(model.labels_, model.predict(X))
    pairs = zip(model.fill_gaps(X), model.cluster_centers_[model.labels_], strict=True)
    nearest = np.array([naive.dtw(x, center, p, window) for x, center in pairs])
    assert_allclose(distances.min(axis=1), nearest)
    assert model.inertia_ == pytest.approx(weights @ nearest**p)


@pytest.mark.parametrize("kind", [DTWKMeans, DTWKLMedian])
def test_gaps_in_every_series_behind_the_sampler(rng, kind):
    X, y = warped_classes(rng, 300)
    X = with_stretches_hidden(rng, X, every=1)
    sampler = DTWCoresetSampler(3, coreset_size=80, random_state=0)
    labels = make_pipeline(sampler, kind(3, random_state=0)).fit_predict(X)
    assert adjusted_rand_score(y, labels) == 1
    assert_array_equal(sampler.transform(X), X)
    assert_array_equal(sampler.coreset_, X[sampler.sample_indices_])


def test_filled_values_do_not_enter_a_center():
    X = np.array([[0, np.nan, 20], [0, 12, 20]])[:, :, None]
    cluster = Cluster(
        np.array([[0.0], [11], [20]]), interpolated(Collection.of(X)), np.ones(2), np.zeros(2)
    )
    (sums,) = aligned_sums([cluster], Metric(), 1)
    assert sums.mean(cluster.center).ravel().tolist() == [0, 12, 20]
    (median,) = median_step([cluster], Metric(1.0), lambda weights, _: weights, 1)
    assert median.ravel().tolist() == [0, 12, 20]


def test_straight_lines_in_gappy_donors_do_not_leak_into_fillings(rng):
    X = np.sin(np.linspace(0, 40, 80)) + 0.01 * rng.standard_normal((30, 80))
    gappy = with_stretches_hidden(rng, X, 0.3)
    assert np.abs(DTWImputer().fit_transform(gappy) - X).max() < 0.1


@pytest.mark.parametrize("filler", [DTWImputer(), DTWKLMedian(1, random_state=0)])
@pytest.mark.parametrize("n", [30, 300])
def test_one_series_spike_stays_out_of_the_others_gaps(rng, filler, n):
    X = np.sin(np.linspace(0, 2 * np.pi, 96)) + 0.1 * rng.standard_normal((n, 96))
    gappy = X.copy()
    gappy[::2, 40:55], gappy[1, 47] = np.nan, 9999
    filled = getattr(filler.fit(gappy), "fill_gaps", filler.transform)(gappy)
    assert np.abs(filled - X)[::2].max() < 0.6
    assert np.abs(getattr(filler, "cluster_centers_", 0)).max() < 1.5


@each_filler
@pytest.mark.parametrize("level", [0.0, 70.0])
def test_a_dead_meter_stays_dead_in_its_gap(rng, fitted, level):
    X = 100 * np.sin(np.linspace(0, 2 * np.pi, 96)) + rng.standard_normal((50, 96))
    dead = np.full((1, 96), level)
    dead[0, 30:60] = np.nan
    assert_allclose(fitted(X)(dead), level, atol=1e-9)


@each_filler
def test_an_event_that_lies_wholly_in_a_gap_is_restored(fitted):
    X = np.maximum(1 - ((np.arange(96) - 48) / np.linspace(14, 22, 100)[:, None]) ** 2, 0)
    hidden = X[:1].copy()
    hidden[0, 34:63] = np.nan
    assert fitted(X)(hidden)[0, 48] == pytest.approx(1, abs=0.1)
