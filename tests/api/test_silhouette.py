from functools import partial

import numpy as np
import pandas as pd
import pytest
from samples import walks, warped_classes, with_stretches_hidden
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import silhouette_samples
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import Pipeline, make_pipeline

from sklearn_dtw import (
    DTWCoresetSampler,
    DTWKLMedian,
    DTWKMeans,
    SeriesScaler,
    dtw_silhouette_samples,
    dtw_silhouette_score,
    dtw_silhouette_scorer,
    pairwise_dtw,
)


@pytest.mark.parametrize("options", [{}, {"p": 1}, {"window": 1}, {"penalty": 0.5}])
def test_the_score_is_scikit_learns_on_the_full_matrix(rng, options):
    X = walks(rng, rng.integers(4, 9, 600))  # several tiles
    labels = np.append(rng.choice(["a", "b", "c"], 599), "alone")
    expected = silhouette_samples(pairwise_dtw(X, **options), labels, metric="precomputed")
    assert dtw_silhouette_samples(X, labels, **options) == pytest.approx(expected)
    assert dtw_silhouette_score(X, labels, n_jobs=2, **options) == pytest.approx(expected.mean())


def test_whatever_a_clusterer_takes_is_scored(rng):
    X, y = warped_classes(rng)
    gappy = with_stretches_hidden(rng, X, share=0.1)
    assert dtw_silhouette_samples(gappy, y) == pytest.approx(dtw_silhouette_samples(X, y), abs=0.2)
    weighted = DTWCoresetSampler(3, coreset_size=20, random_state=0).fit_transform(gappy)
    assert dtw_silhouette_score(weighted, y) == dtw_silhouette_score(gappy, y)
    ends_early = [[0, 0, np.nan, np.nan], [0, 0, 0, 0], [5, 5, 5, 5], [5, 5, 5, 5]]
    score = partial(dtw_silhouette_score, ends_early, [0, 0, 1, 1], penalty=1)
    assert score(trailing_nan="padding") < score(trailing_nan="missing") == 1


def test_the_scorer_takes_a_penalty(rng):
    X, _ = warped_classes(rng)
    model = DTWKMeans(3, random_state=0).fit(X)
    expected = dtw_silhouette_score(X, model.labels_, penalty=0.5)
    assert dtw_silhouette_scorer(model, X, penalty=0.5) == pytest.approx(expected)


@pytest.mark.parametrize("function", [dtw_silhouette_samples, dtw_silhouette_score])
def test_progress_shows_on_request(rng, capsys, function):
    X, y = warped_classes(rng, 600, length=8)
    function(X, y)
    assert capsys.readouterr() == ("", "")
    function(X, y, verbose=1)
    assert "100%" in capsys.readouterr().err


def test_too_many_pairs_are_refused_with_a_way_out(rng):
    X, y = rng.random((500_000, 2)), np.arange(500_000) % 2
    for function in dtw_silhouette_samples, dtw_silhouette_score:
        with pytest.raises(ValueError, match=r"500,000 series.*over the limit.*sample_size"):
            function(X, y)
    assert dtw_silhouette_score(X, y, sample_size=500) == pytest.approx(0, abs=0.05)


def test_a_sample_is_repeatable_and_near_the_full_score(rng):
    X, y = warped_classes(rng, 300)
    first, second = (dtw_silhouette_score(X, y, sample_size=80, random_state=1) for _ in range(2))
    assert first == second == pytest.approx(dtw_silhouette_score(X, y), abs=0.03)
    with pytest.raises(ValueError, match="2 to 299 distinct labels"):
        dtw_silhouette_score(X, np.zeros(300))


def test_a_sample_does_not_depend_on_the_order_of_the_rows(rng):
    (X, y), order = warped_classes(rng, 2100, length=8), rng.permutation(2100)
    score = partial(dtw_silhouette_score, sample_size=50, random_state=0)
    assert score(X[order], y[order]) == score(X, y)
    model = DTWKMeans(3, random_state=0).fit(X)
    assert dtw_silhouette_scorer(model, X[order]) == dtw_silhouette_scorer(model, X)


def test_the_scorer_looks_inside_a_frozen_pipeline_and_a_search(rng):
    X = warped_classes(rng)[0] * rng.uniform(1, 9, (90, 1))
    search = GridSearchCV(make_pipeline(SeriesScaler(), DTWKMeans(3)), {}, cv=2).fit(X)
    expected = dtw_silhouette_scorer(search.best_estimator_, X)
    assert dtw_silhouette_scorer(search, X) == expected
    assert dtw_silhouette_scorer(FrozenEstimator(search.best_estimator_), X) == expected


@pytest.mark.parametrize("kind", [DTWKMeans, DTWKLMedian])
@pytest.mark.parametrize(("case", "k"), [("plain", 5), ("gaps", 3), ("sampler", 4)])
def test_a_search_picks_the_true_k(rng, kind, case, k):
    X, _ = warped_classes(rng, 160, k, 24)
    X = with_stretches_hidden(rng, X) if case == "gaps" else X
    sampler = DTWCoresetSampler(coreset_size=60, random_state=0) if case == "sampler" else None
    search = GridSearchCV(
        Pipeline([("sampler", sampler), ("model", kind(random_state=0))]),
        {"model__n_clusters": range(2, 9)},
        scoring=dtw_silhouette_scorer,
        cv=KFold(2, shuffle=True, random_state=0),
        error_score="raise",
    )
    assert search.fit(X).best_params_ == {"model__n_clusters": k}


def test_the_scorer_ignores_the_candidates_distance_and_filling(rng):
    X = with_stretches_hidden(rng, warped_classes(rng)[0])
    models = DTWKMeans(3, random_state=0), DTWKMeans(3, window=4), DTWKLMedian(3, random_state=0)
    first, *others = (dtw_silhouette_scorer(model.fit(X), X) for model in models)
    assert others == pytest.approx([first, first])


def test_the_scorer_takes_the_series_that_reach_the_clusterer(rng):
    X = rng.standard_normal((2100, 5))  # more than it samples
    pipeline = make_pipeline(SeriesScaler(), DTWKMeans(2, random_state=0)).fit(X)
    direct = dtw_silhouette_scorer(pipeline[-1], pipeline[0].transform(X))
    assert dtw_silhouette_scorer(pipeline, X) == direct


@pytest.mark.parametrize(("k", "n_folds"), [(3, 5), (6, 3), (8, 2)])
def test_unshuffled_folds_of_sorted_rows_name_the_cause(rng, k, n_folds):
    X, y = warped_classes(rng, 120, k)
    grid = {"n_clusters": [2, k]}
    search = GridSearchCV(
        DTWKMeans(random_state=0), grid, scoring=dtw_silhouette_scorer, cv=n_folds
    )
    with pytest.warns(UserWarning, match="sorted by class|non-finite") as caught:
        search.fit(X[np.argsort(y)])
    assert any("shuffle=True" in str(warning.message) for warning in caught)


@pytest.mark.parametrize(
    "labels",
    [
        [0, 1, None, 1],
        ["a", "b", np.nan, "b"],
        pd.array([0, 1, None, 1], dtype="Int64"),
        np.ma.array([0, 1, 0, 1], mask=[0, 0, 1, 0]),
    ],
)
def test_a_missing_label_is_named(labels):
    with pytest.raises(ValueError, match="labels is NaN in row 2"):
        dtw_silhouette_score(np.eye(4), labels)
