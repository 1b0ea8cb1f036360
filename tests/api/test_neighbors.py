import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from samples import walks, warped_classes
from sklearn.cluster import DBSCAN, SpectralClustering
from sklearn.manifold import TSNE
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import KNeighborsClassifier, KNeighborsTransformer
from sklearn.pipeline import make_pipeline

from sklearn_dtw import DTWKNeighborsTransformer, pairwise_dtw
from sklearn_dtw._engine import limits


@pytest.mark.parametrize("mode", ["distance", "connectivity"])
def test_the_graph_is_scikit_learns_on_the_dense_matrix(rng, mode):
    X = walks(rng, rng.integers(5, 30, 900))  # several chunks of queries
    ours = DTWKNeighborsTransformer(4, mode=mode, n_jobs=2).fit_transform(X)
    dense = KNeighborsTransformer(n_neighbors=4, mode=mode, metric="precomputed")
    theirs = dense.fit_transform(pairwise_dtw(X))
    assert type(ours) is type(theirs)
    assert_array_equal(ours.indptr, theirs.indptr)
    assert_array_equal(ours.indices, theirs.indices)
    assert_allclose(ours.data, theirs.data)


@pytest.mark.parametrize("window", [None, 0, 0.1])
def test_in_front_of_a_classifier(rng, window):
    X, y, queries = walks(rng, [20] * 80), rng.integers(3, size=80), walks(rng, [20] * 30)
    classifier = KNeighborsClassifier(3, metric="precomputed")
    classifier.fit(pairwise_dtw(X, window=window), y)
    expected = classifier.predict(pairwise_dtw(queries, X, window=window))
    pipeline = make_pipeline(DTWKNeighborsTransformer(3, window=window), classifier)
    assert_array_equal(pipeline.fit(X, y).predict(queries), expected)


def test_in_front_of_dbscan(rng):
    X, _ = warped_classes(rng, noise=0.1)
    dense = pairwise_dtw(X)
    eps = np.quantile(dense, 0.1)
    scan = DBSCAN(eps, min_samples=10, metric="precomputed")
    expected = scan.fit_predict(dense)
    assert {-1, 0, 1} <= set(expected)
    labels = make_pipeline(DTWKNeighborsTransformer(radius=eps), scan).fit_predict(X)
    assert_array_equal(labels, expected)


@pytest.mark.filterwarnings("ignore:Graph is not fully connected")
def test_in_front_of_spectral_clustering_and_tsne(rng):
    X, y = warped_classes(rng)
    spectral = SpectralClustering(3, affinity="precomputed_nearest_neighbors", random_state=0)
    labels = make_pipeline(DTWKNeighborsTransformer(10), spectral).fit_predict(X)
    assert adjusted_rand_score(y, labels) == 1
    tsne = TSNE(metric="precomputed", init="random", perplexity=5, max_iter=250, random_state=0)
    embedding = make_pipeline(DTWKNeighborsTransformer(16), tsne).fit_transform(X)
    assert KNeighborsClassifier(3).fit(embedding, y).score(embedding, y) > 0.9


def test_too_few_training_series_and_a_radius_with_none_inside():
    with pytest.raises(ValueError, match="needs 3 training series"):
        DTWKNeighborsTransformer(2).fit_transform([[0, 1], [1, 2]])
    assert DTWKNeighborsTransformer(radius=1).fit([[0, 1]]).transform([[9, 9]]).nnz == 0


def test_a_radius_graph_of_unequal_lengths_holds_the_dense_matrix_entries(rng):
    X = walks(rng, rng.integers(5, 30, 900))
    dense = pairwise_dtw(X)
    radius = np.quantile(dense, 0.05) * (1 + 1e-9)
    graph = DTWKNeighborsTransformer(radius=radius, n_jobs=2).fit_transform(X)
    assert graph.nnz == (dense <= radius).sum()
    assert_allclose(graph.toarray(), dense * (dense <= radius))


@pytest.mark.parametrize(
    "params", [{"radius": 100}, {"n_neighbors": 1000, "mode": "connectivity", "verbose": 1}]
)
def test_a_graph_needs_little_more_memory_than_itself(rng, params, capsys):
    X, model = rng.normal(size=(1500, 4)), DTWKNeighborsTransformer(**params)
    model.fit(X).transform(X[:9])
    tracemalloc.start()
    graph = model.transform(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2.5 * (graph.data.nbytes + graph.indices.nbytes)
    assert ("1500/1500" in capsys.readouterr().err) == ("verbose" in params)


def test_a_graph_that_outgrows_its_estimate_is_refused(rng, monkeypatch):
    monkeypatch.setattr(limits, "MAX_EDGES", 1000)  # the estimate still goes by the real limit
    with pytest.raises(ValueError, match="smaller radius"):
        DTWKNeighborsTransformer(radius=100).fit_transform(rng.normal(size=(50, 4)))


@pytest.mark.parametrize("n", [3, 300])
def test_the_dense_matrix_shows_progress(rng, n, capsys):
    pairwise_dtw(rng.normal(size=(n, 4)), verbose=1)
    assert "100%" in capsys.readouterr().err
