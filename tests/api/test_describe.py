from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal
from samples import warped_classes, with_stretches_hidden
from sklearn.cluster import KMeans
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline

import sklearn_dtw as sd
from sklearn_dtw import describe_clusters
from sklearn_dtw._algorithms.report.resamples import best_jaccards
from sklearn_dtw._api.report import describe

KINDS = {
    "kmeans": partial(sd.DTWKMeans, random_state=0),
    "klmedian": partial(sd.DTWKLMedian, random_state=0),
    "medoids": partial(sd.DTWKMedoids, random_state=0),
    "spectral": partial(sd.DTWSpectralClustering, random_state=0),
    "tree": sd.DTWAgglomerativeClustering,
}
each_kind = pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
quickly = partial(describe_clusters, n_refits=0)


def sine(rng, length, cycles=1):
    return np.sin(np.linspace(0, 2 * np.pi * cycles, length)) + rng.normal(0, 0.1, length)


def test_the_tables_agree_with_the_model(rng):
    X, _ = warped_classes(rng)
    table = pd.DataFrame(X, pd.Index([f"m{row}" for row in range(90)], name="meter"))
    model = sd.DTWKMeans(3, window=5, penalty=0.1, random_state=0).fit(table)
    members, clusters = describe_clusters(model, table)
    assert members.index.identical(table.index)
    assert_array_equal(members["cluster"], model.labels_)
    assert_allclose(members["distance"], model.transform(table).min(axis=1) / np.sqrt(40))
    silhouettes = sd.dtw_silhouette_samples(X, model.labels_, window=5, penalty=0.1)
    assert_allclose(members["silhouette"], silhouettes)
    assert list(clusters) == ["size", "typical", "silhouette", "stability"]
    assert clusters["size"].tolist() == [30] * 3
    assert_array_equal(clusters["typical"], table.index[model.medoid_indices_])
    assert_allclose(clusters["silhouette"], members.groupby("cluster")["silhouette"].mean())


@each_kind
def test_clean_groups_are_stable_and_clusters_of_noise_are_not(rng, kind):
    clean, noise = warped_classes(rng, length=20)[0], rng.normal(size=(120, 20))
    assert describe_clusters(kind(3).fit(clean), clean)[1]["stability"].min() > 0.8
    assert describe_clusters(kind(3).fit(noise), noise)[1]["stability"].max() < 0.6


def test_jaccard_indices_match_sets(rng):
    labels, others = rng.integers(3, size=50), rng.integers(4, size=50)
    expected = [
        max(
            ((labels == a) & (others == b)).sum() / ((labels == a) | (others == b)).sum()
            for b in range(4)
        )
        for a in range(3)
    ]
    assert_allclose(best_jaccards(labels, others), expected)


@each_kind
def test_distance_does_not_follow_length_and_an_odd_series_is_flagged(rng, kind):
    X = [sine(rng, length) for length in [25] * 30 + [250] * 30] + [sine(rng, 80, cycles=3)]
    members, _ = quickly(kind(1).fit(X), X)
    short, long = members["distance"][:30].mean(), members["distance"][30:60].mean()
    assert long / short == pytest.approx(1, abs=0.15)
    assert members.index[members["outlier"]].tolist() == [60]


def test_gaps_neither_raise_the_distance_nor_make_a_series_typical(rng):
    X = with_stretches_hidden(rng, np.array([sine(rng, 100) for _ in range(60)]), share=0.5)
    members, clusters = quickly(sd.DTWKMeans(1, random_state=0).fit(X), X)
    assert members["observed"].tolist() == [0.5, 1] * 30
    assert members["distance"][::2].mean() == pytest.approx(
        members["distance"][1::2].mean(), rel=0.2
    )
    assert not members["outlier"].any()
    assert clusters["typical"][0] % 2 == 1


