"""Modularity chooses k and the window, and builds each graph once."""

from unittest.mock import Mock

import numpy as np
import pytest
from samples import warped_classes
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline

import sklearn_dtw as sd
from sklearn_dtw import dtw_modularity_score, dtw_modularity_scorer
from sklearn_dtw._api.graphs import modularity
from sklearn_dtw.datasets import make_peaks


def search(estimator, grid, X, cv=None):
    cv = cv or [(range(len(X)), range(len(X)))]
    return GridSearchCV(estimator, grid, scoring=dtw_modularity_scorer, cv=cv).fit(X)


def test_known_scores(rng):
    X, y = warped_classes(rng, 60, length=20)
    assert dtw_modularity_score(X, np.zeros(60), resolution=0.4) == pytest.approx(0.6)
    assert dtw_modularity_score(X, y, resolution=1) == pytest.approx(2 / 3, abs=0.03)
    assert dtw_modularity_score(X, rng.permutation(y), resolution=1) == pytest.approx(0, abs=0.05)


def test_several_labelings_of_any_type_score_as_each_alone(rng):
    X, y = warped_classes(rng, 30, length=12)
    labelings = [y, y % 2, np.array(["a", "b", "c"])[y]]
    scores = dtw_modularity_score(X, labelings)
    assert scores.tolist() == [dtw_modularity_score(X, one) for one in labelings]
    assert scores[0] == scores[2] > scores[1]


@pytest.mark.parametrize("k", [2, 3, 5])
def test_a_search_finds_the_number_of_clean_groups(k, rng):
    X, _ = warped_classes(rng, 30 * k, k, length=20)
    found = search(sd.DTWKMeans(random_state=0), {"n_clusters": range(1, 8)}, X)
    assert found.best_params_ == {"n_clusters": k}


def test_a_search_finds_the_window_that_the_classes_need():
    X, _ = make_peaks(100, 50, random_state=0)
    pipeline = make_pipeline(sd.SeriesScaler(), sd.DTWKMeans(2, random_state=0))
    assert search(pipeline, {"dtwkmeans__window": [0, None]}, X).best_index_ == 1


def test_each_fold_s_graph_is_built_once(rng, monkeypatch):
    X, _ = warped_classes(rng, 60, length=12)
    monkeypatch.setattr(modularity, "_graphs", {})
    monkeypatch.setattr(modularity, "neighborhoods", spy := Mock(wraps=modularity.neighborhoods))
    grid = {"n_clusters": [2, 3, 4], "penalty": [0, "auto"]}
    search(sd.DTWKMeans(random_state=0), grid, X, KFold(3, shuffle=True, random_state=0))
    assert spy.call_count == 3


def test_few_graphs_are_kept(rng):
    for _ in range(40):
        dtw_modularity_score(rng.random((4, 2)), [0, 0, 1, 1])
    assert len(modularity._graphs) == 32


def test_a_sample_is_the_same_in_any_order(rng):
    X, y = warped_classes(rng, 200, length=12)
    order, score = rng.permutation(200), dtw_modularity_score(X, y, sample_size=60)
    assert dtw_modularity_score(X[order], y[order], sample_size=60) == score
    assert score == pytest.approx(dtw_modularity_score(X, y), abs=0.05)


def test_an_unshuffled_fold_is_refused(rng):
    X, y = warped_classes(rng, 60, length=12)
    with pytest.raises(ValueError, match=r"one cluster.*shuffle"):
        dtw_modularity_scorer(sd.DTWSpectralClustering(3).fit(X), X[y == 0])


@pytest.mark.parametrize(
    ("X", "labels", "message"),
    [
        (np.eye(3), [0, 1], r"shape \(3,\)"),
        (np.eye(3), [[0, 1, 1], [0, np.nan, 1]], "NaN in row 1"),
        (np.ones((3, 2)), [0, 1, 1], "2 distinct series"),
    ],
)
def test_bad_input_is_refused(X, labels, message):
    with pytest.raises(ValueError, match=message):
        dtw_modularity_score(X, labels)
