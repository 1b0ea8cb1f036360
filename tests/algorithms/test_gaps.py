import dask.array as da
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
from sklearn_dtw._algorithms.gaps import pipeline
from sklearn_dtw._algorithms.gaps.templates import filled_along
from sklearn_dtw._engine.aligned_sums import Assigned, aligned_sums, means_of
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
def test_a_distance_is_that_of_the_series_filled_along_the_template(rng, model, p, window):
    X = with_stretches_hidden(rng, rng.standard_normal((60, 14)), 0.3)
    weights = rng.integers(0, 3, 60)
    model.set_params(random_state=0).fit(X, sample_weight=weights)
    distances = model.transform(X)
    assert_array_equal(model.labels_, distances.argmin(axis=1))
    assert_array_equal(model.labels_, model.predict(X))
    series, templates = Collection.of(X[:, :, None]), Collection.of(model.templates_[model.labels_])
    filled = filled_along(templates, series, Metric(radius=window))
    pairs = zip(filled, model.cluster_centers_[model.labels_], strict=True)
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
    centers = Collection.of([np.array([[0.0], [11], [20]])])
    members = Assigned(interpolated(Collection.of(X)), np.zeros(2, int), np.ones(2), np.zeros(2))
    sums, _ = aligned_sums(centers, members, Metric(), 1)
    assert means_of(centers, sums)[0].ravel().tolist() == [0, 12, 20]
    (median,) = median_step(list(centers), members, Metric(1.0), lambda own, _: own.weights, 1)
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


def unscaled(kind, rng, n=90, length=48):
    noise, day = rng.standard_normal((n, length)), np.sin(np.arange(length) / 2)
    each = rng.uniform(0, 1, (n, 1))
    return {
        "levels": 1e4 * each + day + 0.05 * noise,
        "prices": np.exp(8 * each + 0.01 * noise.cumsum(axis=1)),
        "trends": (2 * each - 1) * np.arange(length) + 100 * rng.permutation(each) + 0.3 * noise,
        "counts": 1.0 * rng.poisson(20 * each * day.clip(0)),
        "totals": 1.0 * rng.poisson(20 * each * day.clip(0)).cumsum(axis=1),
    }[kind]


def with_every_kind_of_gap(rng, X):
    gappy = X.copy()
    gappy[::6, :9], gappy[1::6, 20:29], gappy[2::6, -9:] = np.nan, np.nan, np.nan
    gappy[3::6][rng.random(X[3::6].shape) < 0.3] = np.nan
    return gappy


@each_filler
@pytest.mark.parametrize(("kind", "most"), [("levels", 0.15), ("prices", 1.1), ("trends", 0.8)])
def test_unscaled_series_are_filled_no_worse_than_by_lines(rng, fitted, kind, most):
    X = unscaled(kind, rng)
    gappy = with_every_kind_of_gap(rng, X)
    fillings = fitted(gappy, trailing_nan="missing")(gappy), lines(gappy)
    ours, theirs = (np.linalg.norm((one - X) / X.std(axis=1)[:, None]) for one in fillings)
    assert ours < most * theirs


@each_filler
def test_constant_series_stay_constant(fitted):
    X = np.repeat(np.arange(12.0)[:, None] ** 2, 15, axis=1)
    gappy = X.copy()
    gappy[5, :6], gappy[6, 4:9] = np.nan, np.nan
    assert_allclose(fitted(gappy)(gappy), X, atol=1e-9)


@each_filler
@pytest.mark.parametrize("sign", [1, -1])
def test_fillings_keep_what_all_training_series_obey(rng, fitted, sign):
    X = np.stack([unscaled("counts", rng), unscaled("totals", rng)], axis=2)
    gappy = sign * with_every_kind_of_gap(rng, X)
    filled = sign * fitted(gappy, trailing_nan="missing")(gappy)
    assert filled.min() == 0
    assert np.diff(filled[:, :, 1]).min() == 0
    assert np.diff(filled[:, :, 0]).min() < 0


@each_filler
def test_a_new_series_that_breaks_a_rule_is_not_held_to_it(rng, fitted):
    falling = -np.arange(1.0, 49)[None]
    falling[0, 20:23] = np.nan
    assert_allclose(fitted(unscaled("totals", rng))(falling)[0, 20:23], [-21, -22, -23], atol=2)


