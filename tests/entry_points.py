"""Every estimator and function behind one signature, so that a test can cover them all."""

from functools import partial

import numpy as np
from numpy.testing import assert_allclose

import sklearn_dtw as sd
from sklearn_dtw._api.graphs import modularity

CLUSTERERS = {
    "ssg": partial(sd.DTWKMeans, mean="ssg", random_state=0),
    "mm": partial(sd.DTWKMeans, mean="mm", random_state=0),
    "klmedian": partial(sd.DTWKLMedian, random_state=0),
}
ESTIMATORS = {name: partial(make, 2) for name, make in CLUSTERERS.items()} | {
    "medoids": partial(sd.DTWKMedoids, 2, random_state=0),
    "sampler": partial(sd.DTWCoresetSampler, 2, coreset_size=5, random_state=0),
    "simplifier": partial(sd.DTWSimplifier, 3),
    "scaler": sd.SeriesScaler,
    "imputer": partial(sd.DTWImputer, trailing_nan="padding", random_state=0),
    "neighbors": partial(sd.DTWKNeighborsTransformer, 2),
}
HAS_CENTERS = [*CLUSTERERS, "medoids"]
AVERAGES = {
    "ssg_mean": partial(sd.dtw_mean, method="ssg", random_state=0),
    "mm_mean": partial(sd.dtw_mean, method="mm", random_state=0),
    "median": partial(sd.dtw_median, random_state=0),
}
EVERYTHING = [*ESTIMATORS, *AVERAGES, "pairwise", "silhouette", "scorer", "tree", "profile"]
TAKES_GAPS = [*CLUSTERERS, "sampler", "scaler", "imputer", "silhouette", "scorer"]
TAKES_GAPS += ["medoids", "tree", "profile"]
TAKES_WEIGHTS = [*HAS_CENTERS, "sampler", *AVERAGES, "profile"]
TAKES_WINDOW = ["ssg", "mm", "imputer", "neighbors", *AVERAGES, "pairwise", "silhouette"]
TAKES_P = ["klmedian", "sampler", "simplifier", "neighbors", "median", "pairwise", "silhouette"]
TAKES_WINDOW += ["medoids", "tree", "profile"]
TAKES_P += ["medoids", "tree"]
ON_GRAPHS = ["spectral", "classifier", "modularity"]
EVERYTHING += ON_GRAPHS
TAKES_GAPS += ON_GRAPHS
TAKES_WINDOW += ["spectral", "classifier"]
TAKES_P += ["spectral", "classifier"]
ON_ONE_SERIES = {
    "dtw_first": lambda x, other: sd.dtw(x, other),
    "dtw_second": lambda x, other: sd.dtw(other, x),
    "path_first": lambda x, other: np.append(*sd.dtw_path(x, other)),
    "path_second": lambda x, other: np.append(*sd.dtw_path(other, x)),
    "simplify": lambda x, other: sd.simplify(x, 2),
    "mean_init": lambda x, other: sd.dtw_mean([other], init=x, random_state=0),
    "median_init": lambda x, other: sd.dtw_median([other], init=x, random_state=0),
}

# Keys of an outcome that have an entry for each row, and those that scaling leaves alone.
BY_ROW = {"labels", "distances", "series", "scaled", "multipliers"}
UNITLESS = {"labels", "scaled", "multipliers", "weights", "score"}


def stripped(rows):
    """Return series of any form as (length, n_channels) arrays without padding."""
    columns = [np.asarray(one, dtype=float).reshape(len(one), -1) for one in rows]
    return [one[: np.flatnonzero(~np.isnan(one).all(axis=1))[-1] + 1] for one in columns]


def padded(series):
    array = np.full((len(series), max(map(len, series)), *series[0].shape[1:]), np.nan)
    for row, one in zip(array, series, strict=True):
        row[: len(one)] = one
    return array


def applied(name, model, X):
    """Return what a fitted estimator makes of each row."""
    result = model.transform(X)
    if name in HAS_CENTERS:
        filled = stripped(model.fill_gaps(X))
        return {"labels": model.predict(X), "distances": result, "series": filled}
    if name == "neighbors":
        return {"distances": result.data.reshape(len(X), -1)}
    return {"scaled" if name == "scaler" else "series": stripped(result)}


def outcome(name, X, sample_weight=None, labels=None, **params):
    """Run an entry point on X, and return its results by name."""
    weights = {} if sample_weight is None else {"sample_weight": sample_weight}
    if name in AVERAGES:
        return {"centers": [AVERAGES[name](X, **weights, **params)]}
    if name == "profile":
        curve, bands = sd.dtw_profile(X, **weights, **params)
        return {"centers": [curve, *bands]}
    if name == "tree":
        tree = sd.DTWAgglomerativeClustering(**params).fit(X)
        assert tree.predict(X).tolist() == tree.labels_.tolist()
        return {"labels": tree.labels_, "inertia": tree.linkage_matrix_[:, 2]}
    if name == "pairwise":
        return {"distances": np.sort(sd.pairwise_dtw(X, **params))}
    if name == "spectral":
        model = sd.DTWSpectralClustering(2, random_state=0, **params).fit(X)
        assert model.predict(X).tolist() == model.labels_.tolist()
        return {"labels": model.labels_}
    if labels is None and name in ("silhouette", "classifier", "modularity"):
        labels = np.arange(X.shape[0] if hasattr(X, "shape") else len(X)) % 2
    if name == "classifier":
        model = sd.DTWKNeighborsClassifier(**params).fit(X, labels)
        return {"labels": model.predict(X), "scaled": model.kneighbors(X)[0]}
    if name == "modularity":
        modularity._graphs.clear()  # or a second run would only look up the first one's graph
        return {"score": [sd.dtw_modularity_score(X, labels, **params)]}
    if name == "silhouette":
        return {"score": [sd.dtw_silhouette_score(X, labels, **params)]}
    if name == "scorer":
        return {"score": [sd.dtw_silhouette_scorer(ESTIMATORS["mm"](**params).fit(X), X)]}
    model = ESTIMATORS[name](**params)
    if name == "sampler":
        multipliers = model.fit_transform(X, **weights).multipliers
        chosen = stripped(model.coreset_)
        order = sorted(range(len(chosen)), key=lambda row: np.nan_to_num(chosen[row]).tolist())
        return applied(name, model, X) | {
            "multipliers": multipliers,
            "centers": [chosen[row] for row in order],
            "weights": model.sample_weight_[order],
        }
    results = applied(name, model.fit(X, **weights), X)
    if name in HAS_CENTERS:
        assert results["labels"].tolist() == model.labels_.tolist()
        root = model.inertia_ ** (1 if name in ("klmedian", "medoids") else 0.5)
        results |= {"centers": stripped(model.cluster_centers_), "inertia": [root]}
    return results


def assert_same(actual, expected, rtol=1e-12, atol=0):
    assert actual.keys() == expected.keys()
    for key in expected:
        for one, other in zip(actual[key], expected[key], strict=True):
            assert np.shape(one) == np.shape(other), key
            assert_allclose(one, other, rtol=rtol, atol=atol, err_msg=key)


def groups_of(labels):
    """Return a partition in a form that ignores the clusters' numbers."""
    return sorted(np.flatnonzero(labels == label).tolist() for label in np.unique(labels))
