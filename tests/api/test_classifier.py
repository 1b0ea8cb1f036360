"""DTWKNeighborsClassifier learns which views matter, and explains its votes."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from samples import warped_classes, with_stretches_hidden
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from sklearn_dtw import DTWKNeighborsClassifier, SeriesScaler
from sklearn_dtw.datasets import load_trace


def test_trace_is_classified():
    X, y = load_trace()
    assert DTWKNeighborsClassifier().fit(X[:100], y[:100]).score(X[100:], y[100:]) >= 0.99


def test_only_the_values_count_if_only_levels_differ(rng):
    y = np.arange(120) % 3
    X = rng.standard_normal((120, 24)) + 3 * y[:, None]
    model = DTWKNeighborsClassifier().fit(X[:60], y[:60])
    assert model.view_weights_["values"] > 0.95
    assert model.score(X[60:], y[60:]) == 1


@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_a_view_in_which_all_training_series_are_equal_has_no_say(unit, rng):
    levels = np.arange(6.0)[:, None] + np.zeros(12)
    model = DTWKNeighborsClassifier().fit(unit * levels, range(6))
    assert model.view_weights_["values"] == 1
    assert_array_equal(model.predict(unit * (levels + rng.normal(0, 0.1, (6, 12)))), range(6))


def test_probabilities_are_the_votes_of_the_neighbors(rng):
    X, y = warped_classes(rng, 80, length=16, noise=2)
    model = DTWKNeighborsClassifier().fit(X[:50], y[:50])
    distances, rows = model.kneighbors(X[50:])
    assert (np.diff(distances) >= 0).all()
    votes = np.array([(distances**-8.0 * (y[rows] == label)).sum(axis=1) for label in range(3)])
    assert_allclose(model.predict_proba(X[50:]), (votes / votes.sum(axis=0)).T)
    assert_array_equal(model.kneighbors(X[:50], 1, return_distance=False)[:, 0], range(50))
    assert model.kneighbors(X[:2], 99)[1].shape == (2, 50)


@pytest.mark.parametrize(
    "labels",
    [
        ["b", "a"] * 6,
        [True, False] * 6,
        [-7.0, 3.0] * 6,
        pd.Series(["$x$", "y"] * 6, index=range(5, 17)),
        pd.Series(["b", "a"] * 6, dtype="category"),
        pd.Series([2, 1] * 6, dtype="Int64"),
        np.array([2, 1] * 6, dtype=object),
        np.array(["2020-01-01", "2019-01-01"] * 6, dtype="datetime64[D]"),
    ],
    ids=lambda labels: str(np.asarray(labels).dtype),
)
def test_labels_of_any_type_come_back(labels, rng):
    X = rng.random((12, 10)) + 5 * (np.arange(12) % 2)[:, None]
    predicted = DTWKNeighborsClassifier().fit(X, labels).predict(X + 0.1)
    assert predicted.tolist() == np.asarray(labels).tolist()


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (["a", np.nan, "b"], "NaN in row 1"),
        (["a", "b", None], "NaN in row 2"),
        ([0.5, 1.5, 2.2], "continuous"),
        ([0, 1], r"shape \(3,\)"),
    ],
)
def test_bad_labels_are_refused(labels, message):
    with pytest.raises(ValueError, match=message):
        DTWKNeighborsClassifier().fit(np.eye(3), labels)


def test_equal_series_with_other_labels_share_the_vote_in_any_order():
    X, y = np.array([[0, 1], [0, 1], [0, 1], [9, 9]]), np.array(["a", "b", "b", "c"])
    for rows in [0, 1, 2, 3], [3, 2, 0, 1]:
        model = DTWKNeighborsClassifier().fit(X[rows], y[rows])
        assert_allclose(model.predict_proba([[0, 1]]), [[1 / 3, 2 / 3, 0]])


def test_a_much_repeated_series_is_still_found(rng):
    X = np.vstack([np.zeros((20, 12)), 1 + rng.random((20, 12))])
    model = DTWKNeighborsClassifier().fit(X, np.arange(40) // 20)
    assert not model.predict(rng.random((5, 12)) / 5).any()


def test_a_search_over_a_pipeline_takes_ragged_gappy_series(rng):
    X, y = warped_classes(rng, 48)
    ragged = [one[:: 1 + row % 2] for row, one in enumerate(with_stretches_hidden(rng, X, every=3))]
    pipeline = make_pipeline(SeriesScaler(), DTWKNeighborsClassifier())
    grid = {"dtwkneighborsclassifier__derivatives": [0, 1]}
    assert GridSearchCV(pipeline, grid, cv=2).fit(ragged, y).best_score_ == 1


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (np.full((1, 4), 1e200), "overflow"),
        (np.zeros((1, 4, 2)), "2 channel.* 1"),
        (np.zeros((4, 3)), r"4 series of 3 steps.*X\.T"),
    ],
)
def test_series_unlike_the_training_data_are_refused(X, message):
    with pytest.raises(ValueError, match=message):
        DTWKNeighborsClassifier().fit(list(np.eye(3, 4)), [0, 1, 1]).predict(X)


def test_a_search_that_would_take_hours_is_refused(rng, monkeypatch):
    model = DTWKNeighborsClassifier().fit(rng.random((50, 20)), np.arange(50) % 2)
    monkeypatch.setattr("sklearn_dtw._engine.limits.MAX_ALL_PAIRS_CELLS", 1e6)
    with pytest.raises(ValueError, match=r"200 series.*50 .*limit.*at a time"):
        model.predict(rng.random((200, 20)))


def test_progress_shows_in_fit_and_predict(capsys, rng):
    X, y = warped_classes(rng, 30, length=12)
    model = DTWKNeighborsClassifier(verbose=1).fit(X, y)
    assert "100%" in capsys.readouterr().err
    model.predict(X)
    assert "100%" in capsys.readouterr().err