@each_kind
def test_a_dead_meter_is_flagged_even_among_noisy_ones(rng, kind):
    X = warped_classes(rng, length=24, noise=0.8)[0]
    X[7] = 3.3
    members, _ = quickly(make_pipeline(sd.SeriesScaler(), kind(3)).fit(X), X)
    assert members["outlier"][7]
    assert members["outlier"].sum() <= 3


def test_flat_series_fit_a_flat_cluster_and_a_lone_series_fits_none(rng):
    X = [*(sine(rng, 30) for _ in range(20)), *np.full((10, 30), 4.0), 50 + sine(rng, 30)]
    members, _ = quickly(sd.DTWKMeans(3, random_state=0).fit(X), X)
    assert members.index[members["outlier"]].tolist() == [30]


@each_kind
def test_new_series_are_judged_by_the_training_series(rng, kind):
    X, _ = warped_classes(rng, 120)
    model = kind(3).fit(X[:90])
    members, clusters = describe_clusters(model, X[90:], n_refits=2)
    assert_array_equal(members["cluster"], model.predict(X[90:]))
    assert members["outlier"].sum() <= 1
    for odd in rng.normal(0, 3, (1, 40)), rng.normal(0, 3, (20, 40)):
        assert quickly(model, odd)[0]["outlier"].all()
    members, clusters = describe_clusters(model, X[model.medoid_indices_[2:]])
    assert (members["outlier"].tolist(), clusters.index.tolist()) == ([False], [2])
    assert clusters[["silhouette", "stability"]].isna().all(axis=None)


def test_refits_do_not_start_from_given_centres_nor_split_what_is_left(rng):
    X, y = warped_classes(rng)
    model = sd.DTWKMeans(3, init=[X[y == label][0] for label in range(3)], random_state=0).fit(X)
    assert describe_clusters(model, X[y > 0])[1]["stability"].to_dict() == {1: 1, 2: 1}


def test_many_series_get_silhouettes_from_samples_in_any_row_order(rng, monkeypatch):
    X, _ = warped_classes(rng, 900, length=10, noise=0.5)
    model, order = sd.DTWKMeans(3, random_state=0).fit(X), rng.permutation(900)
    monkeypatch.setattr(describe, "_EXACT_SERIES", 100)
    members, clusters = describe_clusters(model, X, n_refits=2)
    assert_allclose(members["silhouette"], sd.dtw_silhouette_samples(X, model.labels_), atol=0.06)
    shuffled = describe_clusters(model, X[order], ids=order, n_refits=2)
    assert_frame_equal(shuffled[0].sort_index(), members)
    assert_frame_equal(shuffled[1], clusters)


def test_ids_come_from_keys_and_survive_a_pipeline(rng):
    X = {("storm", year): one for year, one in enumerate(warped_classes(rng, 12)[0], 1990)}
    pipeline = make_pipeline(sd.SeriesScaler(), sd.DTWKMedoids(3, random_state=0)).fit(X)
    members, clusters = quickly(pipeline, X)
    assert members.index.tolist() == list(X)
    assert clusters["typical"].tolist() == [list(X)[row] for row in pipeline[-1].medoid_indices_]
    ids = pd.Series(list("abcdefghijkl"), index=range(12, 0, -1))
    assert quickly(pipeline, X, ids=ids)[0].index.tolist() == ids.tolist()


def test_wrong_arguments_are_refused(rng):
    X = rng.random((6, 4))
    with pytest.raises(NotFittedError):
        describe_clusters(sd.DTWKMeans(), X)
    for model in [0, 1] * 3, KMeans(2).fit(X), sd.SeriesScaler().fit(X):
        with pytest.raises(TypeError, match="must be a clusterer"):
            describe_clusters(model, X)
    for ids in "abcdef", [1, 2], dict.fromkeys("abcdef"):
        with pytest.raises(ValueError, match="ids must be a list of 6"):
            describe_clusters(sd.DTWKMeans(2).fit(X), X, ids=ids)
