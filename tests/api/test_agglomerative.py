import pickle

import numpy as np
import pytest
from entry_points import groups_of
from numpy.testing import assert_allclose, assert_array_equal
from samples import walks, warped_classes, with_stretches_hidden
from scipy.cluster.hierarchy import fcluster, leaves_list, linkage
from scipy.spatial.distance import squareform
from sklearn.exceptions import ConvergenceWarning

from sklearn_dtw import DTWAgglomerativeClustering, pairwise_dtw


@pytest.mark.parametrize("method", ["ward", "average", "complete", "single"])
def test_the_tree_and_its_cuts_are_scipys(rng, method):
    X = walks(rng, rng.integers(4, 9, 400), 2)  # several tiles
    model = DTWAgglomerativeClustering(5, linkage=method).fit(X)
    matrix = pairwise_dtw(X, p=1, penalty=model.penalty_)
    expected = linkage(squareform(matrix), method)
    assert_allclose(model.linkage_matrix_, expected)
    assert groups_of(model.labels_) == groups_of(fcluster(expected, 5, "maxclust"))
    assert len(np.flatnonzero(np.diff(model.labels_[leaves_list(expected)]))) == 4
    sums = (matrix * (model.labels_[:, None] == model.labels_)).sum(axis=1)
    least = [sums[model.labels_ == label].min() for label in range(5)]
    assert_allclose(sums[model.medoid_indices_], least)
    height = model.linkage_matrix_[-7, 2]  # a merge at the threshold is not made
    assert model.set_params(n_clusters=None, distance_threshold=height).fit(X).n_clusters_ == 8


@pytest.mark.parametrize("k", range(1, 9))
def test_equal_heights_still_give_the_clusters_asked_for(k):
    model = DTWAgglomerativeClustering(k, linkage="single").fit(np.arange(8.0)[:, None, None])
    assert_array_equal(model.labels_[model.medoid_indices_], range(k))


def test_new_series_join_their_nearest_training_series(rng):
    X, new = walks(rng, rng.integers(4, 12, 40)), walks(rng, rng.integers(2, 20, 30))
    model = pickle.loads(pickle.dumps(DTWAgglomerativeClustering(6).fit(X)))
    nearest = pairwise_dtw(new, X, p=1, penalty=model.penalty_).argmin(axis=1)
    assert_array_equal(model.predict(new), model.labels_[nearest])
    with pytest.raises(ValueError, match=r"2 channel.*has 1"):
        model.predict(np.ones((2, 5, 2)))
    with pytest.raises(ValueError, match="overflow"):
        model.predict([[1e200, 2e200]])


def test_gappy_series_are_clustered_but_are_no_medoids(rng):
    X, y = warped_classes(rng)
    model = DTWAgglomerativeClustering(3).fit(with_stretches_hidden(rng, X, 0.1, every=4))
    assert groups_of(model.labels_) == groups_of(y)
    assert (model.medoid_indices_ % 4).all()


def test_more_clusters_than_shapes_warns():
    with pytest.warns(ConvergenceWarning, match="Only 2 of n_clusters=3"):
        model = DTWAgglomerativeClustering(3).fit([[0, 1, 2], [5, 3, 4]] * 3)
    assert (groups_of(model.labels_), model.n_clusters_) == ([[0, 2, 4], [1, 3, 5]], 2)


def test_progress_shows_on_request(rng, capsys):
    X = rng.random((300, 4))
    DTWAgglomerativeClustering().fit(X)
    assert capsys.readouterr() == ("", "")
    DTWAgglomerativeClustering(verbose=1).fit(X)
    assert "100%" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("params", "n", "message"),
    [
        ({"linkage": "mean"}, 5, "one of 'ward'"),
        ({"distance_threshold": 1}, 5, "Exactly one of"),
        ({"n_clusters": None}, 5, "Exactly one of"),
        ({"n_clusters": None, "distance_threshold": -1}, 5, "at least 0"),
        ({"n_clusters": 6}, 5, "fewer series than clusters"),
        ({"n_clusters": 1}, 1, "at least 2 series"),
        ({}, 100_000, r"74.5 GiB.*limit of 30,000.*DTWKMedoids"),
    ],
)
def test_what_cannot_be_fitted_is_refused(rng, params, n, message):
    with pytest.raises(ValueError, match=message):
        DTWAgglomerativeClustering(**params).fit(rng.random((n, 2)))