def test_bounds_hold_filled_values_only(rng):
    X = np.stack([unscaled("counts", rng)] * 2, axis=2)
    gappy = with_every_kind_of_gap(rng, X)
    imputer, gaps = DTWImputer(trailing_nan="missing"), np.isnan(gappy)
    free = imputer.set_params(min_value=-np.inf).fit_transform(gappy)
    assert free.min() < 0
    bounded = imputer.set_params(min_value=[1, 2], max_value=5).fit_transform(gappy)
    assert_array_equal(bounded, np.where(gaps, free.clip([1, 2], 5), X))


@pytest.mark.parametrize(
    "bounds",
    [{"min_value": bad} for bad in ("0", np.nan, np.inf, [0, 1], True)]
    + [{"max_value": -np.inf}, {"min_value": 2, "max_value": 1}],
)
def test_bad_bounds_are_refused(bounds):
    with pytest.raises(ValueError, match=next(iter(bounds))):
        DTWImputer(**bounds).fit(np.eye(3))


def test_a_long_series_is_filled_from_its_own_past_in_small_pieces(monkeypatch, rng):
    X = np.sin(np.arange(20_000) / 4)[None] ** 3 + 0.01 * rng.standard_normal(20_000)
    gappy, widths, make_guides = X.copy(), [], pipeline.make_guides
    gappy[0, np.arange(20_000) % 4000 // 20 == 100] = np.nan
    imputer = DTWImputer().fit(gappy)
    monkeypatch.setattr(
        pipeline, "make_guides", lambda x, *rest: widths.append(x.size) or make_guides(x, *rest)
    )
    assert np.abs(imputer.transform(gappy) - X).max() < 0.1
    assert widths == [256] * 5


def test_the_imputers_fit_shows_progress(rng, capsys):
    DTWImputer(verbose=1).fit(with_stretches_hidden(rng, warped_classes(rng, 20)[0], every=1))
    assert "100/100" in capsys.readouterr().err


@pytest.mark.parametrize("kind", [DTWKMeans, DTWKLMedian])
@pytest.mark.parametrize("direction", [1, -1], ids=["start late", "end early"])
def test_partly_observed_series_are_clustered_by_what_was_observed(kind, direction):
    for seed in range(6):
        rng, y = np.random.default_rng(seed), np.arange(36) % 2
        X = np.cos(np.linspace(0, 12, 80) + np.pi * y[:, None]) + 0.1 * rng.normal(size=(36, 80))
        X[:12][np.arange(80) < rng.integers(15, 60, (12, 1))] = np.nan
        model = kind(2, trailing_nan="missing", random_state=seed)
        assert adjusted_rand_score(y, model.fit_predict(X[:, ::direction])) == 1


@pytest.mark.parametrize("kind", [DTWKMeans, DTWKLMedian])
@pytest.mark.parametrize("on_dask", [False, True])
def test_a_medoid_is_well_observed(rng, kind, on_dask):
    X, _ = warped_classes(rng, noise=0.3)
    X[:30, :30] = np.nan
    model = kind(3, random_state=0).fit(da.from_array(X, (30, -1)) if on_dask else X)
    assert model.medoid_indices_.min() >= 30
    assert model.labels_[model.medoid_indices_].tolist() == [0, 1, 2]


@each_filler
def test_a_series_of_two_values_keeps_its_own_level(rng, fitted):
    far = np.full((1, 20), np.nan)
    far[0, [3, -1]] = 1e6, 1e6 + 1
    assert_allclose(fitted(rng.standard_normal((60, 20)))(far), 1e6, atol=5)


def test_fills_scale_with_the_data_when_all_other_series_are_flat(rng):
    X = [rng.standard_normal((n, 2)) + 40 * (row % 2) for row, n in enumerate([1, 1, 1, 1, 1, 7])]
    X[-1][4, 0] = np.nan
    batches = [[scale * x for x in X] for scale in (1, 2.0**-40)]
    plain, small = (DTWKMeans(2, random_state=0).fit(one).fill_gaps(one)[-1] for one in batches)
    assert_allclose(small * 2.0**40, plain, rtol=1e-9)
