"""DTWSpectralClustering finds the groups that are there."""

import dask.array
import numpy as np
import pytest
from entry_points import groups_of
from numpy.testing import assert_array_equal
from samples import warped_classes, with_stretches_hidden
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline

import sklearn_dtw as sd
from sklearn_dtw import DTWSpectralClustering
from sklearn_dtw._algorithms.graphs import clustering
from sklearn_dtw.datasets import load_trace, make_peaks


@pytest.fixture
def small_graphs(monkeypatch):
    monkeypatch.setattr(clustering, "_MOST_MEMBERS", 90)


def test_trace_is_solved_without_being_told_k():
    X, y = load_trace()
    model = DTWSpectralClustering("auto").fit(X)
    assert groups_of(model.labels_) == groups_of(y)
    assert model.embedding_.shape == (200, model.n_clusters_) == (200, 4)
    assert_array_equal(model.labels_[model.medoid_indices_], range(4))


@pytest.mark.parametrize("k", [2, 3, 5, 7])
def test_auto_finds_the_number_of_clean_groups(k, rng):
    X, y = warped_classes(rng, 25 * k, k)
    assert groups_of(DTWSpectralClustering("auto").fit_predict(X)) == groups_of(y)


def test_auto_finds_groups_that_overlap(rng):
    X, y = warped_classes(rng, 160, 3, length=64, noise=1.5)
    model = DTWSpectralClustering("auto").fit(X)
    assert model.n_clusters_ == 3
    assert adjusted_rand_score(y, model.labels_) > 0.9


def test_auto_sets_a_few_much_repeated_series_apart(rng):
    y = np.arange(60) % 3
    labels = DTWSpectralClustering("auto").fit_predict(rng.random((3, 20))[y])
    assert groups_of(labels) == groups_of(y)


@pytest.mark.parametrize("noise", [0.03, 0.5])
def test_small_groups_beside_a_large_one_come_out_whole(noise, rng):
    X, y = warped_classes(rng, 1600, 4, noise=noise)
    sizes = 400, 60, 12, 10
    rows = np.concatenate([np.flatnonzero(y == label)[:size] for label, size in enumerate(sizes)])
    assert_array_equal(DTWSpectralClustering(4).fit_predict(X[rows]), y[rows])


@pytest.mark.parametrize("k", [5, 8])
def test_too_many_clusters_split_clean_groups_and_never_merge_them(k):
    """Short series have few local patterns, so some share theirs exactly by chance."""
    y = np.arange(900) % 3
    waves = np.sin(6.28 * (y[:, None] + 1) * np.linspace(0, 1, 8))
    X = waves + np.random.default_rng(0).normal(0, 0.1, waves.shape)
    assert len(set(zip(DTWSpectralClustering(k).fit_predict(X), y, strict=True))) == k


@pytest.mark.parametrize("shortest", [3, 30])
@pytest.mark.parametrize("k", [3, "auto"])
def test_nine_ragged_series_are_grouped_by_level(shortest, k, rng):
    y = np.arange(9) % 3
    X = [10 * level + rng.random(shortest + row) for row, level in enumerate(y)]
    model = DTWSpectralClustering(k).fit(X)
    assert groups_of(model.labels_) == groups_of(y)
    assert model.predict([20 + rng.random(90)]) == model.labels_[2]


def test_channels_lengths_and_gaps_go_together(rng):
    X, y = warped_classes(rng, 90, length=60)
    X = np.stack([with_stretches_hidden(rng, X), rng.normal(0, 0.2, X.shape)], axis=2)
    ragged = [one[np.linspace(0, 59, rng.integers(30, 60)).astype(int)] for one in X]
    model = DTWSpectralClustering(3).fit(ragged[:60])
    assert groups_of(np.append(model.labels_, model.predict(ragged[60:]))) == groups_of(y)
    assert not any(np.isnan(ragged[row]).any() for row in model.medoid_indices_)


def test_classes_that_differ_in_texture_alone_need_more_than_the_values(rng):
    y = np.arange(60) % 2
    ripples = 0.1 * np.sin(np.arange(100) * (1 + y[:, None]) + rng.uniform(0, 6, (60, 1)))
    X = ripples + np.sin(np.linspace(0, 3, 100) + rng.uniform(0, 6, (60, 1)))
    assert groups_of(DTWSpectralClustering(2).fit_predict(X)) == groups_of(y)
    plain = DTWSpectralClustering(2, derivatives=0).fit(X)
    assert adjusted_rand_score(y, plain.labels_) < 0.2
    assert plain.view_weights_ == {"values": 1}


