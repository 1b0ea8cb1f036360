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