@pytest.mark.parametrize("k", [1, 2, 5, 11, 12])
def test_every_cluster_has_members_even_in_noise(k, rng):
    model = DTWSpectralClustering(k).fit(rng.random((12, 10)))
    assert_array_equal(model.labels_[model.medoid_indices_], range(k))


@pytest.mark.parametrize("other", [[0, 0], [0, 0, 0], [np.nan, 0]], ids=str)
def test_too_few_distinct_series_warn(other):
    with pytest.warns(ConvergenceWarning, match="Only 2 of n_clusters=3"):
        model = DTWSpectralClustering(3).fit([[0, 0], [5, 2], other, [0, 0]])
    assert (model.labels_.tolist(), model.n_clusters_) == ([0, 1, 0, 0], 2)


def test_a_coreset_labels_all_rows_in_any_order_on_any_threads(small_graphs, rng):
    X, y = warped_classes(rng, 600, length=20)
    model, order = DTWSpectralClustering(3, random_state=0).fit(X), rng.permutation(600)
    assert len(model._member_labels) <= 90
    assert groups_of(model.labels_) == groups_of(y)
    assert_array_equal(model.predict(X), model.labels_)
    assert_array_equal(model.labels_[model.medoid_indices_], range(3))
    other = DTWSpectralClustering(3, random_state=0, n_jobs=2).fit(X[order])
    assert_array_equal(other.labels_, model.labels_[order])
    assert_array_equal(other.embedding_, model.embedding_[order])


@pytest.mark.parametrize("is_sampled", [False, True])
@pytest.mark.parametrize("is_lazy", [False, True])
def test_dask_arrays_and_samplers_are_taken(is_lazy, is_sampled, small_graphs, rng):
    X, y = warped_classes(rng, 500, length=20)
    X = dask.array.from_array(X, chunks=(120, -1)) if is_lazy else X
    first = sd.DTWCoresetSampler(3, coreset_size=60, random_state=0) if is_sampled else None
    pipeline = make_pipeline(first, model := DTWSpectralClustering("auto", random_state=0))
    assert groups_of(pipeline.fit_predict(X)) == groups_of(y)
    predicted = pipeline.predict(X)
    assert isinstance(predicted, type(X))
    assert_array_equal(predicted, model.labels_)
    assert_array_equal(model.labels_[model.medoid_indices_], range(3))
    assert model.embedding_.shape == (500, 3)


def test_the_report_marks_a_lone_new_outlier():
    X, _ = make_peaks(60, 40, random_state=0)
    model = DTWSpectralClustering(2).fit(X)
    for new, is_outlier in (X[:1] + 0.001, False), (X[:1] + 5, True):
        members, _ = sd.describe_clusters(model, new, n_refits=0)
        assert members["outlier"].tolist() == [is_outlier]


def test_progress_shows_only_when_verbose(small_graphs, capsys, rng):
    X, _ = warped_classes(rng, 200, length=12)
    DTWSpectralClustering(3).fit(X)
    assert capsys.readouterr() == ("", "")
    DTWSpectralClustering(3, verbose=1).fit(X)
    shown = capsys.readouterr().err.split("\r")
    for unit in "pairs", "series":
        assert any("100%" in line and unit in line for line in shown)


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"n_clusters": "many"}, "n_clusters must be 'auto' or"),
        ({"n_clusters": 13}, "fewer series than clusters"),
        ({"n_neighbors": 0}, "n_neighbors must be 'auto' or"),
        ({"derivatives": 3}, "derivatives must be 0, 1 or 2"),
        ({"penalty": -1}, "penalty must be"),
    ],
)
def test_bad_parameters_are_named(params, message, rng):
    with pytest.raises(ValueError, match=message):
        DTWSpectralClustering(**params).fit(rng.random((12, 5)))


def test_a_graph_too_large_for_memory_is_refused(rng):
    with pytest.raises(ValueError, match=r"11,000 series.*10,000.*fewer clusters"):
        DTWSpectralClustering(2000).fit(rng.random((11_000, 2)))
